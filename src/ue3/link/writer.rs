//! Fills datagrams, within the link's budget.

use std::time::Duration;

use super::{HEADER_BYTES, KEEP_ALIVE, Link, PacketId};
use crate::base::Moment;
use crate::ue3::wire::{ACK_BITS, BitWriter, ChannelId, PACKET_ID_BITS, plain_header, write_ack};

/// Added to two round trips before a reliable bunch that no ack has passed is sent again.
const RESEND_MARGIN: Duration = Duration::from_millis(400);
/// A datagram's cost beyond its records: headers, id, end bit and the most padding.
const OVERHEAD_BITS: usize = HEADER_BYTES * 8 + PACKET_ID_BITS as usize + 8;
/// With less than this left, a flush waits: else acks alone could use up a slow link.
const WORTHWHILE_BYTES: usize = 160;

/// Buffers that the caller lends, so that one allocation serves every link.
#[derive(Debug, Default)]
pub struct PacketBuffer {
    bits: BitWriter,
    bytes: Vec<u8>,
}

pub struct PacketWriter<'a, F> {
    link: &'a mut Link,
    buffer: &'a mut PacketBuffer,
    transmit: F,
    now: Moment,
    /// The open datagram's length at which the soft and the hard limit are reached.
    soft_bits: usize,
    hard_bits: usize,
}

impl<'a, F: FnMut(&[u8])> PacketWriter<'a, F> {
    /// Starts with the acks that are owed.
    pub fn new(link: &'a mut Link, now: Moment, buffer: &'a mut PacketBuffer, transmit: F) -> Self {
        link.packets.forget_lost();
        let mut writer = Self { link, buffer, transmit, now, soft_bits: 0, hard_bits: 0 };
        writer.begin();
        if writer.link.budget.soft_limit(now) < WORTHWHILE_BYTES {
            writer.soft_bits = 0;
        }
        let mut paid = 0;
        while paid < writer.link.acks_owed.len() && writer.make_room(ACK_BITS) {
            write_ack(writer.link.acks_owed[paid], &mut writer.buffer.bits);
            paid += 1;
        }
        writer.link.acks_owed.drain(..paid);
        writer
    }

    /// Adds the reliable bunches that are due, oldest first, until the budget is spent.
    pub fn add_reliable(&mut self) {
        if self.link.outbox.len() == 0 {
            return;
        }
        let (wire, first_in_flight) = (self.link.wire, self.link.first_in_flight());
        let timeout = self.link.round_trip() * 2 + RESEND_MARGIN;
        let mut outbox = std::mem::take(&mut self.link.outbox);
        for bunch in outbox.due(self.now, first_in_flight, timeout, wire) {
            if !self.make_room(bunch.header.record_bits(bunch.payload.len(), &wire)) {
                break;
            }
            bunch.header.write(bunch.payload.len(), &wire, &mut self.buffer.bits);
            self.buffer.bits.append(&bunch.payload);
            let before = bunch.carried.replace((self.link.packets.next(), self.now));
            bunch.carried_before = before.map(|(packet, _)| packet);
        }
        self.link.outbox = outbox;
    }

    /// Returns the packet that carries it, or nothing if the budget is spent.
    #[inline(always)]
    pub fn add_unreliable(&mut self, channel: ChannelId, payload: &BitWriter) -> Option<PacketId> {
        let (header, width) = plain_header(channel, payload.len(), &self.link.wire);
        if !self.make_room(width as usize + payload.len()) {
            return None;
        }
        self.buffer.bits.push(header, width);
        self.buffer.bits.append(payload);
        Some(self.link.packets.next())
    }

    /// Sends what is left, or a keep-alive if the link has been quiet.
    pub fn finish(mut self) {
        let keep_alive = self.now.since(self.link.sent_at) >= KEEP_ALIVE && self.link.is_verified();
        if self.has_records() || (keep_alive && self.make_room(0)) {
            self.seal();
        }
    }

    fn has_records(&self) -> bool {
        self.buffer.bits.len() > PACKET_ID_BITS as usize
    }

    #[inline]
    fn make_room(&mut self, bits: usize) -> bool {
        self.has_room(bits) || self.turn_over(bits)
    }

    #[inline]
    fn has_room(&self, bits: usize) -> bool {
        self.buffer.bits.len() < self.soft_bits && self.buffer.bits.len() + bits < self.hard_bits
    }

    /// Begins another datagram, if it is this one and not the budget that is full.
    #[cold]
    fn turn_over(&mut self, bits: usize) -> bool {
        if self.buffer.bits.len() < self.soft_bits && self.has_records() {
            self.seal();
            self.begin();
        }
        self.has_room(bits)
    }

    fn begin(&mut self) {
        let budget = &self.link.budget;
        self.soft_bits = (budget.soft_limit(self.now) * 8).saturating_sub(OVERHEAD_BITS);
        let hard_bits = budget.hard_limit().saturating_sub(HEADER_BYTES) * 8;
        self.hard_bits = hard_bits.min(self.link.wire.max_bits());
        self.buffer.bits.clear();
        self.buffer.bits.bits(self.link.packets.next().0 as u32, PACKET_ID_BITS);
    }

    fn seal(&mut self) {
        self.buffer.bits.bit(true);
        self.buffer.bytes.clear();
        self.buffer.bits.copy_to(&mut self.buffer.bytes);
        self.link.budget.note_sent(self.buffer.bytes.len() + HEADER_BYTES, self.now);
        self.link.packets.note_sent(self.now);
        self.link.sent_at = self.now;
        (self.transmit)(&self.buffer.bytes);
    }
}
