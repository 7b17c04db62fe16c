//! Walks a body along the map's paths. Where there are none, only short, level hops between path
//! nodes are safe, as there is no geometry to go by.

use fastrand::Rng;

use super::paths::PathGraph;
use crate::base::{Facing, Vec3};
use crate::settings::config::MovementLimits;
use crate::ue3::schema::MapEntry;
use crate::world::Body;

/// The share of its ground speed at which a body walks.
const PACE: f32 = 0.7;

#[derive(Debug)]
pub struct Terrain {
    paths: PathGraph,
    /// Where a hop can end, at the height at which a body stands there.
    nodes: Vec<Vec3>,
    limits: MovementLimits,
}

impl Terrain {
    pub fn new(level: &MapEntry, stand_offset: Vec3, limits: MovementLimits) -> Self {
        let paths = PathGraph::of(level, stand_offset);
        let nodes = match paths.is_empty() {
            true => level.path_nodes.iter().map(|node| node.at + stand_offset).collect(),
            false => paths.points().collect(),
        };
        Self { paths, nodes, limits }
    }

    /// Whether a walker can start here without leaving the paths. `is_node` is for a map with none.
    pub fn suits_walker(&self, place: Vec3, is_node: bool) -> bool {
        if self.paths.is_empty() {
            is_node && self.hops_from(place).next().is_some()
        } else {
            self.nodes.contains(&place)
        }
    }

    fn hops_from(&self, from: Vec3) -> impl Iterator<Item = Vec3> {
        self.nodes.iter().copied().filter(move |&node| {
            let hop = node - from;
            hop.z.abs() <= self.limits.bot_step as f32
                && (1.0..=self.limits.bot_hop as f32).contains(&hop.truncate().length())
        })
    }
}

#[derive(Debug, Default)]
pub struct Walker {
    goal: Option<Vec3>,
    /// What follows `goal`, the last step first.
    route: Vec<Vec3>,
    came_from: Option<Vec3>,
    has_no_hop: bool,
}

impl Walker {
    pub fn walk(
        &mut self,
        body: &mut Body,
        ground_speed: f32,
        seconds: f32,
        terrain: &Terrain,
        rng: &mut Rng,
    ) {
        let Some(goal) = self.goal.or_else(|| self.choose_goal(body.location, terrain, rng)) else {
            body.velocity = Vec3::ZERO;
            return;
        };
        let (to_goal, speed) = (goal - body.location, ground_speed * PACE);
        if to_goal.length() <= speed * seconds {
            (body.location, self.goal) = (goal, None);
            return;
        }
        if self.goal.replace(goal).is_none() {
            body.velocity = to_goal * (speed / to_goal.length());
            body.facing = Facing::along(to_goal);
        }
        body.location += to_goal * (speed * seconds / to_goal.length());
    }

    /// The next step of a route to anywhere. Off the paths, any hop but the way back, unless that
    /// is the only one.
    fn choose_goal(&mut self, here: Vec3, terrain: &Terrain, rng: &mut Rng) -> Option<Vec3> {
        if self.has_no_hop {
            return None;
        }
        if self.route.is_empty() {
            self.route = terrain.paths.route(here, |count| rng.usize(..count)).unwrap_or_default();
        }
        if let Some(step) = self.route.pop() {
            return Some(step);
        }
        let onward = terrain.hops_from(here).filter(|&node| Some(node) != self.came_from);
        let goal = onward.min_by_key(|_| rng.u32(..)).or(self.came_from);
        (self.came_from, self.has_no_hop) = (Some(here), goal.is_none());
        goal
    }
}
