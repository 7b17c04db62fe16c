//! Actors that walk about in one match of eight players. Only the server is timed.

use std::alloc::System;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use furyd::harness::{
    AdminCommand, BoundSettings, Client, ClientAssets, Moment, Options, PersistentState, RonText,
    Server, Sources,
};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use crate::support::{Cost, Costs};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const PLAYERS: usize = 8;
const TICKS: usize = 600;
const SPAWN: &str =
    r#"Spawn(in_match: 1, request: (class: "PracticeMonster", location: (0, 0, 0), walks: true))"#;

struct Game {
    server: Server,
    clients: Vec<Client>,
    now: Moment,
}

impl Game {
    /// Returns the server's time.
    fn run(&mut self, ticks: usize) -> Duration {
        let Self { server, clients, now } = self;
        let mut time = Duration::ZERO;
        for _ in 0..ticks {
            let (mut up, mut down) = (Vec::new(), Vec::new());
            for (port, client) in (0..).zip(&mut *clients) {
                client.frame(*now, |bytes| {
                    up.push((SocketAddr::from(([10, 0, 0, 1], port)), bytes.to_vec()))
                });
            }
            let mut send =
                |peer: SocketAddr, bytes: &[u8]| down.push((peer.port(), bytes.to_vec()));
            let began = Instant::now();
            up.iter()
                .for_each(|(peer, bytes)| server.handle_datagram(*now, *peer, bytes, &mut send));
            *now = server.next_tick();
            server.tick(&mut send);
            server.events().for_each(drop);
            time += began.elapsed();
            down.iter()
                .for_each(|(port, bytes)| clients[usize::from(*port)].handle_datagram(*now, bytes));
        }
        time
    }
}

pub fn actors(count: usize) -> Result<Costs> {
    let mut sources = Sources::default();
    sources.config.seats = Some(PLAYERS);
    let settings = Arc::new(BoundSettings::bind(sources)?);
    let assets = ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone());
    let options = Options { url_options: "?Practice".into(), ..Options::default() };
    let clients = (0..PLAYERS).map(|_| Client::new(assets.clone(), options.clone(), Moment::START));
    let server = Server::new(settings.clone(), PersistentState::default(), 1);
    let mut game = Game { server, clients: clients.collect(), now: Moment::START };
    game.run(30);

    let (spawn, began): (AdminCommand, _) = (RonText::new("spawn", SPAWN).parse()?, Instant::now());
    (0..count).try_for_each(|_| game.server.handle_command(game.now, spawn.clone()).map(drop))?;
    let times = [began.elapsed(), game.run(TICKS), game.run(TICKS)];
    ensure!(game.clients.iter().all(|it| it.world.actors.len() > count), "not all have arrived");
    let region = Region::new(HEAP);
    drop(game.server);
    let kib = region.change().bytes_deallocated as u64 / 1024;
    let works = ["spawning", "the first 20 s", "the next 20 s"];
    Ok(works
        .into_iter()
        .zip(times)
        .map(|(work, time)| Cost { work, seconds: time.as_secs_f64(), kib })
        .collect())
}
