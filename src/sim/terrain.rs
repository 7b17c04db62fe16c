//! Where bots and monsters can walk: along the map's paths. Where there are none, only short, level
//! hops between path nodes are safe, as there is no geometry to go by.

use fastrand::Rng;

use super::paths::{PathGraph, Way};
use crate::base::Vec3;
use crate::settings::config::MovementLimits;
use crate::ue3::schema::MapEntry;

/// No wall is taken to stand between two places that are this near.
const OPEN_DISTANCE: f32 = 300.0;
/// Places count as equally near up to this multiple of the nearest one's distance.
const PLACE_SPREAD: f32 = 1.5;

#[derive(Debug)]
pub struct Terrain {
    pub(super) paths: PathGraph,
    /// Where a hop can end, at the height at which a body stands there.
    nodes: Vec<Vec3>,
    /// Where a player starts, at the height at which a body stands there.
    starts: Vec<Vec3>,
    /// A body below this height has fallen out of the world.
    pub(super) kill_z: f32,
    limits: MovementLimits,
}

impl Terrain {
    pub fn new(level: &MapEntry, stand_offset: Vec3, limits: MovementLimits) -> Self {
        let paths = PathGraph::of(level, stand_offset);
        let nodes = match paths.is_empty() {
            true => level.path_nodes.iter().map(|node| node.at + stand_offset).collect(),
            false => paths.points().collect(),
        };
        let starts = level.starts.iter().map(|start| start.at + stand_offset).collect();
        let heights = level.starts.iter().chain(&level.path_nodes).map(|marker| marker.at.z);
        let kill_z = heights.fold(f32::MAX, f32::min) - limits.fall_depth as f32;
        Self { paths, nodes, starts, kill_z, limits }
    }

    /// Whether a walker can start here without leaving the paths. `is_node` is for a map with none.
    pub fn suits_walker(&self, place: Vec3, is_node: bool) -> bool {
        if self.paths.is_empty() {
            is_node && self.hops_from(place).next().is_some()
        } else {
            self.nodes.contains(&place)
        }
    }

    /// Any place at random. With a `distance`, it is one of the nearest that are so far from each of
    /// `others`. A map with no paths and no path nodes has only its starts.
    pub(super) fn choose_place(
        &self,
        distance: Option<f32>,
        others: &[Vec3],
        rng: &mut Rng,
    ) -> Vec3 {
        let places = if self.nodes.is_empty() { &self.starts } else { &self.nodes };
        let Some(wanted) = distance else { return rng.choice(places).copied().unwrap_or_default() };
        let gap = |place: Vec3| {
            let squares = others.iter().map(|other| other.distance_squared(place));
            squares.reduce(f32::min).map_or(wanted, f32::sqrt)
        };
        let mut choices: Vec<_> = places.iter().map(|&place| (gap(place), place)).collect();
        let least = choices.iter().map(|(gap, _)| *gap).fold(0.0, f32::max).min(wanted);
        choices.retain(|(gap, _)| *gap >= least);
        let nearest = choices.iter().map(|(gap, _)| *gap).fold(f32::MAX, f32::min);
        choices.retain(|(gap, _)| *gap <= nearest * PLACE_SPREAD);
        rng.choice(choices).unwrap_or_default().1
    }

    /// One at random, or `centre` if there is none so near.
    pub fn place_near(&self, centre: Vec3, radius: f32, rng: &mut Rng) -> Vec3 {
        let near = || self.nodes.iter().copied().filter(|node| node.distance(centre) <= radius);
        near().nth(rng.usize(..near().count().max(1))).unwrap_or(centre)
    }

    /// The first part of the way. Ask again at its end.
    pub fn way(&self, from: Vec3, to: Vec3) -> Way {
        if self.paths.is_empty() {
            return self.way_by_hops(from, to);
        }
        if from.distance(to) <= OPEN_DISTANCE {
            return Way::Straight;
        }
        self.paths.way(from, to)
    }

    fn way_by_hops(&self, from: Vec3, to: Vec3) -> Way {
        // A goal that has jumped is still within a hop.
        if (to - from).truncate().length() <= self.limits.bot_hop as f32 {
            return Way::Straight;
        }
        let is_nearer = |node: &Vec3| node.distance(to) < from.distance(to);
        let best = self
            .hops_from(from)
            .filter(is_nearer)
            .min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)));
        best.map_or(Way::None, Way::Through)
    }

    pub(super) fn hops_from(&self, from: Vec3) -> impl Iterator<Item = Vec3> {
        self.nodes.iter().copied().filter(move |&node| {
            let hop = node - from;
            hop.z.abs() <= self.limits.bot_step as f32
                && (1.0..=self.limits.bot_hop as f32).contains(&hop.truncate().length())
        })
    }
}
