//! What both contenders are measured with.

use std::alloc::System;
use std::time::{Duration, Instant};

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

pub const PLAYERS: usize = 64;
pub const TICK: Duration = Duration::from_micros(33_333);

pub struct Cost {
    pub time: Duration,
    pub allocations: usize,
}

/// Not inlined, so that a profile can be cut down to what is timed.
#[inline(never)]
pub fn measure(work: impl FnOnce()) -> Cost {
    let (region, began) = (Region::new(HEAP), Instant::now());
    work();
    let (time, heap) = (began.elapsed(), region.change());
    Cost { time, allocations: heap.allocations + heap.reallocations }
}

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

    pub fn players(&self) -> impl Iterator<Item = usize> {
        self.ends.iter().map(|(player, _)| *player)
    }

    pub fn drain(&mut self, mut take: impl FnMut(usize, &[u8])) {
        let mut start = 0;
        for (player, end) in self.ends.drain(..) {
            take(player, &self.bytes[std::mem::replace(&mut start, end)..end]);
        }
        self.bytes.clear();
    }
}
