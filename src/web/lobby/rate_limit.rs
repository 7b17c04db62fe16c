//! A token bucket for each of many callers.

use std::collections::HashMap;
use std::hash::Hash;

use crate::base::{Moment, TokenBucket};

/// Past this many callers whose buckets are not full, every further one is refused.
const MAX_CALLERS: usize = 65_536;

#[derive(Debug)]
pub struct RateLimit<K>(HashMap<K, TokenBucket>);

impl<K> Default for RateLimit<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash> RateLimit<K> {
    /// Returns false if the caller has no token left.
    pub fn take(&mut self, caller: K, per_second: f32, burst: f32, now: Moment) -> bool {
        (self.0.len() < MAX_CALLERS || self.0.contains_key(&caller))
            && self.0.entry(caller).or_insert(TokenBucket::new(per_second, burst, now)).take(now)
    }

    pub fn give_back(&mut self, caller: K, now: Moment) {
        self.0.entry(caller).and_modify(|bucket| bucket.spend(-1.0, now));
    }

    pub fn sweep(&mut self, now: Moment) {
        self.0.retain(|_, bucket| !bucket.is_full(now));
    }
}
