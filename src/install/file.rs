//! Reads a whole file, within a limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::ue3::package::MAX_PACKAGE_BYTES;

/// The whole file, if it is no larger than a package may be.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_file_within(path, MAX_PACKAGE_BYTES)
}

pub(super) fn read_file_within(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = File::open(path).and_then(|file| {
        bytes.try_reserve_exact((file.metadata()?.len() as usize).min(limit))?;
        file.take(limit as u64 + 1).read_to_end(&mut bytes)
    });
    outcome.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() <= limit, "{} is larger than the limit of {limit} bytes", path.display());
    Ok(bytes)
}
