//! Chat. A player's line is delivered whole or not at all.

use super::chat_queue::ChatLine;
use super::facts::CallContext;
use super::{Match, MatchEvent, Seat};
use crate::base::text::{plain_line, shortened};
use crate::connection::Context;
use crate::rules::Event;
use crate::settings::config::SeatId;
use crate::settings::profile::Trigger;

const MAX_BYTES: usize = 512;
const MUTED: &str = "The host has muted you.";
const TOO_LONG: &str = "That line is too long to pass on.";
/// The lines that one player is sent in a tick stop at about this size.
const MAX_BYTES_A_TICK: usize = 600;
/// What a line costs beyond its text, roughly.
const LINE_OVERHEAD_BYTES: usize = 16;
/// No line is sent to a player who has this many reliable bunches unacked.
const MAX_UNACKED: usize = 64;

impl Match {
    pub(super) fn say(&mut self, id: SeatId, text: &str, to_team: bool, context: &Context) {
        let text = plain_line(text);
        if self.scripting.rules.as_ref().is_some_and(|rules| rules.handles_command(&text)) {
            return self.tell_rules(Event::Command { player: self.seats[&id].fighter, text });
        }
        let text = text.as_str();
        let fits = self.can_announce(text);
        let Some(speaker) = self.seats.get_mut(&id) else { return };
        if text.is_empty() || !speaker.chat_lines.take(context.now) {
            return;
        }
        if let Some(address) =
            speaker.address.filter(|&it| context.state.mutes.has_player(it, &speaker.name))
        {
            self.output.events.push(MatchEvent::Muted { address, name: speaker.name.clone() });
            return self.queue_line(ChatLine::from_server(MUTED), |seat| seat.id == id);
        }
        if !fits {
            return self.queue_line(ChatLine::from_server(TOO_LONG), |seat| seat.id == id);
        }
        let (line, team) =
            (ChatLine { speaker: Some(speaker.info), text: text.into() }, speaker.team);
        let event = Event::Chat { player: speaker.fighter, text: text.into(), to_team };
        self.output.events.push(MatchEvent::Chat {
            speaker: Some(speaker.name.clone()),
            is_from_rules: false,
            text: text.into(),
            team: to_team,
        });
        self.queue_line(line, |seat| !to_team || seat.team == team);
        self.tell_rules(event);
    }

    pub fn can_announce(&self, text: &str) -> bool {
        let mode = &self.arena.mode;
        (1..=MAX_BYTES).contains(&text.len())
            && mode.calls(Trigger::Chat).all(|call| {
                call.check_size(mode.class(call.on), text, "", &self.arena.settings).is_ok()
            })
    }

    /// Splits a script's text into lines that each fit, between words where it can.
    pub(super) fn chat_lines_of<'a>(&self, mut text: &'a str) -> Option<Vec<&'a str>> {
        let mut lines = Vec::new();
        while !self.can_announce(text) {
            let mut line = shortened(text, MAX_BYTES);
            while !self.can_announce(line) {
                line = Some(shortened(line, line.len() * 3 / 4)).filter(|line| !line.is_empty())?;
            }
            let end = line.rfind(' ').map_or(line.len(), |space| space + 1);
            lines.push(&text[..end]);
            text = &text[end..];
        }
        lines.push(text);
        Some(lines)
    }

    pub fn chat_listeners(&self) -> usize {
        let has_chat = self.arena.mode.calls(Trigger::Chat).next().is_some();
        self.seats().filter(|seat| has_chat && seat.possession().is_some()).count()
    }

    pub fn announce(&mut self, text: &str, is_from_rules: bool) {
        self.output.events.push(MatchEvent::Chat {
            speaker: None,
            is_from_rules,
            text: text.into(),
            team: false,
        });
        self.queue_line(ChatLine::from_server(text), |_| true);
    }

    pub(super) fn queue_line(&mut self, line: ChatLine, is_listener: impl Fn(&Seat) -> bool) {
        let listeners = self.seats.values_mut().filter(|seat| is_listener(seat));
        listeners
            .filter_map(Seat::possession_mut)
            .for_each(|listener| listener.chat.push(line.clone()));
    }

    /// Sends a player's next lines, once the last ones are out.
    pub(super) fn send_chat(&mut self, id: SeatId, context: &Context) {
        let Some(player) = self.seats.get_mut(&id).and_then(Seat::player_mut) else { return };
        let Some(possession) =
            player.possession.as_mut().filter(|it| it.view.reliable_calls_waiting() == 0)
        else {
            return;
        };
        let link = &player.connection.link;
        let room = MAX_UNACKED.saturating_sub(link.unacked()).min(link.reliable_room());
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while lines.len() < room
            && bytes < MAX_BYTES_A_TICK
            && let Some(line) = possession.chat.pop()
        {
            bytes += line.text.len() + LINE_OVERHEAD_BYTES;
            lines.push(line);
        }
        // A line whose speaker is gone would pass for the host's.
        lines.retain(|line| line.speaker.is_none_or(|info| self.world.get(info).is_some()));
        for ChatLine { speaker, text } in lines {
            self.trigger(
                id,
                Trigger::Chat,
                CallContext { speaker, text: &text, ..CallContext::default() },
                context,
            );
        }
    }
}
