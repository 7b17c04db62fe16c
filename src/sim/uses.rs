//! Judges the use of an ability, and takes it to the end of its cast.

use std::time::Duration;

use super::fighters::Fighters;
use super::hands::{Cast, Combo};
use super::statuses::Cause;
use super::{AbilityId, EntityId, Fighter, Refusal, Rulebook, Side, SimEvent, Use};
use crate::base::{Moment, Vec3};
use crate::geometry::Ground;
use crate::settings::combat::TargetKind;

/// What a use is judged by, besides the fighters.
#[derive(Clone, Copy)]
pub(super) struct Conditions<'a> {
    pub now: Moment,
    pub rulebook: &'a Rulebook,
    pub ground: &'a Ground,
    pub is_fighting: bool,
}

/// How a user names what is to be used.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    Slot(i64),
    /// It is used from the slot that has it, so nobody uses what is not on their hotbar.
    Ability(Option<AbilityId>),
}

/// A use that someone asks for.
#[derive(Clone, Copy, Debug)]
pub struct Intent {
    pub user: EntityId,
    pub choice: Choice,
    pub target: Option<EntityId>,
}

/// A cast that is over. It lands whatever becomes of its caster.
#[derive(Clone, Copy, Debug)]
pub(super) struct Release {
    pub cast: Cast,
    pub cause: Cause,
    pub side: Side,
    pub from: Vec3,
}

impl Cast {
    /// `None` once the life that it was aimed at is over.
    pub(super) fn target<'a>(&self, fighters: &'a Fighters) -> Option<&'a Fighter> {
        fighters.active(self.by.target?).filter(|target| target.life_number == self.target_life)
    }
}

impl Conditions<'_> {
    /// What the slot would use now: the step that its combo is at.
    pub fn ability_due(&self, fighter: &Fighter, slot: i64) -> Option<AbilityId> {
        let first = fighter.ability_in(slot)?;
        let step = fighter.hands.steps_done(slot, self.now).checked_sub(1);
        let next = step.and_then(|step| self.rulebook.ability(first).combo.get(step));
        Some(next.copied().unwrap_or(first))
    }

    /// Slot 0, which is always empty, for an ability that no slot holds or is due to use.
    pub fn slot_of(&self, fighter: &Fighter, choice: Choice) -> i64 {
        let ability = match choice {
            Choice::Slot(slot) => return slot,
            Choice::Ability(None) => return 0,
            Choice::Ability(ability) => ability,
        };
        let slots = || 1..=fighter.slots().len() as i64;
        let holding = || slots().find(|&slot| fighter.ability_in(slot) == ability);
        let due = slots().find(|&slot| self.ability_due(fighter, slot) == ability);
        due.or_else(holding).unwrap_or(0)
    }

    /// A combo's step waits for its slot, and also for its own last use from any slot.
    pub fn cooldown_left(&self, fighter: &Fighter, slot: i64) -> Duration {
        let abilities = [fighter.ability_in(slot), self.ability_due(fighter, slot)];
        let waits =
            abilities.into_iter().flatten().map(|id| fighter.hands.cooldown_left(id, self.now));
        waits.max().unwrap_or_default()
    }

    /// A helpful ability that is aimed at no ally goes to its caster.
    pub fn aim(
        &self,
        fighters: &Fighters,
        user: &Fighter,
        slot: i64,
        target: Option<EntityId>,
    ) -> Use {
        let ability = self.ability_due(user, slot);
        let is_ally =
            |id: &EntityId| fighters.get(*id).is_some_and(|other| other.side == user.side);
        let Some(numbers) = ability.map(|id| &self.rulebook.ability(id).numbers) else {
            return Use { fighter: user.id, slot, target, ..Use::default() };
        };
        let target = match numbers.target {
            TargetKind::Caster => Some(user.id),
            TargetKind::Ally => target.filter(is_ally).or(Some(user.id)),
            TargetKind::Enemy => target,
        };
        Use {
            fighter: user.id,
            slot,
            ability,
            target,
            energy: numbers.energy,
            cooldown: numbers.cooldown.0,
            cast_time: numbers.cast_seconds.0,
        }
    }

    /// Returns the cast that the use would begin.
    pub fn judge(
        &self,
        fighters: &Fighters,
        user: &Fighter,
        attempt: Use,
    ) -> Result<Cast, Refusal> {
        require(self.is_fighting && user.is_in_play && !user.is_removed, Refusal::NotFighting)?;
        require(user.is_alive(), Refusal::Dead)?;
        require(!user.is_stunned(), Refusal::Stunned)?;
        require(!user.is_silenced(), Refusal::Silenced)?;
        require(!user.is_casting(), Refusal::Casting)?;
        let is_on_hotbar = user.ability_in(attempt.slot).is_some();
        let ability = attempt.ability.filter(|_| is_on_hotbar).ok_or(Refusal::EmptySlot)?;
        let numbers = &self.rulebook.ability(ability).numbers;
        require(self.cooldown_left(user, attempt.slot).is_zero(), Refusal::Cooldown)?;
        require(user.charges(numbers.element) >= numbers.spends, Refusal::Charges)?;
        require(user.energy() >= attempt.energy, Refusal::Energy)?;
        let target = attempt.target.and_then(|id| fighters.get(id)).ok_or(Refusal::NoTarget)?;
        let ends_at = self.now + attempt.cast_time;
        let cast = Cast { by: attempt, ability, target_life: target.life_number, ends_at };
        self.judge_target(fighters, user, &cast).map(|()| cast)
    }

    fn judge_target(
        &self,
        fighters: &Fighters,
        user: &Fighter,
        cast: &Cast,
    ) -> Result<(), Refusal> {
        let numbers = &self.rulebook.ability(cast.ability).numbers;
        let target = cast.target(fighters).ok_or(Refusal::WrongTarget)?;
        let wants_enemy = numbers.target == TargetKind::Enemy;
        require((target.side != user.side) == wants_enemy, Refusal::WrongTarget)?;
        // The user aimed at where the target was a moment ago.
        let earliest = self.now.earlier_by(user.lag.min(self.rulebook.combat().lag_seconds.0));
        let from = user.location();
        let seen_at = target.mover.locations_since(earliest);
        let mut in_range =
            seen_at.filter(|&place| from.distance(place) <= numbers.range).peekable();
        require(in_range.peek().is_some(), Refusal::Range)?;
        require(in_range.any(|place| self.ground.has_sight(from, place)), Refusal::Sight)
    }

    /// Every use is answered by one event: `Used` or `Refused`. One with no cast time is released.
    pub fn make_use(
        &self,
        fighters: &mut Fighters,
        attempt: Use,
    ) -> Result<Option<Release>, Refusal> {
        let id = attempt.fighter;
        let verdict = self.judge(fighters, fighters.get(id).ok_or(Refusal::Dead)?, attempt);
        let cast = verdict
            .inspect_err(|refusal| fighters.emit(SimEvent::Refused(attempt, refusal.clone())))?;
        fighters.emit(SimEvent::Used(attempt));
        let user = fighters.change(id).ok_or(Refusal::Dead)?;
        self.pay_for(user, &cast);
        if cast.ends_at > self.now {
            user.hands.cast = Some(cast);
            fighters.emit(SimEvent::CastStarted(attempt));
            return Ok(None);
        }
        Ok(Some(self.release(user, cast)))
    }

    /// The cooldown, the charges and the energy are paid at the start. An interruption returns none.
    fn pay_for(&self, user: &mut Fighter, cast: &Cast) {
        let slot = cast.by.slot;
        let numbers = &self.rulebook.ability(cast.ability).numbers;
        let first = user.ability_in(slot).unwrap_or(cast.ability);
        let ready_at = self.now + cast.by.cooldown;
        user.hands.start_cooldown(first, ready_at);
        user.hands.start_cooldown(cast.ability, ready_at);
        user.hands.spend_charges(numbers);
        user.gain_energy(-f64::from(cast.by.energy));
        let steps_done = user.hands.steps_done(slot, self.now) + 1;
        let until = ready_at.max(cast.ends_at) + self.rulebook.combat().combo_seconds;
        let goes_on = steps_done <= self.rulebook.ability(first).combo.len();
        user.hands.combo = goes_on.then_some(Combo { slot, steps_done, until });
    }

    /// The target may have died or run since the cast began.
    pub fn finish_cast(&self, fighters: &mut Fighters, id: EntityId) -> Option<Release> {
        let cast = fighters.change(id)?.hands.cast.take()?;
        if let Err(refusal) = self.judge_target(fighters, fighters.get(id)?, &cast) {
            fighters.emit(SimEvent::Interrupted(cast.by, refusal));
            return None;
        }
        fighters.emit(SimEvent::CastFinished(cast.by));
        Some(self.release(fighters.change(id)?, cast))
    }

    fn release(&self, user: &mut Fighter, cast: Cast) -> Release {
        let numbers = &self.rulebook.ability(cast.ability).numbers;
        user.hands.build_charges(numbers, self.rulebook.combat());
        let cause =
            Cause { source: Some(user.id), ability: Some(cast.ability), power: user.power() };
        Release { cast, cause, side: user.side, from: user.location() }
    }
}

fn require(holds: bool, refusal: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(refusal) }
}
