//! One package, as a game description stores it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PackageEntry {
    pub name: String,
    pub id: String,
    pub version: u16,
    pub licensee: u16,
    pub flags: u32,
    pub generations: u32,
    pub exports: u32,
    pub net_objects: u32,
    /// The common CRC-32 of the file, which is not what the retail client reports.
    #[serde(default)]
    pub crc32: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<String>,
}
