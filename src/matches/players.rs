//! The connected clients of one match.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use super::play::Play;
use super::player::Player;
use crate::base::IdMap;
use crate::connection::{Connection, Context, DisconnectReason};
use crate::mirror::ChatLine;
use crate::replication::{Channels, Encoder, View};
use crate::rules::Event;
use crate::settings::config::SeatId;

#[derive(Debug, Default)]
pub(super) struct Players {
    by_seat: IdMap<SeatId, Player>,
    encoder: Encoder,
    /// The connections that have ended. The server flushes them until they are finished.
    closed: Vec<Connection>,
}

impl Players {
    #[inline]
    pub fn get(&self, seat: SeatId) -> Option<&Player> {
        self.by_seat.get(seat)
    }

    #[inline]
    pub fn get_mut(&mut self, seat: SeatId) -> Option<&mut Player> {
        self.by_seat.get_mut(seat)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Player> + Clone {
        self.by_seat.values().iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Player> {
        self.by_seat.values_mut().iter_mut()
    }

    pub fn is_empty(&self) -> bool {
        self.by_seat.values().is_empty()
    }

    pub fn insert(&mut self, player: Player, play: &mut Play) {
        play.sim_mut().set_present(player.fighter, true);
        self.by_seat.insert(player.seat, player);
    }

    /// Returns false if the seat has no player.
    pub fn close(&mut self, seat: SeatId, reason: DisconnectReason, context: &mut Context) -> bool {
        self.get_mut(seat).map(|player| player.connection.close(reason, context)).is_some()
    }

    /// Takes the player of a closed connection out. The pawn stays where it stands.
    pub fn remove(&mut self, seat: SeatId, play: &mut Play) {
        let Some(player) = self.by_seat.remove(seat) else { return };
        let (mirror, sim) = play.parts_mut();
        sim.set_present(player.fighter, false);
        mirror.vacate(sim, seat);
        if player.has_joined() {
            play.tell_rules(Event::Left(player.fighter));
        }
        self.closed.push(player.connection);
    }

    /// Closes every connection, and touches nothing else of the match.
    pub fn abandon(&mut self, reason: &DisconnectReason, context: &mut Context) {
        for mut player in std::mem::take(&mut self.by_seat).into_values() {
            player.connection.close(reason.clone(), context);
            self.closed.push(player.connection);
        }
    }

    #[inline]
    pub fn has_closed(&self) -> bool {
        !self.closed.is_empty()
    }

    pub fn take_closed(&mut self) -> Vec<Connection> {
        std::mem::take(&mut self.closed)
    }

    /// Holds each connection to its limits. Returns the seats whose connections have closed.
    #[inline]
    pub fn check(&mut self, context: &mut Context) -> Vec<SeatId> {
        let mut closed = Vec::new();
        for player in self.iter_mut() {
            let calls_waiting = player.view().map_or(0, View::reliable_calls_waiting);
            player.connection.check(calls_waiting, context);
            closed.extend(player.connection.is_closed().then_some(player.seat));
        }
        closed
    }

    /// Hands the mirror's calls to those they are for.
    #[inline]
    pub fn deliver_calls(&mut self, play: &mut Play, context: &Context) {
        for call in play.parts_mut().0.take_calls() {
            if let Some(player) = self.get_mut(call.to) {
                player.queue(call, context.now);
            }
        }
    }

    pub fn tell(&mut self, line: &Rc<ChatLine>, is_listener: impl Fn(&Player) -> bool) {
        for player in self.iter_mut().filter(|player| is_listener(player)) {
            player.hear(line);
        }
    }

    /// Sends each client what it is due in this tick.
    #[inline]
    pub fn flush(
        &mut self,
        play: &mut Play,
        context: &mut Context,
        transmit: &mut dyn FnMut(SocketAddr, &[u8]),
    ) {
        self.encoder.note_changes(play.mirror().world());
        let players = self.by_seat.values_mut();
        for position in 0..players.len() {
            // A processor drops some of a long run of prefetches, so they are spread over the flushes.
            if let Some(next) = players.get(position + 1) {
                next.prefetch_for_flush();
            }
            players[position].update(play, context);
            if let Some(after_next) = players.get(position + 2) {
                after_next.prefetch_possession();
            }
            players[position].flush(play, &mut self.encoder, context, transmit);
        }
        play.parts_mut().0.end_tick();
    }

    #[inline]
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// Publishes the pings, and frees the destroyed actors that no client needs any more.
    pub fn sweep(&mut self, play: &mut Play, context: &Context) {
        let (mirror, sim) = play.parts_mut();
        let step = mirror.venue().settings.profile.play.ping_milliseconds;
        for player in self.iter_mut() {
            player.connection.traffic.sample(context.now);
            if player.has_joined() {
                let milliseconds = u16::try_from(player.connection.link.round_trip().as_millis());
                mirror.set_ping(sim, player.seat, milliseconds.unwrap_or(u16::MAX) / step);
            }
        }
        mirror.forget_destroyed(|actor| {
            self.iter().filter_map(Player::view).any(|view| view.needs(actor))
        });
    }

    /// The server stood still for `span`, and the players did not.
    pub fn note_server_pause(&mut self, span: Duration, play: &mut Play, context: &Context) {
        for player in self.iter_mut() {
            player.connection.note_server_pause(span, context.now);
            if let Some(steering) = play.sim_mut().steering(player.fighter) {
                steering.note_server_pause(span, &context.settings.config.movement);
            }
        }
    }

    /// Closes every actor's channel, for a new world. Returns what each joined client goes on from.
    pub fn dispossess_all(&mut self) -> Vec<(SeatId, Channels)> {
        self.encoder = Encoder::default();
        self.iter_mut().filter_map(|player| Some((player.seat, player.dispossess()?))).collect()
    }
}
