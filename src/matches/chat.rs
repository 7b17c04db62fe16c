//! Passes chat lines on. A player's line is delivered whole or not at all.

use super::MatchEvent;
use super::play::Play;
use super::players::Players;
use super::roster::Roster;
use crate::base::text::plain_line;
use crate::connection::Context;
use crate::mirror::{ChatLine, can_announce};
use crate::rules::Event;
use crate::settings::config::SeatId;

const MUTED: &str = "The host has muted you.";
const TOO_FAST: &str = "You chat too fast, so some of your lines reach nobody.";
const TOO_LONG: &str = "That line is too long to pass on.";

/// A line that begins as a script has asked for goes to that script alone.
pub(super) fn say(
    id: SeatId,
    text: &str,
    to_team: bool,
    roster: &mut Roster,
    players: &mut Players,
    play: &mut Play,
    context: &Context,
) {
    let text = plain_line(text);
    let Some(speaker) = roster.view(id, players, play.sim()) else { return };
    let player = speaker.fighter.id;
    let name = speaker.name().to_owned();
    let team = speaker.fighter.team();
    let avatar = speaker.reservation.avatar_id;
    let muted =
        speaker.address.filter(|&address| context.state.mutes.has_player(address, &name, avatar));
    if play.handles_command(&text) {
        return play.tell_rules(Event::Command { player, text });
    }
    if text.is_empty() {
        return;
    }
    if !roster.take_chat_line(id, context.now) {
        if players.get_mut(id).is_some_and(|player| player.take_chat_warning(context.now)) {
            tell(id, TOO_FAST, players);
        }
        return;
    }
    if let Some(address) = muted {
        play.report(MatchEvent::Muted { address, name });
        return tell(id, MUTED, players);
    }
    if !can_announce(play.mirror().venue(), &text) {
        return tell(id, TOO_LONG, players);
    }
    let line = ChatLine::new(play.mirror().links().seat(id).map(|actors| actors.info), &text);
    let team_of = |fighter| play.sim().fighters().get(fighter)?.team();
    players.tell(&line, |listener| !to_team || team_of(listener.fighter) == team);
    play.report(MatchEvent::Chat {
        speaker: Some(name),
        is_from_rules: false,
        text: text.clone(),
        team: to_team,
    });
    play.tell_rules(Event::Chat { player, text, to_team });
}

/// Sends everyone a line from the host or from a script.
pub(super) fn announce(text: &str, is_from_rules: bool, players: &mut Players, play: &mut Play) {
    play.report(MatchEvent::Chat { speaker: None, is_from_rules, text: text.into(), team: false });
    players.tell(&ChatLine::new(None, text), |_| true);
}

/// Sends one player a line from the server.
pub(super) fn tell(seat: SeatId, text: &str, players: &mut Players) {
    if let Some(player) = players.get_mut(seat) {
        player.hear(&ChatLine::new(None, text));
    }
}
