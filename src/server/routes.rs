//! Where each address's connection is: in a match, or here because it has no seat.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::connection::{Connection, ConnectionId};
use crate::matches::SeatRef;

/// The order in which handshakes are evicted: those that never acked, and then the oldest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct EvictionOrder {
    has_acked: bool,
    id: ConnectionId,
}

impl EvictionOrder {
    fn of(connection: &Connection) -> Self {
        Self { has_acked: connection.link.is_verified(), id: connection.id }
    }
}

#[derive(Debug, Default)]
pub(super) struct Routes {
    /// Each datagram looks here, and the entries of this map lie close together.
    seated: IndexMap<SocketAddr, SeatRef, RandomState>,
    /// In the handshake, welcomed by a server without game files, or closed.
    unseated: IndexMap<SocketAddr, Connection, RandomState>,
    /// Those of `unseated` that were never admitted.
    handshakes: BTreeMap<EvictionOrder, SocketAddr>,
}

impl Routes {
    pub fn is_empty(&self) -> bool {
        self.seated.is_empty() && self.unseated.is_empty()
    }

    pub fn handshakes(&self) -> usize {
        self.handshakes.len()
    }

    pub fn admitted(&self) -> usize {
        self.seated.len() + self.unseated.len() - self.handshakes.len()
    }

    #[inline]
    pub fn seat_of(&self, peer: SocketAddr) -> Option<SeatRef> {
        self.seated.get(&peer).copied()
    }

    pub fn unseated(&self) -> impl ExactSizeIterator<Item = &Connection> {
        self.unseated.values()
    }

    pub fn all_unseated_mut(&mut self) -> impl Iterator<Item = &mut Connection> {
        self.unseated.values_mut()
    }

    pub fn unseated_at(&self, peer: SocketAddr) -> Option<&Connection> {
        self.unseated.get(&peer)
    }

    pub fn unseated_mut(&mut self, peer: SocketAddr) -> Option<&mut Connection> {
        self.unseated.get_mut(&peer)
    }

    pub fn next_to_evict(&self) -> Option<SocketAddr> {
        self.handshakes.values().next().copied()
    }

    pub fn add_handshake(&mut self, connection: Connection) {
        self.handshakes.insert(EvictionOrder::of(&connection), connection.peer);
        self.unseated.insert(connection.peer, connection);
    }

    pub fn note_first_ack(&mut self, id: ConnectionId) {
        if let Some(peer) = self.handshakes.remove(&EvictionOrder { has_acked: false, id }) {
            self.handshakes.insert(EvictionOrder { has_acked: true, id }, peer);
        }
    }

    pub fn remove_unseated(&mut self, peer: SocketAddr) -> Option<Connection> {
        let connection = self.unseated.swap_remove(&peer)?;
        self.handshakes.remove(&EvictionOrder::of(&connection));
        Some(connection)
    }

    pub fn add_seated(&mut self, peer: SocketAddr, seat_ref: SeatRef) {
        self.seated.insert(peer, seat_ref);
    }

    pub fn remove_seated(&mut self, peer: SocketAddr) {
        self.seated.swap_remove(&peer);
    }

    /// For a connection that was admitted, and has no seat or has lost it.
    pub fn add_unseated(&mut self, connection: Connection) {
        self.seated.swap_remove(&connection.peer);
        self.unseated.insert(connection.peer, connection);
    }
}
