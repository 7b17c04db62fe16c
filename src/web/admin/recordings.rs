//! Listing and downloading the files that `--record` writes.

use std::fs::{self, DirEntry, File};
use std::io::{self, Read, Take};
use std::path::Path;
use std::time::UNIX_EPOCH;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::stream;
use serde::Serialize;

use super::game_handle::Shared;
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::PathParams;

const CHUNK_BYTES: u64 = 64 * 1024;

#[derive(Serialize)]
struct Recording {
    name: String,
    bytes: u64,
    /// Seconds since 1970.
    modified: u64,
}

pub async fn list(State(game): Shared) -> ApiResult {
    let listed = off_thread(move || {
        let describe = |(name, entry): (String, DirEntry)| {
            // Windows does not update a folder's entry while the file is open for writing.
            let facts = fs::metadata(entry.path()).ok()?;
            let modified = facts.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
            Some(Recording { name, bytes: facts.len(), modified: modified.as_secs() })
        };
        let mut all: Vec<_> =
            files(game.admin.recordings.as_deref()).filter_map(describe).collect();
        all.sort_by(|a, b| (b.modified, &b.name).cmp(&(a.modified, &a.name)));
        Ok(all)
    });
    Ok(Json(listed.await.map_err(ApiError::internal)?).into_response())
}

pub async fn download(State(game): Shared, PathParams(name): PathParams<String>) -> ApiResult {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    let disposition = format!("attachment; filename=\"{}\"", name.replace(|it| !is_plain(it), "_"));
    let opened = off_thread(move || {
        // The name is only compared, never joined to a path, so it cannot lead out of the folder.
        let found = files(game.admin.recordings.as_deref()).find(|(own, _)| *own == name);
        let file = File::open(found.ok_or(io::ErrorKind::NotFound)?.1.path())?;
        // A match that is still running goes out as far as it had been written.
        let length = file.metadata()?.len();
        Ok(file.take(length))
    });
    let file = opened.await.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => ApiError::not_found("there is no such recording"),
        _ => ApiError::internal(error),
    })?;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_LENGTH, file.limit().to_string()),
        (header::CONTENT_DISPOSITION, disposition),
    ];
    let chunks = stream::try_unfold(file, |file| off_thread(|| next_chunk(file)));
    Ok((headers, Body::from_stream(chunks)).into_response())
}

fn next_chunk(mut file: Take<File>) -> io::Result<Option<(Vec<u8>, Take<File>)>> {
    let mut chunk = Vec::new();
    let read = file.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
    Ok((read > 0).then_some((chunk, file)))
}

/// Plain files only: a link could point anywhere.
fn files(folder: Option<&Path>) -> impl Iterator<Item = (String, DirEntry)> {
    let entries = folder.and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
    entries.flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        (name.ends_with(".pcapng") && entry.file_type().ok()?.is_file()).then_some((name, entry))
    })
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
