//! Begins and ends the fight and its rounds, and brings players back to life.

use std::time::Duration;

use super::fighter::{Life, Timed};
use super::{EntityId, Fight, FightEvent, Outcome, Refusal};
use crate::world::Body;

/// A player who is this near to where they are to be put is left alone.
const NEAR_ENOUGH: f32 = 64.0;

impl Fight {
    /// Whether it has begun, and has no outcome yet.
    pub fn is_on(&self) -> bool {
        self.round > 0 && self.outcome.is_none()
    }

    /// Back to how it was before it began. Players stay where they are.
    pub fn reset(&mut self) {
        (self.round, self.outcome) = (0, None);
        self.rounds_won.clear();
        self.stop();
        self.clear_field();
        for id in self.ids() {
            let Some(player) = self.change(id) else { continue };
            (player.life, player.score, player.kills, player.deaths) = (Life::default(), 0, 0, 0);
        }
    }

    pub fn begin(&mut self) {
        self.reset();
        self.start_round();
    }

    pub(super) fn start_round(&mut self) {
        (self.round, self.is_fighting, self.next_round_at) = (self.round + 1, true, None);
        self.clear_field();
        for (id, start) in self.players().map(|it| (it.id, it.start)).collect::<Vec<_>>() {
            self.revive(id, start);
        }
        self.events.push(FightEvent::RoundStarted(self.round));
    }

    /// The next begins after `pause`. Returns false if no round is on.
    pub fn end_round(&mut self, outcome: Outcome, pause: Duration) -> bool {
        let was_on = self.is_fighting;
        if was_on {
            self.stop();
            self.next_round_at = Some(self.now + pause);
            outcome
                .winner
                .into_iter()
                .for_each(|side| *self.rounds_won.entry(side).or_default() += 1);
            self.events.push(FightEvent::RoundEnded(outcome));
        }
        was_on
    }

    /// Returns false if the fight is not on.
    pub fn end(&mut self, outcome: Outcome) -> bool {
        let was_on = self.is_on();
        if was_on {
            self.stop();
            self.outcome = Some(outcome.clone());
            self.events.push(FightEvent::Ended(outcome));
        }
        was_on
    }

    /// A respawn that is still to come when the round ends is called off.
    pub fn respawn(&mut self, id: EntityId, after: Duration, body: Body) {
        let respawn = Timed { value: body, until: self.now + after };
        self.fighters.entry(id).and_modify(|fighter| fighter.life.respawn = Some(respawn));
        self.respawn_if_due(id);
    }

    pub(super) fn respawn_if_due(&mut self, id: EntityId) {
        if let Some(due) =
            self.get(id).and_then(|it| it.life.respawn).filter(|it| self.now >= it.until)
        {
            self.revive(id, due.value);
            self.events.push(FightEvent::Respawned(id));
        }
    }

    fn revive(&mut self, id: EntityId, body: Body) {
        let Some(fighter) = self.change(id) else { return };
        fighter.life = Life::default();
        if fighter.is_in_play && fighter.body.location.distance(body.location) > NEAR_ENOUGH {
            fighter.place(body);
            fighter.was_placed = true;
        }
    }

    /// Nothing that was begun in a round hurts anyone after it.
    fn stop(&mut self) {
        (self.is_fighting, self.next_round_at) = (false, None);
        self.projectiles.clear();
        self.monster_respawns.clear();
        for id in self.ids() {
            self.interrupt(id, Refusal::NotFighting);
            let life = &mut self.fighters[&id].life;
            (life.over_time, life.respawn) = (Vec::new(), None);
        }
    }

    fn clear_field(&mut self) {
        self.pickups.clear();
        self.fighters.values_mut().for_each(|it| it.is_removed |= it.seat().is_none());
    }
}
