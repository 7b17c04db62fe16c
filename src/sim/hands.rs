//! What a fighter is doing with its abilities in this life: charges, cooldowns, a combo and a cast.

use std::time::Duration;

use super::{AbilityId, Use};
use crate::base::Moment;
use crate::settings::combat::{Ability, Combat, Element};

/// A use that has been accepted, and has yet to land.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cast {
    pub by: Use,
    pub ability: AbilityId,
    /// The life of the target that it was aimed at. It lands on no later one.
    pub target_life: u32,
    pub ends_at: Moment,
}

/// The slot whose next use goes on with a combo.
#[derive(Clone, Copy, Debug)]
pub(super) struct Combo {
    pub slot: i64,
    pub steps_done: usize,
    pub until: Moment,
}

#[derive(Debug, Default)]
pub(super) struct Hands {
    pub cast: Option<Cast>,
    pub combo: Option<Combo>,
    charges: [u8; Element::ALL.len()],
    /// Cooldowns go by ability, so that two slots with one ability share it.
    ready_at: Vec<(AbilityId, Moment)>,
}

impl Hands {
    pub fn charges(&self, element: Element) -> u8 {
        self.charges[element as usize]
    }

    pub fn set_charges(&mut self, element: Element, count: u8) {
        self.charges[element as usize] = count;
    }

    pub fn spend_charges(&mut self, ability: &Ability) {
        self.charges[ability.element as usize] -= ability.spends;
    }

    /// Building a charge takes one of the opposed element away.
    pub fn build_charges(&mut self, ability: &Ability, combat: &Combat) {
        let built = &mut self.charges[ability.element as usize];
        *built = built.saturating_add(ability.builds).min(combat.max_charges);
        let pairs = combat.opposed.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        for (_, opposed) in pairs.filter(|(own, _)| *own == ability.element) {
            let displaced = &mut self.charges[opposed as usize];
            *displaced = displaced.saturating_sub(ability.builds);
        }
    }

    pub fn cooldown_left(&self, ability: AbilityId, now: Moment) -> Duration {
        let running = self.ready_at.iter().find(|(cooling, _)| *cooling == ability);
        running.map_or(Duration::ZERO, |(_, ready_at)| ready_at.since(now))
    }

    pub fn start_cooldown(&mut self, ability: AbilityId, ready_at: Moment) {
        self.ready_at.retain(|(cooling, _)| *cooling != ability);
        self.ready_at.push((ability, ready_at));
    }

    /// How many steps of its combo the slot has made.
    pub fn steps_done(&self, slot: i64, now: Moment) -> usize {
        let running = self.combo.filter(|combo| combo.slot == slot && now < combo.until);
        running.map_or(0, |combo| combo.steps_done)
    }
}
