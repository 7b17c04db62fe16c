//! A token bucket.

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
        (self.left + self.per_second * now.seconds_since(self.counted_at)).min(self.burst)
    }

    pub fn is_full(&self, now: Moment) -> bool {
        self.left(now) >= self.burst
    }

    /// Takes one if there is one.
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
}
