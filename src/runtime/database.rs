//! The database's files in `state/`: whether they are there, and copying them out and in.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::NamedTempFile;

use super::{files, state};
use crate::store::{FILE_NAME, RestoredCopy, SUFFIXES, Store, StoreError, companion_of};

/// An empty file with this suffix says that the folder has had a database.
const EXPECTED: &str = "-expected";
/// Of the folders into which a restore moves the databases that it replaces. The time follows.
const ASIDE_PREFIX: &str = "replaced-";
const WAYS_ON: &str = "Put a backup in its place with `furyd restore FILE`, or delete all files whose names begin with furyd.sqlite to start without members and results";

/// Makes the database, unless the folder shows that one has been lost.
pub(super) fn open(folder: &Path) -> Result<Store> {
    let path = folder.join(FILE_NAME);
    if !is_there(&path)? && folder.join(state::ADMIN_TOKEN).exists() {
        tracing::warn!("{} is missing, so a new, empty database is made", path.display());
    }
    let store = Store::open(&path).map_err(|error| explain(&path, &error))?;
    if store.is_exclusive() {
        tracing::warn!(
            "the database's disk seems to be full. Until this server stops, `furyd backup` cannot read it"
        );
    }
    for suffix in SUFFIXES {
        files::keep_private(&companion_of(&path, suffix));
    }
    // A disk without room for it must not stop the start, and the next one tries again.
    let _ = File::create(companion_of(&path, EXPECTED));
    Ok(store)
}

/// Fails where [`open`] would.
pub(super) fn check(folder: &Path) -> Result<()> {
    let path = folder.join(FILE_NAME);
    match is_there(&path)?.then(|| Store::open_checked(&path)) {
        // A running server has it, and has checked it.
        None | Some(Ok(_) | Err(StoreError::Locked)) => Ok(()),
        Some(Err(error)) => Err(explain(&path, &error)),
    }
}

fn is_there(path: &Path) -> Result<bool> {
    let was_there = [EXPECTED, "-wal"].iter().any(|suffix| companion_of(path, suffix).exists());
    ensure!(path.exists() || !was_there, "the database {} is missing. {WAYS_ON}", path.display());
    Ok(path.exists())
}

fn explain(path: &Path, error: &StoreError) -> anyhow::Error {
    match error {
        StoreError::Emptied | StoreError::Damaged(_) => {
            anyhow!("cannot open {}: {error}. {WAYS_ON}", path.display())
        }
        _ => anyhow!("cannot open {}: {error}", path.display()),
    }
}

/// The copy gets its name only once it is whole and has been read back.
pub fn back_up(from: &Path, to: &Path) -> Result<()> {
    let draft = checked_copy(&Store::open_checked(from)?, to)?;
    Ok(draft.persist_noclobber(to).map(drop)?)
}

fn checked_copy(store: &Store, beside: &Path) -> Result<NamedTempFile> {
    let draft = files::draft_beside(beside)?;
    store.copy_to(draft.path())?;
    Store::open_checked(draft.path())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

pub struct Restored {
    /// Where the old database now is, if there was one.
    pub replaced: Option<PathBuf>,
    pub revocations: Revocations,
}

pub struct Revocations {
    /// False if the old database was missing, new or too damaged to say what has been revoked, or
    /// if no database here has some member of the backup.
    pub are_all_kept: bool,
    /// The members whose accounts were deleted after the backup, and are back without sign-ins.
    pub revived: Vec<String>,
}

/// Puts a copy of `backup` in the database's place.
pub fn restore(backup: &Path, folder: &Path) -> Result<Restored> {
    let owned = files::nearest_existing(folder).metadata()?;
    let store = Store::open_checked(backup)?;
    ensure!(!store.is_blank()?, StoreError::Foreign);
    let _lock = state::prepare(folder)?;
    let path = folder.join(FILE_NAME);
    for made in [folder, &folder.join(state::LOCK)] {
        give_to_owner_of(&owned, made);
    }
    let draft = checked_copy(&store, &path)?;
    drop(store);
    let revocations = keep_revocations(draft.path(), folder)?;
    give_to_owner_of(&owned, draft.path());
    let replaced = set_aside(&path).context("cannot move the present database aside")?;
    draft.persist_noclobber(&path)?;
    Ok(Restored { replaced, revocations })
}

/// An earlier restore may have taken members out, so the databases that were set aside are asked
/// too.
fn keep_revocations(draft: &Path, folder: &Path) -> Result<Revocations> {
    let mut copy = RestoredCopy::open(draft)?;
    let mut ask = |folder: &Path, is_present| {
        let path = folder.join(FILE_NAME);
        if Store::has_sound_members(&path) {
            copy.keep_revocations_of(&path, is_present)
        } else {
            Ok(false)
        }
    };
    let could_tell = ask(folder, true)?;
    let names = folder.read_dir()?.flatten().map(|entry| entry.file_name());
    let mut aside: Vec<_> =
        names.filter(|name| name.to_string_lossy().starts_with(ASIDE_PREFIX)).collect();
    aside.sort();
    for name in aside.iter().rev() {
        ask(&folder.join(name), false)?;
    }
    if !could_tell {
        copy.revoke_seats_and_party_links()?;
    }
    let are_all_kept = could_tell && copy.has_settled_all()?;
    Ok(Revocations { are_all_kept, revived: copy.into_revived() })
}

/// The files keep their names, in a new folder, so that they can be restored in their turn.
fn set_aside(path: &Path) -> Result<Option<PathBuf>> {
    let is_present = |suffix: &&str| companion_of(path, suffix).exists();
    let present: Vec<_> = SUFFIXES.into_iter().filter(is_present).collect();
    if present.is_empty() {
        return Ok(None);
    }
    let name = format!("{ASIDE_PREFIX}{}", jiff::Timestamp::now().strftime("%F-%H%M%S%3f"));
    let aside = path.with_file_name(name);
    fs::create_dir(&aside)?;
    let kept = aside.join(FILE_NAME);
    for suffix in present {
        fs::rename(companion_of(path, suffix), companion_of(&kept, suffix))?;
    }
    Ok(Some(kept))
}

/// What root restores must be readable by the user whom the server runs as. Nobody else can give a
/// file away, or needs to.
fn give_to_owner_of(owned: &fs::Metadata, path: &Path) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, lchown};
        let _ = lchown(path, Some(owned.uid()), Some(owned.gid()));
    }
    #[cfg(not(unix))]
    let _ = (owned, path);
}
