//! Bots walk between path nodes. With no geometry to go by, only short, level hops are safe.

use fastrand::Rng;

use super::Arena;
use super::seat::Body;
use crate::base::{Facing, Vec3};
use crate::settings::config::MovementLimits;

/// The share of its ground speed at which a bot strolls.
const PACE: f32 = 0.7;

#[derive(Debug, Default)]
pub struct Walker {
    goal: Option<Vec3>,
    came_from: Option<Vec3>,
    is_stranded: bool,
}

pub(super) struct Terrain<'a> {
    pub arena: &'a Arena,
    pub rules: &'a MovementLimits,
    pub stand_height: f32,
}

impl Terrain<'_> {
    pub fn hops_from(&self, from: Vec3) -> impl Iterator<Item = Vec3> {
        self.arena
            .nodes()
            .map(|node| node.mul_add(Vec3::ONE, Vec3::Z * f32::from(self.stand_height)))
            .filter(move |&node| {
                let way = node - from;
                way.z.abs() <= self.rules.bot_step as f32
                    && (1.0..=self.rules.bot_hop as f32).contains(&way.truncate().length())
            })
    }
}

impl Walker {
    pub(super) fn walk(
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
        let (way, speed) = (goal - body.location, ground_speed * PACE);
        if way.length() <= speed * seconds {
            (body.location, self.goal) = (goal, None);
            return;
        }
        if self.goal.replace(goal).is_none() {
            (body.velocity, body.facing) = (way * (speed / way.length()), Facing::along(way));
        }
        body.location = body.location + way * (speed * seconds / way.length());
    }

    /// Any hop but the way back, unless that is the only one.
    fn choose_goal(&mut self, here: Vec3, terrain: &Terrain, rng: &mut Rng) -> Option<Vec3> {
        if self.is_stranded {
            return None;
        }
        let onward = terrain.hops_from(here).filter(|&node| Some(node) != self.came_from);
        let goal = onward.min_by_key(|_| rng.u32(..)).or(self.came_from);
        (self.came_from, self.is_stranded) = (Some(here), goal.is_none());
        goal
    }
}
