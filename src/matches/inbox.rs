//! The datagrams that wait for their match's next tick.
//!
//! Nothing is answered before then. Handling them at the tick brings a player's state into the
//! processor's cache once, and not again for each datagram.

use crate::base::Batch;
use crate::connection::Time;
use crate::settings::config::SeatId;
use crate::ue3::wire::Framing;

/// A tick of a full match brings about an eighth of this.
const MAX_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub seat: SeatId,
    pub time: Time,
    pub framing: Framing,
}

#[derive(Debug, Default)]
pub(super) struct Inbox(Batch<Arrival>);

impl Inbox {
    #[inline]
    pub fn push(&mut self, arrival: Arrival, bytes: &[u8]) {
        self.0.push(arrival, bytes);
    }

    /// A full inbox is emptied before the tick, so that a flood costs no memory and no other
    /// player a datagram.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.0.used_bytes() >= MAX_BYTES
    }

    /// Oldest first.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Arrival, &[u8])> {
        self.0.iter()
    }

    #[inline]
    pub fn prefetch(&self) {
        self.0.prefetch();
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Drops what the seat's earlier connection has sent, as the next must not take it for its own.
    pub fn forget(&mut self, seat: SeatId) {
        let all = std::mem::take(&mut self.0);
        for (arrival, bytes) in all.iter().filter(|(arrival, _)| arrival.seat != seat) {
            self.push(arrival, bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_seat(seat: u32) -> Arrival {
        Arrival { seat: SeatId(seat), time: Time::default(), framing: Framing::default() }
    }

    #[test]
    fn forgetting_a_seat_keeps_the_others_datagrams_in_order() {
        let mut inbox = Inbox::default();
        for (seat, bytes) in [(1, "a"), (2, "bb"), (1, "ccc"), (3, "d")] {
            inbox.push(from_seat(seat), bytes.as_bytes());
        }
        inbox.forget(SeatId(1));
        let left: Vec<_> = inbox.iter().map(|(arrival, bytes)| (arrival.seat.0, bytes)).collect();
        assert_eq!(left, [(2, &b"bb"[..]), (3, b"d")]);
    }

    #[test]
    fn the_smallest_datagrams_fill_it_by_their_labels() {
        let mut inbox = Inbox::default();
        for _ in 0..MAX_BYTES / size_of::<Arrival>() {
            inbox.push(from_seat(1), &[0, 64]);
        }
        assert!(inbox.is_full());
    }
}
