//! A map as one match asks about it. Without geometry, every line is clear and only the markers
//! say where the map is.

use std::cell::RefCell;
use std::sync::Arc;

use fastrand::Rng;

use super::model::MapModel;
use super::solids::TouchedSolids;
use super::tracer::{TouchLog, Tracer};
use crate::base::{Bounds, Vec3};
use crate::settings::config::MovementLimits;
use crate::settings::profile::Physics;
use crate::ue3::schema::{JumpPad, MAX_TRANSPORTS, Teleporter};

/// Places count as equally near up to this multiple of the nearest one's distance.
const PLACE_SPREAD: f32 = 1.5;

#[derive(Debug)]
pub struct Ground {
    pub model: Arc<MapModel>,
    pub limits: MovementLimits,
    pub physics: Physics,
    /// A body below this height has fallen out of the world.
    pub kill_z: f32,
    /// Around the markers of the arena.
    marker_bounds: Option<Bounds>,
    log: RefCell<TouchLog>,
}

/// The copy has met no solid yet.
impl Clone for Ground {
    fn clone(&self) -> Self {
        Self { model: self.model.clone(), log: RefCell::default(), ..*self }
    }
}

impl Ground {
    pub fn new(model: Arc<MapModel>, limits: MovementLimits, physics: Physics) -> Self {
        let map = &model.map;
        let lowest = map
            .markers()
            .chain(&map.path_points)
            .map(|marker| marker.at.z)
            .fold(f32::MAX, f32::min);
        // A map's own markers do not lie below its true `KillZ`.
        let kill_z = map
            .kill_z
            .filter(|&own| own < lowest)
            .unwrap_or(f32::MIN)
            .max(lowest - limits.fall_depth as f32);
        let starts = map.starts.iter().filter(|start| model.is_in_arena(start));
        let markers = starts.chain(&map.path_nodes).map(|marker| model.standing_on(marker));
        let marker_bounds = Bounds::around(markers.chain(model.places.iter().copied()));
        Self { model, limits, physics, kill_z, marker_bounds, log: RefCell::default() }
    }

    /// `None` without geometry.
    #[inline]
    pub fn tracer(&self) -> Option<Tracer<'_>> {
        self.model.geometry.as_ref().map(|geometry| Tracer { geometry, log: Some(&self.log) })
    }

    /// The solids that have stopped a ray for the first time since the last call.
    #[inline]
    pub fn take_touched(&mut self) -> TouchedSolids {
        std::mem::take(&mut self.log.get_mut().fresh)
    }

    #[inline]
    pub fn has_sight(&self, from: Vec3, to: Vec3) -> bool {
        self.tracer().is_none_or(|tracer| tracer.has_sight(from, to))
    }

    #[inline]
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.tracer().is_none_or(|tracer| tracer.is_clear(from, to))
    }

    /// Where a pawn comes to stand that falls from `centre`. `None` if it falls out of the world, and
    /// without geometry.
    pub fn landing(&self, centre: Vec3) -> Option<Vec3> {
        self.tracer()?
            .landing(centre, (centre.z - self.kill_z).max(0.0))
            .filter(|landing| landing.z >= self.kill_z)
    }

    pub fn push(&self, from: Vec3, offset: Vec3) -> Vec3 {
        self.tracer().map_or(from + offset, |tracer| tracer.push(from, offset))
    }

    #[inline]
    pub fn teleporters(&self) -> impl Iterator<Item = &Teleporter> {
        self.model.map.teleporters.iter().take(MAX_TRANSPORTS)
    }

    #[inline]
    pub fn jump_pads(&self) -> impl Iterator<Item = &JumpPad> {
        self.model.map.jump_pads.iter().take(MAX_TRANSPORTS)
    }

    /// How far `place` is beyond where the markers let a pawn be. It may also be around `anchor`,
    /// and anywhere below.
    #[inline]
    pub fn distance_beyond_markers(&self, place: Vec3, anchor: Vec3) -> f32 {
        let MovementLimits { side_margin, top_margin, .. } = self.limits;
        let margin = Vec3::new(side_margin as f32, side_margin as f32, top_margin as f32);
        let beyond = |bounds: Bounds| {
            bounds.widened(margin).distance_to(place.with_z(place.z.max(bounds.min.z)))
        };
        match self.marker_bounds.map(beyond) {
            Some(0.0) => 0.0,
            of_markers => beyond(Bounds::at(anchor)).min(of_markers.unwrap_or(f32::MAX)),
        }
    }

    /// Whether a walker can start here without leaving the paths. `is_node` is for a map with none.
    pub fn suits_walker(&self, place: Vec3, is_node: bool) -> bool {
        match (&self.model.geometry, self.model.graph.is_empty()) {
            (Some(_), _) => true,
            (None, true) => is_node && self.hops_from(place).next().is_some(),
            (None, false) => self.model.places.contains(&place),
        }
    }

    /// Any place at random. With a `distance`, it is one of the nearest that are so far from each of
    /// `others`. A map with no paths and no path nodes has only its starts.
    pub fn choose_place(&self, distance: Option<f32>, others: &[Vec3], rng: &mut Rng) -> Vec3 {
        let model = &self.model;
        let starts = model
            .map
            .starts
            .iter()
            .filter(|_| model.places.is_empty())
            .map(|start| model.standing_on(start));
        let places = model.places.iter().copied().chain(starts);
        let Some(wanted) = distance else {
            return rng.choice(places.collect::<Vec<_>>()).unwrap_or_default();
        };
        let gap = |place: Vec3| {
            let squares = others.iter().map(|other| other.distance_squared(place));
            squares.reduce(f32::min).map_or(wanted, f32::sqrt)
        };
        let mut choices: Vec<_> = places.map(|place| (gap(place), place)).collect();
        let least = choices.iter().map(|(gap, _)| *gap).fold(0.0, f32::max).min(wanted);
        choices.retain(|(gap, _)| *gap >= least);
        let nearest = choices.iter().map(|(gap, _)| *gap).fold(f32::MAX, f32::min);
        choices.retain(|(gap, _)| *gap <= nearest * PLACE_SPREAD);
        rng.choice(choices).unwrap_or_default().1
    }

    /// One at random, or `centre` if there is none so near.
    pub fn place_near(&self, centre: Vec3, radius: f32, rng: &mut Rng) -> Vec3 {
        let near =
            || self.model.places.iter().copied().filter(|place| place.distance(centre) <= radius);
        near().nth(rng.usize(..near().count().max(1))).unwrap_or(centre)
    }

    /// With no geometry and no paths, only short, level hops between path nodes are safe.
    pub(super) fn hops_from(&self, from: Vec3) -> impl Iterator<Item = Vec3> {
        self.model.places.iter().copied().filter(move |&node| {
            let hop = node - from;
            hop.z.abs() <= self.limits.bot_step as f32
                && (1.0..=self.limits.bot_hop as f32).contains(&hop.truncate().length())
        })
    }
}
