//! Things that lie on the ground until a player walks over them.

use super::{EntityId, Fight, FightEvent, Fighter, Pickup};
use crate::base::Vec3;

const MAX_PICKUPS: usize = 256;

impl Pickup {
    pub fn appearance(&self, pickup: EntityId) -> FightEvent {
        FightEvent::PickupAppeared { pickup, kind: self.name.clone(), location: self.location }
    }
}

impl Fight {
    pub fn spawn_pickup(&mut self, name: &str, location: Vec3) -> Result<EntityId, String> {
        let kind = self.combat.pickup(name)?.clone();
        if self.pickups.len() >= MAX_PICKUPS {
            return Err(format!("a match can have {MAX_PICKUPS} pickups"));
        }
        let (id, pickup) =
            (self.new_id(), Pickup { name: name.into(), location, kind, returns_at: None });
        self.events.push(pickup.appearance(id));
        self.pickups.insert(id, pickup);
        Ok(id)
    }

    /// Of several players within reach, the nearest gets it.
    pub(super) fn update_pickups(&mut self) {
        let (now, mut taken) = (self.now, Vec::new());
        self.pickups.retain(|&id, pickup| {
            if pickup.returns_at.is_some() {
                if pickup.returns_at.take_if(|at| now >= *at).is_some() {
                    self.events.push(pickup.appearance(id));
                }
                return true;
            }
            let distance = |player: &Fighter| player.body.location.distance(pickup.location);
            let can_take = |it: &&Fighter| {
                it.seat().is_some() && it.is_active() && distance(it) <= pickup.kind.radius
            };
            let nearest = self
                .fighters
                .values()
                .filter(can_take)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let Some(taker) = nearest.filter(|_| self.is_fighting) else { return true };
            let (kind, location) = (pickup.name.clone(), pickup.location);
            self.events.push(FightEvent::PickedUp {
                fighter: taker.id,
                pickup: id,
                kind,
                location,
            });
            taken.push((taker.id, pickup.kind.effects));
            pickup.returns_at = pickup.kind.respawn_seconds.map(|wait| now + wait);
            pickup.returns_at.is_some()
        });
        taken.into_iter().for_each(|(taker, effects)| self.apply(taker, &effects, None));
    }
}
