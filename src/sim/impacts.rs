//! The effects that land in one tick. They land together, so no fighter's turn comes first.

use fastrand::Rng;

use super::effect::Effect;
use super::fighters::Fighters;
use super::life::Cause;
use super::uses::{Conditions, Release};
use super::{Death, EntityId, Fighter, Hit, Refusal, SimEvent};
use crate::base::{Moment, Vec3};

#[derive(Clone, Copy, Debug)]
struct Impact {
    cause: Cause,
    victim: EntityId,
    effect: Effect,
    /// The level direction in which it drives the victim.
    direction: Vec3,
}

#[derive(Debug, Default)]
pub(super) struct Impacts(Vec<Impact>);

impl Impacts {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For an effect that comes from no direction.
    pub fn add(&mut self, cause: Cause, victim: EntityId, effect: Effect) {
        self.0.push(Impact { cause, victim, effect, direction: Vec3::ZERO });
    }

    /// A victim who stands right at `origin` is driven backwards.
    pub fn add_from(
        &mut self,
        origin: Vec3,
        cause: Cause,
        victim: &Fighter,
        effects: impl IntoIterator<Item = Effect>,
    ) {
        let away = (victim.location() - origin).with_z(0.0).try_normalize();
        let direction = away.unwrap_or_else(|| -victim.body().facing.ahead());
        let impact = |effect| Impact { cause, victim: victim.id, effect, direction };
        self.0.extend(effects.into_iter().map(impact));
    }

    /// Of the target and those around it in its sight, enemies get what harms and allies what helps.
    pub fn add_landing(&mut self, release: &Release, fighters: &Fighters, conditions: Conditions) {
        let Conditions { rulebook, ground, .. } = conditions;
        let Some(target) = release.cast.target(fighters) else { return };
        let ability = rulebook.ability(release.cast.ability);
        let mut strike = |victim: &Fighter, origin: Vec3| {
            let is_enemy = victim.side != release.side;
            let effects = ability.effects.iter().filter(|effect| effect.is_harmful() == is_enemy);
            self.add_from(origin, release.cause, victim, effects.copied());
        };
        strike(target, release.from);
        let radius = ability.numbers.radius;
        if radius > 0.0 {
            let others = fighters.iter().filter(|other| other.id != target.id && other.is_active());
            let near = others.filter(|other| other.distance_to(target) <= radius);
            for other in near.filter(|other| ground.has_sight(target.location(), other.location()))
            {
                strike(other, target.location());
            }
        }
    }

    /// The victim begins a new life, which the effects on the last one are not to meet.
    pub fn call_off(&mut self, victim: EntityId) {
        self.0.retain(|impact| impact.victim != victim);
    }

    /// Help lands before harm. Of several blows on one victim, chance decides which is the last.
    pub fn settle(
        &mut self,
        fighters: &mut Fighters,
        conditions: Conditions,
        rng: &mut Rng,
    ) -> Vec<Death> {
        rng.shuffle(&mut self.0);
        self.0.sort_by_key(|impact| {
            (impact.effect.is_harmful(), !matches!(impact.effect, Effect::Damage { .. }))
        });
        self.0.drain(..).filter_map(|impact| impact.land(fighters, conditions)).collect()
    }
}

impl Impact {
    fn land(self, fighters: &mut Fighters, conditions: Conditions) -> Option<Death> {
        let Conditions { now, ground, .. } = conditions;
        fighters.active(self.victim)?;
        let victim = fighters.change(self.victim)?;
        let life = &mut victim.life;
        match self.effect {
            Effect::Heal { amount } => {
                let amount = amount.min(life.wounds);
                life.wounds -= amount;
                if amount > 0 {
                    fighters.emit(SimEvent::Healed(self.hit(amount, 0)));
                }
            }
            Effect::HealOverTime { amount, lasts } => {
                life.repeat_each_second(self.cause, Effect::Heal { amount }, lasts, now);
            }
            Effect::Shield { amount, lasts } => life.shield.add(amount as f32, now + lasts),
            Effect::Damage { amount } => return self.damage(amount, fighters, now),
            Effect::DamageOverTime { amount, lasts } => {
                life.repeat_each_second(self.cause, Effect::Damage { amount }, lasts, now);
            }
            Effect::Slow { share, lasts } => life.slow.add(share, now + lasts),
            Effect::Stun { lasts } => {
                life.stun.add(1.0, now + lasts);
                fighters.interrupt(self.victim, Refusal::Stunned);
            }
            Effect::Knockback { distance } => {
                if let Some(pusher) = self.cause.source.filter(|&source| source != self.victim) {
                    life.note_attack(pusher, 0, now);
                }
                victim.push(self.direction * distance, ground);
            }
        }
        None
    }

    fn damage(self, amount: u32, fighters: &mut Fighters, now: Moment) -> Option<Death> {
        let victim = fighters.change(self.victim)?;
        let health = victim.health();
        let dealt =
            (amount as f32 * (1.0 + self.cause.power) * (1.0 - victim.build.armour)).round();
        if dealt < 1.0 {
            return None;
        }
        let absorbed = victim.life.absorb(dealt as u32);
        let hit = self.hit((dealt as u32 - absorbed).min(health), absorbed);
        victim.life.wounds += hit.amount;
        if let Some(attacker) = hit.source.filter(|&source| source != hit.victim) {
            victim.life.note_attack(attacker, hit.amount, now);
        }
        fighters.emit(SimEvent::Damaged(hit));
        if hit.amount == health { fighters.kill(hit, now) } else { None }
    }

    fn hit(&self, amount: u32, absorbed: u32) -> Hit {
        let Cause { source, ability, .. } = self.cause;
        Hit { source, victim: self.victim, ability, amount, absorbed }
    }
}
