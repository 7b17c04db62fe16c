//! Chooses the ability that a bot or a monster uses.

use fastrand::Rng;

use super::fighters::Fighters;
use super::uses::{Choice, Conditions, Intent};
use super::{EntityId, Fighter};

/// Below this share of their health, fighters heal and shield themselves.
const LOW_HEALTH: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Strike {
    user: EntityId,
    target: EntityId,
    slot: i64,
    /// One bit for each slot that has been refused in this tick.
    refused_slots: u32,
}

impl Strike {
    /// Of the slots that would be accepted and do some good, it is one that spends the most charges.
    pub fn best(
        own: &Fighter,
        target: &Fighter,
        fighters: &Fighters,
        conditions: Conditions,
        rng: &mut Rng,
    ) -> Option<Self> {
        let none = Self { user: own.id, target: target.id, slot: 0, refused_slots: 0 };
        none.next_best(fighters, conditions, rng)
    }

    /// As [`Strike::best`], without this slot and those that were refused before it.
    pub fn next_best(
        self,
        fighters: &Fighters,
        conditions: Conditions,
        rng: &mut Rng,
    ) -> Option<Self> {
        let own = fighters.get(self.user)?;
        let distance = own.distance_to(fighters.get(self.target)?);
        let refused_slots = self.refused_slots | 1 << self.slot;
        let is_low = (own.health() as f32) < own.max_health() as f32 * LOW_HEALTH;
        let untried = (1..=own.slots().len() as i64).filter(|slot| refused_slots & 1 << slot == 0);
        let usable = untried.filter_map(|slot| {
            let ability = conditions.rulebook.ability(conditions.ability_due(own, slot)?);
            let is_useful = ability.reach.map_or(is_low, |reach| distance <= reach);
            let attempt = || conditions.aim(fighters, own, slot, Some(self.target));
            let is_usable = is_useful && conditions.judge(fighters, own, attempt()).is_ok();
            is_usable.then_some((slot, ability.numbers.spends))
        });
        let (slot, _) = usable.max_by_key(|(_, spends)| (*spends, rng.u32(..)))?;
        Some(Self { slot, refused_slots, ..self })
    }

    pub fn intent(self) -> Intent {
        Intent { user: self.user, choice: Choice::Slot(self.slot), target: Some(self.target) }
    }
}
