//! A map's solids in the world's space, in one of parry's trees.

use std::cell::Cell;

use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::{self, RayCast};
use parry3d::shape::{Capsule, Triangle};
use serde::{Deserialize, Serialize};

use crate::base::{Bounds, Packed, Vec3};
use crate::ue3::package::{MAX_TRIANGLES, Round};
use crate::ue3::schema::{Blocks, Placement, Shapes};

/// No level reaches this far, so a solid that does has been misread.
const MAX_COORDINATE: f32 = 1e7;
/// Rounding must not make the tree skip a solid, or a part of the map could answer unlike the whole.
const BOX_MARGIN: f32 = 0.5;
/// The sides of the triangles that stand for a sphere or a capsule where only triangles will do.
const ROUND_SIDES: u32 = 12;

/// Which solids stop a ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ray {
    Sight,
    Movement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Triangle([Vec3; 3]),
    Round(Box<Round>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solid {
    shape: Shape,
    blocks: Blocks,
}

/// Some of a map's solids, each with its position among all.
pub type TouchedSolids = Vec<(u32, Solid)>;

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub point: Vec3,
    /// It faces the ray's start.
    pub normal: Vec3,
    pub(super) solid: u32,
}

impl Solid {
    #[inline]
    pub fn stops(&self, ray: Ray) -> bool {
        if ray == Ray::Sight { self.blocks.sight } else { self.blocks.movement }
    }

    pub fn bounds(&self) -> Bounds {
        match &self.shape {
            &Shape::Triangle([a, b, c]) => Bounds { min: a.min(b).min(c), max: a.max(b).max(c) },
            Shape::Round(round) => round.bounds(),
        }
    }

    fn is_plausible(&self) -> bool {
        let is_near = |point: &Vec3| point.abs().cmplt(Vec3::splat(MAX_COORDINATE)).all();
        match &self.shape {
            Shape::Triangle(corners) => corners.iter().all(is_near),
            Shape::Round(round) => [round.bounds().min, round.bounds().max].iter().all(is_near),
        }
    }

    pub fn for_each_triangle(&self, mut visit: impl FnMut([Vec3; 3])) {
        match &self.shape {
            Shape::Triangle(corners) => visit(*corners),
            Shape::Round(round) => {
                let (vertices, triangles) = capsule(round).to_trimesh(ROUND_SIDES, ROUND_SIDES);
                for corners in triangles {
                    visit(
                        corners.map(|corner| {
                            round.transform.transform_point3(vertices[corner as usize])
                        }),
                    );
                }
            }
        }
    }

    /// Returns the share of the ray at which it meets the surface, and the normal there.
    #[inline]
    fn cast(&self, ray: &query::Ray) -> Option<(f32, Vec3)> {
        let (share, normal) = match &self.shape {
            &Shape::Triangle([a, b, c]) => {
                let hit = Triangle::new(a, b, c).cast_local_ray_and_get_normal(ray, 1.0, false)?;
                (hit.time_of_impact, hit.normal)
            }
            Shape::Round(round) => {
                let inverse =
                    Some(round.transform.inverse()).filter(|inverse| inverse.is_finite())?;
                let local = query::Ray::new(
                    inverse.transform_point3(ray.origin),
                    inverse.transform_vector3(ray.dir),
                );
                let hit = capsule(round).cast_local_ray_and_get_normal(&local, 1.0, false)?;
                (hit.time_of_impact, (inverse.matrix3.transpose() * hit.normal).normalize_or_zero())
            }
        };
        Some((share, if normal.dot(ray.dir) > 0.0 { -normal } else { normal }))
    }
}

fn capsule(round: &Round) -> Capsule {
    Capsule::new_z(round.length / 2.0, round.radius)
}

#[derive(Debug)]
pub struct Solids {
    all: Vec<Solid>,
    tree: Bvh,
}

impl Solids {
    /// Places every hull. The error says what is wrong with the shapes.
    pub fn of(shapes: &Shapes) -> Result<Self, String> {
        let counts = shapes
            .placements
            .iter()
            .flat_map(|placed| [placed.hull.triangles.len(), placed.hull.rounds.len()]);
        let count = counts.fold(0, usize::saturating_add);
        if count > MAX_TRIANGLES {
            return Err(format!("it has {count} triangles, and {MAX_TRIANGLES} is the limit"));
        }
        let mut all = Vec::with_capacity(count);
        for placement in &shapes.placements {
            place(placement, shapes, &mut all).ok_or("a shape names a corner that is not there")?;
        }
        Self::new(all)
    }

    /// Joins the pieces that a recording holds.
    pub fn of_pieces(pieces: &[Packed]) -> Result<Self, String> {
        let mut touched = TouchedSolids::new();
        for piece in pieces {
            touched.extend(piece.unpack::<TouchedSolids>()?);
            if touched.len() > MAX_TRIANGLES {
                return Err(format!("it has over {MAX_TRIANGLES} triangles"));
            }
        }
        touched.sort_by_key(|(position, _)| *position);
        Self::new(touched.into_iter().map(|(_, solid)| solid).collect())
    }

    fn new(all: Vec<Solid>) -> Result<Self, String> {
        if !all.iter().all(Solid::is_plausible) {
            return Err(format!("a shape lies over {MAX_COORDINATE} units from the origin"));
        }
        let tree = tree_of(all.iter().map(|solid| solid.bounds().widened(Vec3::splat(BOX_MARGIN))));
        Ok(Self { all, tree })
    }

    pub fn all(&self) -> &[Solid] {
        &self.all
    }

    /// The first solid between two points. Of two that are met at once, it is the earlier one.
    #[inline]
    pub fn cast(&self, from: Vec3, to: Vec3, kind: Ray) -> Option<Hit> {
        let ray = query::Ray::new(from, to - from);
        let first = Cell::new(None::<(f32, u32, Vec3)>);
        self.tree.cast_ray(&ray, 1.0, |position, _| {
            let solid = &self.all[position as usize];
            let (share, normal) = solid.stops(kind).then(|| solid.cast(&ray))??;
            if first.get().is_none_or(|(least, earlier, _)| (share, position) < (least, earlier)) {
                first.set(Some((share, position, normal)));
            }
            Some(share)
        });
        first.get().map(|(share, solid, normal)| Hit { point: ray.point_at(share), normal, solid })
    }
}

fn place(placement: &Placement, shapes: &Shapes, all: &mut Vec<Solid>) -> Option<()> {
    let Placement { hull, transform, blocks, .. } = placement;
    let corner =
        |index: u32| Some(transform.transform_point3(*shapes.vertices.get(index as usize)?));
    for &[a, b, c] in shapes.triangles.get(hull.triangles.clone())? {
        all.push(Solid {
            shape: Shape::Triangle([corner(a)?, corner(b)?, corner(c)?]),
            blocks: *blocks,
        });
    }
    for round in shapes.rounds.get(hull.rounds.clone())? {
        let round = Round { transform: *transform * round.transform, ..*round };
        all.push(Solid { shape: Shape::Round(Box::new(round)), blocks: *blocks });
    }
    Some(())
}

/// Its leaves are numbered in the order of the boxes, which must be finite.
pub(super) fn tree_of(boxes: impl Iterator<Item = Bounds>) -> Bvh {
    Bvh::from_iter(BvhBuildStrategy::Binned, boxes.map(aabb).enumerate())
}

pub(super) fn aabb(bounds: Bounds) -> Aabb {
    Aabb::new(bounds.min, bounds.max)
}

/// Boxes that can be asked whether any holds a point.
#[derive(Debug)]
pub(super) struct Zones {
    pub boxes: Vec<Bounds>,
    tree: Bvh,
}

impl Zones {
    pub fn new(mut boxes: Vec<Bounds>) -> Self {
        let is_near = |point: Vec3| point.abs().cmplt(Vec3::splat(MAX_COORDINATE)).all();
        boxes.retain(|bounds| {
            is_near(bounds.min) && is_near(bounds.max) && bounds.min.cmple(bounds.max).all()
        });
        Self { tree: tree_of(boxes.iter().copied()), boxes }
    }

    pub fn touch(&self, bounds: Bounds) -> bool {
        self.tree.intersect_aabb(&aabb(bounds)).next().is_some()
    }
}
