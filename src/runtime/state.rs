//! The `state/` folder: its lock, and its text files, each of which is replaced atomically.

use std::fs::{self, File, TryLockError};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files;
use crate::base::AddressRange;
use crate::base::ron_text::{Format, RonText, to_text};
use crate::connection::{ChecksumLedger, PersistentState, Restriction, RestrictionKind};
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
/// A copy of [`BANS`], for when that is emptied or lost.
const LAST_GOOD_BANS: &str = "bans-last-good.ron";
pub(super) const LOCK: &str = "lock";

const SHORTEST_TOKEN: usize = 16;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BansFile {
    format: Format<3>,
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
    let BansFile { addresses, bans, mutes, .. } = load_bans(folder)?;
    let checksums = read(&folder.join(CHECKSUMS), "start with no recorded checksums")?;
    Ok(PersistentState {
        checksums: checksums.unwrap_or_default(),
        bans: addresses.into_iter().map(Restriction::of).chain(bans).collect(),
        mutes: mutes.into_iter().collect(),
        ..PersistentState::default()
    })
}

fn load_bans(folder: &Path) -> Result<BansFile> {
    let path = folder.join(BANS);
    let copy = folder.join(LAST_GOOD_BANS);
    let start_without = "start with no bans or mutes";
    let if_deleted = if copy.exists() { "go back to the last good bans" } else { start_without };
    if let Some(bans) = read(&path, if_deleted)? {
        return Ok(bans);
    }
    let Some(bans) = read(&copy, start_without)? else {
        let shown = path.display();
        ensure!(
            !path.exists(),
            "{shown} is empty. Put a copy in its place, or delete it to {start_without}"
        );
        return Ok(BansFile::default());
    };
    tracing::warn!(
        "{} is empty or missing, so the last good bans and mutes are kept. To lift them all, stop the server and write () in that file",
        path.display()
    );
    Ok(bans)
}

fn read<T: DeserializeOwned>(path: &Path, if_deleted: &str) -> Result<Option<T>> {
    let parse = || -> Result<Option<T>> {
        let text = text_in(path)?.map(|text| RonText::new(path.display().to_string(), text));
        Ok(text.map(|text| text.parse()).transpose()?)
    };
    parse().map_err(|error| {
        anyhow!("{error:#}\nMend {}, or delete it to {if_deleted}.", path.display())
    })
}

/// `None` if the file is missing or blank. A power cut can leave one that is all zeros.
fn text_in(path: &Path) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(None);
    }
    let text = RonText::text_of(path.display().to_string(), &read_file(path)?)?;
    let is_blank = text.chars().all(|letter| letter.is_whitespace() || letter == '\0');
    if is_blank {
        tracing::warn!("{} is empty", path.display());
    }
    Ok((!is_blank).then_some(text))
}

/// Keeps the files of a [`PersistentState`] up to date.
pub(super) struct StateFiles {
    folder: PathBuf,
    saved_bans: String,
    saved_checksums: ChecksumLedger,
    /// What the last good copy of the bans is known to hold.
    copied_bans: Option<String>,
}

impl StateFiles {
    pub fn new(folder: PathBuf, saved: &PersistentState) -> Self {
        Self {
            folder,
            saved_bans: bans_text(saved),
            saved_checksums: saved.checksums.clone(),
            copied_bans: None,
        }
    }

    /// Writes the files that differ from `state`.
    pub fn save(&mut self, state: &PersistentState) -> Saved {
        Saved { restrictions: self.save_bans(state), checksums: self.save_checksums(state) }
    }

    fn save_bans(&mut self, state: &PersistentState) -> Result<()> {
        let path = self.folder.join(BANS);
        let copy = self.folder.join(LAST_GOOD_BANS);
        let text = bans_text(state);
        let is_lost = copy.exists() && !holds_text(&path);
        if is_lost || text != self.saved_bans {
            files::replace(&path, &text)?;
            self.saved_bans.clone_from(&text);
        }
        // The bans are saved whether or not the copy is, which is tried again at the next call.
        if path.exists() && self.copied_bans.as_ref() != Some(&text) {
            self.copied_bans = files::replace(&copy, &text).ok().map(|()| text);
        }
        Ok(())
    }

    fn save_checksums(&mut self, state: &PersistentState) -> Result<()> {
        if state.checksums != self.saved_checksums {
            files::replace(&self.folder.join(CHECKSUMS), &to_text(&state.checksums, 2))?;
            self.saved_checksums = state.checksums.clone();
        }
        Ok(())
    }
}

fn holds_text(path: &Path) -> bool {
    fs::read(path).is_ok_and(|bytes| bytes.iter().any(u8::is_ascii_graphic))
}

/// Those that have lapsed are written too, and lapse again if the clock was right.
fn bans_text(state: &PersistentState) -> String {
    let lapsed = |kind| {
        let of_kind = state.lapsed.iter().filter(move |lapsed| lapsed.kind == kind);
        of_kind.map(|lapsed| &lapsed.restriction)
    };
    let bans = lapsed(RestrictionKind::Ban).chain(state.bans.iter()).cloned().collect();
    let mutes = lapsed(RestrictionKind::Mute).chain(state.mutes.iter()).cloned().collect();
    to_text(&BansFile { bans, mutes, ..BansFile::default() }, 2)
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

/// Fails where [`tokens`] would, but makes none.
pub(super) fn check_tokens(folder: &Path) -> Result<()> {
    [ADMIN_TOKEN, METRICS_TOKEN]
        .iter()
        .try_for_each(|name| read_token(&folder.join(name)).map(drop))
}

fn token_in(path: &Path) -> Result<String> {
    if let Some(token) = read_token(path)? {
        files::keep_private(path);
        return Ok(token);
    }
    let token = random_secret();
    files::replace(path, &token).map(|()| token)
}

fn read_token(path: &Path) -> Result<Option<String>> {
    let Some(text) = text_in(path)? else { return Ok(None) };
    let token = text.trim();
    ensure!(
        token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_alphanumeric()),
        "{} holds no token of {SHORTEST_TOKEN} or more letters and digits; delete it to get a new one",
        path.display()
    );
    Ok(Some(token.into()))
}

/// Tells the other commands where the admin page is. The game can run though they are not told.
pub(super) fn note_admin_address(folder: &Path, address: Option<SocketAddr>) {
    let path = folder.join(ADMIN_ADDRESS);
    let text = address.map(|address| address.to_string());
    if fs::read_to_string(&path).ok() == text {
        return;
    }
    // A stale address would send the token to whatever has that port now. Deleting it first also
    // makes room on a full disk.
    let _ = fs::remove_file(&path);
    if let Some(text) = text
        && let Err(error) = files::replace(&path, &text)
    {
        tracing::warn!("{error:#}. `furyd status` and the like need --admin {text}");
    }
}
