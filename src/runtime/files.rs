//! Reading and replacing files, with their names in every error.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::base::ron_text::RonText;
use crate::install::read_file;

/// A kill in the middle of [`replace`] leaves a file whose name starts so.
pub const DRAFT_PREFIX: &str = ".draft-";

pub fn read_ron(path: &Path) -> Result<RonText> {
    Ok(RonText::from_bytes(path.display().to_string(), &read_file(path)?)?)
}

/// An empty file that can take the place of `path`. Only its owner can read it.
pub fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(folder)
}

/// After a crash the file is the old one or the new one, never a part. Only its owner can read it.
pub fn replace(path: &Path, contents: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut draft = draft_beside(path)?;
        draft.write_all(contents.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
