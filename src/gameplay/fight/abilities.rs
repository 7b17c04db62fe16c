//! Judges the use of an ability, and takes it from the cast to the landing.

use std::sync::Arc;
use std::time::Duration;

use super::fighter::{Combo, Timed};
use super::{EntityId, Fight, FightEvent, Fighter, Projectile, Refusal, Use};
use crate::base::{Facing, Vec3};
use crate::settings::combat::{Ability, TargetKind};
use crate::world::Body;

/// A projectile that is slower than its target would otherwise fly for ever.
const MAX_FLIGHT: Duration = Duration::from_secs(10);

impl Fight {
    /// Every use is answered by one event: `Used` or `Refused`.
    pub fn use_slot(
        &mut self,
        id: EntityId,
        slot: i64,
        target: Option<EntityId>,
    ) -> Result<(), Refusal> {
        let fighter = self.get(id).ok_or(Refusal::Dead)?;
        let attempt = self.attempt(fighter, slot, target);
        let verdict = self.judge(fighter, &attempt);
        match verdict {
            Ok(()) => self.begin_use(attempt),
            Err(refusal) => self.events.push(FightEvent::Refused(attempt, refusal)),
        }
        verdict
    }

    /// What a slot holds, whatever step its combo is at.
    pub fn ability_in(&self, fighter: &Fighter, slot: i64) -> Option<&Arc<Ability>> {
        let name = fighter.slots().nth(usize::try_from(slot).ok()?.checked_sub(1)?)?;
        self.combat.abilities.get(name)
    }

    /// What the slot would use now: the step that its combo is at.
    fn due_in(&self, fighter: &Fighter, slot: i64) -> Option<&Arc<Ability>> {
        let first = self.ability_in(fighter, slot)?;
        let next_step = steps_done(fighter, slot).checked_sub(1).and_then(|at| first.combo.get(at));
        next_step.and_then(|name| self.combat.abilities.get(name)).or(Some(first))
    }

    /// A combo's step waits for its slot, and also for its own last use from any slot.
    pub fn cooldown_left(&self, fighter: &Fighter, slot: i64) -> Duration {
        let abilities =
            [self.ability_in(fighter, slot), self.due_in(fighter, slot)].into_iter().flatten();
        let ready_at = abilities.filter_map(|it| fighter.life.ready_at.get(&it.name)).max();
        ready_at.map_or(Duration::ZERO, |at| at.since(self.now))
    }

    /// A helpful ability that is aimed at no ally goes to its caster.
    pub(super) fn attempt(&self, fighter: &Fighter, slot: i64, target: Option<EntityId>) -> Use {
        let ability = self.due_in(fighter, slot).cloned();
        let is_ally = |id: &EntityId| self.get(*id).is_some_and(|it| it.side == fighter.side);
        let target = match ability.as_ref().map(|it| it.target) {
            Some(TargetKind::Caster) => Some(fighter.id),
            Some(TargetKind::Ally) => target.filter(is_ally).or(Some(fighter.id)),
            _ => target,
        };
        Use { fighter: fighter.id, slot, ability, target }
    }

    pub(super) fn judge(&self, fighter: &Fighter, attempt: &Use) -> Result<(), Refusal> {
        let require = |holds: bool, refusal| if holds { Ok(()) } else { Err(refusal) };
        require(
            self.is_fighting && fighter.is_in_play && !fighter.is_removed,
            Refusal::NotFighting,
        )?;
        require(fighter.is_alive(), Refusal::Dead)?;
        require(!fighter.is_stunned(), Refusal::Stunned)?;
        require(!fighter.is_casting(), Refusal::Casting)?;
        let ability = attempt.ability.as_ref().ok_or(Refusal::EmptySlot)?;
        require(self.cooldown_left(fighter, attempt.slot).is_zero(), Refusal::Cooldown)?;
        require(fighter.charges(ability.element) >= ability.spends, Refusal::Charges)?;
        self.judge_target(fighter, ability, attempt.target)
    }

    fn judge_target(
        &self,
        fighter: &Fighter,
        ability: &Ability,
        target: Option<EntityId>,
    ) -> Result<(), Refusal> {
        let target = target.and_then(|id| self.get(id)).ok_or(Refusal::NoTarget)?;
        if !target.is_active()
            || (target.side != fighter.side) != (ability.target == TargetKind::Enemy)
        {
            return Err(Refusal::WrongTarget);
        }
        // The attacker aimed at where the target was a moment ago.
        let earliest = self.now.earlier_by(fighter.lag.min(self.combat.lag_seconds.0));
        let seen = target.trail.iter().filter(|(at, _)| *at > earliest).map(|(_, place)| *place);
        let is_in_range = |place: Vec3| fighter.body.location.distance(place) <= ability.range;
        seen.chain([target.body.location]).any(is_in_range).then_some(()).ok_or(Refusal::Range)
    }

    /// The cooldown and the charges are paid now, and an interruption does not return them.
    fn begin_use(&mut self, accepted: Use) {
        let first =
            self.get(accepted.fighter).and_then(|it| self.ability_in(it, accepted.slot)).cloned();
        let (now, combo_seconds) = (self.now, self.combat.combo_seconds);
        self.events.push(FightEvent::Used(accepted.clone()));
        let (Some(first), Some(ability), Some(fighter)) =
            (first, &accepted.ability, self.change(accepted.fighter))
        else {
            return;
        };
        let combo =
            Combo { slot: accepted.slot, steps_done: steps_done(fighter, accepted.slot) + 1 };
        let (life, ready_at) = (&mut fighter.life, now + ability.cooldown);
        life.ready_at.extend([&first, ability].map(|it| (it.name.clone(), ready_at)));
        life.charges[ability.element as usize] -= ability.spends;
        life.combo = (combo.steps_done <= first.combo.len()).then(|| Timed {
            value: combo,
            until: ready_at.max(now + ability.cast_seconds) + combo_seconds,
        });
        if ability.cast_seconds.0.is_zero() {
            self.release(accepted);
        } else {
            life.casting = Some(Timed { until: now + ability.cast_seconds, value: accepted });
        }
    }

    /// The target may have died or run since the cast began.
    pub(super) fn finish_cast(&mut self, id: EntityId) {
        let Some(Timed { value: cast, .. }) = self.change(id).and_then(|it| it.life.casting.take())
        else {
            return;
        };
        let (Some(fighter), Some(ability)) = (self.get(id), &cast.ability) else { return };
        match self.judge_target(fighter, ability, cast.target) {
            Ok(()) => self.release(cast),
            Err(refusal) => self.events.push(FightEvent::Interrupted(cast, refusal)),
        }
    }

    pub(super) fn interrupt(&mut self, id: EntityId, reason: Refusal) {
        let Some(life) = self.fighters.get_mut(&id).map(|fighter| &mut fighter.life) else {
            return;
        };
        life.combo = None;
        if let Some(cast) = life.casting.take() {
            self.events.push(FightEvent::Interrupted(cast.value, reason));
            self.change(id);
        }
    }

    fn release(&mut self, by: Use) {
        let (Some(ability), Some(fighter)) =
            (by.ability.clone(), self.fighters.get_mut(&by.fighter))
        else {
            return;
        };
        let charges = &mut fighter.life.charges;
        let built = &mut charges[ability.element as usize];
        *built = built.saturating_add(ability.builds).min(self.combat.max_charges);
        for (_, opposed) in self
            .combat
            .opposed
            .iter()
            .flat_map(|&(a, b)| [(a, b), (b, a)])
            .filter(|(own, _)| *own == ability.element)
        {
            charges[opposed as usize] = charges[opposed as usize].saturating_sub(ability.builds);
        }
        if ability.projectile_speed == 0.0 {
            return self.land(&by);
        }
        let (location, projectile) = (fighter.body.location, self.new_id());
        self.events.push(FightEvent::Launched { projectile, location, by: by.clone() });
        let (body, expires) = (Body::at_rest(location, 0), self.now + MAX_FLIGHT);
        self.projectiles.insert(projectile, Projectile { by, body, expires });
    }

    pub(super) fn move_projectiles(&mut self, seconds: f32) {
        let mut arrived = Vec::new();
        self.projectiles.retain(|_, Projectile { by, body, expires }| {
            let target =
                by.target.and_then(|id| self.fighters.get(&id)).filter(|it| it.is_active());
            let (Some(target), Some(ability)) = (target, &by.ability) else { return false };
            let way = target.body.location - body.location;
            if way.length() <= ability.projectile_speed * seconds {
                arrived.push(by.clone());
                return false;
            }
            (body.velocity, body.facing) =
                (way.normalize() * ability.projectile_speed, Facing::along(way));
            body.location += body.velocity * seconds;
            self.now < *expires
        });
        arrived.iter().for_each(|by| self.land(by));
    }

    /// Of the target and those around it, enemies get what harms and allies what helps.
    fn land(&mut self, by: &Use) {
        let target = by.target.and_then(|id| self.get(id));
        let (Some(ability), Some(caster), Some(target)) =
            (&by.ability, self.get(by.fighter), target)
        else {
            return;
        };
        let is_reached = |it: &&Fighter| {
            it.id == target.id || (ability.radius > 0.0 && it.distance_to(target) <= ability.radius)
        };
        let reached: Vec<_> =
            self.fighters().filter(is_reached).map(|it| (it.id, it.side != caster.side)).collect();
        for (victim, is_enemy) in reached {
            let apply = if is_enemy { Self::harm } else { Self::help };
            apply(self, victim, &ability.effects, Some(by.fighter), Some(ability));
        }
    }
}

fn steps_done(fighter: &Fighter, slot: i64) -> usize {
    fighter
        .life
        .combo
        .filter(|combo| combo.value.slot == slot)
        .map_or(0, |combo| combo.value.steps_done)
}
