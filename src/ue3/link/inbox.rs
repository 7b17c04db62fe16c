//! Delivers each received bunch once, and the reliable ones in order.

use std::collections::BTreeMap;

use super::reuse::ReusedChannels;
use super::{Arrival, PacketId, ReceiveWindow, nearest};
use crate::ue3::wire::{
    BitReader, BitWriter, Bunch, BunchHeader, ChannelId, PACKET_ID_BITS, SEQUENCE_BITS, WireFormat,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("too many reliable bunches came early")]
pub struct TooManyEarly;

/// A packet that [`Inbox::note_packet`] has seen.
#[derive(Clone, Copy, Debug)]
pub struct ReceivedPacket {
    id: PacketId,
    is_duplicate: bool,
}

#[derive(Debug)]
struct EarlyBunch {
    packet: PacketId,
    header: BunchHeader,
    bytes: Vec<u8>,
    bits: usize,
}

#[derive(Debug)]
pub struct Inbox {
    packets: ReceiveWindow,
    /// The last sequence delivered, by channel.
    delivered: Vec<i64>,
    early: BTreeMap<(ChannelId, i64), EarlyBunch>,
    pub(super) max_early: usize,
    /// Only where a reused channel's sequence starts again.
    reused: Option<ReusedChannels>,
}

impl Inbox {
    pub fn new(wire: &WireFormat, max_early: usize) -> Self {
        Self {
            packets: ReceiveWindow::default(),
            delivered: Vec::new(),
            early: BTreeMap::new(),
            max_early,
            reused: (!wire.sequence_carries_on).then(ReusedChannels::default),
        }
    }

    /// How many reliable bunches wait for an earlier one.
    pub fn held(&self) -> usize {
        self.early.len()
    }

    pub fn newest_packet(&self) -> Option<PacketId> {
        self.packets.newest().map(PacketId)
    }

    /// Call it once for each datagram, before accepting its bunches.
    #[inline]
    pub fn note_packet(&mut self, id: u16) -> ReceivedPacket {
        let (id, arrival) = self.packets.note(id, PACKET_ID_BITS);
        ReceivedPacket { id: PacketId(id), is_duplicate: arrival == Arrival::Duplicate }
    }

    /// Drops an old bunch, holds an early one, and delivers the rest with any that waited for it,
    /// each with the packet that carried it.
    #[inline]
    pub fn accept(
        &mut self,
        packet: ReceivedPacket,
        bunch: Bunch,
        mut deliver: impl FnMut(PacketId, Bunch),
    ) -> Result<(), TooManyEarly> {
        match bunch.header.sequence {
            _ if self.reused.as_ref().is_some_and(|it| it.is_stale(packet.id, &bunch.header)) => {}
            Some(sequence) => return self.accept_reliable(packet.id, sequence, bunch, deliver),
            None if packet.is_duplicate => {}
            None => deliver(packet.id, bunch),
        }
        Ok(())
    }

    fn accept_reliable(
        &mut self,
        packet: PacketId,
        sequence: u16,
        bunch: Bunch,
        mut deliver: impl FnMut(PacketId, Bunch),
    ) -> Result<(), TooManyEarly> {
        let channel = bunch.header.channel;
        if self.delivered.len() <= channel.index() {
            self.delivered.resize(channel.index() + 1, 0);
        }
        let last = &mut self.delivered[channel.index()];
        let sequence = nearest(sequence, *last, SEQUENCE_BITS);
        if sequence > *last + 1 {
            return self.hold(packet, sequence, bunch);
        }
        if sequence <= *last {
            return Ok(());
        }
        let mut is_closed = false;
        let mut deliver = |carrier, due: Bunch| {
            is_closed = due.header.close;
            self.reused.iter_mut().for_each(|it| it.note_delivered(packet, &due.header));
            deliver(carrier, due);
        };
        *last += 1;
        deliver(packet, bunch);
        while let Some(early) = self.early.remove(&(channel, *last + 1)) {
            *last += 1;
            let payload = BitReader::new(&early.bytes, early.bits);
            deliver(early.packet, Bunch { header: early.header, payload });
        }
        if is_closed && self.reused.is_some() {
            self.restart_sequence(channel);
        }
        Ok(())
    }

    fn hold(&mut self, packet: PacketId, sequence: i64, bunch: Bunch) -> Result<(), TooManyEarly> {
        let key = (bunch.header.channel, sequence);
        if self.early.len() >= self.max_early && !self.early.contains_key(&key) {
            return Err(TooManyEarly);
        }
        let (bytes, bits) = (BitWriter::from(bunch.payload).to_bytes(), bunch.payload.left());
        self.early.insert(key, EarlyBunch { packet, header: bunch.header, bytes, bits });
        Ok(())
    }

    /// This end is about to open `channel` for another actor.
    pub(super) fn prepare_reuse(&mut self, channel: ChannelId) {
        if let Some(reused) = &mut self.reused {
            reused.forget(channel);
            self.restart_sequence(channel);
        }
    }

    fn restart_sequence(&mut self, channel: ChannelId) {
        if let Some(last) = self.delivered.get_mut(channel.index()) {
            *last = 0;
        }
        self.early.retain(|(held_on, _), _| *held_on != channel);
    }
}
