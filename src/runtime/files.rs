//! Reading and replacing files, with their names in every error.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::base::ron_text::RonText;
use crate::package::MAX_PACKAGE_BYTES;

/// A kill in the middle of [`replace`] leaves a file whose name starts so.
pub const DRAFT_PREFIX: &str = ".draft-";

/// The whole file, if it is no larger than a package may be.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = File::open(path).and_then(|file| {
        bytes.try_reserve_exact((file.metadata()?.len() as usize).min(MAX_PACKAGE_BYTES))?;
        file.take(MAX_PACKAGE_BYTES as u64 + 1).read_to_end(&mut bytes)
    });
    outcome.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() <= MAX_PACKAGE_BYTES,
        "{} is larger than the limit of {MAX_PACKAGE_BYTES} bytes",
        path.display()
    );
    Ok(bytes)
}

pub fn read_ron(path: &Path) -> Result<RonText> {
    Ok(RonText::from_bytes(path.display().to_string(), &read(path)?)?)
}

/// After a crash the file is the old one or the new one, never a part. Only its owner can read it.
pub fn replace(path: &Path, contents: &str) -> Result<()> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || -> io::Result<()> {
        let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(folder)?;
        draft.write_all(contents.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
