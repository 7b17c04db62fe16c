//! Reading and replacing files, with their names in every error.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::process::restrict_to_user;
use crate::base::ron_text::RonText;
use crate::install::read_file;

/// A kill in the middle of [`replace`] leaves a file whose name starts so.
pub const DRAFT_PREFIX: &str = ".draft-";

pub fn read_ron(path: &Path) -> Result<RonText> {
    Ok(RonText::from_bytes(path.display().to_string(), &read_file(path)?)?)
}

/// An empty file that can take the place of `path`. Only its owner can read it.
pub fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(folder_of(path))?;
    keep_private(draft.path());
    Ok(draft)
}

/// Call it on a file that holds secrets. One on a disk that knows no permissions stays as it is.
pub fn keep_private(path: &Path) {
    if let Err(error) = restrict_to_user(path)
        && error.kind() != io::ErrorKind::NotFound
    {
        tracing::warn!("other users may be able to read {}: {error}", path.display());
    }
}

/// The path itself, or else the folder in which it would be made.
pub fn nearest_existing(path: &Path) -> &Path {
    path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new("."))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path itself, or else the first of `name-2.ext`, `name-3.ext` and so on that no file has.
pub fn unused_name(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let numbered = (2..).map(|number| path.with_file_name(format!("{stem}-{number}.{extension}")));
    [path.to_owned()].into_iter().chain(numbered).find(|name| !name.exists()).unwrap_or_default()
}

/// After a crash the file is the old one or the new one, never a part. Only its owner can read it.
pub fn replace(path: &Path, contents: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut draft = draft_beside(path)?;
        draft.write_all(contents.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map_err(|failure| failure.error)?;
        // So that the new name outlasts a power cut too. Not every system can sync a folder.
        let _ = std::fs::File::open(folder_of(path)).and_then(|folder| folder.sync_all());
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// As [`replace`], for a file that people edit. Returns where the old one now is, if it differed.
pub fn replace_keeping_old(path: &Path, contents: &str) -> Result<Option<PathBuf>> {
    let differs =
        path.is_file() && std::fs::read(path).ok().as_deref() != Some(contents.as_bytes());
    let kept = differs.then(|| unused_name(path));
    if let Some(kept) = &kept {
        std::fs::copy(path, kept).with_context(|| format!("cannot keep {}", path.display()))?;
    }
    replace(path, contents).map(|()| kept)
}
