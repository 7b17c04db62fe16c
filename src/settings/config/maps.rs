//! How a map is played: by an entry of the rotation, and else by its file under `maps/`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::ron_text::{Format, RonText, is_default};
use crate::base::text::same;
use crate::base::{Seconds, Vec3};
use crate::ue3::schema::Literal;

pub const EMBEDDED_MAPS: [(&str, &str); 1] =
    [("EL1_Mortem", include_str!("../../../maps/EL1_Mortem.ron"))];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spawn {
    /// Each team together, and far from the others: on the starts, if those are in the arena.
    Arena,
    /// On the starts, in the map's order.
    Starts,
    /// Each team together, and far from the others, on the path nodes.
    PathNodes,
}

/// Places to spawn on: the map's actors that fit every key, or with `at` just that point.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpawnRule {
    /// Without it, they are for every team.
    #[serde(skip_serializing_if = "is_default")]
    pub team: Option<u8>,
    #[serde(skip_serializing_if = "is_default")]
    pub class: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub properties: BTreeMap<String, Literal>,
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub at: Option<Vec3>,
    #[serde(skip_serializing_if = "is_default")]
    pub yaw: Option<u16>,
}

/// `docs/maps.md` explains each key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RotationEntry {
    pub map: String,
    pub mode: Option<String>,
    pub seats: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub plays: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub teams: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub spawn: Option<Spawn>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub spawns: Vec<SpawnRule>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub geometry: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub time_limit_seconds: Option<Seconds>,
    /// In place of those of `combat.ron`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: BTreeMap<String, Literal>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MapFile {
    pub format: Format<1>,
    pub seats: Option<usize>,
    pub teams: Option<u8>,
    pub mode: Option<String>,
    pub spawn: Option<Spawn>,
    #[serde(skip_serializing_if = "is_default")]
    pub spawns: Vec<SpawnRule>,
    #[serde(skip_serializing_if = "is_default")]
    pub geometry: Option<bool>,
}

impl MapFile {
    /// Sets nothing for a map that has no embedded file.
    pub fn embedded(map: &str) -> Self {
        let found = EMBEDDED_MAPS.iter().find(|(name, _)| same(name, map));
        found.map_or_else(Self::default, |(name, text)| {
            RonText::new(*name, *text).parse().expect("the embedded map files are valid")
        })
    }
}
