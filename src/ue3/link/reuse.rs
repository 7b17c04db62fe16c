//! Where a reused channel's sequence starts again, a sequence cannot tell the new actor's bunches
//! from late copies of the old one's. Packet ids can, because a close is sent only after
//! everything before it was acked.

use std::collections::BTreeMap;

use super::PacketId;
use crate::ue3::wire::{BunchHeader, ChannelId};

#[derive(Debug)]
struct Reuse {
    closed_in: PacketId,
    reopened_in: Option<PacketId>,
}

#[derive(Debug, Default)]
pub(super) struct ReusedChannels(BTreeMap<ChannelId, Reuse>);

impl ReusedChannels {
    pub fn is_stale(&self, packet: PacketId, header: &BunchHeader) -> bool {
        self.0.get(&header.channel).is_some_and(|reuse| {
            let may_close = reuse.reopened_in.is_some_and(|opening| packet > opening);
            packet <= reuse.closed_in || (header.close && !may_close)
        })
    }

    pub fn note_delivered(&mut self, packet: PacketId, header: &BunchHeader) {
        if header.close {
            self.0.insert(header.channel, Reuse { closed_in: packet, reopened_in: None });
        } else if header.open {
            self.0.entry(header.channel).and_modify(|reuse| reuse.reopened_in = Some(packet));
        }
    }

    pub fn forget(&mut self, channel: ChannelId) {
        self.0.remove(&channel);
    }
}
