//! Reliable bunches, kept until they are acked.

use std::time::Duration;

use super::PacketId;
use crate::base::Moment;
use crate::wire::{BitWriter, BunchHeader, ChannelId, Dialect, SEQUENCE_BITS};

/// Joining a full match needs room for many more, but only once.
const RESTING_ROOM: usize = 8;

#[derive(Debug)]
pub(super) struct Unacked {
    pub header: BunchHeader,
    pub payload: BitWriter,
    /// The packet that last carried it, and when.
    pub carried: Option<(PacketId, Moment)>,
    /// The one before that, whose ack may only be late.
    pub carried_before: Option<PacketId>,
    sequence: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Lane {
    last_sequence: u64,
    /// The sequence of the oldest unacked bunch, or zero.
    oldest_unacked: u64,
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    bunches: Vec<Unacked>,
    lanes: Vec<Lane>,
}

impl Outbox {
    pub fn push(&mut self, mut header: BunchHeader, payload: BitWriter) {
        if self.lanes.len() <= header.channel.index() {
            self.lanes.resize(header.channel.index() + 1, Lane::default());
        }
        let lane = &mut self.lanes[header.channel.index()];
        lane.last_sequence += 1;
        let sequence = lane.last_sequence;
        if lane.oldest_unacked == 0 {
            lane.oldest_unacked = sequence;
        }
        header.sequence = Some((sequence % (1 << SEQUENCE_BITS)) as u16);
        self.bunches.push(Unacked {
            header,
            payload,
            carried: None,
            carried_before: None,
            sequence,
        });
    }

    /// Lets go of the bunches that `packet` carried.
    pub fn settle(&mut self, packet: PacketId, dialect: &Dialect) {
        let before = self.bunches.len();
        self.bunches.retain(|bunch| {
            let last = bunch.carried.map(|(id, _)| id);
            let acked = last == Some(packet) || bunch.carried_before == Some(packet);
            let lane = &mut self.lanes[bunch.header.channel.index()];
            if acked {
                lane.oldest_unacked = 0;
                if bunch.header.close && !dialect.sequence_carries_on {
                    lane.last_sequence = 0;
                }
            }
            !acked
        });
        if self.bunches.is_empty() {
            self.bunches.shrink_to(RESTING_ROOM);
        } else if self.bunches.len() < before {
            for bunch in self.bunches.iter().rev() {
                self.lanes[bunch.header.channel.index()].oldest_unacked = bunch.sequence;
            }
        }
    }

    /// Bunches that were never sent, were skipped by an ack, or have waited out `patience`.
    pub fn due(
        &mut self,
        now: Moment,
        first_in_flight: PacketId,
        patience: Duration,
        dialect: Dialect,
    ) -> impl Iterator<Item = &mut Unacked> {
        let lanes = &self.lanes;
        self.bunches.iter_mut().filter(move |bunch| match bunch.carried {
            Some((packet, at)) => packet < first_in_flight || now.since(at) >= patience,
            None => {
                let oldest = lanes[bunch.header.channel.index()].oldest_unacked;
                // Nothing of the old actor's may be resent once the sequence has started again.
                let goes_last = bunch.header.close && !dialect.sequence_carries_on;
                let window = if goes_last { 2 } else { dialect.reliable_window };
                bunch.sequence - oldest + 1 < window.into()
            }
        })
    }

    pub fn is_settled(&self, channel: ChannelId) -> bool {
        self.lanes.get(channel.index()).is_none_or(|lane| lane.oldest_unacked == 0)
    }

    pub fn len(&self) -> usize {
        self.bunches.len()
    }

    pub fn unsent_bits(&self) -> usize {
        let unsent = self.bunches.iter().filter(|bunch| bunch.carried.is_none());
        unsent.map(|bunch| bunch.payload.len()).sum()
    }
}
