//! Packs one actor's properties into payloads.

use smallvec::SmallVec;

use crate::ue3::link::{PacketWriter, Receipt};
use crate::ue3::schema::write_property;
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId, WireFormat};
use crate::world::{Actor, ActorId, Property};

/// The longest header that an unreliable bunch can have.
const MAX_HEADER_BITS: usize = 3 + 15 + 16;

/// Payloads for one channel. Clearing it keeps their memory.
#[derive(Debug, Default)]
pub(super) struct Bunches {
    payloads: SmallVec<[BitWriter; 1]>,
    count: usize,
    /// The width of a rotator is in doubt, so nothing may follow one in its bunch.
    ends_in_rotator: bool,
}

impl Bunches {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline]
    pub fn payloads(&self) -> &[BitWriter] {
        &self.payloads[..self.count]
    }

    pub fn fit_one_datagram(&self, wire: &WireFormat) -> bool {
        let bits = self.payloads().iter().map(|it| MAX_HEADER_BITS + it.len());
        bits.sum::<usize>() <= wire.max_payload_bits()
    }

    /// Adds bits that may not be split, to the last payload if they can go there.
    pub fn add(&mut self, bits: &BitWriter, holds_rotator: bool, wire: &WireFormat) {
        let has_room = |last: &BitWriter| last.len() + bits.len() <= wire.max_payload_bits();
        if self.ends_in_rotator || !self.payloads().last().is_some_and(has_room) {
            self.count += 1;
            self.payloads.resize(self.payloads.len().max(self.count), BitWriter::default());
            self.payloads[self.count - 1].clear();
        }
        self.payloads[self.count - 1].append(bits);
        self.ends_in_rotator = holds_rotator;
    }

    /// Adds `properties` in their order, but rotators last. `scratch` is overwritten.
    pub fn add_properties<'a>(
        &mut self,
        actor: &Actor,
        properties: impl Iterator<Item = &'a Property>,
        channel_of: impl Fn(ActorId) -> Option<ChannelId>,
        wire: &WireFormat,
        scratch: &mut BitWriter,
    ) {
        let mut add = |property: &Property| {
            let value = property.value.map_actors(&channel_of);
            scratch.clear();
            write_property(&actor.class, property.handle, property.element, &value, wire, scratch);
            self.add(scratch, property.holds_rotator, wire);
        };
        let mut rotators = SmallVec::<[_; 4]>::new();
        for property in properties {
            if property.holds_rotator { rotators.push(property) } else { add(property) }
        }
        rotators.into_iter().for_each(add);
    }

    /// Only the first bunch gets `header`'s open flag. Returns the last one's receipt.
    pub fn send_reliably(
        &self,
        mut header: BunchHeader,
        writer: &mut PacketWriter,
    ) -> Option<Receipt> {
        let mut receipt = None;
        for payload in self.payloads() {
            receipt = Some(writer.send_reliable(header, payload));
            header.open = false;
        }
        receipt
    }
}
