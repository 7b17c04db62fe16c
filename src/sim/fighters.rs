//! All the fighters of a match, and the events that they have given rise to.

use fastrand::Rng;

use super::effect::Status;
use super::hands::Hands;
use super::life::Life;
use super::movement::Relocated;
use super::statuses::{ActiveStatus, Cause};
use super::{Death, EntityId, Fighter, Hit, Refusal, Side, SimEvent, StatusEnd};
use crate::base::{Body, IdMap, Moment, Vec3, prefetch};

/// A player who is this near to where a new life begins is not moved.
const NEAR_ENOUGH: f32 = 64.0;

#[derive(Debug, Default)]
pub struct Fighters {
    /// In the order of their arrival.
    by_id: IdMap<EntityId, Fighter>,
    has_removed: bool,
    /// A person has died in this round.
    has_person_fallen: bool,
    last_status_number: u32,
    events: Vec<SimEvent>,
    changed: Vec<EntityId>,
}

impl Fighters {
    /// It also finds a fighter that has just been removed.
    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&Fighter> {
        self.by_id.get(id)
    }

    pub fn active(&self, id: EntityId) -> Option<&Fighter> {
        self.get(id).filter(|fighter| fighter.is_active())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Fighter> + Clone {
        self.by_id.values().iter().filter(|fighter| !fighter.is_removed)
    }

    pub fn players(&self) -> impl Iterator<Item = &Fighter> + Clone {
        self.iter().filter(|fighter| fighter.is_player())
    }

    pub fn monsters(&self) -> impl Iterator<Item = &Fighter> {
        self.iter().filter(|fighter| !fighter.is_player())
    }

    pub fn enemies_of(&self, side: Side) -> impl Iterator<Item = &Fighter> {
        self.iter().filter(move |fighter| fighter.side != side && fighter.is_active())
    }

    #[inline]
    pub fn prefetch(&self) {
        for fighter in self.by_id.values() {
            prefetch(fighter);
        }
    }

    pub(super) fn ids(&self) -> Vec<EntityId> {
        self.iter().map(|fighter| fighter.id).collect()
    }

    /// For a change to anything but its stats. Otherwise use [`Fighters::change`].
    #[inline]
    pub(super) fn get_mut(&mut self, id: EntityId) -> Option<&mut Fighter> {
        self.by_id.get_mut(id)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Fighter> {
        self.by_id.values_mut().iter_mut().filter(|fighter| !fighter.is_removed)
    }

    /// Marks the fighter's stats as dirty. The rules are told once, however often it is called.
    pub(super) fn change(&mut self, id: EntityId) -> Option<&mut Fighter> {
        let fighter = self.by_id.get_mut(id)?;
        fighter.is_dirty = true;
        if !std::mem::replace(&mut fighter.is_change_noted, true) {
            self.changed.push(id);
        }
        Some(fighter)
    }

    pub(super) fn change_all(&mut self, mut change: impl FnMut(&mut Fighter)) {
        for id in self.ids() {
            if let Some(fighter) = self.change(id) {
                change(fighter);
            }
        }
    }

    pub(super) fn insert(&mut self, fighter: Fighter) {
        let id = fighter.id;
        self.by_id.insert(id, fighter);
        self.change(id);
    }

    pub(super) fn remove(&mut self, id: EntityId) {
        if let Some(fighter) = self.by_id.get_mut(id).filter(|fighter| !fighter.is_removed) {
            fighter.is_removed = true;
            self.has_removed = true;
        }
    }

    #[inline]
    pub(super) fn forget_removed(&mut self) {
        if std::mem::take(&mut self.has_removed) {
            self.by_id.retain(|fighter| !fighter.is_removed);
        }
    }

    /// Ends the fighter's combo and its cast.
    pub(super) fn interrupt(&mut self, id: EntityId, reason: Refusal) {
        let Some(fighter) = self.get_mut(id) else { return };
        fighter.hands.combo = None;
        if let Some(cast) = fighter.hands.cast.take() {
            self.emit(SimEvent::Interrupted(cast.by, reason));
            self.change(id);
        }
    }

    pub(super) fn add_status(&mut self, id: EntityId, cause: Cause, status: Status, now: Moment) {
        if let Some(number) = self.get(id).and_then(|fighter| fighter.life.statuses.surplus()) {
            self.end_statuses(id, StatusEnd::Expired, |active| active.number == number);
        }
        self.last_status_number = self.last_status_number.wrapping_add(1);
        let number = self.last_status_number;
        if let Some(fighter) = self.change(id) {
            let added = fighter.life.statuses.add(number, cause, status, now);
            self.emit(SimEvent::StatusStarted(id, added));
        }
    }

    /// `ends` is asked of the newest effect first. Returns how many have ended.
    pub fn end_statuses(
        &mut self,
        id: EntityId,
        reason: StatusEnd,
        ends: impl FnMut(&ActiveStatus) -> bool,
    ) -> usize {
        let Some(fighter) = self.get_mut(id) else { return 0 };
        let ended = fighter.life.statuses.remove(ends);
        for &status in &ended {
            self.emit(SimEvent::StatusEnded(id, status, reason));
            self.change(id);
        }
        ended.len()
    }

    /// The fighter begins each life there from now on. One that is not in play yet goes there at once.
    pub fn choose_start(&mut self, id: EntityId, start: Body) {
        let Some(fighter) = self.get_mut(id) else { return };
        fighter.start = start;
        fighter.overrides.has_start = true;
        if !fighter.is_in_play {
            fighter.teleport(start, Relocated::Placed);
        }
    }

    /// The player begins their next life there, unless a script has chosen a start.
    pub fn deal_start(&mut self, id: EntityId, start: Body) {
        if let Some(player) = self.get_mut(id).filter(|player| !player.overrides.has_start) {
            player.start = start;
        }
    }

    pub(super) fn kill(&mut self, blow: Hit, now: Moment) -> Option<Death> {
        self.interrupt(blow.victim, Refusal::Dead);
        self.end_statuses(blow.victim, StatusEnd::Cleared, |_| true);
        let victim = self.change(blow.victim)?;
        let attackers = victim.life.attackers().clone().into_iter().collect();
        victim.life = Life::ended(now);
        victim.hands = Hands::default();
        victim.deaths += 1;
        victim.mover.stop();
        let is_person = victim.is_person();
        self.has_person_fallen |= is_person;
        if let Some(killer) =
            blow.source.filter(|&id| id != blow.victim).and_then(|id| self.change(id))
        {
            killer.kills += 1;
        }
        let death = Death { blow, attackers };
        self.emit(SimEvent::Died(death.clone()));
        Some(death)
    }

    /// Nothing could touch a player who has been loading, so they wait among the dead if their side
    /// has fought without them, or if a person has fallen, who may be the same one.
    pub(super) fn limit_late_loader(&mut self, id: EntityId, now: Moment) {
        let Some(late) = self.get(id).filter(|late| !late.is_in_play && late.is_alive()) else {
            return;
        };
        let others = || self.players().filter(|other| other.is_in_play);
        let has_side_fought = others().any(|other| other.side == late.side)
            && others().any(|other| other.health() < other.max_health());
        if (self.has_person_fallen || has_side_fought)
            && let Some(late) = self.change(id)
        {
            late.life = Life::ended(now);
        }
    }

    /// Gives every player a new life at their start.
    pub(super) fn start_round(&mut self) {
        self.has_person_fallen = false;
        for (id, start) in
            self.players().map(|player| (player.id, player.start)).collect::<Vec<_>>()
        {
            self.revive(id, Some(start));
        }
    }

    /// Begins a new life, at `body` if one is given.
    pub(super) fn revive(&mut self, id: EntityId, body: Option<Body>) {
        self.interrupt(id, Refusal::Dead);
        self.end_statuses(id, StatusEnd::Cleared, |_| true);
        let Some(fighter) = self.change(id) else { return };
        fighter.life = Life::default();
        fighter.hands = Hands::default();
        fighter.life_number += 1;
        fighter.respawn = None;
        if let Some(body) = body
            && fighter.is_in_play
            && fighter.location().distance(body.location) > NEAR_ENOUGH
        {
            fighter.teleport(body, Relocated::Placed);
        }
    }

    pub(super) fn respawn(&mut self, id: EntityId, body: Body) {
        self.revive(id, Some(body));
        self.emit(SimEvent::Respawned(id));
    }

    pub(super) fn emit(&mut self, event: SimEvent) {
        self.events.push(event);
    }

    /// Changes come last, so that a handler of one sees their sum.
    #[inline]
    pub(super) fn drain_events(
        &mut self,
        mut note: impl FnMut(&SimEvent, &Self),
    ) -> impl Iterator<Item = SimEvent> {
        for id in self.changed.drain(..) {
            if let Some(fighter) = self.by_id.get_mut(id) {
                fighter.is_change_noted = false;
            }
            self.events.push(SimEvent::Changed(id));
        }
        for event in &self.events {
            note(event, self);
        }
        self.events.drain(..)
    }
}

/// Chance decides between two who are equally near, so that the order of arrival does not.
pub(super) fn nearest<'a>(
    candidates: impl Iterator<Item = &'a Fighter>,
    place: Vec3,
    rng: &mut Rng,
) -> Option<&'a Fighter> {
    // The bits of distances, which are never negative, are in the order of their values.
    candidates
        .min_by_key(|fighter| (fighter.location().distance_squared(place).to_bits(), rng.u32(..)))
}
