//! Finds the walkable floors with rerecast, whose Y is up.

use glam::{Vec3A, Vec3Swizzles};
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, Heightfield, HeightfieldBuilder, PolygonNavmesh,
};

use super::solids::Ray;
use super::tracer::{Geometry, RADIUS};
use crate::base::{Bounds, Vec3};

const MIN_CELL: f32 = 16.0;
/// Along the longer side. A larger map gets larger cells.
const MAX_CELLS: f32 = 640.0;
const MIN_CELL_HEIGHT: f32 = 8.0;
const MAX_CELLS_HIGH: f32 = 8000.0;
/// The cells that all triangles may cover together, which bounds the work.
const MAX_COVERED_CELLS: f32 = 4e7;
const MIN_REGION_CELLS: u16 = 16;
const MERGED_REGION_CELLS: u16 = 400;
const MAX_EDGE_ERROR_CELLS: f32 = 1.3;
const MAX_EDGE_LENGTH: f32 = 400.0;
const MAX_CORNERS: u16 = 6;

/// Convex polygons, within each of which a pawn can walk straight.
pub(super) struct Navmesh {
    /// About on the floor.
    pub vertices: Vec<Vec3>,
    pub polygons: Vec<Vec<usize>>,
}

impl Navmesh {
    /// `None` where the solids within `bounds` are too many or too odd for one.
    pub fn build(geometry: &Geometry, bounds: Bounds) -> Option<Self> {
        let cell = (bounds.size().truncate().max_element() / MAX_CELLS).max(MIN_CELL);
        let cell_height = (bounds.size().z / MAX_CELLS_HIGH).max(MIN_CELL_HEIGHT);
        let aabb = Aabb3d { min: bounds.min.xzy(), max: bounds.max.xzy() };
        let headroom = (1.5 * geometry.pawn.stand_height / cell_height).ceil() as u16;
        let climb = (geometry.pawn.step_height / cell_height).round() as u16;

        let mut field = HeightfieldBuilder { aabb, cell_size: cell, cell_height }.build().ok()?;
        rasterize(geometry, bounds, climb, &mut field)?;
        field.filter_low_hanging_walkable_obstacles(climb);
        field.filter_ledge_spans(headroom, climb);
        field.filter_walkable_low_height_spans(headroom);
        let mut field = field.into_compact(headroom, climb).ok()?;
        field.erode_walkable_area((RADIUS / cell).ceil() as u16);
        field.build_distance_field();
        field.build_regions(0, MIN_REGION_CELLS, MERGED_REGION_CELLS).ok()?;
        let max_edge = (MAX_EDGE_LENGTH / cell).ceil() as u16;
        let contours =
            field.build_contours(MAX_EDGE_ERROR_CELLS, max_edge, BuildContoursFlags::default());
        let mesh = contours.into_polygon_mesh(MAX_CORNERS).ok()?;

        let scale = Vec3::new(cell, cell, cell_height);
        let vertices =
            mesh.vertices.iter().map(|vertex| bounds.min + vertex.as_vec3().xzy() * scale);
        let corners = |polygon: &[u16]| {
            let used = polygon.iter().take_while(|&&corner| corner != PolygonNavmesh::NO_INDEX);
            used.map(|&corner| corner.into()).collect()
        };
        let polygons = mesh.polygons.chunks(MAX_CORNERS.into()).map(corners).collect();
        Some(Self { vertices: vertices.collect(), polygons })
    }
}

/// A triangle has no front, so a ceiling counts as a floor. No marker leads there.
fn rasterize(
    geometry: &Geometry,
    bounds: Bounds,
    climb: u16,
    field: &mut Heightfield,
) -> Option<()> {
    let all_cells = f32::from(field.width) * f32::from(field.height);
    let mut covered_cells = 0.0;
    let mut is_sound = true;
    for solid in geometry.solids.all().iter().filter(|solid| solid.stops(Ray::Movement)) {
        let own = solid.bounds();
        if own.min.cmpgt(bounds.max).any() || own.max.cmplt(bounds.min).any() {
            continue;
        }
        solid.for_each_triangle(|[a, b, c]| {
            let normal = (b - a).cross(c - a);
            let cells = normal.z.abs() / 2.0 / field.cell_size.powi(2)
                + (a.distance(b) + a.distance(c)) / field.cell_size;
            covered_cells += cells.min(all_cells);
            let is_walkable = normal.normalize_or_zero().z.abs() >= geometry.pawn.walkable_floor_z;
            let area =
                if is_walkable { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
            is_sound &= field
                .rasterize_triangle([a, b, c].map(|corner| Vec3A::from(corner.xzy())), area, climb)
                .is_ok();
        });
        if !is_sound || covered_cells > MAX_COVERED_CELLS {
            return None;
        }
    }
    Some(())
}
