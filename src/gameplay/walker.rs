//! Walks a body about with no aim.

use fastrand::Rng;

use super::Terrain;
use crate::base::{Facing, Vec3};
use crate::world::Body;

/// The share of its ground speed at which a body walks.
const PACE: f32 = 0.7;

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

/// Returns whether the body has arrived.
pub(super) fn step_towards(body: &mut Body, goal: Vec3, speed: f32, seconds: f32) -> bool {
    let way = goal - body.location;
    if way.length() <= speed * seconds {
        body.location = goal;
        return true;
    }
    (body.velocity, body.facing) = (way.normalize() * speed, Facing::along(way));
    body.location += body.velocity * seconds;
    false
}
