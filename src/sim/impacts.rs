//! The effects that land in one tick. They land together, so no fighter's turn comes first.

use fastrand::Rng;

use super::effect::{Effect, StatusKind};
use super::fighters::Fighters;
use super::statuses::{ActiveStatus, Cause};
use super::uses::{Conditions, Release};
use super::{Death, EntityId, Fighter, Hit, Refusal, SimEvent, StatusEnd};
use crate::base::{Moment, Vec3};

#[derive(Clone, Copy, Debug)]
struct Impact {
    cause: Cause,
    victim: EntityId,
    /// The life of the victim that it is for. It meets no later one.
    life_number: u32,
    effect: Effect,
    /// The level direction in which it drives the victim.
    direction: Vec3,
}

#[derive(Debug, Default)]
pub(super) struct Impacts(Vec<Impact>);

/// The harm of some impacts whose help has landed. Its damage can still be changed.
#[derive(Debug)]
pub struct Harm {
    impacts: Impacts,
    /// A round that ends before the harm lands takes it along.
    was_fighting: bool,
}

impl Impacts {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For an effect that comes from no direction.
    pub fn add(&mut self, cause: Cause, victim: EntityId, life_number: u32, effect: Effect) {
        self.0.push(Impact { cause, victim, life_number, effect, direction: Vec3::ZERO });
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
        let life_number = victim.life_number;
        let impact = |effect| Impact { cause, victim: victim.id, life_number, effect, direction };
        self.0.extend(effects.into_iter().map(impact));
    }

    /// Of the target and those around it in its sight, enemies get what harms and allies what helps.
    pub fn add_landing(
        &mut self,
        release: &Release,
        fighters: &mut Fighters,
        conditions: Conditions,
    ) {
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
        fighters.emit(SimEvent::Landed(release.cast.by));
    }

    /// Lands what helps, and works the damage out. Of several blows on one victim, chance decides
    /// which is the last.
    pub fn land_help(
        mut self,
        fighters: &mut Fighters,
        conditions: Conditions,
        rng: &mut Rng,
    ) -> Harm {
        rng.shuffle(&mut self.0);
        for impact in self.0.extract_if(.., |impact| !impact.effect.is_harmful()) {
            impact.land(fighters, conditions);
        }
        self.0.sort_by_key(|impact| !matches!(impact.effect, Effect::Damage { .. }));
        for Impact { cause, victim, effect, .. } in &mut self.0 {
            if let (Effect::Damage { amount }, Some(victim)) = (effect, fighters.get(*victim)) {
                let share = (1.0 + cause.power) * (1.0 - victim.armour());
                *amount = (*amount as f32 * share).round() as u32;
            }
        }
        Harm { impacts: self, was_fighting: conditions.is_fighting }
    }
}

impl Harm {
    /// Lets `change` set each blow's amount, which no shield has lessened yet.
    pub fn change_damage(&mut self, mut change: impl FnMut(Hit) -> u32) {
        for impact in &mut self.impacts.0 {
            if let Effect::Damage { amount } = impact.effect {
                impact.effect = Effect::Damage { amount: change(impact.hit(amount, 0)) };
            }
        }
    }

    /// Damage lands first, and the rest on those who still live. Returns the deaths, and the empty
    /// list for its memory to be used again.
    pub(super) fn land(
        mut self,
        fighters: &mut Fighters,
        conditions: Conditions,
    ) -> (Vec<Death>, Impacts) {
        let is_void = self.was_fighting && !conditions.is_fighting;
        let impacts = self.impacts.0.drain(..).filter(|_| !is_void);
        let deaths = impacts.filter_map(|impact| impact.land(fighters, conditions)).collect();
        (deaths, self.impacts)
    }
}

impl Impact {
    fn land(self, fighters: &mut Fighters, conditions: Conditions) -> Option<Death> {
        let Conditions { now, ground, .. } = conditions;
        fighters.active(self.victim).filter(|victim| victim.life_number == self.life_number)?;
        let victim = fighters.change(self.victim)?;
        match self.effect {
            Effect::Heal { amount } => {
                // Wounds may exceed a maximum that has fallen, and would swallow the healing.
                victim.life.wounds = victim.max_health().saturating_sub(victim.health());
                let amount = amount.min(victim.life.wounds);
                victim.life.wounds -= amount;
                if amount > 0 {
                    fighters.emit(SimEvent::Healed(self.hit(amount, 0)));
                }
            }
            Effect::Damage { amount } => return self.damage(amount, fighters, now),
            Effect::Energy { amount } => victim.gain_energy(amount.into()),
            Effect::Knockback { distance } => {
                if let Some(pusher) = self.cause.source.filter(|&source| source != self.victim) {
                    victim.life.note_attack(pusher, 0, now);
                }
                victim.push(self.direction * distance, ground);
            }
            Effect::Dispel { count } | Effect::Cleanse { count } => {
                let mut left = count;
                let ends = |active: &ActiveStatus| {
                    let ends = left > 0 && active.status.is_harmful() != self.effect.is_harmful();
                    left -= u8::from(ends);
                    ends
                };
                fighters.end_statuses(self.victim, StatusEnd::Dispelled, ends);
            }
            Effect::Status(status) => {
                fighters.add_status(self.victim, self.cause, status, now);
                match status.kind {
                    StatusKind::Stun => fighters.interrupt(self.victim, Refusal::Stunned),
                    StatusKind::Silence => fighters.interrupt(self.victim, Refusal::Silenced),
                    _ => {}
                }
            }
        }
        None
    }

    fn damage(self, dealt: u32, fighters: &mut Fighters, now: Moment) -> Option<Death> {
        let victim = fighters.change(self.victim).filter(|_| dealt > 0)?;
        let health = victim.health();
        let absorbed = victim.life.statuses.absorb(dealt);
        let hit = self.hit((dealt - absorbed).min(health), absorbed);
        victim.life.wounds += hit.amount;
        if let Some(attacker) = hit.source.filter(|&source| source != hit.victim) {
            victim.life.note_attack(attacker, hit.amount, now);
        }
        fighters.emit(SimEvent::Damaged(hit));
        if absorbed > 0 {
            fighters.end_statuses(self.victim, StatusEnd::UsedUp, |active| active.strength == 0.0);
        }
        if hit.amount == health { fighters.kill(hit, now) } else { None }
    }

    fn hit(&self, amount: u32, absorbed: u32) -> Hit {
        let Cause { source, ability, .. } = self.cause;
        Hit { source, victim: self.victim, ability, amount, absorbed }
    }
}
