//! The seeded simulations at length. Each names the seeds that fail.
//!
//! `soak seeds COUNT [FIRST]`: the whole server, with fights, reloads, pauses, restarts and the store.
//! `soak links COUNT [FIRST]`: walkers who chat, with the order of every line checked.
//! `soak worlds COUNT [FIRST]`: random worlds of actors.
//! `soak week [DAYS]`: one whole server, whose memory must stay flat.

use std::alloc::System;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cpu_time::ProcessTime;
use fastrand::Rng;
use furyd::harness::hosting::{self, Hosting, Rates, Tally};
use furyd::harness::network::LinkConditions;
use furyd::harness::{Seconds, churn, random_world};
use furyd_benches::status_kib;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// How far the later half's mean may lie above the earlier half's.
const MAX_GROWTH: f64 = 1.03;
const RATES: Rates = Rates { client_faults: 0.005, reloads: 0.002, pauses: 0.002, restarts: 0.001 };

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let number = |at: usize, default| match arguments.get(at) {
        Some(text) => text.parse().with_context(|| format!("{text} is no whole number")),
        None => Ok(default),
    };
    let (count, first) = (number(1, 1000)?, number(2, 0)?);
    match arguments.first().map(String::as_str) {
        Some("seeds") => {
            let mut tally = Tally::default();
            let outcome = seeds(|seed| hosting::run_seed(seed).map(|it| tally += it), count, first);
            println!("{tally:?}");
            outcome?;
        }
        Some("links") => seeds(churn::run_seed, count, first)?,
        Some("worlds") => seeds(random_world::run_seed, count, first)?,
        Some("week") => week(number(1, 7)?)?,
        _ => bail!("usage: soak seeds|links|worlds [COUNT [FIRST]] | soak week [DAYS]"),
    }
    println!("took {:.0?} of CPU", ProcessTime::now().as_duration());
    Ok(())
}

fn seeds(mut run_seed: impl FnMut(u64) -> Result<()>, count: u64, first: u64) -> Result<()> {
    let end = first.checked_add(count).context("the last seed is too large")?;
    let errors = (first..end).filter_map(|seed| run_seed(seed).err());
    let failed = errors.inspect(|error| println!("{error:#}")).count();
    ensure!(failed == 0, "{failed} of {count} seeds failed");
    println!("{count} seeds from {first}: every invariant held");
    Ok(())
}

/// A restart would hide a leak in the server, and a reload or a rejoin one in a Luau state or a
/// connection. So restarts end after the first seventh, and the last has only pauses.
fn week(days: u64) -> Result<()> {
    let mut sources = hosting::draw_sources(Some("PracticeBloodbath"), &mut Rng::with_seed(1));
    let config = &mut sources.config;
    (config.seats, config.bots, config.time_limit_seconds) = (Some(4), 1, Seconds::new(120));
    let mut hosting = Hosting::new(sources, LinkConditions::lossy(0.1), 1)?;
    hosting.add_people(2, 2)?;
    let (seventh, calm) =
        ((days * 24 / 7).max(2), Rates { pauses: RATES.pauses, ..Rates::default() });
    let mut growing = Vec::new();
    for (name, hours, rates, flat) in [
        ("with restarts", seventh, RATES, Flat::Unchecked),
        ("without restarts", 5 * seventh, Rates { restarts: 0.0, ..RATES }, Flat::Heap),
        ("with pauses alone", seventh, calm, Flat::HeapAndResident),
    ] {
        let mut minutes = Vec::with_capacity(hours as usize * 60);
        hosting.rates = rates;
        for minute in 1..=hours * 60 {
            hosting = hosting.run(Duration::from_secs(60))?;
            minutes.push(Memory::now());
            // Settling reloads.
            if minute == hours * 60 || (minute.is_multiple_of(60) && rates.reloads > 0.0) {
                hosting.settle()?;
            }
        }
        let (earlier, later) = minutes.split_at(minutes.len() / 2);
        let (earlier, later) = (Memory::mean(earlier), Memory::mean(later));
        println!("{hours} hours {name}: {earlier:.0?}, then {later:.0?}");
        if !flat.holds(earlier, later) {
            growing.push(name);
        }
    }
    hosting.empty()?;
    println!("{:?}", hosting.tally);
    ensure!(growing.is_empty(), "memory grows {}", growing.join(", and "));
    Ok(())
}

/// What must not grow in a phase.
#[derive(Clone, Copy)]
enum Flat {
    /// Each restart begins afresh, so the halves say nothing of a leak.
    Unchecked,
    /// Not resident memory, which rises while SQLite fills its page cache of 2,000 KiB.
    Heap,
    HeapAndResident,
}

impl Flat {
    fn holds(self, earlier: Memory, later: Memory) -> bool {
        let heap = later.heap_kib <= earlier.heap_kib * MAX_GROWTH;
        match self {
            Self::Unchecked => true,
            Self::Heap => heap,
            Self::HeapAndResident => {
                heap && later.resident_kib <= earlier.resident_kib * MAX_GROWTH
            }
        }
    }
}

/// Of the server and its clients together. SQLite's is resident, but not in Rust's heap.
#[derive(Clone, Copy, Debug)]
struct Memory {
    heap_kib: f64,
    resident_kib: f64,
}

impl Memory {
    fn now() -> Self {
        let heap = HEAP.stats();
        Self {
            heap_kib: (heap.bytes_allocated - heap.bytes_deallocated) as f64 / 1024.0,
            resident_kib: status_kib(std::process::id(), "VmRSS").expect("Linux") as f64,
        }
    }

    fn mean(all: &[Self]) -> Self {
        let mean = |of: fn(&Self) -> f64| all.iter().map(of).sum::<f64>() / all.len() as f64;
        Self { heap_kib: mean(|it| it.heap_kib), resident_kib: mean(|it| it.resident_kib) }
    }
}
