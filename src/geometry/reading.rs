//! A map's stored geometry, built and checked.

use std::collections::BTreeMap;
use std::fmt;

use glam::Affine3A;
use serde::Serialize;

use super::checks::Checks;
use super::solids::{Solids, Zones};
use super::tracer::{Geometry, PawnSize};
use crate::base::Vec3;
use crate::base::text::list;
use crate::settings::profile::Profile;
use crate::ue3::schema::{
    Blocks, Census, Description, Literal, MapEntry, MapGeometry, Shapes, Source,
};

/// The engine's, as another game has them.
const USUAL_STEP_HEIGHT: f64 = 35.0;
const USUAL_WALKABLE_FLOOR_Z: f64 = 0.7;
/// For a map none of whose markers has a floor that was read.
const USUAL_MARKER_HEIGHT: f32 = 50.0;

/// What the game and the profile say of a pawn, whatever the map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walking {
    /// From a marker to a pawn that stands on it.
    pub stand_offset: Vec3,
    step_height: f32,
    walkable_floor_z: f32,
}

impl Walking {
    pub fn of(game: &Description, profile: &Profile) -> Self {
        let default = |name| {
            game.default_of("Engine.Pawn", name)
                .and_then(Literal::number)
                .filter(|number| number.is_finite())
        };
        Self {
            stand_offset: profile.play.stand_offset(),
            step_height: default("MaxStepHeight").unwrap_or(USUAL_STEP_HEIGHT).clamp(1.0, 100.0)
                as f32,
            walkable_floor_z: default("WalkableFloorZ")
                .unwrap_or(USUAL_WALKABLE_FLOOR_Z)
                .clamp(0.1, 0.99) as f32,
        }
    }
}

/// Triangles by their source. Spheres and capsules are counted apart.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Counts {
    #[serde(flatten)]
    pub triangles: BTreeMap<Source, usize>,
    pub round_shapes: usize,
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |source: &Source| match source {
            Source::Bsp => "BSP",
            Source::Volume => "volumes",
            Source::MeshTriangles => "meshes",
            Source::MeshShapes => "meshes' simple shapes",
            Source::Terrain => "terrain",
            Source::Block => "blocks",
        };
        let parts =
            self.triangles.iter().map(|(source, count)| format!("{count} of {}", word(source)));
        let triangles: usize = self.triangles.values().sum();
        write!(
            out,
            "{triangles} triangles ({}), {} spheres and capsules",
            list(parts),
            self.round_shapes
        )
    }
}

/// A line for each kind of thing that the reader has left out.
pub fn describe_census(census: &Census) -> Vec<String> {
    let missing =
        format!("actor(s) whose mesh was not read, of {} mesh(es)", census.missing_meshes.len());
    let kinds = [
        (census.actors_without_mesh, missing.as_str()),
        (census.moving_actors, "actor(s) that move"),
        (census.actors_without_shape, "actor(s) whose mesh has no shape to stop a pawn with"),
        (
            census.meshes_with_bad_shapes,
            "mesh(es)' simple shapes, for which their triangles stand in",
        ),
    ];
    kinds
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect()
}

#[derive(Debug)]
pub struct Reading {
    /// It is there even if it has failed its checks, as long as it could be built.
    pub geometry: Option<Geometry>,
    pub checks: Checks,
    pub sight_counts: Counts,
    pub move_counts: Counts,
}

impl Reading {
    pub fn of(map: &MapEntry, walking: Walking) -> Self {
        let stored = map
            .geometry
            .as_ref()
            .ok_or_else(|| "it has none, or was imported by a furyd that read none".into());
        stored.and_then(|stored| Self::build(map, stored, walking)).unwrap_or_else(|reason| Self {
            geometry: None,
            checks: Checks::failed(reason),
            sight_counts: Counts::default(),
            move_counts: Counts::default(),
        })
    }

    fn build(map: &MapEntry, stored: &MapGeometry, walking: Walking) -> Result<Self, String> {
        let mut shapes: Shapes = match (&stored.shapes, stored.faults.first()) {
            (Some(packed), _) => packed.unpack()?,
            (None, Some(fault)) => return Err(fault.clone()),
            (None, None) => Shapes::default(),
        };
        for block in &stored.blocks {
            shapes.place(&block.hull(), Affine3A::IDENTITY, Blocks::ALL, Source::Block);
        }
        let solids = Solids::of(&shapes)?;
        let unread = Zones::new(shapes.blind_spots.clone());
        let (checks, findings) = Checks::run(map, &solids, &unread);
        let marker_height = findings.marker_height.unwrap_or(USUAL_MARKER_HEIGHT);
        let geometry = Geometry {
            solids,
            pawn: PawnSize {
                stand_height: (marker_height + walking.stand_offset.z).max(10.0),
                step_height: walking.step_height,
                walkable_floor_z: walking.walkable_floor_z,
            },
            blind_spots: Zones::new([unread.boxes, findings.floating_markers].concat()),
            false_walls: Zones::new(findings.false_walls),
        };
        Ok(Self {
            geometry: Some(geometry),
            checks,
            sight_counts: count(&shapes, |blocks| blocks.sight),
            move_counts: count(&shapes, |blocks| blocks.movement),
        })
    }
}

fn count(shapes: &Shapes, is_counted: fn(Blocks) -> bool) -> Counts {
    let mut counts = Counts::default();
    for placement in shapes.placements.iter().filter(|placement| is_counted(placement.blocks)) {
        *counts.triangles.entry(placement.source).or_default() += placement.hull.triangles.len();
        counts.round_shapes += placement.hull.rounds.len();
    }
    counts.triangles.retain(|_, count| *count > 0);
    counts
}
