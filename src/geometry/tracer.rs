//! The questions that a pawn puts to the solids: can it see, what does it stand on, can it step.
//!
//! A pawn's location is its centre. Its true size is unknown, so it is traced as a few rays.

use std::cell::RefCell;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::solids::{Hit, Ray, Solids, TouchedSolids, Zones};
use crate::base::{Bounds, Vec3};

/// How far a walker keeps its centre from walls.
pub(super) const RADIUS: f32 = 24.0;
/// A pawn can stand on an edge that is this far from its centre.
const MAX_OVERHANG: f32 = 48.0;
/// A move that ends this near to a solid counts as meeting it, so that none ends on its surface.
const SKIN: f32 = 0.5;
/// The length of a stride when a way is tried out.
const TRIAL_STRIDE: f32 = 20.0;
/// On a level way, the floor is looked for at this interval.
const FLOOR_INTERVAL: f32 = 64.0;
/// Uneven, so that no two rays pass through one seam between triangles.
const FOOT_CORNERS: [Vec3; 4] = [
    Vec3::new(0.9, 1.0, 0.0),
    Vec3::new(-1.0, -0.8, 0.0),
    Vec3::new(1.0, -0.9, 0.0),
    Vec3::new(-0.8, 1.0, 0.0),
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PawnSize {
    /// From the floor to the centre of a standing pawn.
    pub stand_height: f32,
    pub step_height: f32,
    /// The least Z of the normal of a floor that can be walked up.
    pub walkable_floor_z: f32,
}

#[derive(Debug)]
pub struct Geometry {
    pub solids: Solids,
    pub pawn: PawnSize,
    /// A pawn may be held up here by something that was not read.
    pub(super) blind_spots: Zones,
    /// The map's own paths lead through a solid here, so that one is not there for a client.
    pub(super) false_walls: Zones,
}

impl Geometry {
    pub fn tracer(&self) -> Tracer<'_> {
        Tracer { geometry: self, log: None }
    }
}

/// The solids that have stopped a ray.
#[derive(Debug, Default)]
pub(super) struct TouchLog {
    known: HashSet<u32>,
    pub fresh: TouchedSolids,
}

/// How a stride ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Footfall {
    Floor(Vec3),
    /// There is no floor within a step of this place.
    Ledge(Vec3),
    Wall {
        normal: Vec3,
    },
}

#[derive(Clone, Copy)]
pub struct Tracer<'a> {
    pub(super) geometry: &'a Geometry,
    pub(super) log: Option<&'a RefCell<TouchLog>>,
}

impl Tracer<'_> {
    #[inline]
    pub fn pawn(self) -> PawnSize {
        self.geometry.pawn
    }

    pub fn cast(self, from: Vec3, to: Vec3, kind: Ray) -> Option<Hit> {
        let solids = &self.geometry.solids;
        let hit = solids.cast(from, to, kind)?;
        if let Some(mut log) = self.log.map(RefCell::borrow_mut)
            && log.known.insert(hit.solid)
        {
            log.fresh.push((hit.solid, solids.all()[hit.solid as usize].clone()));
        }
        Some(hit)
    }

    pub fn has_sight(self, from: Vec3, to: Vec3) -> bool {
        from == to || self.cast(from, to, Ray::Sight).is_none()
    }

    /// Whether a pawn's centre can go straight from one point to the other.
    #[inline]
    pub fn is_clear(self, from: Vec3, to: Vec3) -> bool {
        let Some(direction) = (to - from).try_normalize() else { return true };
        let hit = self.cast(from, to + direction * SKIN, Ray::Movement);
        hit.is_none_or(|hit| self.geometry.false_walls.touch(Bounds::at(hit.point)))
    }

    /// The first solid straight below `point`, down to `depth`.
    #[inline]
    pub fn floor(self, point: Vec3, depth: f32) -> Option<Hit> {
        self.cast(point, point - Vec3::Z * depth, Ray::Movement)
    }

    /// The floor below the centre, or else the highest one below the corners of the feet.
    #[inline]
    fn foothold(self, centre: Vec3, depth: f32, overhang: f32) -> Option<Hit> {
        self.floor(centre, depth).or_else(|| {
            let corners = FOOT_CORNERS
                .iter()
                .filter_map(|corner| self.floor(centre + corner * overhang, depth));
            corners.max_by(|one, other| one.point.z.total_cmp(&other.point.z))
        })
    }

    /// Where a pawn at `centre` comes to stand if it falls by at most `drop`.
    pub fn landing(self, centre: Vec3, drop: f32) -> Option<Vec3> {
        let height = self.pawn().stand_height;
        self.foothold(centre, height + drop, RADIUS / 2.0)
            .map(|floor| centre.with_z(floor.point.z + height))
    }

    /// As [`Tracer::landing`], but it gives a client the benefit of the doubt: any edge or ledge that
    /// its pawn could be touching counts.
    #[inline]
    pub fn support(self, centre: Vec3, drop: f32) -> Option<Vec3> {
        let height = self.pawn().stand_height;
        self.foothold(centre, height + drop, MAX_OVERHANG)
            .map(|floor| centre.with_z(floor.point.z + height))
    }

    /// Whether something that was not read may be within `drop` of the pawn's feet.
    pub fn is_blind_at(self, centre: Vec3, drop: f32) -> bool {
        let feet =
            Bounds { min: centre - Vec3::Z * (self.pawn().stand_height + drop), max: centre };
        self.geometry.blind_spots.touch(feet.widened(Vec3::new(MAX_OVERHANG, MAX_OVERHANG, 0.0)))
    }

    fn is_walkable(self, hit: Hit) -> bool {
        hit.normal.z >= self.pawn().walkable_floor_z
    }

    /// From a pawn's centre to just above what it can step over.
    fn to_knee(self) -> Vec3 {
        let PawnSize { stand_height, step_height, .. } = self.pawn();
        Vec3::NEG_Z * (stand_height - step_height - 10.0).max(0.0)
    }

    /// One short stride of a standing pawn, to above or below `to`.
    pub fn stride(self, from: Vec3, to: Vec3) -> Footfall {
        let PawnSize { stand_height, step_height, .. } = self.pawn();
        let level = to.with_z(from.z);
        let Some(direction) = (level - from).try_normalize() else { return Footfall::Floor(from) };
        let length = level.distance(from);
        let floor = self.foothold(level, stand_height + step_height + length, RADIUS / 2.0);
        let end = floor.map_or(level, |floor| level.with_z(floor.point.z + stand_height));
        let ahead = direction * RADIUS;
        let at_knee = self.cast(from + self.to_knee(), end + self.to_knee() + ahead, Ray::Movement);
        let wall = at_knee.filter(|&hit| !self.is_walkable(hit));
        if let Some(wall) = wall.or_else(|| self.cast(from, end + ahead, Ray::Movement)) {
            return Footfall::Wall { normal: wall.normal };
        }
        let Some(floor) = floor else { return Footfall::Ledge(level) };
        let rise = end.z - from.z;
        let slope = floor.normal.truncate().length() / floor.normal.z.max(0.1);
        if rise > 0.0 && (!self.is_walkable(floor) || rise > step_height + length * slope) {
            return Footfall::Wall {
                normal: floor.normal.with_z(0.0).try_normalize().unwrap_or(-direction),
            };
        }
        Footfall::Floor(end)
    }

    /// Walks straight to above or below `to`, until a wall or a ledge ends that. Returns where the
    /// pawn last stood, and how its last stride ended.
    pub fn walk(self, from: Vec3, to: Vec3) -> (Vec3, Footfall) {
        let strides = ((to - from).truncate().length() / TRIAL_STRIDE).ceil().max(1.0);
        let mut standing = from;
        for stride in 1..=strides as u32 {
            match self.stride(standing, from.lerp(to, stride as f32 / strides)) {
                Footfall::Floor(next) => standing = next,
                other => return (standing, other),
            }
        }
        (standing, Footfall::Floor(standing))
    }

    /// Whether a pawn can walk straight from one standing place to the other.
    pub fn can_walk(self, from: Vec3, to: Vec3) -> bool {
        let arrives = || match self.walk(from, to) {
            (_, Footfall::Floor(end)) => (end.z - to.z).abs() <= self.pawn().step_height,
            // The goal may be nearer to a wall than a walker goes.
            (end, Footfall::Wall { .. }) => end.distance(to) <= 2.0 * RADIUS,
            (_, Footfall::Ledge(_)) => false,
        };
        self.is_clear(from, to) && (self.is_level_way(from, to) || arrives())
    }

    /// The usual case, which takes far fewer rays than trying each stride.
    fn is_level_way(self, from: Vec3, to: Vec3) -> bool {
        let PawnSize { stand_height, step_height, .. } = self.pawn();
        let samples = (from.distance(to) / FLOOR_INTERVAL).ceil() as u32;
        let has_floor = |sample: u32| {
            self.floor(from.lerp(to, sample as f32 / samples as f32), stand_height + step_height)
                .is_some()
        };
        (to.z - from.z).abs() <= step_height
            && self.is_clear(from + self.to_knee(), to + self.to_knee())
            && (1..samples).all(has_floor)
    }

    /// Whether a straight way leaves room for a pawn's shoulders, away from its two ends.
    pub fn has_room(self, from: Vec3, to: Vec3) -> bool {
        let along = (to - from).normalize_or_zero() * 2.0 * RADIUS;
        let aside = along.cross(Vec3::Z) / 2.0;
        from.distance(to) <= 4.0 * RADIUS
            || [aside, -aside]
                .iter()
                .all(|aside| self.is_clear(from + along + aside, to - along + aside))
    }

    /// Where a push by `offset` leaves a pawn. It follows the floor, flies on over a ledge, and stops
    /// at a wall.
    pub fn push(self, from: Vec3, offset: Vec3) -> Vec3 {
        let to = from + offset;
        let standing = self.landing(from, self.pawn().step_height);
        let flying = match standing.map(|standing| self.walk(standing, to)) {
            Some((end, Footfall::Floor(_) | Footfall::Wall { .. })) => return end,
            Some((_, Footfall::Ledge(beyond))) => beyond,
            None => from,
        };
        let to = to.with_z(flying.z);
        let direction = (to - flying).normalize_or_zero();
        let hit = (flying != to)
            .then(|| self.cast(flying, to + direction * RADIUS, Ray::Movement))
            .flatten();
        hit.map_or(to, |hit| flying + direction * (hit.point.distance(flying) - RADIUS).max(0.0))
    }
}
