//! Whether each packet that was sent has arrived. There is no NAK: a packet that an ack skips over is lost.

use std::collections::VecDeque;
use std::time::Duration;

use super::nearest;
use crate::base::{Moment, prefetch};
use crate::ue3::wire::PACKET_ID_BITS;

/// A packet's number with its wraps counted in. A sender does not count the ids that it skips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PacketId(pub i64);

/// The oldest packet is given up beyond this, so a peer that never acks holds little memory.
const MAX_IN_FLIGHT: usize = 256;
/// The weight of one packet in the running averages.
const SMOOTHING: f32 = 1.0 / 32.0;

#[derive(Debug, Default)]
pub(super) struct Packets {
    first_in_flight: PacketId,
    sent_at: VecDeque<Moment>,
    lost: Vec<PacketId>,
    /// How far the ids on the wire are ahead, since the packet `skipped_before`.
    skipped: u16,
    skipped_before: PacketId,
    round_trip_seconds: Option<f32>,
    loss: f32,
}

impl Packets {
    #[inline]
    pub fn next(&self) -> PacketId {
        PacketId(self.first_in_flight.0 + self.sent_at.len() as i64)
    }

    #[inline]
    pub fn prefetch(&self) {
        self.sent_at.front().into_iter().for_each(prefetch);
    }

    pub fn note_sent(&mut self, now: Moment) {
        self.sent_at.push_back(now);
        if self.sent_at.len() > MAX_IN_FLIGHT {
            self.give_up_oldest();
        }
    }

    #[inline]
    pub fn next_wire_id(&self) -> u16 {
        (self.next().0 as u16).wrapping_add(self.skipped) % (1 << PACKET_ID_BITS)
    }

    pub fn skip_ids(&mut self, count: u16) {
        self.skipped = self.skipped.wrapping_add(count);
        self.skipped_before = self.next();
    }

    /// The packet that an ack names, if it was sent since the last skip.
    #[inline]
    pub fn packet_with(&self, wire_id: u16) -> Option<PacketId> {
        let id = wire_id.wrapping_sub(self.skipped);
        let packet = PacketId(nearest(id, self.first_in_flight.0, PACKET_ID_BITS));
        (self.skipped_before..self.next()).contains(&packet).then_some(packet)
    }

    /// Returns when the packet was sent, if this is its first ack.
    pub fn acknowledge(&mut self, packet: PacketId) -> Option<Moment> {
        while self.first_in_flight < packet {
            self.give_up_oldest();
        }
        if packet < self.first_in_flight {
            return None;
        }
        self.first_in_flight.0 += 1;
        // The floor keeps the average out of the slow subnormal floats.
        self.loss = (self.loss * (1.0 - SMOOTHING)).max(1e-9);
        self.sent_at.pop_front()
    }

    pub fn note_round_trip(&mut self, seconds: f32) {
        let average = self.round_trip_seconds.get_or_insert(seconds);
        *average += (seconds - *average) * SMOOTHING;
    }

    fn give_up_oldest(&mut self) {
        self.sent_at.pop_front();
        self.lost.push(self.first_in_flight);
        self.first_in_flight.0 += 1;
        self.loss += (1.0 - self.loss) * SMOOTHING;
    }

    pub fn first_in_flight(&self) -> PacketId {
        self.first_in_flight
    }

    pub fn lost(&self) -> &[PacketId] {
        &self.lost
    }

    pub fn forget_lost(&mut self) {
        self.lost.clear();
    }

    pub fn round_trip(&self) -> Duration {
        Duration::from_micros((self.round_trip_seconds.unwrap_or(0.0) * 1e6) as u64)
    }

    pub fn loss(&self) -> f32 {
        self.loss
    }
}
