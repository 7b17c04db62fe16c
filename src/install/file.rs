//! Reads files, within limits.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::ue3::package::{HEAD_BYTES, MAX_PACKAGE_BYTES};

/// A layout is judged on at most so many files.
const MAX_HEADS: usize = 256;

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

/// The starts of those files that can be read. Whoever needs one whole reports why it cannot.
pub(super) fn read_heads<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<Vec<u8>> {
    let read_head = |path| {
        let mut head = Vec::new();
        File::open(path).ok()?.take(HEAD_BYTES as u64).read_to_end(&mut head).ok()?;
        Some(head)
    };
    paths.filter(|path| path.is_file()).take(MAX_HEADS).filter_map(read_head).collect()
}
