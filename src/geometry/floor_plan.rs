//! A map from above, as a grid: the floors that can be reached from its markers, and the walls
//! around them. Roofs and ceilings would hide the floors, so it is found by walking.

use std::collections::{HashSet, VecDeque};

use glam::{IVec2, Vec2};
use serde::Serialize;

use super::graph_builder::FLOOR_MARGIN;
use super::solids::Ray;
use super::tracer::{Geometry, PawnSize, Tracer};
use crate::base::{Bounds, Vec3};
use crate::ue3::schema::MapEntry;

const MIN_CELL: f32 = 12.5;
/// Along the longer side.
const MAX_CELLS: f32 = 640.0;
/// Floors in one cell count as one if they lie within this height.
const STOREY_HEIGHT: f32 = 120.0;
/// On average, which bounds the work.
const MAX_STOREYS: usize = 3;
/// A wall is filled in up to this far from the floor before it.
const MAX_WALL_DEPTH: f32 = 160.0;
/// Whatever is solid above a floor up to this height is drawn as a wall.
const MAX_WALL_HEIGHT: f32 = 2000.0;
pub const SHADES: u8 = 8;
const NEIGHBOURS: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cell {
    Void,
    Wall,
    /// The height of its highest floor.
    Floor(f32),
}

/// `docs/api.md` explains each key.
#[derive(Debug, Serialize)]
pub struct FloorPlan {
    pub corner: Vec2,
    pub cell: f32,
    pub columns: i32,
    pub rows: i32,
    /// From the lowest floors to the highest.
    pub floors: Vec<Vec<Run>>,
    pub walls: Vec<Run>,
}

/// Cells side by side: the first one's column, its row, and how many.
pub type Run = [i32; 3];

struct Grid {
    corner: Vec2,
    cell: f32,
    size: IVec2,
    cells: Vec<Cell>,
}

impl FloorPlan {
    /// `None` if no marker has a floor.
    pub fn of(map: &MapEntry, geometry: &Geometry) -> Option<Self> {
        let markers = map.markers().chain(&map.path_points).map(|marker| marker.at);
        let seeds: Vec<_> =
            markers.chain(map.teleporters.iter().map(|teleporter| teleporter.to.at)).collect();
        let bounds = Bounds::around(seeds.iter().copied())?.widened(FLOOR_MARGIN);
        let span = Some(bounds.size().truncate()).filter(|span| span.is_finite())?;
        let cell = (span.max_element() / MAX_CELLS).max(MIN_CELL);
        let size = (span / cell).ceil().as_ivec2();
        let cells = vec![Cell::Void; size.element_product() as usize];
        let mut grid = Grid { corner: bounds.min.truncate(), cell, size, cells };
        let blocked = grid.flood_floors(
            &seeds,
            bounds.min.z.max(map.kill_z.unwrap_or(f32::MIN)),
            geometry.tracer(),
        );
        grid.fill_walls(blocked, geometry.tracer());
        grid.into_plan()
    }
}

impl Grid {
    fn index(&self, at: IVec2) -> Option<usize> {
        (at.cmpge(IVec2::ZERO).all() && at.cmplt(self.size).all())
            .then(|| (at.y * self.size.x + at.x) as usize)
    }

    fn middle(&self, at: IVec2, z: f32) -> Vec3 {
        (self.corner + (at.as_vec2() + 0.5) * self.cell).extend(z)
    }

    /// Returns the cells at which a wall has stopped the way, each with the height of a pawn before it.
    fn flood_floors(&mut self, seeds: &[Vec3], lowest: f32, tracer: Tracer) -> Vec<(IVec2, f32)> {
        let PawnSize { stand_height, step_height, .. } = tracer.pawn();
        let cell_of = |place: Vec3| ((place.truncate() - self.corner) / self.cell).as_ivec2();
        let standing = seeds.iter().filter_map(|&seed| tracer.landing(seed, 2.0 * stand_height));
        let mut open: VecDeque<_> = standing.map(|place| (cell_of(place), place.z)).collect();
        let storey = |z: f32| (z / STOREY_HEIGHT).floor() as i32;
        let mut seen: HashSet<_> = open.iter().map(|&(at, z)| (at, storey(z))).collect();
        let mut blocked = Vec::new();
        while let Some((at, z)) =
            open.pop_front().filter(|_| seen.len() < MAX_STOREYS * self.cells.len())
        {
            let Some(index) = self.index(at) else { continue };
            if !matches!(self.cells[index], Cell::Floor(highest) if highest > z) {
                self.cells[index] = Cell::Floor(z);
            }
            for next in NEIGHBOURS
                .map(|step| at + step)
                .into_iter()
                .filter(|&next| self.index(next).is_some())
            {
                if seen.contains(&(next, storey(z))) {
                    continue;
                }
                let ahead = self.middle(next, z);
                if tracer.cast(self.middle(at, z), ahead, Ray::Movement).is_some() {
                    blocked.push((next, z));
                } else if let Some(floor) = tracer.floor(ahead, (z - lowest).max(0.0)) {
                    let next_z = floor.point.z + stand_height;
                    if next_z > z + step_height + self.cell {
                        blocked.push((next, z));
                    } else if seen.insert((next, storey(next_z))) {
                        open.push_back((next, next_z));
                    }
                }
            }
        }
        blocked
    }

    fn fill_walls(&mut self, blocked: Vec<(IVec2, f32)>, tracer: Tracer) {
        let mut open: VecDeque<_> = blocked.into_iter().map(|(at, z)| (at, z, 0.0)).collect();
        while let Some((at, z, depth)) = open.pop_front() {
            let Some(index) = self.index(at) else { continue };
            let is_solid = || {
                tracer
                    .floor(
                        self.middle(at, z + MAX_WALL_HEIGHT),
                        MAX_WALL_HEIGHT + tracer.pawn().step_height,
                    )
                    .is_some()
            };
            match self.cells[index] {
                // A wall that is thinner than a cell has floor on both sides.
                Cell::Floor(floor) if depth == 0.0 && (floor - z).abs() < STOREY_HEIGHT / 2.0 => {
                    self.cells[index] = Cell::Wall
                }
                Cell::Void if depth == 0.0 || (depth < MAX_WALL_DEPTH && is_solid()) => {
                    self.cells[index] = Cell::Wall;
                    open.extend(NEIGHBOURS.map(|step| (at + step, z, depth + self.cell)));
                }
                _ => {}
            }
        }
    }

    /// Cut down to the cells that hold something.
    fn into_plan(self) -> Option<FloorPlan> {
        let place =
            |index: usize| IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x);
        let used = self.cells.iter().enumerate().filter(|(_, cell)| **cell != Cell::Void);
        let first = used.clone().map(|(index, _)| place(index)).reduce(IVec2::min)?;
        let last = used.clone().map(|(index, _)| place(index)).reduce(IVec2::max)?;
        let heights = self
            .cells
            .iter()
            .filter_map(|cell| if let Cell::Floor(z) = cell { Some(*z) } else { None });
        let lowest = heights.clone().fold(f32::MAX, f32::min);
        let range = (heights.fold(f32::MIN, f32::max) - lowest).max(STOREY_HEIGHT);
        let mut plan = FloorPlan {
            corner: self.corner + first.as_vec2() * self.cell,
            cell: self.cell,
            columns: last.x - first.x + 1,
            rows: last.y - first.y + 1,
            floors: vec![Vec::new(); SHADES.into()],
            walls: Vec::new(),
        };
        for (index, cell) in used {
            let runs = match cell {
                Cell::Floor(z) => {
                    &mut plan.floors[(((z - lowest) / range * f32::from(SHADES)) as u8)
                        .min(SHADES - 1) as usize]
                }
                _ => &mut plan.walls,
            };
            let at = place(index) - first;
            match runs.last_mut() {
                Some([column, row, length]) if *row == at.y && *column + *length == at.x => {
                    *length += 1
                }
                _ => runs.push([at.x, at.y, 1]),
            }
        }
        Some(plan)
    }
}
