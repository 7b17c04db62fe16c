//! Datagrams on their way, without a socket or an allocation.

/// Datagrams end to end, each with its player and where it ends.
#[derive(Default)]
pub struct Wire {
    bytes: Vec<u8>,
    ends: Vec<(usize, usize)>,
}

impl Wire {
    pub fn push(&mut self, player: usize, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.ends.push((player, self.bytes.len()));
    }

    pub fn drain(&mut self, mut take: impl FnMut(usize, &[u8])) {
        let mut start = 0;
        for (player, end) in self.ends.drain(..) {
            take(player, &self.bytes[std::mem::replace(&mut start, end)..end]);
        }
        self.bytes.clear();
    }
}
