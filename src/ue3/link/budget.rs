//! How many bytes a link may send.

use std::time::Duration;

use crate::base::{Moment, TokenBucket};

/// The IP and UDP headers that each datagram is charged for.
pub const HEADER_BYTES: usize = 28;
/// Those of IPv6. A bound that holds with these and with none holds with IPv4's too.
const LARGEST_HEADER_BYTES: usize = 48;
/// What an unverified address may be sent for each byte of its own.
const AMPLIFICATION: usize = 3;
const SMALLEST_BURST: f32 = 600.0;

/// What an unverified address may still be sent. Each count is earned and charged in the same way,
/// so a two-byte keep-alive pays for its ack.
#[derive(Clone, Copy, Debug, Default)]
struct Credit {
    payload: usize,
    with_headers: usize,
}

#[derive(Debug, Default)]
pub(super) struct Budget {
    rate: Option<TokenBucket>,
    /// A hard ceiling, while the peer's address may be forged.
    unverified_credit: Option<Credit>,
}

impl Budget {
    pub fn limit_rate(&mut self, bytes_a_second: u32, interval: Duration, now: Moment) {
        let rate = bytes_a_second as f32;
        let burst = (rate * interval.as_secs_f32() * 1.5).max(SMALLEST_BURST);
        let left = self.rate.map_or(burst, |before| before.left(now).min(burst));
        self.rate.insert(TokenBucket::new(rate, burst, now)).spend(burst - left, now);
    }

    pub fn require_verification(&mut self) {
        self.unverified_credit = Some(Credit::default());
    }

    pub fn verify(&mut self) {
        self.unverified_credit = None;
    }

    pub fn is_verified(&self) -> bool {
        self.unverified_credit.is_none()
    }

    pub fn note_received(&mut self, payload: usize) {
        if let Some(credit) = &mut self.unverified_credit {
            credit.payload += payload * AMPLIFICATION;
            credit.with_headers += (payload + LARGEST_HEADER_BYTES) * AMPLIFICATION;
        }
    }

    pub fn note_sent(&mut self, payload: usize, now: Moment) {
        if let Some(credit) = &mut self.unverified_credit {
            credit.payload = credit.payload.saturating_sub(payload);
            credit.with_headers =
                credit.with_headers.saturating_sub(payload + LARGEST_HEADER_BYTES);
        }
        if let Some(rate) = &mut self.rate {
            rate.spend((payload + HEADER_BYTES) as f32, now);
        }
    }

    /// Bytes after which no further record is begun. The last one may exceed the limit, or
    /// a large bunch would never get its turn on a slow link.
    pub fn soft_limit(&self, now: Moment) -> usize {
        self.rate.map_or(usize::MAX / 16, |rate| rate.left(now) as usize)
    }

    /// Bytes that the next datagram's payload never exceeds.
    pub fn hard_limit(&self) -> usize {
        self.unverified_credit.map_or(usize::MAX / 16, |credit| {
            credit.payload.min(credit.with_headers.saturating_sub(LARGEST_HEADER_BYTES))
        })
    }
}
