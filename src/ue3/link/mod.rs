//! One end of a connection: acks, reliable order, loss and the send budget.
//!
//! Feed each datagram to [`Link::receive`] and queue reliable bunches with [`Link::send`]. To
//! transmit, open a [`PacketWriter`], add unreliable bunches while it has room, and finish it.

mod budget;
mod inbox;
mod outbox;
mod packets;
mod reuse;
mod writer;

use std::time::Duration;

pub use budget::HEADER_BYTES;
pub use inbox::{Inbox, nearest};
pub use packets::PacketId;
pub use writer::{PacketBuffer, PacketWriter};

use self::budget::Budget;
use self::outbox::Outbox;
use self::packets::Packets;
use self::reuse::ReusedChannels;
use crate::base::Moment;
use crate::ue3::wire::{
    BitWriter, Bunch, BunchHeader, ChannelId, Datagram, PACKET_ID_BITS, Record, WireFormat,
};

const KEEP_ALIVE: Duration = Duration::from_millis(200);
/// Acks that end a longer silence have waited at the peer, and say nothing of the path.
const MAX_TIMED_SILENCE: Duration = Duration::from_secs(1);
/// Acks beyond this many are dropped, which the peer takes for loss.
const MAX_ACKS_OWED: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("too many reliable bunches came early")]
    TooManyEarly,
    #[error("too many bunches stayed unacked")]
    TooManyUnacked,
}

#[derive(Debug)]
pub struct Link {
    wire: WireFormat,
    inbox: Inbox,
    reused: ReusedChannels,
    outbox: Outbox,
    packets: Packets,
    budget: Budget,
    acks_owed: Vec<u16>,
    newest_received: Option<PacketId>,
    received_at: Moment,
    sent_at: Moment,
}

impl Link {
    /// A link with no limit on what it sends.
    pub fn new(wire: WireFormat, max_early: usize, now: Moment) -> Self {
        Self {
            wire,
            inbox: Inbox::new(&wire, max_early),
            reused: ReusedChannels::default(),
            outbox: Outbox::default(),
            packets: Packets::default(),
            budget: Budget::default(),
            acks_owed: Vec::new(),
            newest_received: None,
            received_at: now,
            sent_at: now,
        }
    }

    /// Until the peer acks something, send it no more than a small multiple of what it sent.
    pub fn unverified(mut self) -> Self {
        self.budget.distrust();
        self
    }

    /// Whether the peer has shown, by an ack, that it hears what is sent to its address.
    pub fn is_verified(&self) -> bool {
        self.budget.is_trusting()
    }

    /// `pause` is the time between flushes, which decides how much may be saved up.
    pub fn limit_rate(&mut self, bytes_a_second: u32, pause: Duration, now: Moment) {
        self.budget.limit_rate(bytes_a_second, pause, now);
    }

    /// Hands `deliver` every bunch that is now due, with the packet that made it so.
    pub fn receive(
        &mut self,
        now: Moment,
        datagram: &Datagram,
        mut deliver: impl FnMut(PacketId, Bunch),
    ) -> Result<(), LinkError> {
        let near = self.newest_received.map_or(0, |newest| newest.0);
        let packet = PacketId(nearest(datagram.packet_id, near, PACKET_ID_BITS));
        self.newest_received = self.newest_received.max(Some(packet));
        let (silence, mut last_sent_at) = (self.silence(now), None);
        self.received_at = now;
        self.budget.note_received(datagram.size);
        if self.acks_owed.len() < MAX_ACKS_OWED {
            self.acks_owed.push(datagram.packet_id);
        }
        for record in datagram.records() {
            match record {
                Record::Ack(id) => {
                    if let Some((acked, sent_at)) = self.packets.acknowledge(id) {
                        last_sent_at = sent_at.or(last_sent_at);
                        self.budget.trust();
                        self.outbox.settle(acked, &self.wire);
                    }
                }
                Record::Bunch(bunch) if self.wire.sequence_carries_on => {
                    self.inbox.accept(bunch, |due| deliver(packet, due))?;
                }
                Record::Bunch(bunch) if self.reused.is_stale(packet, &bunch.header) => {}
                Record::Bunch(bunch) => self.inbox.accept(bunch, |due| {
                    self.reused.note_delivered(packet, &due.header);
                    deliver(packet, due);
                })?,
            }
        }
        if let Some(sent_at) = last_sent_at.filter(|_| silence < MAX_TIMED_SILENCE) {
            self.packets.note_round_trip(now.seconds_since(sent_at));
        }
        Ok(())
    }

    /// Queues a reliable bunch, whose payload must fit a datagram.
    pub fn send(&mut self, header: BunchHeader, payload: BitWriter) {
        self.outbox.push(header, payload);
    }

    /// Whether every reliable bunch on `channel` has been acked.
    pub fn is_settled(&self, channel: ChannelId) -> bool {
        self.outbox.is_settled(channel)
    }

    pub fn unacked(&self) -> usize {
        self.outbox.len()
    }

    /// Changes how many reliable bunches may be held because they came early.
    pub fn limit_early(&mut self, most: usize) {
        self.inbox.max_early = most;
    }

    /// Whether a datagram's worth of reliable bunches is still waiting for its first turn.
    pub fn has_backlog(&self) -> bool {
        self.outbox.unsent_bits() > self.wire.max_bits()
    }

    /// Forgets where the peer's sequence stood on a channel that is about to be reused.
    pub fn recycle(&mut self, channel: ChannelId) {
        if !self.wire.sequence_carries_on {
            self.inbox.restart(channel);
            self.reused.forget(channel);
        }
    }

    /// Every packet before this one has been acked or given up.
    pub fn first_in_flight(&self) -> PacketId {
        self.packets.first_in_flight()
    }

    /// The packets that were given up since the last flush, in order.
    pub fn lost(&self) -> &[PacketId] {
        self.packets.lost()
    }

    pub fn newest_received(&self) -> Option<PacketId> {
        self.newest_received
    }

    pub fn silence(&self, now: Moment) -> Duration {
        now.since(self.received_at)
    }

    pub fn round_trip(&self) -> Duration {
        self.packets.round_trip()
    }

    /// The share of recent packets that went unacked, from 0 to 1.
    pub fn loss(&self) -> f32 {
        self.packets.loss()
    }

    /// Sends acks and reliable bunches, and nothing else.
    pub fn flush(&mut self, now: Moment, buffer: &mut PacketBuffer, transmit: impl FnMut(&[u8])) {
        let mut writer = PacketWriter::new(self, now, buffer, transmit);
        writer.add_reliable();
        writer.finish();
    }
}
