//! One life of a fighter: its wounds, and the effects that are on it.

use std::collections::BTreeMap;
use std::time::Duration;

use super::effect::Effect;
use super::{AbilityId, EntityId};
use crate::base::Moment;

const SECOND: Duration = Duration::from_secs(1);

/// Who has brought an effect about. It outlasts that fighter's death and departure.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Cause {
    pub source: Option<EntityId>,
    pub ability: Option<AbilityId>,
    /// The share of damage that the source deals on top.
    pub power: f32,
}

#[derive(Clone, Copy, Debug)]
struct Layer {
    strength: f32,
    until: Moment,
}

/// Effects of one kind, of which the strongest counts. A weaker one that lasts longer takes over.
#[derive(Debug, Default)]
pub(super) struct Layers(Vec<Layer>);

impl Layers {
    #[inline]
    pub fn strength(&self) -> f32 {
        self.0.iter().map(|layer| layer.strength).fold(0.0, f32::max)
    }

    pub fn add(&mut self, strength: f32, until: Moment) {
        if !self.0.iter().any(|layer| layer.strength >= strength && layer.until >= until) {
            self.0.retain(|layer| layer.strength > strength || layer.until > until);
            self.0.push(Layer { strength, until });
        }
    }

    fn weaken(&mut self, amount: f32) {
        self.0.retain_mut(|layer| {
            layer.strength -= amount;
            layer.strength > 0.0
        });
    }

    /// Returns whether any has run out.
    #[inline]
    fn expire(&mut self, now: Moment) -> bool {
        let before = self.0.len();
        self.0.retain(|layer| now < layer.until);
        self.0.len() < before
    }
}

/// Damage or healing that comes once a second.
#[derive(Debug)]
struct OverTime {
    cause: Cause,
    effect: Effect,
    next: Moment,
    times_left: u32,
}

#[derive(Debug, Default)]
pub(super) struct Life {
    /// Wounds are kept in place of the health, so that the maximum can change without a loss.
    pub wounds: u32,
    pub died_at: Option<Moment>,
    pub shield: Layers,
    pub slow: Layers,
    pub stun: Layers,
    pub item_ready_at: Moment,
    over_time: Vec<OverTime>,
    attackers: BTreeMap<EntityId, u32>,
    last_attack: Option<(EntityId, Moment)>,
}

impl Life {
    pub fn ended(now: Moment) -> Self {
        Self { died_at: Some(now), ..Self::default() }
    }

    /// Returns what the shield has taken of `amount`.
    pub fn absorb(&mut self, amount: u32) -> u32 {
        let absorbed = amount.min(self.shield.strength() as u32);
        self.shield.weaken(absorbed as f32);
        absorbed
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

    /// Forgets the attackers, and the harm that they have left running.
    pub fn shake_off_attackers(&mut self) {
        self.attackers.clear();
        self.over_time.retain(|running| !running.effect.is_harmful());
    }

    /// The same ability from the same source does not add up. It lasts afresh, and keeps its beat.
    pub fn repeat_each_second(
        &mut self,
        cause: Cause,
        effect: Effect,
        lasts: Duration,
        now: Moment,
    ) {
        let is_renewed = |running: &mut OverTime| {
            running.cause.source == cause.source
                && running.cause.ability == cause.ability
                && running.effect.is_harmful() == effect.is_harmful()
        };
        let renewed = self.over_time.extract_if(.., is_renewed).next();
        let next = renewed.map_or(now + SECOND, |running| running.next);
        let times_left = lasts.as_secs_f32().ceil() as u32;
        self.over_time.push(OverTime { cause, effect, next, times_left });
    }

    pub fn stop_effects_over_time(&mut self) {
        self.over_time.clear();
    }

    /// Gives `land` each effect over time whose second has come.
    #[inline]
    pub fn take_due(&mut self, now: Moment, mut land: impl FnMut(Cause, Effect)) {
        self.over_time.retain_mut(|running| {
            if now >= running.next {
                land(running.cause, running.effect);
                running.next = running.next + SECOND;
                running.times_left = running.times_left.saturating_sub(1);
            }
            running.times_left > 0
        });
    }

    /// Returns whether a shield, a slow or a stun has run out.
    #[inline]
    pub fn expire(&mut self, now: Moment) -> bool {
        self.shield.expire(now) | self.slow.expire(now) | self.stun.expire(now)
    }

    /// Whether the effect would change nothing.
    pub fn would_waste(&self, effect: Effect) -> bool {
        match effect {
            Effect::Heal { .. } | Effect::HealOverTime { .. } => self.wounds == 0,
            Effect::Shield { amount, .. } => self.shield.strength() >= amount as f32,
            Effect::Damage { .. }
            | Effect::DamageOverTime { .. }
            | Effect::Slow { .. }
            | Effect::Stun { .. }
            | Effect::Knockback { .. } => false,
        }
    }
}
