//! Things that only have a body, such as a crate that the host has spawned. Some wander about.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::EntityId;
use super::mover::Mover;
use crate::base::Body;
use crate::geometry::{Ground, Walker};

#[derive(Debug)]
struct Wanderer {
    walker: Walker,
    speed: f32,
}

#[derive(Debug, Default)]
pub(super) struct Props {
    movers: BTreeMap<EntityId, Mover>,
    wanderers: BTreeMap<EntityId, Wanderer>,
    /// Most props never move, so only these are looked at for changes.
    touched: Vec<EntityId>,
}

impl Props {
    /// It wanders if it is given a speed.
    pub fn insert(&mut self, id: EntityId, body: Body, speed: Option<f32>) {
        self.movers.insert(id, Mover::new(body));
        if let Some(speed) = speed {
            self.wanderers.insert(id, Wanderer { walker: Walker::default(), speed });
        }
    }

    pub fn remove(&mut self, id: EntityId) {
        self.movers.remove(&id);
        self.wanderers.remove(&id);
    }

    pub fn mover(&self, id: EntityId) -> Option<&Mover> {
        self.movers.get(&id)
    }

    pub fn mover_mut(&mut self, id: EntityId) -> Option<&mut Mover> {
        self.movers.get_mut(&id).inspect(|_| self.touched.push(id))
    }

    pub fn is_at_rest(&self, id: EntityId) -> bool {
        self.movers.contains_key(&id) && !self.wanderers.contains_key(&id)
    }

    pub fn set_speed(&mut self, id: EntityId, speed: f32) {
        self.wanderers.entry(id).and_modify(|wanderer| wanderer.speed = speed);
    }

    #[inline]
    pub fn wander(&mut self, seconds: f32, ground: &Ground, rng: &mut Rng) {
        for (id, Wanderer { walker, speed }) in &mut self.wanderers {
            if let Some(mover) = self.movers.get_mut(id) {
                let body = mover.body();
                let flown = walker.fly(body, seconds, ground);
                let next =
                    flown.unwrap_or_else(|| walker.wander(body, *speed, seconds, ground, rng).body);
                // One that has fallen out of the world stays where that happened.
                mover.move_to(if body.location.z < ground.kill_z && flown.is_some() {
                    body.stopped()
                } else {
                    next
                });
                self.touched.push(*id);
            }
        }
    }

    #[inline]
    pub fn take_changes(&mut self) -> impl Iterator<Item = (EntityId, Body)> {
        self.touched.drain(..).filter_map(|id| Some((id, self.movers.get_mut(&id)?.take_change()?)))
    }
}
