//! Follows the ids of a server's packets, and tells those that it has skipped from those that are
//! missing.

use crate::ue3::link::{Arrival, ReceiveWindow, SKIPPED_IDS};
use crate::ue3::wire::{ChannelId, Datagram, PACKET_ID_BITS};

#[derive(Debug, Default)]
pub(super) struct ServerIds {
    window: ReceiveWindow,
    skipped: i64,
    /// furyd has stopped skipping by the time that it opens an actor's channel.
    has_actors: bool,
}

impl ServerIds {
    pub fn note(&mut self, datagram: &Datagram) -> Arrival {
        let is_first = self.window.newest().is_none();
        let (_, arrival) = self.window.note(datagram.packet_id, PACKET_ID_BITS);
        let gap = match arrival {
            _ if is_first => datagram.packet_id.into(),
            Arrival::AfterGap(gap) => gap,
            _ => 0,
        };
        self.has_actors |=
            datagram.bunches().any(|bunch| bunch.header.channel != ChannelId::CONTROL);
        if self.has_actors || gap < i64::from(*SKIPPED_IDS.start()) {
            return arrival;
        }
        self.skipped += gap;
        Arrival::InOrder
    }

    pub fn skipped(&self) -> i64 {
        self.skipped
    }
}
