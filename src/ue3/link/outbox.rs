//! Reliable bunches, kept until they are acked.

use std::time::Duration;

use super::PacketId;
use crate::base::{Moment, prefetch};
use crate::ue3::wire::{BitString, BunchHeader, ChannelId, SEQUENCE_BITS, WireFormat};

/// Joining a full match needs room for many more, but only once.
const IDLE_CAPACITY: usize = 8;

/// Identifies a reliable bunch that was queued, to ask later whether it has been acked.
#[derive(Clone, Copy, Debug)]
pub struct Receipt {
    channel: ChannelId,
    sequence: u64,
    /// Counts the bunches of all channels.
    number: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Transmission {
    pub packet: PacketId,
    pub at: Moment,
}

#[derive(Debug)]
pub(super) struct Unacked {
    pub header: BunchHeader,
    pub payload: BitString,
    pub last_sent: Option<Transmission>,
    /// The packet that carried it before that, whose ack may only be late.
    pub sent_before_in: Option<PacketId>,
    receipt: Receipt,
}

#[derive(Clone, Copy, Debug, Default)]
struct ChannelSequence {
    last_sequence: u64,
    /// The sequence of the oldest unacked bunch, or zero.
    oldest_unacked: u64,
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    bunches: Vec<Unacked>,
    channels: Vec<ChannelSequence>,
    pushed: u64,
}

impl Outbox {
    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.bunches[..]);
    }

    pub fn push(&mut self, mut header: BunchHeader, payload: BitString) -> Receipt {
        if self.channels.len() <= header.channel.index() {
            self.channels.resize(header.channel.index() + 1, ChannelSequence::default());
        }
        let sequences = &mut self.channels[header.channel.index()];
        sequences.last_sequence += 1;
        let sequence = sequences.last_sequence;
        if sequences.oldest_unacked == 0 {
            sequences.oldest_unacked = sequence;
        }
        header.sequence = Some((sequence % (1 << SEQUENCE_BITS)) as u16);
        self.pushed += 1;
        let receipt = Receipt { channel: header.channel, sequence, number: self.pushed };
        self.bunches.push(Unacked {
            header,
            payload,
            last_sent: None,
            sent_before_in: None,
            receipt,
        });
        receipt
    }

    /// Lets go of the bunches that `packet` carried.
    pub fn settle(&mut self, packet: PacketId, wire: &WireFormat) {
        let before = self.bunches.len();
        self.bunches.retain(|bunch| {
            let last = bunch.last_sent.map(|it| it.packet);
            let acked = last == Some(packet) || bunch.sent_before_in == Some(packet);
            let sequences = &mut self.channels[bunch.header.channel.index()];
            if acked {
                sequences.oldest_unacked = 0;
                if bunch.header.close && !wire.sequence_carries_on {
                    sequences.last_sequence = 0;
                }
            }
            !acked
        });
        if self.bunches.is_empty() {
            self.bunches.shrink_to(IDLE_CAPACITY);
        } else if self.bunches.len() < before {
            for bunch in self.bunches.iter().rev() {
                self.channels[bunch.header.channel.index()].oldest_unacked = bunch.receipt.sequence;
            }
        }
    }

    /// Bunches that were never sent, were skipped by an ack, or have waited out `timeout`.
    /// The oldest `skip` are not looked at.
    pub fn due(
        &mut self,
        skip: usize,
        now: Moment,
        first_in_flight: PacketId,
        timeout: Duration,
        wire: WireFormat,
    ) -> impl Iterator<Item = &mut Unacked> {
        let channels = &self.channels;
        self.bunches[skip..].iter_mut().filter(move |bunch| match bunch.last_sent {
            Some(Transmission { packet, at }) => {
                packet < first_in_flight || now.since(at) >= timeout
            }
            None => {
                let oldest = channels[bunch.header.channel.index()].oldest_unacked;
                // Nothing of the old actor's may be resent once the sequence has started again.
                let goes_last = bunch.header.close && !wire.sequence_carries_on;
                let window = if goes_last { 2 } else { wire.reliable_window };
                bunch.receipt.sequence - oldest + 1 < window.into()
            }
        })
    }

    pub fn is_settled(&self, channel: ChannelId) -> bool {
        self.channels.get(channel.index()).is_none_or(|sequences| sequences.oldest_unacked == 0)
    }

    pub fn len(&self) -> usize {
        self.bunches.len()
    }

    /// Whether the bunch and all before it on its channel have been acked.
    pub fn is_acked(&self, receipt: Receipt) -> bool {
        let oldest = self.channels[receipt.channel.index()].oldest_unacked;
        oldest == 0 || oldest > receipt.sequence
    }

    /// Whether the bunch and all before it on any channel have been acked.
    pub fn is_all_acked_up_to(&self, receipt: Receipt) -> bool {
        self.bunches.first().is_none_or(|oldest| oldest.receipt.number > receipt.number)
    }

    pub fn drop_actor_bunches(&mut self) {
        self.bunches.retain(|bunch| bunch.header.channel == ChannelId::CONTROL);
    }
}
