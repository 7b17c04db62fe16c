//! A level's BSP, and the polygons of a volume's brush.

use std::collections::BTreeSet;

use super::hull::{Hull, check_triangle_count};
use super::records::{Record, Records};
use crate::base::Vec3;
use crate::base::text::same;
use crate::ue3::package::cursor::Cursor;
use crate::ue3::package::error::{Fault, Located, PackageError};
use crate::ue3::package::tables::ObjectRef;
use crate::ue3::package::{ExportId, Package};

const BOUNDS_BYTES: usize = 28;
const ZONE_BYTES: usize = 24;
const MAX_ZONES: usize = 64;
const SURFACE_IS_NOT_SOLID: u32 = 0x8;
/// How far from a node's end its number of corners is.
const CORNER_COUNT_FROM_END: usize = 10;
/// The share of the polygons that must lie on their planes.
const MIN_FITTING_SHARE: f32 = 0.98;
const FIRST_WITH_LONGER_POLYGONS: u16 = 417;

struct Model<'a> {
    normals: Vec<Vec3>,
    points: Vec<Vec3>,
    nodes: Records<'a>,
    /// One for each pair of record sizes with which the rest makes sense. Zeros can make several.
    tails: Vec<Tail<'a>>,
}

#[derive(Clone, Copy)]
struct Tail<'a> {
    surfaces: Records<'a>,
    verts: Records<'a>,
    polys: ObjectRef,
}

/// One way to read a model's nodes.
#[derive(Clone, Copy)]
struct Polygons<'a> {
    model: &'a Model<'a>,
    tail: Tail<'a>,
    /// Where a node has its first vert, which its surface follows.
    offset: usize,
}

impl Package {
    /// The solid polygons of a model, in the level's space.
    pub fn bsp(&self, id: ExportId) -> Result<Hull, PackageError> {
        let start = self.export(id).data.start;
        let hull = self.model(id).and_then(|model| {
            let model = &model;
            let triangles =
                model.nodes.iter().map(|node| model.corner_count(node).saturating_sub(2));
            check_triangle_count(triangles.sum(), start)?;
            let offsets = (16..=model.nodes.size - 16).step_by(4);
            let mut readings = offsets.flat_map(|offset| {
                model.tails.iter().map(move |&tail| Polygons { model, tail, offset })
            });
            readings
                .find(Polygons::fit)
                .map(Polygons::hull)
                .ok_or(Fault::Unsolved("model").at(start))
        });
        hull.map_err(|error| self.blame(id, error))
    }

    /// The polygons that a brush's model was built from, in the brush's space.
    pub fn brush_polygons(&self, id: ExportId) -> Result<Hull, PackageError> {
        let hull = self.model(id).and_then(|model| {
            let polys = model.tails.iter().find_map(|tail| tail.polys.export());
            self.polygons(
                self.body(polys.ok_or(Fault::Unsolved("brush").at(self.export(id).data.start))?)?,
            )
        });
        hull.map_err(|error| self.blame(id, error))
    }

    fn polygons(&self, mut cursor: Cursor) -> Result<Hull, Located> {
        let mut hull = Hull::default();
        let count = cursor.count(84)?;
        cursor.skip(8)?;
        for _ in 0..count {
            cursor.skip(4 * 12)?;
            let first = hull.vertices.len() as u32;
            hull.vertices.extend(Records::read(&mut cursor, 12)?.vectors());
            check_triangle_count(hull.vertices.len(), cursor.offset())?;
            hull.add_polygon(&(first..hull.vertices.len() as u32).collect::<Vec<_>>());
            cursor.skip(if self.summary.version >= FIRST_WITH_LONGER_POLYGONS {
                36
            } else {
                32
            })?;
        }
        cursor.finish().map(|()| hull)
    }

    fn model(&self, id: ExportId) -> Result<Model<'_>, Located> {
        let mut cursor = self.body(id)?;
        cursor.skip(BOUNDS_BYTES)?;
        let normals = self.bulk(&mut cursor, 12)?.vectors();
        let points = self.bulk(&mut cursor, 12)?.vectors();
        let is_in_range = |surface: Record| {
            (surface.word(8) as usize) < points.len() && (surface.word(12) as usize) < normals.len()
        };
        let (nodes, after_nodes) = (32..=128)
            .step_by(4)
            .find_map(|size| {
                let mut rest = cursor.clone();
                let nodes = self.bulk(&mut rest, size).ok()?;
                (rest.reference(&self.summary).ok()? == ObjectRef::Export(id))
                    .then_some((nodes, rest))
            })
            .ok_or(Fault::Unsolved("model's nodes").at(cursor.offset()))?;
        let mut tails = Vec::new();
        for size in (16..=128).step_by(4) {
            let mut rest = after_nodes.clone();
            if let Ok(surfaces) = Records::read(&mut rest, size)
                && surfaces.iter().all(is_in_range)
            {
                let fitting = (4..=64).step_by(4).filter_map(|size| self.verts(rest.clone(), size));
                tails.extend(fitting.map(|(verts, polys)| Tail { surfaces, verts, polys }));
            }
        }
        Ok(Model { normals, points, nodes, tails })
    }

    /// The verts and the reference to the polygons, if what follows them makes sense.
    fn verts<'a>(&self, mut rest: Cursor<'a>, size: usize) -> Option<(Records<'a>, ObjectRef)> {
        let verts = self.bulk(&mut rest, size).ok()?;
        rest.skip(4).ok()?;
        let zones = rest.up_to(MAX_ZONES, "the number of zones").ok()?;
        rest.skip(zones * ZONE_BYTES).ok()?;
        let polys = rest.reference(&self.summary).ok()?;
        let is_polys = match polys {
            ObjectRef::Export(id) => same(&self.class_name(id), "Polys"),
            other => other == ObjectRef::None,
        };
        self.bulk(&mut rest, 4).and_then(|_| self.bulk(&mut rest, 4)).ok()?;
        (is_polys && rest.u32().ok()? <= 1 && rest.u32().ok()? <= 1).then_some((verts, polys))
    }
}

impl Model<'_> {
    fn corner_count(&self, node: Record) -> usize {
        node.byte(self.nodes.size - CORNER_COUNT_FROM_END).into()
    }
}

impl Polygons<'_> {
    /// Positions in the model's points. `None` if any is out of range.
    fn corners(&self, node: Record) -> Option<Vec<u32>> {
        let verts = (node.word(self.offset) as usize..).take(self.model.corner_count(node));
        let points = verts.map(|vert| Some(self.tail.verts.get(vert)?.word(0)));
        points
            .map(|point| point.filter(|&point| (point as usize) < self.model.points.len()))
            .collect()
    }

    fn surface(&self, node: Record) -> Option<Record<'_>> {
        self.tail.surfaces.get(node.word(self.offset + 4) as usize)
    }

    fn lies_on_plane(&self, node: Record) -> bool {
        let Model { normals, points, .. } = self.model;
        let normal = node.vector(0);
        let is_near =
            |&corner: &u32| (normal.dot(points[corner as usize]) - node.float(12)).abs() <= 1.0;
        let is_parallel =
            |surface: Record| normal.dot(normals[surface.word(12) as usize]).abs() > 0.99;
        // Verts that are read with too small a size are mostly zeros, and one point lies on its plane.
        let is_polygon = |corners: Vec<u32>| {
            corners.iter().all(is_near) && BTreeSet::from_iter(corners).len() >= 3
        };
        self.surface(node).is_some_and(is_parallel) && self.corners(node).is_some_and(is_polygon)
    }

    fn fit(&self) -> bool {
        let nodes = self.model.nodes;
        let polygons = nodes.iter().filter(|&node| self.model.corner_count(node) >= 3);
        let count = polygons.clone().count();
        let allowed_misfits = (count as f32 * (1.0 - MIN_FITTING_SHARE)) as usize;
        let mut misfits = polygons.filter(|&node| !self.lies_on_plane(node));
        misfits.nth(allowed_misfits).is_none() && (count > 0 || nodes.count() == 0)
    }

    fn hull(self) -> Hull {
        let mut hull = Hull { vertices: self.model.points.clone(), ..Hull::default() };
        for node in self.model.nodes.iter() {
            if self.surface(node).is_some_and(|surface| surface.word(4) & SURFACE_IS_NOT_SOLID == 0)
                && let Some(corners) = self.corners(node)
            {
                hull.add_polygon(&corners);
            }
        }
        hull
    }
}
