//! One try of a fight against a bot. It sends the client one new kind of thing at a time, and sees
//! whether the client walks on.

use std::time::Duration;

use super::watch::Watch;
use crate::base::{Moment, Seconds, Vec3};
use crate::connection::Symptom;
use crate::matches::Match;
use crate::mirror::Target;
use crate::server::{AdminCommand, Server};
use crate::settings::Sources;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::settings::rules::RuleSources;

const SCRIPT: &str = include_str!("../../data/probe.luau");
const MODE: &str = "elimination";
const CHAT_LINE: &str = "This is the probe. Leave the game running: a bot will defeat you.";
/// A client that has stopped is known to have after a second.
const MIN_STEP_TIME: Duration = Duration::from_millis(2500);
/// The rules end the steps of the round and of the death well before this.
const MAX_RULED_TIME: Duration = Duration::from_secs(30);
const LIFT: f32 = 20.0;

/// In the order in which the client meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FightStep {
    Walk,
    SecondPawn,
    Chat,
    Correction,
    Round,
    Death,
    NewRound,
    /// The client has got through them all.
    End,
}

impl FightStep {
    pub fn words(self) -> &'static str {
        match self {
            Self::Walk => "its first steps",
            Self::SecondPawn => "a second pawn",
            Self::Chat => "a chat line",
            Self::Correction => "a correction",
            Self::Round => "the start of a round",
            Self::Death => "its death",
            Self::NewRound => "the round after its death",
            Self::End => "the end",
        }
    }
}

#[derive(Debug)]
pub(super) struct Bout {
    pub step: FightStep,
    /// The try has shown enough once the client is past this.
    goal: FightStep,
    /// The client's active time when the step began.
    since: Duration,
}

/// The embedded rules alone, in a match that begins only when the probe says so.
pub(super) fn add_fight(sources: &mut Sources, mode: &str) {
    let scripts = [("probe.luau", SCRIPT), ("practice.luau", "")];
    let scripts = scripts.map(|(path, text)| (path.into(), text.into())).into();
    sources.rules = RuleSources { scripts, ..RuleSources::default() };
    let config = &mut sources.config;
    config.plays = [(mode.into(), MODE.into())].into();
    for entry in &mut config.rotation {
        entry.plays = None;
    }
    config.countdown_seconds = Seconds::new(3600);
    config.intermission_seconds = Seconds::new(0);
    config.rounds_per_map = 0;
}

/// Takes back what an earlier try has done to the matches.
pub(super) fn clear_matches(server: &mut Server, now: Moment) {
    let mut commands = Vec::new();
    for the_match in server.matches() {
        let in_match = the_match.id;
        commands.extend(the_match.phase().is_live().then_some(AdminCommand::End { in_match }));
        let bots = the_match.seats().filter(|seat| seat.is_bot());
        commands.extend(bots.map(|bot| AdminCommand::Release { in_match, seat: bot.id }));
    }
    for command in commands {
        let _ = server.handle_command(now, command);
    }
}

impl Bout {
    pub fn new(goal: FightStep) -> Self {
        Self { step: FightStep::Walk, goal, since: Duration::ZERO }
    }

    pub fn has_reached_goal(&self) -> bool {
        self.step > self.goal
    }

    /// Returns whether the try is over. `step` is then the one that the client has not got past.
    pub fn advance(&mut self, watch: &Watch, server: &mut Server, now: Moment) -> bool {
        let patience = server.settings().config.stall_seconds.0;
        let Some((the_match, seat)) = server.seat_of(watch.peer) else {
            return watch.is_time_up(patience);
        };
        let elapsed = watch.active_time().saturating_sub(self.since);
        let is_alive = the_match.seat(seat).is_some_and(|seat| seat.fighter.is_alive());
        // A client may well send no moves while it is dead.
        let (has_passed, has_failed) = match self.step {
            FightStep::Walk => (watch.has_walked, watch.is_time_up(patience)),
            FightStep::Round if !is_alive => (watch.symptom >= Symptom::DualMoves, true),
            FightStep::Round => (false, elapsed > MAX_RULED_TIME),
            FightStep::Death => (is_alive, elapsed > MAX_RULED_TIME),
            _ => (
                elapsed >= MIN_STEP_TIME && watch.symptom == Symptom::Walking,
                elapsed >= MIN_STEP_TIME + patience,
            ),
        };
        if !has_passed {
            return has_failed;
        }
        let (next, command) = next_step(self.step, the_match, seat);
        self.step = next;
        self.since = watch.active_time();
        if let Some(command) = command.filter(|_| !self.has_reached_goal()) {
            let _ = server.handle_command(now, command);
        }
        self.has_reached_goal()
    }
}

/// Returns the step, and the command that brings it about if the rules do not.
fn next_step(
    step: FightStep,
    the_match: &Match,
    seat: SeatId,
) -> (FightStep, Option<AdminCommand>) {
    let in_match = the_match.id;
    match step {
        FightStep::Walk => (FightStep::SecondPawn, Some(AdminCommand::AddBot { in_match })),
        FightStep::SecondPawn => (
            FightStep::Chat,
            Some(AdminCommand::Announce { in_match: Some(in_match), text: CHAT_LINE.into() }),
        ),
        FightStep::Chat => {
            let lift = the_match.seat(seat).map(|own| AdminCommand::Teleport {
                in_match,
                target: Target::by_kind(ActorKind::Pawn, Some(seat)),
                location: own.fighter.location() + Vec3::Z * LIFT,
                yaw: None,
            });
            (FightStep::Correction, lift)
        }
        FightStep::Correction => (FightStep::Round, Some(AdminCommand::Start { in_match })),
        FightStep::Round => (FightStep::Death, None),
        FightStep::Death => (FightStep::NewRound, None),
        FightStep::NewRound | FightStep::End => (FightStep::End, None),
    }
}
