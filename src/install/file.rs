//! Reads a whole file, within a limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::ue3::package::MAX_PACKAGE_BYTES;

/// The whole file, if it is no larger than a package may be.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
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
