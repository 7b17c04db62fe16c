//! Finds out whether a peer receives what is sent to its address.
//!
//! A forger can ack packet 0 without having seen it. So until the peer has proved itself, the link
//! sends its packets in runs, and skips a random number of ids before each. A client takes that for
//! loss. The proof is an ack from each of two runs, with no wrong ack between them.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use fastrand::Rng;

use super::PacketId;

/// How many ids are skipped before a run. A peer that misses the first run sees both skips at once,
/// and their sum must stay below half of all ids, or it would take the new id for an old one.
pub const SKIPPED_IDS: RangeInclusive<u16> = 64..=4000;
/// Only the newest packets count, so a forger cannot widen its target by asking for more.
const MAX_REMEMBERED: usize = 16;

#[derive(Clone, Copy, Debug)]
struct SentPacket {
    packet: PacketId,
    wire_id: u16,
    run: u32,
}

#[derive(Debug)]
pub(super) struct AddressProof {
    rng: Rng,
    sent: VecDeque<SentPacket>,
    /// The run that the next packet belongs to.
    run: u32,
    /// A run that the peer has acked since its last wrong ack.
    acked_run: Option<u32>,
}

/// What the acks of one datagram have shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Proved,
    /// The peer knows the present run, so only a new one can tell more.
    NeedsNewRun,
    Undecided,
}

impl AddressProof {
    pub fn new(secret: u64) -> Self {
        Self { rng: Rng::with_seed(secret), sent: VecDeque::new(), run: 0, acked_run: None }
    }

    /// Returns how many ids to skip.
    pub fn begin_run(&mut self) -> u16 {
        self.run += 1;
        self.rng.u16(SKIPPED_IDS)
    }

    pub fn note_sent(&mut self, packet: PacketId, wire_id: u16) {
        if self.sent.len() == MAX_REMEMBERED {
            self.sent.pop_front();
        }
        self.sent.push_back(SentPacket { packet, wire_id, run: self.run });
    }

    /// Whether a run has begun that the peer has not been sent a packet of.
    pub fn is_run_unsent(&self) -> bool {
        self.sent.back().is_some_and(|newest| newest.run != self.run)
    }

    pub fn has_begun(&self) -> bool {
        self.acked_run.is_some()
    }

    pub fn packet_with(&self, wire_id: u16) -> Option<PacketId> {
        self.find(wire_id).map(|sent| sent.packet)
    }

    /// One wrong ack spoils its whole datagram, so a datagram is one guess however many it holds.
    /// It does no more than that, as a client that has restarted acks its old connection's packets.
    pub fn judge(&mut self, acks: impl Iterator<Item = u16>) -> Verdict {
        let runs: Option<Vec<u32>> = acks.map(|id| Some(self.find(id)?.run)).collect();
        let Some(runs) = runs else {
            self.acked_run = None;
            return Verdict::Undecided;
        };
        for run in runs {
            if *self.acked_run.get_or_insert(run) != run {
                return Verdict::Proved;
            }
        }
        if self.acked_run == Some(self.run) { Verdict::NeedsNewRun } else { Verdict::Undecided }
    }

    fn find(&self, wire_id: u16) -> Option<&SentPacket> {
        self.sent.iter().find(|sent| sent.wire_id == wire_id)
    }
}
