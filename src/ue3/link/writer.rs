//! Fills datagrams, within the link's budget.

use std::time::Duration;

use super::outbox::Transmission;
use super::{HEADER_BYTES, Link, PacketId, Receipt};
use crate::base::Moment;
use crate::ue3::wire::{
    ACK_BITS, BitWriter, BunchHeader, ChannelId, PACKET_ID_BITS, ShortBunch, plain_header,
    write_ack,
};

const KEEP_ALIVE: Duration = Duration::from_millis(200);

/// Added to two round trips before a reliable bunch that no ack has passed is sent again.
const RESEND_MARGIN: Duration = Duration::from_millis(400);
/// A datagram's cost beyond its records: headers, id, end bit and the most padding.
const OVERHEAD_BITS: usize = HEADER_BYTES * 8 + PACKET_ID_BITS as usize + 8;
/// With less than this left, a flush waits: else acks alone could use up a slow link.
const MIN_FLUSH_BYTES: usize = 160;

/// Buffers that the caller lends, so that one allocation serves every link.
#[derive(Debug, Default)]
pub struct PacketBuffer {
    bits: BitWriter,
    bytes: Vec<u8>,
}

pub struct PacketWriter<'a> {
    link: &'a mut Link,
    buffer: &'a mut PacketBuffer,
    transmit: &'a mut dyn FnMut(&[u8]),
    now: Moment,
    /// The open datagram's length at which the soft and the hard limit are reached.
    soft_bits: usize,
    hard_bits: usize,
    /// In the datagrams that have been sent.
    sealed_bits: usize,
}

impl<'a> PacketWriter<'a> {
    /// Starts with the acks that are owed.
    pub fn new(
        link: &'a mut Link,
        now: Moment,
        buffer: &'a mut PacketBuffer,
        transmit: &'a mut dyn FnMut(&[u8]),
    ) -> Self {
        link.packets.forget_lost();
        let mut writer =
            Self { link, buffer, transmit, now, soft_bits: 0, hard_bits: 0, sealed_bits: 0 };
        writer.begin();
        if writer.link.budget.soft_limit(now) < MIN_FLUSH_BYTES {
            writer.soft_bits = 0;
        }
        let mut written = 0;
        while written < writer.link.acks_owed.len() && writer.make_room(ACK_BITS) {
            write_ack(writer.link.acks_owed[written], &mut writer.buffer.bits);
            written += 1;
        }
        writer.link.acks_owed.drain(..written);
        writer
    }

    /// Sends acks and reliable bunches, and nothing else.
    pub fn flush(
        link: &'a mut Link,
        now: Moment,
        buffer: &'a mut PacketBuffer,
        transmit: &'a mut dyn FnMut(&[u8]),
    ) {
        let mut writer = Self::new(link, now, buffer, transmit);
        writer.add_reliable();
        writer.finish();
    }

    pub fn link(&self) -> &Link {
        self.link
    }

    /// Whether another bunch may be begun.
    #[inline]
    pub fn has_budget(&self) -> bool {
        self.buffer.bits.len() < self.soft_bits
    }

    /// Whether a reliable bunch that could as well wait may be begun.
    pub fn can_send_reliable(&self) -> bool {
        self.has_budget() && self.link.reliable_room() > 0
    }

    pub fn bits_written(&self) -> usize {
        self.sealed_bits + self.buffer.bits.len()
    }

    /// As [`Link::send`], and adds the bunch at once if the budget allows.
    pub fn send_reliable(&mut self, header: BunchHeader, payload: &BitWriter) -> Receipt {
        let receipt = self.link.send(header, payload);
        self.add_due(self.link.outbox.len() - 1);
        receipt
    }

    /// Adds the reliable bunches that are due, oldest first, until the budget is used up.
    pub fn add_reliable(&mut self) {
        self.add_due(0);
    }

    fn add_due(&mut self, skip: usize) {
        if self.link.outbox.len() == 0 {
            return;
        }
        let (wire, first_in_flight) = (self.link.wire, self.link.first_in_flight());
        let timeout = self.link.round_trip() * 2 + RESEND_MARGIN;
        let mut outbox = std::mem::take(&mut self.link.outbox);
        for bunch in outbox.due(skip, self.now, first_in_flight, timeout, wire) {
            if !self.make_room(bunch.header.record_bits(bunch.payload.len(), &wire)) {
                break;
            }
            bunch.header.write(bunch.payload.len(), &wire, &mut self.buffer.bits);
            bunch.payload.write(&mut self.buffer.bits);
            let before = bunch
                .last_sent
                .replace(Transmission { packet: self.link.packets.next(), at: self.now });
            bunch.sent_before_in = before.map(|it| it.packet);
        }
        self.link.outbox = outbox;
    }

    /// Adds unreliable bunches, which must fit one datagram together. Returns the packet that
    /// carries them, or `None` if the budget is used up.
    #[inline]
    pub fn add_unreliable(
        &mut self,
        channel: ChannelId,
        payloads: &[BitWriter],
    ) -> Option<PacketId> {
        let [payload] = payloads else { return self.add_several(channel, payloads) };
        let (header, width) = plain_header(channel, payload.len(), &self.link.wire);
        if !self.make_room(width as usize + payload.len()) {
            return None;
        }
        self.buffer.bits.push(header, width);
        self.buffer.bits.append(payload);
        Some(self.link.packets.next())
    }

    /// As [`PacketWriter::add_unreliable`].
    #[inline(always)]
    pub fn add_short(&mut self, channel: ChannelId, bunch: &ShortBunch) -> Option<PacketId> {
        self.make_room(bunch.bits()).then(|| {
            bunch.write(channel, &mut self.buffer.bits);
            self.link.packets.next()
        })
    }

    #[cold]
    fn add_several(&mut self, channel: ChannelId, payloads: &[BitWriter]) -> Option<PacketId> {
        let (header, wire) = (BunchHeader::on(channel), self.link.wire);
        self.make_room(payloads.iter().map(|it| header.record_bits(it.len(), &wire)).sum()).then(
            || {
                for payload in payloads {
                    header.write(payload.len(), &wire, &mut self.buffer.bits);
                    self.buffer.bits.append(payload);
                }
                self.link.packets.next()
            },
        )
    }

    /// Sends what is left, or a keep-alive if the link has been quiet.
    pub fn finish(&mut self) {
        let keep_alive = self.now.since(self.link.sent_at) >= KEEP_ALIVE && self.link.is_verified();
        if self.has_records() || (keep_alive && self.make_room(0)) {
            self.seal();
        }
        if self.link.is_run_unsent() {
            self.begin();
            if self.make_room(0) {
                self.seal();
            }
        }
    }

    fn has_records(&self) -> bool {
        self.buffer.bits.len() > PACKET_ID_BITS as usize
    }

    #[inline]
    fn make_room(&mut self, bits: usize) -> bool {
        self.has_room(bits) || self.next_datagram(bits)
    }

    #[inline]
    fn has_room(&self, bits: usize) -> bool {
        self.has_budget() && self.buffer.bits.len() + bits < self.hard_bits
    }

    /// Begins another datagram, if it is this one and not the budget that is full.
    #[cold]
    fn next_datagram(&mut self, bits: usize) -> bool {
        if self.has_budget() && self.has_records() {
            self.seal();
            self.begin();
        }
        self.has_room(bits)
    }

    fn begin(&mut self) {
        let budget = &self.link.budget;
        self.soft_bits = (budget.soft_limit(self.now) * 8).saturating_sub(OVERHEAD_BITS);
        self.hard_bits = (budget.hard_limit() * 8).min(self.link.wire.max_bits());
        self.buffer.bits.clear();
        self.buffer.bits.bits(self.link.packets.next_wire_id().into(), PACKET_ID_BITS);
    }

    fn seal(&mut self) {
        self.sealed_bits += self.buffer.bits.len();
        self.buffer.bits.bit(true);
        self.buffer.bytes.clear();
        self.buffer.bits.copy_to(&mut self.buffer.bytes);
        self.link.note_sent(self.buffer.bytes.len(), self.now);
        (self.transmit)(&self.buffer.bytes);
    }
}
