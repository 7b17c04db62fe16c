//! Takes a match from phase to phase.

use std::mem::discriminant;

use super::facts::CallContext;
use super::{Match, MatchEvent, Seat};
use crate::base::Moment;
use crate::connection::Context;
use crate::gameplay::fight::Outcome;
use crate::gameplay::{Attendance, Phase, Presence, balance_teams};
use crate::rules::Event;
use crate::settings::profile::Trigger;

impl Match {
    pub(super) fn advance_phase(&mut self, context: &Context) {
        let (config, now, phase) = (&context.settings.config, context.now, self.phase());
        if self.seats().all(Seat::is_bot) {
            self.end_fight(draw("everyone has left"), context);
            return self.enter(Phase::Closed, context);
        }
        if self.has_rules
            && matches!(phase, Phase::Live { .. })
            && phase.deadline(config).is_some_and(|it| now >= it)
        {
            self.tell_rules(Event::TimeUp);
            self.run_rules(context);
            self.end_with(draw("time is up"), context);
            return;
        }
        if context.draining_since.is_some() && matches!(phase, Phase::Waiting { .. }) {
            return;
        }
        let attendance = |this: &Self| this.attendance(now);
        // Evening the teams out can make opponents, so it comes before the look for them.
        let with_opponents =
            phase.next(|| Attendance { has_opponents: true, ..attendance(self) }, config, now);
        if with_opponents != phase
            && matches!(with_opponents, Phase::Countdown { .. } | Phase::Live { .. })
        {
            self.balance_teams(context);
        }
        self.enter(phase.next(|| attendance(self), config, now), context);
    }

    /// The seats whose players the countdown waits for.
    pub fn awaited_seats(&self, now: Moment) -> impl Iterator<Item = &Seat> {
        self.seats().filter(move |seat| {
            let presence = seat.attendee(now).presence;
            matches!(self.phase(), Phase::Waiting { .. })
                && matches!(presence, Presence::Expected { .. } | Presence::Loading { .. })
        })
    }

    pub fn awaits_opponent(&self, now: Moment) -> bool {
        matches!(self.phase(), Phase::Waiting { .. }) && !self.attendance(now).has_opponents
    }

    /// Returns false if the match is live already.
    pub fn start(&mut self, context: &Context) -> bool {
        let can_start = !matches!(self.phase(), Phase::Live { .. });
        if can_start {
            self.balance_teams(context);
            self.enter(Phase::Live { since: context.now }, context);
        }
        can_start
    }

    /// Returns false if the match is over already.
    pub fn end(&mut self, context: &Context) -> bool {
        self.end_with(draw("the host has ended it"), context)
    }

    pub(super) fn end_with(&mut self, outcome: Outcome, context: &Context) -> bool {
        let can_end = !matches!(self.phase(), Phase::Over { .. });
        if can_end {
            self.end_fight(outcome, context);
            self.enter(self.phase().ended(context.now), context);
        }
        can_end
    }

    /// What the profile calls this phase, if it has calls.
    pub(super) fn phase_trigger(&self) -> Option<Trigger> {
        match self.phase() {
            Phase::Live { .. } => Some(Trigger::Live),
            Phase::Over { .. } => Some(Trigger::Over),
            _ => None,
        }
    }

    fn enter(&mut self, phase: Phase, context: &Context) {
        let before = std::mem::replace(&mut self.facts.phase, phase);
        if discriminant(&before) == discriminant(&phase) {
            return;
        }
        self.round += u32::from(matches!(before, Phase::Over { .. }));
        self.facts.has_been_live |= matches!(phase, Phase::Live { .. });
        self.output.events.push(MatchEvent::Phase(phase));
        self.follow_phase(context);
        self.tell_rules(Event::Phase(phase));
        self.output.has_vacancy_changed = true;
        if let Some(trigger) = self.phase_trigger() {
            for seat_index in 0..self.seats.len() {
                self.trigger(self.seats[seat_index].id, trigger, CallContext::default(), context);
            }
        }
    }

    fn balance_teams(&mut self, context: &Context) {
        if self.teams() < self.arena.teams {
            return;
        }
        let mut attendees: Vec<_> = self.attendees(context.now).collect();
        balance_teams(&mut attendees, self.arena.teams, self.arena.seats);
        for (seat, attendee) in
            self.seats.values_mut().zip(attendees).filter(|(seat, it)| seat.team != it.team)
        {
            seat.team = attendee.team;
            self.scripting.fight.set_team(seat.fighter, seat.id, seat.team);
            self.output
                .events
                .push(MatchEvent::TeamChanged { name: seat.name.clone(), team: seat.team });
            self.output.has_vacancy_changed = true;
        }
    }
}

fn draw(reason: &str) -> Outcome {
    Outcome { winner: None, reason: reason.into() }
}
