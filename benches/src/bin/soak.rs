//! The seeded simulations at length. Each names the seeds that fail.
//!
//! `soak seeds COUNT [FIRST]`: the whole server, with fights, reloads, pauses, restarts and the store.
//! `soak links COUNT [FIRST]`: walkers who chat, with the order of every line checked.
//! `soak worlds COUNT [FIRST]`: random worlds of actors.
//! `soak week [DAYS]`: one whole server, whose memory must stay flat.

use std::alloc::System;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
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
const MAX_GROWTH: f64 = 1.05;
const RATES: Rates = Rates { client_faults: 0.005, reloads: 0.002, pauses: 0.002, restarts: 0.001 };

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let number = |at: usize, default| arguments.get(at).map_or(Ok(default), |it| it.parse());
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
    let errors = (first..first + count).filter_map(|seed| run_seed(seed).err());
    let failed = errors.inspect(|error| println!("{error:#}")).count();
    ensure!(failed == 0, "{failed} of {count} seeds failed");
    println!("{count} seeds from {first}: every invariant held");
    Ok(())
}

/// A restart would hide a leak, so there are none after the first seventh. Memory is compared in the rest.
fn week(days: u64) -> Result<()> {
    let mut sources = hosting::draw_sources(Some("PracticeBloodbath"), &mut Rng::with_seed(1));
    let config = &mut sources.config;
    (config.seats, config.bots, config.time_limit_seconds) = (Some(4), 1, Seconds::new(120));
    let mut hosting = Hosting::new(sources, LinkConditions::lossy(0.1), 1)?;
    hosting.add_people(2, 2)?;
    let (hours, mut means) = (days.max(1) * 24, Vec::new());
    for hour in 1..=hours {
        let restarts = if hour <= hours / 7 { RATES.restarts } else { 0.0 };
        hosting.rates = Rates { restarts, ..RATES };
        let mut total = 0;
        for _ in 0..60 {
            hosting = hosting.run(Duration::from_secs(60))?;
            let heap = HEAP.stats();
            total += heap.bytes_allocated - heap.bytes_deallocated;
        }
        hosting.settle()?;
        let mean = total as f64 / 60.0 / 1024.0;
        means.extend((restarts == 0.0).then_some(mean));
        if hour.is_multiple_of(6) {
            let resident = status_kib(std::process::id(), "VmRSS").unwrap_or(0);
            println!("hour {hour:3}: mean heap {mean:.0} KiB, resident {resident} KiB");
        }
    }
    hosting.empty()?;
    let mean = |hours: &[f64]| hours.iter().sum::<f64>() / hours.len() as f64;
    let (earlier, later) = means.split_at(means.len() / 2);
    let (earlier, later) = (mean(earlier), mean(later));
    println!(
        "{:?}\nheap of server and clients: {earlier:.0} KiB, then {later:.0} KiB",
        hosting.tally
    );
    ensure!(later <= earlier * MAX_GROWTH, "memory grows");
    Ok(())
}
