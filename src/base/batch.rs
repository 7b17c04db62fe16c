//! Datagrams that are received, kept or sent together.

use super::prefetch;

/// Datagrams, each with a `Label` such as its address, in memory that is used again.
#[derive(Debug)]
pub struct Batch<Label> {
    bytes: Vec<u8>,
    /// Each label comes with the position at which its datagram ends.
    labels: Vec<(Label, usize)>,
}

impl<Label> Default for Batch<Label> {
    fn default() -> Self {
        Self { bytes: Vec::new(), labels: Vec::new() }
    }
}

impl<Label: Copy> Batch<Label> {
    #[inline]
    pub fn push(&mut self, label: Label, datagram: &[u8]) {
        self.bytes.extend_from_slice(datagram);
        self.labels.push((label, self.bytes.len()));
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The memory that its datagrams take, with their labels.
    #[inline]
    pub fn used_bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&self.labels[..])
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Label, &[u8])> {
        let mut start = 0;
        self.labels
            .iter()
            .map(move |&(label, end)| (label, &self.bytes[std::mem::replace(&mut start, end)..end]))
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.bytes[..]);
        prefetch(&self.labels[..]);
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.labels.clear();
    }
}
