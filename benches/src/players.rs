//! Headless clients on loopback.

use std::net::SocketAddr;

use furyd::harness::{Client, ClientAssets, ClientPool, MoveMode, Options, Profile, practice_game};

/// Headless clients that are all walking, and the delay of each move's ack since.
pub struct Players {
    pub pool: ClientPool,
    unacked: Vec<Vec<f32>>,
    delays: Vec<f32>,
}

impl Players {
    pub fn join(server: SocketAddr, count: usize) -> Self {
        Self::join_as(MoveMode::Circling, server, count)
    }

    pub fn join_as(mode: MoveMode, server: SocketAddr, count: usize) -> Self {
        let profile = Profile::embedded().clone();
        let catalog = profile.catalog(practice_game());
        let mut pool = ClientPool::new(ClientAssets::new(profile, catalog), server);
        for number in 0..count {
            pool.connect(Options { url_options: "?Practice".into(), mode, ..Options::default() })
                .expect("a socket");
            if number % 16 == 0 {
                pool.frame();
            }
        }
        (0..120).for_each(|_| pool.frame());
        assert!(pool.clients.iter().all(Client::is_walking), "not every client is walking");
        Self { pool, unacked: vec![Vec::new(); count], delays: Vec::new() }
    }

    pub fn frame(&mut self) {
        self.pool.frame();
        for (client, unacked) in self.pool.clients.iter().zip(&mut self.unacked) {
            let (now, acked) = (client.movement.newest, client.movement.acked.unwrap_or(0.0));
            self.delays
                .extend(unacked.extract_if(.., |stamp| *stamp <= acked).map(|stamp| now - stamp));
            unacked.push(now);
        }
    }

    /// The percentage of moves acked within two ticks. A client looks once a frame, which counts
    /// against the server.
    pub fn acked_in_time(&self) -> f64 {
        const TWO_TICKS: f32 = 2.0 / 30.0;
        let waiting = self.pool.clients.iter().zip(&self.unacked);
        let overdue = waiting.flat_map(|(it, stamps)| {
            stamps.iter().filter(|stamp| it.movement.newest - **stamp > TWO_TICKS)
        });
        let in_time = self.delays.iter().filter(|delay| **delay <= TWO_TICKS).count();
        100.0 * in_time as f64 / (self.delays.len() + overdue.count()) as f64
    }

    pub fn corrections(&self) -> u64 {
        self.pool.clients.iter().map(|client| client.movement.corrections).sum()
    }
}
