//! Puts reliable bunches back in order.

use std::collections::BTreeMap;

use super::LinkError;
use crate::ue3::wire::{
    BitReader, BitWriter, Bunch, BunchHeader, ChannelId, SEQUENCE_BITS, WireFormat,
};

/// The count that ends in the `bits` bits of `low` and lies nearest to `near`.
#[inline]
pub fn nearest(low: u16, near: i64, bits: u32) -> i64 {
    let half = 1 << (bits - 1);
    near + ((i64::from(low) - near + half) & ((1 << bits) - 1)) - half
}

#[derive(Debug)]
struct Held {
    header: BunchHeader,
    bytes: Vec<u8>,
    bits: usize,
}

#[derive(Debug)]
pub struct Inbox {
    /// The last sequence delivered, by channel.
    delivered: Vec<i64>,
    early: BTreeMap<(ChannelId, i64), Held>,
    pub(super) max_early: usize,
    restarts_on_reuse: bool,
}

impl Inbox {
    pub fn new(wire: &WireFormat, max_early: usize) -> Self {
        let restarts_on_reuse = !wire.sequence_carries_on;
        Self { delivered: Vec::new(), early: BTreeMap::new(), max_early, restarts_on_reuse }
    }

    /// Drops an old bunch, holds an early one, and delivers the rest with any that waited for it.
    #[inline]
    pub fn accept(
        &mut self,
        bunch: Bunch,
        mut deliver: impl FnMut(Bunch),
    ) -> Result<(), LinkError> {
        let Some(low) = bunch.header.sequence else {
            deliver(bunch);
            return Ok(());
        };
        let channel = bunch.header.channel;
        if self.delivered.len() <= channel.index() {
            self.delivered.resize(channel.index() + 1, 0);
        }
        let last = &mut self.delivered[channel.index()];
        let sequence = nearest(low, *last, SEQUENCE_BITS);
        if sequence > *last + 1 {
            if self.early.len() >= self.max_early && !self.early.contains_key(&(channel, sequence))
            {
                return Err(LinkError::TooManyEarly);
            }
            let (bytes, bits) = (BitWriter::from(bunch.payload).to_bytes(), bunch.payload.left());
            self.early.insert((channel, sequence), Held { header: bunch.header, bytes, bits });
        } else if sequence == *last + 1 {
            let mut closed = bunch.header.close;
            *last += 1;
            deliver(bunch);
            while let Some(held) = self.early.remove(&(channel, *last + 1)) {
                closed = held.header.close;
                *last += 1;
                deliver(Bunch {
                    header: held.header,
                    payload: BitReader::new(&held.bytes, held.bits),
                });
            }
            if closed && self.restarts_on_reuse {
                self.restart(channel);
            }
        }
        Ok(())
    }

    pub(super) fn restart(&mut self, channel: ChannelId) {
        if let Some(last) = self.delivered.get_mut(channel.index()) {
            *last = 0;
        }
        self.early.retain(|(held_on, _), _| *held_on != channel);
    }
}
