//! The seeded whole-server simulation at length.
//!
//! `soak seeds COUNT [FIRST]` runs many short seeds and names each that fails.
//! `soak worlds COUNT [FIRST]` does the same with random worlds of actors.
//! `soak day [HOURS]` runs one server under churn and asserts that its memory stays flat.

use std::alloc::System;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use cpu_time::ProcessTime;
use furyd::harness::churn::{self, Churn};
use furyd::harness::network::LinkConditions;
use furyd::harness::random_world;
use furyd::harness::{Seconds, Sources};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// How far the later half's mean may lie above the earlier half's.
const MAX_GROWTH: f64 = 1.05;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let number = |at: usize, default| arguments.get(at).map_or(Ok(default), |it| it.parse());
    match arguments.first().map(String::as_str) {
        Some("seeds") => seeds(churn::run_seed, number(1, 10_000)?, number(2, 0)?)?,
        Some("worlds") => seeds(random_world::run_seed, number(1, 2000)?, number(2, 0)?)?,
        Some("day") => day(number(1, 24)?)?,
        _ => bail!("usage: soak seeds|worlds [COUNT [FIRST]] | soak day [HOURS]"),
    }
    println!("took {:.0?} of CPU", ProcessTime::now().as_duration());
    Ok(())
}

fn seeds(run_seed: fn(u64) -> Result<()>, count: u64, first: u64) -> Result<()> {
    let errors = (first..first + count).filter_map(|seed| run_seed(seed).err());
    let failed = errors.inspect(|error| println!("{error:#}")).count();
    ensure!(failed == 0, "{failed} of {count} seeds failed");
    println!("{count} seeds from {first}: every invariant held");
    Ok(())
}

fn day(hours: u64) -> Result<()> {
    ensure!(hours >= 3, "it takes an hour to warm up and two to compare");
    let mut sources = Sources::default();
    (sources.config.seats, sources.config.bots) = (Some(6), 1);
    sources.config.grace_seconds = Seconds::new(10);
    let mut churn = Churn::new(sources, 1)?;
    (churn.network.conditions, churn.network.frame) =
        (LinkConditions::lossy(0.1), Duration::from_millis(33));
    (churn.crowd, churn.fault_rate, churn.chat_rate) = (8, 0.002, 0.01);
    let mut means = Vec::with_capacity(hours as usize);
    for hour in 1..=hours {
        let mut total = 0;
        for _ in 0..60 {
            churn.run(Duration::from_secs(60))?;
            let heap = HEAP.stats();
            total += heap.bytes_allocated - heap.bytes_deallocated;
        }
        churn.settle()?;
        means.push(total as f64 / 60.0 / 1024.0);
        println!(
            "hour {hour:2}: {:5} visits, mean heap {:.0} KiB",
            churn.visits,
            means[means.len() - 1]
        );
    }
    churn.empty()?;
    let mean = |hours: &[f64]| hours.iter().sum::<f64>() / hours.len() as f64;
    let (earlier, later) = means[1..].split_at((means.len() - 1) / 2);
    let (earlier, later) = (mean(earlier), mean(later));
    println!("heap of server and clients: {earlier:.0} KiB, then {later:.0} KiB");
    ensure!(later <= earlier * MAX_GROWTH, "memory grows");
    Ok(())
}
