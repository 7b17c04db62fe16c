//! Acts on one datagram of a player's.

use super::decoder::ClientMessage;
use super::play::Play;
use super::players::Players;
use super::roster::Roster;
use super::{DecodeBuffers, MatchEvent, MatchId, chat};
use crate::connection::Context;
use crate::replication::Channels;
use crate::settings::config::SeatId;
use crate::ue3::handshake::HandshakeState;
use crate::ue3::wire::Datagram;

/// The parts of a match that a datagram can change.
pub(super) struct Receiver<'a> {
    pub in_match: MatchId,
    pub roster: &'a mut Roster,
    pub players: &'a mut Players,
    pub play: &'a mut Play,
    pub buffers: &'a mut DecodeBuffers,
}

impl Receiver<'_> {
    /// Decodes all of the datagram, and only then acts on it.
    #[inline]
    pub fn handle_datagram(&mut self, seat: SeatId, datagram: &Datagram, context: &mut Context) {
        let Self { in_match, roster, players, play, buffers } = self;
        let Some(mut player) = players.get_mut(seat) else { return };
        player.prefetch_for_datagram(play);
        let control = player.decode(datagram, play, buffers, context);
        for message in buffers.messages.drain(..) {
            if player.handle_message(&message, *in_match, play, context)
                && let ClientMessage::Say { text, team } = message
            {
                chat::say(seat, &text, team, roster, players, play, context);
                let Some(speaker) = players.get_mut(seat) else { return };
                player = speaker;
            }
        }
        player.prefetch_possession();
        player.connection.handle_control(control, context);
        match player.connection.state() {
            HandshakeState::Joined if !player.has_joined() => {
                context.counters.joins += 1;
                play.report(MatchEvent::Joined { who: player.connection.who() });
                roster.note_joined(seat);
                player.possess(Channels::new(play.mirror().world().wire()), play, context);
            }
            HandshakeState::Closed => roster.leave(seat, players, play, context),
            _ => {}
        }
    }
}
