//! Walks a bot, a monster or a prop: about the map with no aim, or towards a goal.

use fastrand::Rng;

use super::Terrain;
use super::paths::Way;
use crate::base::{Body, Facing, Vec3};

/// The share of its speed at which a body wanders.
const WANDERING_PACE: f32 = 0.7;
/// A velocity that is this near to the right one is kept, so that clients need not be sent it.
const VELOCITY_TOLERANCE: f32 = 0.5;

#[derive(Debug, Default)]
pub(super) struct Walker {
    /// Where it has last put the body. If that is elsewhere now, the plans below are void.
    left_at: Vec3,
    /// The end of the straight line that it walks now.
    waypoint: Option<Vec3>,
    /// The waypoints that follow while it wanders, the last one first.
    route: Vec<Vec3>,
    came_from: Option<Vec3>,
    has_no_hop: bool,
}

impl Walker {
    /// Returns the body after one tick.
    pub fn wander(
        &mut self,
        body: Body,
        speed: f32,
        seconds: f32,
        terrain: &Terrain,
        rng: &mut Rng,
    ) -> Body {
        self.check_plans(body);
        self.waypoint = self.waypoint.or_else(|| self.choose_waypoint(body.location, terrain, rng));
        match self.waypoint {
            Some(waypoint) => self.walk(body, waypoint, speed * WANDERING_PACE, seconds),
            None => body.stopped(),
        }
    }

    /// Returns the body after one tick, and whether a path leads there. If none does, it goes straight.
    pub fn approach(
        &mut self,
        body: Body,
        goal: Vec3,
        speed: f32,
        seconds: f32,
        terrain: &Terrain,
    ) -> (Body, bool) {
        self.check_plans(body);
        self.route.clear();
        let way = self.waypoint.map_or_else(|| terrain.way(body.location, goal), Way::Through);
        self.waypoint = match way {
            Way::Straight => None,
            Way::Through(waypoint) => Some(waypoint),
            // The search is not made again before the goal's present place is reached.
            Way::None => Some(goal),
        };
        (self.walk(body, self.waypoint.unwrap_or(goal), speed, seconds), way != Way::None)
    }

    fn check_plans(&mut self, body: Body) {
        if body.location != self.left_at {
            *self = Self { left_at: body.location, ..Self::default() };
        }
    }

    fn walk(&mut self, body: Body, to: Vec3, speed: f32, seconds: f32) -> Body {
        let moved = step(body, to, speed, seconds);
        self.left_at = moved.location;
        self.waypoint.take_if(|_| moved.location == to);
        moved
    }

    /// The next point of a route to anywhere. Off the paths it is any hop but the way back, unless
    /// that is the only one.
    fn choose_waypoint(&mut self, here: Vec3, terrain: &Terrain, rng: &mut Rng) -> Option<Vec3> {
        if self.has_no_hop {
            return None;
        }
        if self.route.is_empty() {
            self.route = terrain.paths.route(here, |count| rng.usize(..count)).unwrap_or_default();
        }
        if let Some(waypoint) = self.route.pop() {
            return Some(waypoint);
        }
        let onward = terrain.hops_from(here).filter(|&node| Some(node) != self.came_from);
        let waypoint = onward.min_by_key(|_| rng.u32(..)).or(self.came_from);
        self.came_from = Some(here);
        self.has_no_hop = waypoint.is_none();
        waypoint
    }
}

/// Returns the body after one tick on a straight line. It ends exactly at `goal` once that is near.
pub(super) fn step(body: Body, goal: Vec3, speed: f32, seconds: f32) -> Body {
    let way = goal - body.location;
    let distance = way.length();
    if distance <= speed * seconds {
        return Body { location: goal, ..body };
    }
    let location = body.location + way * (speed * seconds / distance);
    let velocity = way * (speed / distance);
    if velocity.abs_diff_eq(body.velocity, VELOCITY_TOLERANCE) {
        return Body { location, ..body };
    }
    Body { location, velocity, facing: Facing::along(way) }
}
