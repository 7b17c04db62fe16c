//! One map, as a game description stores it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Literal, MapGeometry, PackageEntry};
use crate::base::Vec3;
use crate::base::ron_text::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MapEntry {
    pub starts: Vec<Marker>,
    pub path_nodes: Vec<Marker>,
    /// What USES says of the map's own file, in a match that uses a placed actor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<PackageEntry>,
    /// The level's other actors.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub placed: Vec<PlacedActor>,
    /// The maps that it streams in. Their markers, paths and geometry are among its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub streamed: Vec<String>,
    /// The actors that `paths` join.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path_points: Vec<Marker>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<PathEdge>,
    /// A pawn below this height has fallen out of the world.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kill_z: Option<f32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub teleporters: Vec<Teleporter>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub jump_pads: Vec<JumpPad>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub geometry: Option<MapGeometry>,
}

impl MapEntry {
    /// Each edge with its two ends. One that names no point is left out.
    pub fn walks(&self) -> impl Iterator<Item = (&Marker, &Marker, &PathEdge)> {
        self.paths.iter().filter_map(|edge| {
            Some((self.path_points.get(edge.from)?, self.path_points.get(edge.to)?, edge))
        })
    }

    /// The player starts, and then the path nodes.
    pub fn markers(&self) -> impl Iterator<Item = &Marker> + Clone {
        self.starts.iter().chain(&self.path_nodes)
    }
}

/// A way that a pawn can walk, in one direction. Its ends are positions in `path_points`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathEdge {
    pub from: usize,
    pub to: usize,
    pub distance: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlacedActor {
    pub name: String,
    pub class: String,
    /// Its zero-based position among the map's exports.
    pub export: u32,
    pub at: Vec3,
    #[serde(default, skip_serializing_if = "is_default")]
    pub yaw: u16,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// What the map stores for it, besides its location and its tag.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, Literal>,
}

/// A player start, a path node or another point of the paths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub at: Vec3,
    #[serde(default, skip_serializing_if = "is_default")]
    pub yaw: u16,
    /// Where it is empty, the marker is of the profile's class for its list.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub class: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, Literal>,
}

impl Marker {
    /// With its name and its place alone.
    pub fn bare(&self) -> Self {
        Self { name: self.name.clone(), at: self.at, yaw: self.yaw, ..Self::default() }
    }
}

/// One direction of a teleporter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Teleporter {
    #[serde(default)]
    pub name: String,
    pub at: Vec3,
    pub to: Marker,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JumpPad {
    #[serde(default)]
    pub name: String,
    pub at: Vec3,
    pub velocity: Vec3,
    /// Bots take only a pad that says where it leads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<Marker>,
}
