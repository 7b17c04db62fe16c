//! The checksums that clients report for their script files: `state/checksums.ron`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::base::ron_text::{Format, RonText};
use crate::base::text::same;

/// Headless clients cannot compute Fury's checksum, so they report their files in a folder whose
/// name starts so. Those are kept apart, and never become the known value for a retail client.
pub const HEADLESS_FOLDER: &str = "furyd-";
const MAX_FILES: usize = 256;
const MAX_VALUES_A_FILE: usize = 16;
const MAX_NAME_LETTERS: usize = 80;

pub fn published_checksums() -> &'static BTreeMap<String, i32> {
    static PUBLISHED: LazyLock<BTreeMap<String, i32>> = LazyLock::new(|| {
        let text = RonText::new("data/checksums.ron", include_str!("../../data/checksums.ron"));
        text.parse().expect("the embedded checksums are valid")
    });
    &PUBLISHED
}

/// A file as a CRC line names it, without the folders that differ from machine to machine.
#[derive(Clone, Debug, PartialEq)]
pub struct ReportedFile {
    /// `Core.u`
    pub name: String,
    /// What the ledger calls it.
    pub key: String,
}

impl ReportedFile {
    pub fn is_headless(&self) -> bool {
        self.key != self.name
    }

    pub fn new(path: &str) -> Self {
        let short = |part: &str| part.chars().take(MAX_NAME_LETTERS).collect::<String>();
        let mut parts = path.rsplit(['/', '\\']);
        let name = short(parts.next().unwrap_or(path));
        let folder = parts.next().filter(|folder| folder.starts_with(HEADLESS_FOLDER));
        Self {
            key: folder.map_or(name.clone(), |folder| format!("{}/{name}", short(folder))),
            name,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seen {
    pub checksum: i32,
    pub count: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChecksumLedger {
    format: Format<1>,
    /// Distinct values, in the order in which they were first seen.
    pub files: BTreeMap<String, Vec<Seen>>,
}

impl ChecksumLedger {
    /// `in_use` files are recorded even when the ledger is full, so junk cannot crowd them out.
    pub fn record(&mut self, file: &ReportedFile, checksum: i32, in_use: bool) {
        let key = match self.files.keys().find(|key| same(key, &file.key)) {
            Some(key) => key.clone(),
            None if self.files.len() < MAX_FILES || (in_use && !file.is_headless()) => {
                file.key.clone()
            }
            None => return,
        };
        let values = self.files.entry(key).or_default();
        if let Some(seen) = values.iter_mut().find(|seen| seen.checksum == checksum) {
            seen.count = seen.count.saturating_add(1);
        } else if values.len() < MAX_VALUES_A_FILE {
            values.push(Seen { checksum, count: 1 });
        }
    }

    /// The published value, or else the first that was recorded.
    pub fn known(&self, key: &str) -> Option<i32> {
        let published = published_checksums().iter().find(|(name, _)| same(name, key));
        published.map(|(_, checksum)| *checksum).or_else(|| {
            Some(self.files.iter().find(|(name, _)| same(name, key))?.1.first()?.checksum)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_is_the_published_value_or_else_the_first() {
        let mut ledger = ChecksumLedger::default();
        for (path, checksum) in
            [(r"furyd-1\A.u", 9), (r"..\X\A.u", 1), ("y/a.U", 2), ("A.u", 1), ("Core.u", 3)]
        {
            ledger.record(&ReportedFile::new(path), checksum, false);
        }
        assert_eq!(
            ledger.files["A.u"],
            [Seen { checksum: 1, count: 2 }, Seen { checksum: 2, count: 1 }]
        );
        assert_eq!((ledger.known("a.u"), ledger.known("core.u")), (Some(1), Some(-1268279994)));
    }

    #[test]
    fn junk_fills_the_ledger_only_so_far() {
        let mut ledger = ChecksumLedger::default();
        for n in 0..1000 {
            ledger.record(&ReportedFile::new(&format!("{n}.u")), n, false);
            ledger.record(&ReportedFile::new("0.u"), n, false);
        }
        assert_eq!((ledger.files.len(), ledger.files["0.u"].len()), (MAX_FILES, MAX_VALUES_A_FILE));
        ledger.record(&ReportedFile::new("Real.u"), 7, true);
        assert_eq!(ledger.known("Real.u"), Some(7));
    }
}
