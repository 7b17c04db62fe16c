//! What an ability, a pickup or a script does to a fighter, up to its death.

use std::sync::Arc;
use std::time::Duration;

use super::fighter::{Life, OverTime, Timed};
use super::{Death, EntityId, Fight, FightEvent, Hit, Refusal};
use crate::base::Vec3;
use crate::settings::combat::{Ability, Effects};

const SECOND: Duration = Duration::from_secs(1);

impl Fight {
    /// All of the effects, whichever side the source is on.
    pub fn apply(&mut self, victim: EntityId, effects: &Effects, source: Option<EntityId>) {
        self.help(victim, effects, source, None);
        self.harm(victim, effects, source, None);
    }

    /// Of two slows the stronger counts, and of two stuns the longer.
    pub(super) fn harm(
        &mut self,
        victim: EntityId,
        effects: &Effects,
        source: Option<EntityId>,
        ability: Option<&Arc<Ability>>,
    ) {
        let (now, hit) = (
            self.now,
            Hit { source, victim, ability: ability.cloned(), amount: effects.damage, absorbed: 0 },
        );
        self.damage(hit.clone());
        let Some(life) = self.life_to_change(victim, effects.is_harmful()) else { return };
        if effects.slow > 0.0 && life.slow.is_none_or(|slow| slow.value <= effects.slow) {
            life.slow = Some(Timed { value: effects.slow, until: now + effects.seconds });
        }
        let is_stunning = !effects.stun.0.is_zero();
        if is_stunning && life.stun.is_none_or(|stun| stun.until < now + effects.stun) {
            life.stun = Some(Timed { value: (), until: now + effects.stun });
        }
        self.start_over_time(Hit { amount: effects.damage_a_second, ..hit }, true, effects);
        if is_stunning {
            self.interrupt(victim, Refusal::Stunned);
        }
    }

    /// Of two shields the larger counts.
    pub(super) fn help(
        &mut self,
        victim: EntityId,
        effects: &Effects,
        source: Option<EntityId>,
        ability: Option<&Arc<Ability>>,
    ) {
        let (now, hit) = (
            self.now,
            Hit { source, victim, ability: ability.cloned(), amount: effects.heal, absorbed: 0 },
        );
        self.heal(hit.clone());
        let Some(life) = self.life_to_change(victim, effects.is_helpful()) else { return };
        if effects.shield > 0 && life.shield.is_none_or(|shield| shield.value <= effects.shield) {
            life.shield = Some(Timed { value: effects.shield, until: now + effects.seconds });
        }
        self.start_over_time(Hit { amount: effects.heal_a_second, ..hit }, false, effects);
    }

    fn life_to_change(&mut self, id: EntityId, has_effect: bool) -> Option<&mut Life> {
        self.get(id).filter(|fighter| has_effect && fighter.is_active())?;
        Some(&mut self.change(id)?.life)
    }

    /// The same ability from the same source starts afresh, and does not add up.
    fn start_over_time(
        &mut self,
        Hit { source, victim, ability, amount, .. }: Hit,
        is_harmful: bool,
        effects: &Effects,
    ) {
        let next = self.now + SECOND;
        let Some(life) = self.life_to_change(victim, amount > 0) else { return };
        life.over_time
            .retain(|it| (it.source, &it.ability, it.is_harmful) != (source, &ability, is_harmful));
        let times_left = effects.seconds.0.as_secs_f32().ceil() as u32;
        life.over_time.push(OverTime { source, ability, is_harmful, amount, next, times_left });
    }

    /// Ends what has run out, and deals what is due.
    pub(super) fn update_effects(&mut self, id: EntityId) {
        let (now, mut due) = (self.now, Vec::new());
        let Some(life) = self.fighters.get_mut(&id).map(|fighter| &mut fighter.life) else {
            return;
        };
        life.combo.take_if(|it| now >= it.until);
        let has_changed = life.shield.take_if(|it| now >= it.until).is_some()
            | life.slow.take_if(|it| now >= it.until).is_some()
            | life.stun.take_if(|it| now >= it.until).is_some();
        life.over_time.retain_mut(|effect| {
            if now >= effect.next {
                due.push(effect.clone());
                (effect.next, effect.times_left) =
                    (effect.next + SECOND, effect.times_left.saturating_sub(1));
            }
            effect.times_left > 0
        });
        if has_changed {
            self.change(id);
        }
        for OverTime { source, ability, is_harmful, amount, .. } in due {
            let hit = Hit { source, victim: id, ability, amount, absorbed: 0 };
            if is_harmful { self.damage(hit) } else { self.heal(hit) }
        }
    }

    fn heal(&mut self, mut hit: Hit) {
        let is_wounded = self.get(hit.victim).is_some_and(|it| it.life.wounds > 0);
        let Some(life) = self.life_to_change(hit.victim, is_wounded && hit.amount > 0) else {
            return;
        };
        hit.amount = hit.amount.min(life.wounds);
        life.wounds -= hit.amount;
        self.events.push(FightEvent::Healed(hit));
    }

    fn damage(&mut self, mut hit: Hit) {
        let (health, armour) =
            self.get(hit.victim).map_or((0, 0.0), |it| (it.health(), it.bonuses.armour));
        let power = hit.source.and_then(|id| self.get(id)).map_or(0.0, |it| it.bonuses.power);
        hit.amount = (hit.amount as f32 * (1.0 + power) * (1.0 - armour)).round() as u32;
        let Some(life) = self.life_to_change(hit.victim, hit.amount > 0) else { return };
        if let Some(shield) = &mut life.shield {
            hit.absorbed = hit.amount.min(shield.value);
            shield.value -= hit.absorbed;
        }
        hit.amount = (hit.amount - hit.absorbed).min(health);
        life.wounds += hit.amount;
        if let Some(source) = hit.source.filter(|&source| source != hit.victim) {
            let dealt = life.attackers.entry(source).or_default();
            *dealt = dealt.saturating_add(hit.amount);
        }
        self.events.push(FightEvent::Damaged(hit.clone()));
        if hit.amount == health {
            self.kill(hit);
        }
    }

    fn kill(&mut self, blow: Hit) {
        self.interrupt(blow.victim, Refusal::Dead);
        let died_at = Some(self.now);
        let Some(victim) = self.change(blow.victim) else { return };
        let life = std::mem::replace(&mut victim.life, Life { died_at, ..Life::default() });
        (victim.deaths, victim.body.velocity) = (victim.deaths + 1, Vec3::ZERO);
        let killer = blow.source.filter(|&source| source != blow.victim);
        killer.and_then(|id| self.change(id)).into_iter().for_each(|killer| killer.kills += 1);
        let victim = blow.victim;
        self.events.push(FightEvent::Died(Death {
            blow,
            attackers: life.attackers.into_iter().collect(),
        }));
        self.drop_loot_of(victim);
    }
}
