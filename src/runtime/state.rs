//! The `state/` folder: its lock, and its text files, each of which is replaced atomically.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files;
use crate::base::AddressRange;
use crate::base::ron_text::{Format, RonText, to_text};
use crate::connection::{PersistentState, Restriction};
use crate::install::read_file;
use crate::store::random_secret;
use crate::web::admin::Tokens;

pub const CHECKSUMS: &str = "checksums.ron";
pub const BANS: &str = "bans.ron";
pub const PROBED: &str = "probed.ron";
pub const LOG: &str = "furyd.log";
pub const ADMIN_TOKEN: &str = "admin-token";
pub const ADMIN_ADDRESS: &str = "admin-address";
const METRICS_TOKEN: &str = "metrics-token";
const LOCK: &str = "lock";

const SHORTEST_TOKEN: usize = 16;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BansFile {
    format: Format<2>,
    /// The bans of format 1.
    #[serde(skip_serializing)]
    addresses: Vec<AddressRange>,
    bans: Vec<Restriction>,
    mutes: Vec<Restriction>,
}

/// While it lives, no other server can use the folder. The system frees it if the process dies.
#[derive(Debug)]
pub struct FolderLock {
    _file: File,
}

/// Makes the folder, locks it, and clears away what a kill left half written.
pub fn prepare(folder: &Path) -> Result<FolderLock> {
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the state folder {}", folder.display()))?;
    let file = File::options().create(true).append(true).read(true).open(folder.join(LOCK));
    let file = file.with_context(|| format!("cannot write in {}", folder.display()))?;
    // Any other error is of a file system that has no locks, which must not stop the only server.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        bail!(
            "another furyd is using the state folder {}. Stop it, or run this one in a folder of its own",
            folder.display()
        );
    }
    for entry in folder.read_dir()?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(files::DRAFT_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(FolderLock { _file: file })
}

/// A file that holds something but cannot be read is an error, so that it is never written over.
pub fn load(folder: &Path) -> Result<PersistentState> {
    let BansFile { addresses, bans, mutes, .. } = read(folder.join(BANS), "bans or mutes")?;
    Ok(PersistentState {
        checksums: read(folder.join(CHECKSUMS), "recorded checksums")?,
        bans: addresses.into_iter().map(Restriction::of).chain(bans).collect(),
        mutes: mutes.into_iter().collect(),
    })
}

fn read<T: DeserializeOwned + Default>(path: PathBuf, content: &str) -> Result<T> {
    let parse = || -> Result<T> {
        let Some(text) = text_in(&path)? else { return Ok(T::default()) };
        Ok(RonText::new(path.display().to_string(), text).parse()?)
    };
    parse().map_err(|error| {
        anyhow!("{error:#}\nMend {}, or delete it to start with no {content}.", path.display())
    })
}

/// `None` if the file is missing or blank. A power cut can leave one that is all zeros.
fn text_in(path: &Path) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(None);
    }
    let text = RonText::text_of(path.display().to_string(), &read_file(path)?)?;
    let is_blank = text.chars().all(|it| it.is_whitespace() || it == '\0');
    if is_blank {
        tracing::warn!("{} is empty, and is begun anew", path.display());
    }
    Ok((!is_blank).then_some(text))
}

/// Writes the files in which `state` differs from `saved`, and keeps that up to date.
pub(super) fn save(folder: &Path, state: &PersistentState, saved: &mut PersistentState) -> Saved {
    let mut outcome = Saved { restrictions: Ok(()), checksums: Ok(()) };
    let has_any = state.bans.iter().chain(state.mutes.iter()).next().is_some();
    let is_lost = has_any && !folder.join(BANS).exists();
    if is_lost || (&state.bans, &state.mutes) != (&saved.bans, &saved.mutes) {
        let [bans, mutes] = [&state.bans, &state.mutes].map(|it| it.iter().cloned().collect());
        let text = to_text(&BansFile { bans, mutes, ..BansFile::default() }, 2);
        outcome.restrictions = files::replace(&folder.join(BANS), &text)
            .map(|()| (saved.bans, saved.mutes) = (state.bans.clone(), state.mutes.clone()));
    }
    if state.checksums != saved.checksums {
        outcome.checksums = files::replace(&folder.join(CHECKSUMS), &to_text(&state.checksums, 2))
            .map(|()| saved.checksums = state.checksums.clone());
    }
    outcome
}

pub(super) struct Saved {
    pub restrictions: Result<()>,
    pub checksums: Result<()>,
}

/// Made at the first start. Without a folder they last as long as the process.
pub fn tokens(folder: Option<&Path>) -> Result<Tokens> {
    let token = |name| folder.map_or_else(|| Ok(random_secret()), |it| token_in(&it.join(name)));
    Ok(Tokens { admin: token(ADMIN_TOKEN)?, metrics: token(METRICS_TOKEN)? })
}

fn token_in(path: &Path) -> Result<String> {
    let Some(text) = text_in(path)? else {
        let token = random_secret();
        return files::replace(path, &token).map(|()| token);
    };
    let token = text.trim();
    ensure!(
        token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_alphanumeric()),
        "{} holds no token of {SHORTEST_TOKEN} or more letters and digits; delete it to get a new one",
        path.display()
    );
    Ok(token.into())
}
