//! Time as the core sees it: always given, never read.

use std::ops::Add;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Whole microseconds since the server or client started, which is what a capture can hold exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Moment(u64);

impl Moment {
    pub const START: Self = Self(0);

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }

    pub fn seconds_since(self, earlier: Self) -> f32 {
        self.0.saturating_sub(earlier.0) as f32 * 1e-6
    }

    /// No earlier than the start.
    pub fn earlier_by(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(u64::try_from(span.as_micros()).unwrap_or(u64::MAX)))
    }

    pub fn elapsed(self) -> Duration {
        self.since(Self::START)
    }

    /// The first multiple of `period` that lies after this moment.
    pub fn next_multiple_of(self, period: Duration) -> Self {
        let period = (period.as_micros() as u64).max(1);
        Self((self.0 / period).saturating_add(1).saturating_mul(period))
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(u64::try_from(span.as_micros()).unwrap_or(u64::MAX)))
    }
}

impl Add<Seconds> for Moment {
    type Output = Self;

    fn add(self, span: Seconds) -> Self {
        self + span.0
    }
}

/// A span as people write it in a file: `1` or `0.5`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Seconds(pub Duration);

impl Seconds {
    const MOST: f64 = 1e9;

    pub const fn new(whole: u64) -> Self {
        Self(Duration::from_secs(whole))
    }
}

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        if (0.0..=Self::MOST).contains(&seconds) {
            Ok(Self(Duration::from_secs_f64(seconds)))
        } else {
            Err(format!("{seconds} is no number of seconds from 0 to {}", Self::MOST))
        }
    }
}

impl From<Seconds> for f64 {
    fn from(span: Seconds) -> Self {
        span.0.as_secs_f64()
    }
}
