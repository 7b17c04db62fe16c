//! Holds the checksums that clients have reported against the published ones, and against the files.

use std::path::Path;

use anyhow::Result;
use crc::{Algorithm, Crc};

use crate::base::text::{list, same};
use crate::connection::{ChecksumLedger, published_checksums};
use crate::install::{Install, read_file};

const VARIANTS: [(&str, &Algorithm<u32>); 12] = [
    ("ISO-HDLC", &crc::CRC_32_ISO_HDLC),
    ("BZIP2", &crc::CRC_32_BZIP2),
    ("JAMCRC", &crc::CRC_32_JAMCRC),
    ("MPEG-2", &crc::CRC_32_MPEG_2),
    ("CKSUM", &crc::CRC_32_CKSUM),
    ("ISCSI", &crc::CRC_32_ISCSI),
    ("AIXM", &crc::CRC_32_AIXM),
    ("AUTOSAR", &crc::CRC_32_AUTOSAR),
    ("BASE91-D", &crc::CRC_32_BASE91_D),
    ("CD-ROM-EDC", &crc::CRC_32_CD_ROM_EDC),
    ("MEF", &crc::CRC_32_MEF),
    ("XFER", &crc::CRC_32_XFER),
];

/// `path` is the ledger's file.
pub fn listing(ledger: &ChecksumLedger, path: &Path) -> Vec<String> {
    let published = published_checksums();
    let unpublished = ledger.files.keys().filter(|name| !published.keys().any(|it| same(it, name)));
    let mut lines = Vec::new();
    for name in published.keys().chain(unpublished) {
        let value = published.get(name);
        lines.push(value.map_or(name.clone(), |value| format!("{name}: published as {value}")));
        let reports = ledger.files.iter().filter(|(file, _)| same(file, name));
        lines.extend(reports.flat_map(|(_, values)| values).map(|seen| {
            let diagnosis = match (ledger.known(name) == Some(seen.checksum), value) {
                (true, Some(_)) => "as published",
                (true, None) => "the first seen",
                (false, _) => "DIFFERS",
            };
            format!("  {:>11}  seen {} time(s), {diagnosis}", seen.checksum, seen.count)
        }));
    }
    if ledger.files.is_empty() {
        lines.push(format!("no client has reported a checksum yet: {} has none", path.display()));
    }
    lines
}

/// Says which of the common CRC-32 variants gives a known checksum.
pub fn trials(install: &Install, ledger: &ChecksumLedger) -> Result<Vec<String>> {
    let (mut tried, mut hits) = (0, VARIANTS.map(|_| Vec::new()));
    for path in &install.scripts {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(known) = ledger.known(&name) else { continue };
        let bytes = read_file(path)?;
        tried += 1;
        for ((_, algorithm), hits) in VARIANTS.iter().zip(&mut hits) {
            if Crc::<u32>::new(algorithm).checksum(&bytes) as i32 == known {
                hits.push(name.clone());
            }
        }
    }
    let fitting = VARIANTS.iter().zip(hits).filter(|(_, hits)| !hits.is_empty());
    let mut lines: Vec<_> = fitting
        .map(|((variant, _), hits)| {
            let (count, files) = (hits.len(), list(hits));
            format!("CRC-32/{variant} reproduces {count} of {tried} known values: {files}")
        })
        .collect();
    if lines.is_empty() {
        lines.push(format!(
            "none of {} CRC-32 variants reproduces a known value ({tried} files tried). That says \
             nothing about these files: the game's algorithm is unknown",
            VARIANTS.len()
        ));
    }
    Ok(lines)
}
