//! A token bucket.

use std::time::Duration;

use super::Moment;

/// Permits something `per_second` times a second, and `burst` times at once.
#[derive(Clone, Copy, Debug)]
pub struct TokenBucket {
    per_second: f32,
    burst: f32,
    left: f32,
    counted_at: Moment,
}

impl TokenBucket {
    pub fn new(per_second: f32, burst: f32, now: Moment) -> Self {
        Self { per_second, burst, left: burst, counted_at: now }
    }

    pub fn left(&self, now: Moment) -> f32 {
        let refilled = self.left + self.per_second * now.seconds_since(self.counted_at);
        refilled.min(self.burst).max(self.left)
    }

    pub fn is_full(&self, now: Moment) -> bool {
        self.left(now) >= self.burst
    }

    /// Takes one token. Returns false if there is none.
    pub fn take(&mut self, now: Moment) -> bool {
        let permitted = self.left(now) >= 1.0;
        if permitted {
            self.spend(1.0, now);
        }
        permitted
    }

    /// May run into debt, which later refills pay off first.
    pub fn spend(&mut self, amount: f32, now: Moment) {
        self.left = self.left(now) - amount;
        self.counted_at = self.counted_at.max(now);
    }

    /// Adds what `span` would refill, even beyond the burst.
    pub fn grant(&mut self, span: Duration, now: Moment) {
        self.spend(-self.per_second * span.as_secs_f32(), now);
    }
}
