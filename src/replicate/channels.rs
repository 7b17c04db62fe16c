//! Hands out one connection's channel numbers.

use std::collections::VecDeque;

use super::ActorId;
use crate::ue3::link::Link;
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId, WireFormat, bounded_width};

#[derive(Debug, Default)]
pub(super) struct Channels {
    /// The actor on each number that was ever used, from channel 1.
    actors: Vec<Option<ActorId>>,
    closing: Vec<ChannelId>,
    /// Longest closed first.
    free: VecDeque<ChannelId>,
}

impl Channels {
    /// Fresh numbers go first, because how the client treats a reused one is unknown.
    pub fn allot(&mut self, actor: ActorId, wire: &WireFormat) -> Option<ChannelId> {
        let bound = u32::from(wire.channels);
        while self.actors.len() as u32 + 1 < bound {
            self.actors.push(None);
            let number = self.actors.len() as u32;
            // Where a bound of 1023 and one of 1024 code differently, a wrong guess would show.
            if bounded_width(number, bound) == bound.next_power_of_two().ilog2() {
                self.free.push_front(ChannelId(number as u16));
                break;
            }
        }
        let channel = self.free.pop_front()?;
        self.actors[channel.index() - 1] = Some(actor);
        Some(channel)
    }

    pub fn actor_on(&self, channel: ChannelId) -> Option<ActorId> {
        *self.actors.get(channel.index().checked_sub(1)?)?
    }

    pub fn close(&mut self, channel: ChannelId, link: &mut Link) {
        link.send(BunchHeader { close: true, ..BunchHeader::on(channel) }, BitWriter::default());
        self.actors[channel.index() - 1] = None;
        self.closing.push(channel);
    }

    /// Frees the numbers whose closing has been acked.
    pub fn reclaim(&mut self, link: &mut Link) {
        self.closing.retain(|&channel| {
            let settled = link.is_settled(channel);
            if settled {
                link.recycle(channel);
                self.free.push_back(channel);
            }
            !settled
        });
    }
}
