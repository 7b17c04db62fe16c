//! Datagrams that are received or sent together.

use std::net::SocketAddr;
use std::ops::Range;

/// The most that one system call takes.
pub(super) const BATCH: usize = 64;

/// Datagrams with their addresses, in memory that is used again.
#[derive(Debug, Default)]
pub struct Batch {
    bytes: Vec<u8>,
    items: Vec<(SocketAddr, Range<usize>)>,
}

impl Batch {
    pub fn push(&mut self, peer: SocketAddr, datagram: &[u8]) {
        self.items.push((peer, self.bytes.len()..self.bytes.len() + datagram.len()));
        self.bytes.extend_from_slice(datagram);
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Those from position `first` on.
    pub fn from(&self, first: usize) -> impl Iterator<Item = (SocketAddr, &[u8])> {
        self.items[first..].iter().map(|(peer, range)| (*peer, &self.bytes[range.clone()]))
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.items.clear();
    }
}
