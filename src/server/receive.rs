//! Takes a datagram in, and hands it to its match or to its connection.

use std::net::SocketAddr;

use super::{Event, Server};
use crate::base::Moment;
use crate::connection::{Connection, Diagnosis, DisconnectReason};
use crate::matches::Arrival;
use crate::ue3::handshake::{Line, read_lines};
use crate::ue3::wire::Datagram;

impl Server {
    /// Only a first HELLO is answered at once, so that a flood cannot evict it before a tick.
    pub fn handle_datagram(
        &mut self,
        now: Moment,
        peer: SocketAddr,
        bytes: &[u8],
        mut transmit: impl FnMut(SocketAddr, &[u8]),
    ) {
        self.set_time(now);
        self.context.counters.datagrams_in += 1;
        self.context.counters.bytes_in += bytes.len() as u64;
        let is_taken =
            Datagram::parse(bytes, &self.context.settings.profile.wire).is_ok_and(|datagram| {
                if says_hello(&datagram) {
                    self.handle_hello(peer, &datagram, bytes, &mut transmit)
                } else {
                    self.route(peer, &datagram, bytes)
                }
            });
        self.context.counters.datagrams_dropped += u64::from(!is_taken);
        self.collect_failures();
    }

    /// Returns false if the address has no connection.
    #[inline]
    fn route(&mut self, peer: SocketAddr, datagram: &Datagram, bytes: &[u8]) -> bool {
        let Some(seat_ref) = self.routes.seat_of(peer) else {
            return self.handle_unseated(peer, datagram);
        };
        let time = self.context.time();
        let arrival = Arrival { seat: seat_ref.seat, time, framing: datagram.framing() };
        if self.matchmaker.handle_datagram(seat_ref.in_match, arrival, bytes, &mut self.context) {
            self.collect_output(seat_ref.in_match);
        }
        true
    }

    fn handle_unseated(&mut self, peer: SocketAddr, datagram: &Datagram) -> bool {
        let Some(connection) = self.routes.unseated_mut(peer) else {
            self.note_stray(peer, datagram);
            return false;
        };
        let (id, had_acked, never_had_seat) =
            (connection.id, connection.link.is_verified(), connection.name.is_none());
        let control = connection.receive(datagram, &mut self.context, |_, counters| {
            counters.payloads_refused += u64::from(never_had_seat)
        });
        connection.handle_control(control, &mut self.context);
        let login = connection.login().cloned();
        if !had_acked && connection.link.is_verified() {
            self.routes.note_first_ack(id);
        }
        login.into_iter().for_each(|url| self.admit(peer, &url));
        true
    }

    /// A HELLO opens a connection, unless it is a late copy or its client has one that is alive.
    #[cold]
    fn handle_hello(
        &mut self,
        peer: SocketAddr,
        datagram: &Datagram,
        bytes: &[u8],
        transmit: &mut dyn FnMut(SocketAddr, &[u8]),
    ) -> bool {
        let now = self.context.now;
        if let Some(known) = self.connection_mut(peer) {
            // A fresh client counts from 0, so its id is compared as it is, without unwrapping.
            if known
                .link
                .newest_received()
                .is_none_or(|newest| i64::from(datagram.packet_id) >= newest.0)
            {
                return self.route(peer, datagram, bytes);
            }
            // Not acked either: a restarted client then repeats it, and a late copy needs no ack.
            if !known.liveness.has_stopped(now) {
                return false;
            }
            self.disconnect(peer, DisconnectReason::Restarted);
            self.remove_connection(peer);
        }
        if self.is_shutting_down {
            return false;
        }
        if let Some(oldest) = self
            .routes
            .next_to_evict()
            .filter(|_| self.routes.handshakes() >= self.settings.config.limits.handshakes)
        {
            self.disconnect(oldest, DisconnectReason::Evicted);
            self.remove_connection(oldest);
        }
        self.last_connection.0 += 1;
        let connection = Connection::new(self.last_connection, peer, self.seed, &mut self.context);
        self.routes.add_handshake(connection);
        self.handle_unseated(peer, datagram);
        self.routes
            .unseated_mut(peer)
            .into_iter()
            .for_each(|it| it.flush(&mut self.context, transmit));
        true
    }

    /// A stray that carries on where a silent player on the same IP address left off is that player.
    fn note_stray(&mut self, peer: SocketAddr, datagram: &Datagram) {
        let now = self.context.now;
        let Some(first_packet_id) = self.strays.note(peer, datagram, now) else { return };
        let former = self.matchmaker.seats_on_network(peer.ip()).find(|(_, seat)| {
            seat.connection().is_some_and(|it| {
                it.liveness.has_stopped(now) && it.liveness.is_followed_by(first_packet_id)
            })
        });
        let seat_ref = former.map(|(seat_ref, _)| seat_ref);
        match seat_ref.and_then(|seat_ref| self.matchmaker.connection_mut(seat_ref)) {
            Some(connection) => {
                connection.diagnose(Diagnosis::PortChanged { to: peer }, &mut self.context)
            }
            None => self.events.push(Event::Stray { peer }),
        }
    }
}

#[inline]
fn says_hello(datagram: &Datagram) -> bool {
    let first_line = datagram.greeting().and_then(|bunch| read_lines(bunch.payload).next()?.ok());
    first_line.is_some_and(|text| matches!(Line::parse(&text), Line::Hello { .. }))
}
