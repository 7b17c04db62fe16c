//! The server's heap: for each connection with its share of seats and matches, for a match's rules,
//! and how often a tick allocates.

use std::alloc::System;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use furyd::harness::fights::MODES;
use furyd::harness::network::{LinkConditions, Network};
use furyd::harness::{BoundSettings, MoveMode, Options, PersistentState, Server, Sources};
use furyd_benches::full_match::{Game, WARM_UP_TICKS, Work};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const MAX_KIB: f64 = 64.0;

/// What dropping the server frees. The settings and the clients stay, so they are not counted.
fn kib_a_connection(seats: usize, players: usize) -> Result<f64> {
    let mut sources = Sources::default();
    sources.config.seats = Some(seats);
    let settings = Arc::new(BoundSettings::bind(sources)?);
    let new_server = || Server::new(settings.clone(), PersistentState::default(), 1);
    let mut network = Network::around(new_server(), 1);
    network.conditions = LinkConditions::lossy(0.05);
    (0..players).for_each(|_| _ = network.join(""));
    network.run(Duration::from_secs(20));
    ensure!(network.clients().all(|(_, client)| client.is_walking()), "not everyone got in");
    let server = std::mem::replace(&mut network.server, new_server());
    let region = Region::new(HEAP);
    drop(server);
    Ok(region.change().bytes_deallocated as f64 / 1024.0 / players as f64)
}

/// The most in a minute of fighting. Most of it is room in Luau's pages that nothing has used yet.
fn kib_of_rules(mode: &str) -> Result<usize> {
    const SECONDS: usize = 60;
    let mut sources = Sources::default();
    (sources.config.mode, sources.config.seats) = (Some(mode.into()), Some(2));
    let (mut network, mut most) = (Network::new(sources, 1)?, 0);
    for _ in 0..2 {
        let peer = network.fresh_address();
        network.join_from(peer, Options { mode: MoveMode::Fighting, ..Options::default() });
    }
    for _ in 0..SECONDS {
        network.run(Duration::from_secs(1));
        most = most.max(network.server.rules_memory_bytes());
    }
    Ok(most / 1024)
}

/// Not in `tick`, as counting would slow the peer, which allocates more.
fn count_allocations(work: Work) -> Result<()> {
    const TICKS: usize = 1800;
    /// Each player is sent the clock every 15 s.
    const TICKS_WITH_A_CALL: usize = TICKS / 450;
    let count = |work: &mut dyn FnMut()| {
        let region = Region::new(HEAP);
        work();
        region.change().allocations + region.change().reallocations
    };
    let mut game = Game::new(work)?;
    (0..WARM_UP_TICKS).for_each(|_| _ = game.round(count));
    let allocating = (0..TICKS).filter(|_| game.round(count) > 0).count();
    println!("{}: {allocating} of {TICKS} ticks allocate", work.key());
    ensure!(allocating <= TICKS_WITH_A_CALL, "a steady tick of walking allocates");
    Ok(())
}

fn main() -> Result<()> {
    for mode in MODES {
        println!("{mode}: {} KiB for the rules of a duel", kib_of_rules(mode)?);
    }
    let mut most = 0.0_f64;
    // Whole matches only: a half-full one would flatter the smaller crowd.
    for (name, seats, crowds) in [("duels", 2, [100, 1000]), ("64 seats", 64, [128, 1024])] {
        let (few, many) =
            (kib_a_connection(seats, crowds[0])?, kib_a_connection(seats, crowds[1])?);
        println!(
            "{name:8}: {few:.1} KiB a connection with {} players, {many:.1} with {} ({:+.1}%)",
            crowds[0],
            crowds[1],
            (many / few - 1.0) * 100.0
        );
        most = most.max(few).max(many);
    }
    ensure!(most <= MAX_KIB, "a connection takes more than {MAX_KIB} KiB");
    [Work::Unlimited, Work::Retail].into_iter().try_for_each(count_allocations)
}
