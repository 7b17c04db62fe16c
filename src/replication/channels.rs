//! Hands out one connection's channel numbers.

use std::collections::VecDeque;
use std::time::Duration;

use crate::base::Moment;
use crate::ue3::link::{Link, Receipt};
use crate::ue3::wire::{ChannelId, WireFormat, bounded_width};
use crate::world::ActorId;

/// After its closing is acked a number stays unused for this long, so that a delayed unreliable
/// bunch of the old actor's is not read as the new one's.
const REUSE_DELAY: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Channels {
    bound: u32,
    /// The actor on each number that was ever used. Number 0 is the control channel.
    actors: Vec<Option<ActorId>>,
    /// With the receipt of the closing bunch, oldest first.
    closing: VecDeque<(ChannelId, Receipt)>,
    /// With the time from which each may be used again, oldest first.
    closed: VecDeque<(ChannelId, Moment)>,
}

impl Channels {
    pub fn new(wire: &WireFormat) -> Self {
        Self {
            bound: wire.channels.into(),
            actors: vec![None],
            closing: VecDeque::new(),
            closed: VecDeque::new(),
        }
    }

    pub fn is_closing_any(&self) -> bool {
        !self.closing.is_empty()
    }

    pub fn has_free(&self, now: Moment) -> bool {
        self.next_fresh().is_some() || self.closed.front().is_some_and(|&(_, from)| now >= from)
    }

    /// Fresh numbers go first, because how the client treats a reused one is unknown.
    pub fn allocate(&mut self, actor: ActorId, now: Moment) -> Option<ChannelId> {
        let reused = || Some(self.closed.front().filter(|(_, from)| now >= *from)?.0);
        let channel = self.next_fresh().or_else(reused)?;
        self.closed.pop_front_if(|(oldest, _)| *oldest == channel);
        self.actors.resize(self.actors.len().max(channel.index() + 1), None);
        self.actors[channel.index()] = Some(actor);
        Some(channel)
    }

    #[inline]
    pub fn actor_on(&self, channel: ChannelId) -> Option<ActorId> {
        *self.actors.get(channel.index())?
    }

    pub fn release(&mut self, channel: ChannelId, closing_bunch: Receipt) {
        self.actors[channel.index()] = None;
        self.closing.push_back((channel, closing_bunch));
    }

    /// An older reliable bunch on any channel may name a closed one, so all of those must be acked.
    pub fn handle_acks(&mut self, link: &mut Link, now: Moment) {
        while let Some((channel, _)) = self.closing.pop_front_if(|it| link.is_all_acked_up_to(it.1))
        {
            link.prepare_reuse(channel);
            self.closed.push_back((channel, now + REUSE_DELAY));
        }
    }

    /// Skips the numbers that a bound of 1023 and one of 1024 code differently, such as 511,
    /// where a wrong guess at the bound would show.
    fn next_fresh(&self) -> Option<ChannelId> {
        let full_width = self.bound.next_power_of_two().ilog2();
        let mut unused = self.actors.len() as u32..self.bound;
        let number = unused.find(|&number| bounded_width(number, self.bound) == full_width)?;
        Some(ChannelId(number as u16))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::profile::Profile;

    #[test]
    fn the_capacity_is_what_can_be_allocated() {
        for (bound, due) in [(1023, 1021), (1024, 1023), (16, 15), (12, 7), (9, 1)] {
            let wire = WireFormat { channels: bound, ..Profile::embedded().wire };
            let mut channels = Channels::new(&wire);
            let all: Vec<_> =
                std::iter::from_fn(|| channels.allocate(ActorId::default(), Moment::START))
                    .collect();
            assert_eq!((all.len(), wire.actor_channels()), (due, due), "{bound}");
            assert_eq!(all.contains(&ChannelId(511)), bound == 1024);
        }
    }
}
