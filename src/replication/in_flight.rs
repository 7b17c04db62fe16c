//! Which actors' values each unacked packet carries, so that a loss can be made good.

use smallvec::SmallVec;

use crate::base::prefetch;
use crate::ue3::link::{Link, PacketId};
use crate::world::Revision;

/// Room for more updates than this is given back after the lag that needed it.
const CAPACITY: usize = 1024;

/// The low bits of a recent revision.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ShortRevision(u32);

impl ShortRevision {
    #[inline]
    pub fn of(revision: Revision) -> Self {
        Self(revision.0 as u32)
    }

    #[inline]
    pub fn widen(self, now: Revision) -> Revision {
        Revision(now.0 - u64::from((now.0 as u32).wrapping_sub(self.0)))
    }
}

#[derive(Clone, Copy, Debug)]
struct Update {
    /// The actor's, or [`Update::FORGOTTEN`].
    slot: u32,
    /// How far the actor had been sent before.
    since: ShortRevision,
}

impl Update {
    const FORGOTTEN: u32 = u32::MAX;
}

#[derive(Clone, Copy, Debug)]
struct Packet {
    id: PacketId,
    /// Where its updates begin.
    start: usize,
}

/// Everything in it is oldest first.
#[derive(Debug, Default)]
pub(super) struct InFlight {
    updates: Vec<Update>,
    packets: SmallVec<[Packet; 4]>,
    /// The last of `packets`, or one that has been resolved.
    newest: Option<PacketId>,
}

impl InFlight {
    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.updates[..]);
    }

    #[inline(always)]
    pub fn note(&mut self, packet: PacketId, slot: usize, since: ShortRevision) {
        if self.newest != Some(packet) {
            self.begin_packet(packet);
        }
        self.updates.push(Update { slot: slot as u32, since });
    }

    #[inline(never)]
    fn begin_packet(&mut self, id: PacketId) {
        self.newest = Some(id);
        self.packets.push(Packet { id, start: self.updates.len() });
    }

    /// Lets go of the packets that are acked or lost, and hands `on_lost` each lost update.
    pub fn handle_acks(&mut self, link: &Link, mut on_lost: impl FnMut(usize, ShortRevision)) {
        let resolved = self.packets.partition_point(|it| it.id < link.first_in_flight());
        let start_of = |at: usize| self.packets.get(at).map_or(self.updates.len(), |it| it.start);
        for at in
            (0..resolved).filter(|&at| link.lost().binary_search(&self.packets[at].id).is_ok())
        {
            let lost = self.updates[start_of(at)..start_of(at + 1)].iter();
            lost.filter(|it| it.slot != Update::FORGOTTEN)
                .for_each(|it| on_lost(it.slot as usize, it.since));
        }
        let count = start_of(resolved);
        self.updates.drain(..count);
        self.packets.drain(..resolved);
        self.packets.iter_mut().for_each(|packet| packet.start -= count);
        if self.updates.len() < CAPACITY / 4 {
            self.updates.shrink_to(CAPACITY);
        }
    }

    /// How far the actor had been sent before each of its updates.
    pub fn of_slot(&self, slot: usize) -> impl Iterator<Item = ShortRevision> {
        self.updates.iter().filter(move |it| it.slot as usize == slot).map(|it| it.since)
    }

    pub fn forget(&mut self, slot: usize) {
        let updates = self.updates.iter_mut().filter(|it| it.slot as usize == slot);
        updates.for_each(|it| it.slot = Update::FORGOTTEN);
    }
}
