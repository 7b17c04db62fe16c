//! How many bytes a second a connection carries, headers counted.

use crate::base::Moment;
use crate::ue3::link::HEADER_BYTES;

#[derive(Debug, Default)]
pub struct Traffic {
    pub received_a_second: u32,
    pub sent_a_second: u32,
    received: usize,
    sent: usize,
    since: Moment,
}

impl Traffic {
    pub(super) fn new(now: Moment) -> Self {
        Self { since: now, ..Self::default() }
    }

    pub(super) fn note_received(&mut self, size: usize) {
        self.received += size + HEADER_BYTES;
    }

    pub(super) fn note_sent(&mut self, size: usize) {
        self.sent += size + HEADER_BYTES;
    }

    /// Works the rates out from the bytes since the last sample.
    pub fn sample(&mut self, now: Moment) {
        let seconds = now.seconds_since(self.since).max(1.0);
        let rate = |bytes: usize| (bytes as f32 / seconds) as u32;
        *self = Self {
            received_a_second: rate(self.received),
            sent_a_second: rate(self.sent),
            ..Self::new(now)
        };
    }
}
