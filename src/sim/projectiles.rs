//! Abilities in flight. A projectile follows its target, and misses only if that dies or
//! leaves, or if a wall comes between.

use std::collections::BTreeMap;
use std::time::Duration;

use super::fighters::Fighters;
use super::impacts::Impacts;
use super::mover::Mover;
use super::uses::{Conditions, Release};
use super::{AbilityId, EntityId, SimEvent};
use crate::base::{Body, Facing, Moment, Vec3};
use crate::geometry::step;

/// A projectile that is slower than its target would otherwise fly for ever.
const MAX_FLIGHT: Duration = Duration::from_secs(10);

#[derive(Debug)]
struct Projectile {
    release: Release,
    mover: Mover,
    expires: Moment,
}

#[derive(Debug, Default)]
pub struct Projectiles(BTreeMap<EntityId, Projectile>);

impl Projectiles {
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, AbilityId, Vec3)> {
        self.0
            .iter()
            .map(|(&id, flying)| (id, flying.release.cast.ability, flying.mover.location()))
    }

    pub(super) fn mover(&self, id: EntityId) -> Option<&Mover> {
        self.0.get(&id).map(|flying| &flying.mover)
    }

    pub(super) fn mover_mut(&mut self, id: EntityId) -> Option<&mut Mover> {
        self.0.get_mut(&id).map(|flying| &mut flying.mover)
    }

    pub(super) fn movers_mut(&mut self) -> impl Iterator<Item = (EntityId, &mut Mover)> {
        self.0.iter_mut().map(|(&id, flying)| (id, &mut flying.mover))
    }

    /// It has its velocity from the start, as a client may be told of it only once.
    pub(super) fn launch(
        &mut self,
        id: EntityId,
        release: Release,
        velocity: Vec3,
        now: Moment,
    ) -> SimEvent {
        let mover =
            Mover::new(Body { location: release.from, velocity, facing: Facing::along(velocity) });
        self.0.insert(id, Projectile { release, mover, expires: now + MAX_FLIGHT });
        SimEvent::Launched { projectile: id, location: release.from, by: release.cast.by }
    }

    pub(super) fn remove(&mut self, id: EntityId) {
        self.0.remove(&id);
    }

    #[inline]
    pub(super) fn fly(
        &mut self,
        seconds: f32,
        fighters: &mut Fighters,
        conditions: Conditions,
        impacts: &mut Impacts,
    ) {
        let Conditions { now, rulebook, ground, .. } = conditions;
        self.0.retain(|_, Projectile { release, mover, expires }| {
            let Some(target) = release.cast.target(fighters) else { return false };
            let speed = rulebook.ability(release.cast.ability).numbers.projectile_speed;
            release.from = mover.location();
            let body = step(mover.body(), target.location(), speed, seconds);
            if !ground.has_sight(release.from, body.location) {
                return false;
            }
            mover.move_to(body);
            let has_arrived = mover.location() == target.location();
            if has_arrived {
                impacts.add_landing(release, fighters, conditions);
            }
            !has_arrived && now < *expires
        });
    }
}
