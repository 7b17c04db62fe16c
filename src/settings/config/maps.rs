//! One file a map, under `maps/`: how it is played unless the config says otherwise.

use serde::{Deserialize, Serialize};

use crate::base::ron_text::{Format, RonText};
use crate::base::text::same;

pub const EMBEDDED_MAPS: [(&str, &str); 1] =
    [("EL1_Mortem", include_str!("../../../maps/EL1_Mortem.ron"))];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spawn {
    Starts,
    PathNodes,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MapFile {
    pub format: Format<1>,
    pub seats: Option<usize>,
    pub teams: Option<u8>,
    pub mode: Option<String>,
    pub spawn: Option<Spawn>,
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
