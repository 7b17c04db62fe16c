//! Datagrams that are received or sent together.

use std::ops::Range;

/// Datagrams, each with an `Address`, in memory that is used again.
#[derive(Debug)]
pub struct Batch<Address> {
    bytes: Vec<u8>,
    items: Vec<(Address, Range<usize>)>,
}

impl<Address> Default for Batch<Address> {
    fn default() -> Self {
        Self { bytes: Vec::new(), items: Vec::new() }
    }
}

impl<Address: Copy> Batch<Address> {
    pub fn push(&mut self, address: Address, datagram: &[u8]) {
        self.items.push((address, self.bytes.len()..self.bytes.len() + datagram.len()));
        self.bytes.extend_from_slice(datagram);
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Those from position `first` on.
    pub fn from(&self, first: usize) -> impl Iterator<Item = (Address, &[u8])> {
        self.items[first..].iter().map(|(address, range)| (*address, &self.bytes[range.clone()]))
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.items.clear();
    }
}
