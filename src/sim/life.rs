//! One life of a fighter: its wounds, its energy, the effects that are on it, and its attackers.

use std::collections::BTreeMap;

use super::EntityId;
use super::effect::{Effect, StatusKind};
use super::statuses::Statuses;
use crate::base::Moment;

#[derive(Debug, Default)]
pub(super) struct Life {
    /// Wounds are kept in place of the health, so that the maximum can change without a loss.
    pub wounds: u32,
    /// Likewise, what is lacking of the energy.
    pub spent_energy: f64,
    pub died_at: Option<Moment>,
    pub statuses: Statuses,
    pub item_ready_at: Moment,
    attackers: BTreeMap<EntityId, u32>,
    last_attack: Option<(EntityId, Moment)>,
}

impl Life {
    pub fn ended(now: Moment) -> Self {
        Self { died_at: Some(now), ..Self::default() }
    }

    pub fn note_attack(&mut self, attacker: EntityId, damage: u32, now: Moment) {
        let dealt = self.attackers.entry(attacker).or_default();
        *dealt = dealt.saturating_add(damage);
        self.last_attack = Some((attacker, now));
    }

    /// Each attacker, with the damage that they have dealt.
    pub fn attackers(&self) -> &BTreeMap<EntityId, u32> {
        &self.attackers
    }

    pub fn last_attack(&self) -> Option<(EntityId, Moment)> {
        self.last_attack
    }

    pub fn forget_attackers(&mut self) {
        self.attackers.clear();
    }

    /// Whether the effect would change nothing.
    pub fn would_waste(&self, effect: Effect) -> bool {
        match effect {
            Effect::Heal { .. } => self.wounds == 0,
            Effect::Energy { amount } => amount > 0 && self.spent_energy == 0.0,
            Effect::Cleanse { .. } => {
                !self.statuses.all().iter().any(|active| active.status.is_harmful())
            }
            Effect::Status(status) => match status.kind {
                StatusKind::HealOverTime => self.wounds == 0,
                StatusKind::Shield => {
                    let most = status.strength * f32::from(status.max_stacks);
                    self.statuses.total(StatusKind::Shield) >= most
                }
                _ => false,
            },
            Effect::Damage { .. } | Effect::Knockback { .. } | Effect::Dispel { .. } => false,
        }
    }
}
