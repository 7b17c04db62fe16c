//! What blocks in a map, as a game description stores it.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Affine3A;
use serde::{Deserialize, Serialize};

use crate::base::ron_text::is_default;
use crate::base::{Bounds, Packed, Vec3};
use crate::ue3::package::{Hull, Round};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MapGeometry {
    /// Why the map cannot be trusted to have been read whole.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub census: Census,
    /// The [`Shapes`] that were read from the map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shapes: Option<Packed>,
    /// Floors, walls and ramps that a person has written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<Block>,
    /// A recording has these two in place of the rest: what was worked out from the whole geometry,
    /// and the solids that stopped one of its match's rays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub survey: Option<Packed>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub touched: Vec<Packed>,
}

/// What the reader has met and has left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Census {
    /// The blocking actors whose mesh was read, and those whose mesh was not.
    pub mesh_actors: usize,
    pub actors_without_mesh: usize,
    /// By a mesh's path, why it was not read.
    pub missing_meshes: BTreeMap<String, String>,
    /// Lifts, doors and other actors that move.
    pub moving_actors: usize,
    /// Mesh actors that block pawns by their flags, and have no shape to do it with.
    pub actors_without_shape: usize,
    /// Meshes whose simple shapes cannot be used, so that their triangles stand in.
    pub meshes_with_bad_shapes: usize,
    /// The meshes that are placed where the editor has noted one.
    pub placing: Tally,
}

/// The result of a check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    pub passed: usize,
    pub of: usize,
}

impl Tally {
    pub fn add(&mut self, has_passed: bool) {
        self.passed += usize::from(has_passed);
        self.of += 1;
    }
}

/// A box between two corners.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    pub from: Vec3,
    pub to: Vec3,
    /// Its top then slopes from the height of `from` to that of `to`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ramp_along: Option<Axis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Axis {
    X,
    Y,
}

impl Block {
    pub fn hull(&self) -> Hull {
        let mut hull = Hull::default();
        hull.add_box(std::array::from_fn(|corner| {
            let is_far = [1, 2, 4].map(|bit| corner & bit != 0);
            let is_high = is_far[2] && self.ramp_along.is_none_or(|axis| is_far[axis as usize]);
            Vec3::select([is_far[0], is_far[1], is_high].into(), self.to, self.from)
        }));
        hull
    }
}

/// What a solid stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blocks {
    pub sight: bool,
    pub movement: bool,
}

impl Blocks {
    pub const ALL: Self = Self { sight: true, movement: true };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Bsp,
    Volume,
    MeshTriangles,
    MeshShapes,
    Terrain,
    Block,
}

/// Each hull is stored once, however often the map places it. Its encoding is part of the
/// description's format.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shapes {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub rounds: Vec<Round>,
    pub placements: Vec<Placement>,
    /// Where a pawn may be held up by something that is not among the shapes.
    pub blind_spots: Vec<Bounds>,
}

/// The part of the [`Shapes`] that one hull takes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HullRange {
    pub triangles: Range<usize>,
    pub rounds: Range<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Placement {
    pub hull: HullRange,
    pub transform: Affine3A,
    pub blocks: Blocks,
    pub source: Source,
}

impl Shapes {
    pub fn add_hull(&mut self, hull: &Hull) -> HullRange {
        let first_vertex = self.vertices.len() as u32;
        let range = HullRange {
            triangles: self.triangles.len()..self.triangles.len() + hull.triangles.len(),
            rounds: self.rounds.len()..self.rounds.len() + hull.rounds.len(),
        };
        self.vertices.extend(&hull.vertices);
        self.triangles.extend(
            hull.triangles.iter().map(|corners| corners.map(|corner| first_vertex + corner)),
        );
        self.rounds.extend(&hull.rounds);
        range
    }

    /// Adds a hull that is placed once.
    pub fn place(&mut self, hull: &Hull, transform: Affine3A, blocks: Blocks, source: Source) {
        let hull = self.add_hull(hull);
        self.placements.push(Placement { hull, transform, blocks, source });
    }
}
