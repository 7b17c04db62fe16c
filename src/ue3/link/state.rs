//! A link's state, and what a received datagram does to it.

use std::time::Duration;

use smallvec::SmallVec;

use super::budget::Budget;
use super::inbox::{Inbox, TooManyEarly};
use super::outbox::{Outbox, Receipt};
use super::packets::{PacketId, Packets};
use super::proof::{AddressProof, Verdict};
use crate::base::Moment;
use crate::ue3::wire::{BitWriter, Bunch, BunchHeader, ChannelId, Datagram, Record, WireFormat};

/// Acks that end a longer silence have waited at the peer, and say nothing of the path.
const MAX_TIMED_SILENCE: Duration = Duration::from_secs(1);
/// Acks beyond this many are dropped, which the peer takes for loss.
const MAX_ACKS_OWED: usize = 1024;

#[derive(Debug)]
pub struct Link {
    pub(super) wire: WireFormat,
    inbox: Inbox,
    pub(super) outbox: Outbox,
    pub(super) packets: Packets,
    pub(super) budget: Budget,
    /// Boxed, as it lasts only for the first round trip.
    proof: Option<Box<AddressProof>>,
    pub(super) acks_owed: SmallVec<[u16; 8]>,
    received_at: Moment,
    max_unacked: usize,
    pub(super) sent_at: Moment,
}

impl Link {
    /// A link with no limit on what it sends.
    pub fn new(wire: WireFormat, max_early: usize, now: Moment) -> Self {
        Self {
            wire,
            inbox: Inbox::new(&wire, max_early),
            outbox: Outbox::default(),
            packets: Packets::default(),
            budget: Budget::default(),
            proof: None,
            acks_owed: SmallVec::new(),
            received_at: now,
            max_unacked: usize::MAX,
            sent_at: now,
        }
    }

    /// Until the peer has shown that it receives what it is sent, it is sent no more than a small
    /// multiple of what it sent. With a `secret` it must ack packet ids that come from that secret.
    /// Without one the ids count from 0, and any ack will do.
    pub fn unverified(mut self, secret: Option<u64>) -> Self {
        self.budget.require_verification();
        self.proof = secret.map(|secret| Box::new(AddressProof::new(secret)));
        self.begin_run();
        self
    }

    /// Whether the peer has shown, by an ack, that it receives what is sent to its address.
    pub fn is_verified(&self) -> bool {
        self.budget.is_verified()
    }

    /// Whether the peer has acked a packet that it was sent, which it may have done by luck.
    pub fn has_acked(&self) -> bool {
        self.is_verified() || self.proof.as_ref().is_some_and(|proof| proof.has_begun())
    }

    /// `interval` is the time between flushes, which decides how much may be saved up.
    pub fn limit_rate(&mut self, bytes_a_second: u32, interval: Duration, now: Moment) {
        self.budget.limit_rate(bytes_a_second, interval, now);
    }

    #[inline]
    pub fn prefetch(&self) {
        self.packets.prefetch();
        self.outbox.prefetch();
    }

    /// Hands `deliver` every bunch that is now due, with the packet that carried it.
    pub fn receive(
        &mut self,
        now: Moment,
        datagram: &Datagram,
        mut deliver: impl FnMut(PacketId, Bunch),
    ) -> Result<(), TooManyEarly> {
        let packet = self.inbox.note_packet(datagram.packet_id);
        let silence = self.silence(now);
        let mut last_sent_at = None;
        self.received_at = now;
        self.budget.note_received(datagram.size);
        if self.acks_owed.len() < MAX_ACKS_OWED {
            self.acks_owed.push(datagram.packet_id);
        }
        for record in datagram.records() {
            match record {
                Record::Ack(id) => last_sent_at = self.handle_ack(id).or(last_sent_at),
                Record::Bunch(bunch) => self.inbox.accept(packet, bunch, &mut deliver)?,
            }
        }
        if self.proof.is_some() {
            self.judge_acks(datagram);
        }
        if let Some(sent_at) = last_sent_at.filter(|_| silence < MAX_TIMED_SILENCE) {
            self.packets.note_round_trip(now.seconds_since(sent_at));
        }
        Ok(())
    }

    /// Returns when the packet was sent, if this is its first ack.
    #[inline]
    fn handle_ack(&mut self, wire_id: u16) -> Option<Moment> {
        let packet = match &self.proof {
            Some(proof) => proof.packet_with(wire_id)?,
            None => self.packets.packet_with(wire_id).inspect(|_| self.budget.verify())?,
        };
        self.outbox.settle(packet, &self.wire);
        self.packets.acknowledge(packet)
    }

    #[cold]
    fn judge_acks(&mut self, datagram: &Datagram) {
        match self.proof.as_mut().map(|proof| proof.judge(datagram.acks())) {
            Some(Verdict::Proved) => {
                self.proof = None;
                self.budget.verify();
            }
            Some(Verdict::NeedsNewRun) => self.begin_run(),
            Some(Verdict::Undecided) | None => {}
        }
    }

    fn begin_run(&mut self) {
        if let Some(proof) = &mut self.proof {
            self.packets.skip_ids(proof.begin_run());
        }
    }

    /// Whether the peer needs another packet before it can prove its address.
    pub(super) fn is_run_unsent(&self) -> bool {
        self.proof.as_ref().is_some_and(|proof| proof.is_run_unsent())
    }

    pub(super) fn note_sent(&mut self, bytes: usize, now: Moment) {
        let packet = self.packets.next();
        if let Some(proof) = &mut self.proof {
            proof.note_sent(packet, self.packets.next_wire_id());
        }
        self.budget.note_sent(bytes, now);
        self.packets.note_sent(now);
        self.sent_at = now;
        // The second run begins at once, so that the proof costs no round trip of its own.
        if packet == PacketId(0) {
            self.begin_run();
        }
    }

    /// Queues a reliable bunch.
    ///
    /// # Panics
    /// If the payload does not fit a datagram, as it would block its channel for good. Whatever
    /// a user or a client can size is checked before it gets here.
    pub fn send(&mut self, header: BunchHeader, payload: &BitWriter) -> Receipt {
        assert!(payload.len() <= self.wire.max_payload_bits(), "a bunch must fit a datagram");
        self.outbox.push(header, payload.into())
    }

    /// Whether the bunch and all before it on its channel have been acked.
    pub fn is_acked(&self, receipt: Receipt) -> bool {
        self.outbox.is_acked(receipt)
    }

    /// Whether the bunch and all before it on any channel have been acked.
    pub fn is_all_acked_up_to(&self, receipt: Receipt) -> bool {
        self.outbox.is_all_acked_up_to(receipt)
    }

    /// Gives up all but the control channel, so that a last line there waits behind nothing.
    pub fn drop_actor_bunches(&mut self) {
        self.outbox.drop_actor_bunches();
    }

    /// Whether every reliable bunch on `channel` has been acked.
    pub fn is_settled(&self, channel: ChannelId) -> bool {
        self.outbox.is_settled(channel)
    }

    pub fn unacked(&self) -> usize {
        self.outbox.len()
    }

    /// How many more reliable bunches should be sent before some are acked.
    pub fn reliable_room(&self) -> usize {
        self.max_unacked.saturating_sub(self.unacked())
    }

    /// Only lowers [`Link::reliable_room`]; [`Link::send`] takes any number.
    pub fn limit_unacked(&mut self, limit: usize) {
        self.max_unacked = limit;
    }

    /// Changes how many reliable bunches may be held because they came early.
    pub fn limit_early(&mut self, limit: usize) {
        self.inbox.max_early = limit;
    }

    /// Forgets where the peer's sequence stood on a channel that is about to be reused.
    pub fn prepare_reuse(&mut self, channel: ChannelId) {
        self.inbox.prepare_reuse(channel);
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
        self.inbox.newest_packet()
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
}
