//! What both contenders are timed with.

use std::time::{Duration, Instant};

/// Not inlined, so that a profile can be cut down to what is timed.
#[inline(never)]
pub fn time(work: &mut dyn FnMut()) -> Duration {
    let began = Instant::now();
    work();
    began.elapsed()
}
