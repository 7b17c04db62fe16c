//! Takes a match from phase to phase, as far as that depends on who is in it.

use std::time::Duration;

use super::play::Play;
use super::players::Players;
use super::roster::Roster;
use super::{Arena, MatchEvent, SeatView};
use crate::connection::{Context, DisconnectReason};
use crate::sim::{self, Attendance, Attendee, Phase, Presence, Side, Sides, Verdict};

/// A shorter silence is taken for a hiccup, which is no reason to change the teams.
const MIN_SILENCE_TO_REPLACE: Duration = Duration::from_secs(5);

/// The end of a live match is for its play to decide, unless there is nobody to play it.
#[inline]
pub(super) fn advance(
    arena: &Arena,
    roster: &mut Roster,
    players: &mut Players,
    play: &mut Play,
    context: &mut Context,
) {
    let now = context.now;
    let phase = play.sim().phase();
    let needs_everyone = roster.private().is_some_and(|terms| terms.is_queued)
        && !play.sim().contest().has_been_live();
    if needs_everyone && roster.has_lost_person() {
        roster.remove_people(&DisconnectReason::CalledOff, players, play, context);
    }
    if !roster.has_people() {
        play.sim_mut().decide(Verdict::draw("everyone has left"));
        return play.sim_mut().enter(Phase::Closed);
    }
    if phase.is_live() {
        reward_last_side(roster, players, play);
        return forfeit_no_shows(roster, players, play, context);
    }
    let is_held_up = context.draining_since.is_some()
        || (needs_everyone && !roster.views(players, play.sim()).all(SeatView::has_loaded));
    if is_held_up && matches!(phase, Phase::Waiting { .. }) {
        return;
    }
    let config = &context.settings.config;
    let attendance = |roster: &Roster, play: &Play| roster.attendance(players, play.sim(), now);
    // Evening the teams out can make opponents, so it comes before the look for them.
    let with_opponents =
        phase.next(|| Attendance { has_opponents: true, ..attendance(roster, play) }, config, now);
    if with_opponents != phase
        && matches!(with_opponents, Phase::Countdown { .. } | Phase::Live { .. })
    {
        balance_teams(arena, roster, players, play);
    }
    let next = phase.next(|| attendance(roster, play), config, now);
    play.sim_mut().enter(next);
}

pub(super) fn balance_teams(
    arena: &Arena,
    roster: &mut Roster,
    players: &Players,
    play: &mut Play,
) {
    let sim = play.sim();
    if sim.teams() < arena.teams {
        return;
    }
    let attendee = |seat: SeatView| {
        let is_hiccup = seat
            .connection()
            .is_some_and(|own| own.liveness.silence(sim.now) < MIN_SILENCE_TO_REPLACE);
        match seat.attendee(sim.now) {
            away @ Attendee { presence: Presence::Away, .. } if is_hiccup => {
                Attendee { presence: Presence::Loaded, ..away }
            }
            other => other,
        }
    };
    let seats = roster.views(players, sim);
    let mut attendees: Vec<_> = seats.clone().map(attendee).collect();
    sim::balance_teams(&mut attendees, arena.teams, arena.seats);
    let moved = seats.zip(attendees).filter(|(seat, attendee)| seat.team() != attendee.team);
    let moved: Vec<_> = moved
        .map(|(seat, attendee)| (seat.fighter.id, seat.name().to_owned(), attendee.team))
        .collect();
    for (fighter, name, team) in moved {
        play.sim_mut().set_team(fighter, team);
        play.report(MatchEvent::TeamChanged { name, team });
        roster.deal_spots(arena, play.sim_mut());
    }
}

/// In a lobby's fight that began with people alone, the last side to have any wins at once. It
/// would otherwise have to beat the bots in the leavers' seats, or lose by leaving too.
#[inline]
fn reward_last_side(roster: &Roster, players: &Players, play: &mut Play) {
    let leavers = roster.leavers();
    let Some(terms) = roster.private().filter(|_| !leavers.is_empty()) else { return };
    let people = || roster.views(players, play.sim()).filter(|seat| !seat.is_bot());
    let Some(side) = sole(people().map(|seat| seat.fighter.side)) else { return };
    if people().count() + leavers.len() >= terms.fill_to
        && people().any(|seat| seat.fighter.is_in_play && seat.fighter.is_present)
        && leavers.iter().any(|leaver| leaver.side != side)
    {
        play.sim_mut().end(Verdict { side: Some(side), reason: "the others have left".into() });
    }
}

/// If only one side has come into play, it wins once each opponent has had `wait_seconds` to load.
/// Those opponents lose their seats, or they would lose every rematch as well.
fn forfeit_no_shows(
    roster: &mut Roster,
    players: &mut Players,
    play: &mut Play,
    context: &mut Context,
) {
    let sim = play.sim();
    if !sim.contest().is_undecided() || sim.terms().sides == Sides::Together {
        return;
    }
    let sides = sim.fighters().players().filter(|own| own.is_in_play).map(|own| own.side);
    let Some(side) = sole(sides) else { return };
    let opponents = roster.views(players, sim).filter(|seat| seat.fighter.side != side);
    let claims: Vec<_> = opponents.filter_map(|seat| Some((seat.id, seat.claimed_at?))).collect();
    let wait = context.settings.config.wait_seconds;
    if claims.is_empty() || claims.iter().any(|&(_, claimed_at)| context.now < claimed_at + wait) {
        return;
    }
    for (seat, _) in claims {
        roster.expel(seat, DisconnectReason::NeverLoaded, players, play, context);
    }
    play.sim_mut().end(Verdict { side: Some(side), reason: "the others never loaded".into() });
}

/// `None` if there are none, or if they differ.
fn sole(mut sides: impl Iterator<Item = Side>) -> Option<Side> {
    sides.next().filter(|&first| sides.all(|other| other == first))
}
