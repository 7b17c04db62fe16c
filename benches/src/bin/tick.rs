//! One server tick without sockets, beside renet: 64 players in one match, each sends a move and
//! is sent the 63 others, or as many as the retail client's NETSPEED has room for. Only the server's side is timed. The contenders take turns tick by tick,
//! so that a busy machine slows them alike. `tick [ROUNDS] [--alone]`; the flag is for profiling.

use std::alloc::System;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use furyd::harness::{
    BoundSettings, Client, ClientAssets, Moment, Options, PersistentState, Server, Sources,
    whole_units,
};
use renet::{Bytes, ConnectionConfig, DefaultChannel::Unreliable, RenetClient, RenetServer};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const PLAYERS: usize = 64;
const MESSAGE_BYTES: usize = 12;
const TICK: Duration = Duration::from_micros(33_333);
/// Long enough for everyone to join, the match to go live and every buffer to reach its size.
const WARM_UP: usize = 600;
const RETAIL_NETSPEED: u32 = 15_000;

struct Cost {
    time: Duration,
    allocations: usize,
}

fn measure(work: impl FnOnce()) -> Cost {
    let (region, began) = (Region::new(HEAP), Instant::now());
    work();
    let (time, heap) = (began.elapsed(), region.change());
    Cost { time, allocations: heap.allocations + heap.reallocations }
}

/// Datagrams end to end, each with its player and where it ends.
#[derive(Default)]
struct Wire {
    bytes: Vec<u8>,
    ends: Vec<(usize, usize)>,
}

impl Wire {
    fn push(&mut self, player: usize, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.ends.push((player, self.bytes.len()));
    }

    fn drain(&mut self, mut take: impl FnMut(usize, &[u8])) {
        let mut start = 0;
        for (player, end) in self.ends.drain(..) {
            take(player, &self.bytes[std::mem::replace(&mut start, end)..end]);
        }
        self.bytes.clear();
    }
}

struct Furyd {
    server: Server,
    clients: Vec<Client>,
    assets: Arc<ClientAssets>,
    /// By viewer and then by player, how many ticks ago the viewer last had that one's newest move.
    ages: Vec<[u32; PLAYERS]>,
    now: Moment,
    up: Wire,
    down: Wire,
}

impl Furyd {
    fn new(netspeed: u32) -> Result<Self> {
        let mut sources = Sources::default();
        let config = &mut sources.config;
        (config.seats, config.limits.max_netspeed) = (Some(PLAYERS), u32::MAX);
        config.time_limit_seconds.0 = Duration::from_secs(1_000_000);
        let settings = Arc::new(BoundSettings::bind(sources)?);
        let assets = ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone());
        let client = |player| {
            let url_options = format!("?Practice?Name={player}");
            let options = Options { url_options, netspeed, ..Options::default() };
            Client::new(assets.clone(), options, Moment::START)
        };
        let (clients, server) = (
            (0..PLAYERS).map(client).collect(),
            Server::new(settings, PersistentState::default(), 1),
        );
        let (up, down) = Default::default();
        Ok(Self {
            server,
            clients,
            assets,
            ages: vec![[0; PLAYERS]; PLAYERS],
            now: Moment::START,
            up,
            down,
        })
    }

    fn round(&mut self) -> Cost {
        let Self { server, clients, now, up, down, .. } = self;
        for (player, client) in clients.iter_mut().enumerate() {
            client.frame(*now, |bytes| up.push(player, bytes));
        }
        let (received_at, ticked_at) = (*now, server.next_tick());
        let mut send = |peer: SocketAddr, bytes: &[u8]| down.push(peer.port().into(), bytes);
        let cost = measure(|| {
            up.drain(|player, bytes| {
                let peer = ([10, 0, 0, 1], player as u16).into();
                server.handle_datagram(received_at, peer, bytes, &mut send);
            });
            server.tick(&mut send);
            server.events().for_each(drop);
        });
        *now = ticked_at;
        down.drain(|player, bytes| clients[player].handle_datagram(ticked_at, bytes));
        cost
    }

    /// Every move must be acked, and everyone must have been sent everyone else's newest move at
    /// most `max_age` ticks ago.
    fn check(&mut self, max_age: u32) -> Result<()> {
        let profile = &self.assets.profile;
        for (player, (client, ages)) in self.clients.iter().zip(&mut self.ages).enumerate() {
            ages.iter_mut().for_each(|age| *age += 1);
            for (name, _, pawn) in client.world.players(profile) {
                let other: usize = name.parse()?;
                let truth = self.clients[other].movement.location.map(whole_units);
                if other == player || Some(whole_units(pawn.location(profile))) == truth {
                    ages[other] = 0;
                }
            }
            ensure!(ages.iter().all(|&age| age <= max_age), "player {player} is behind: {ages:?}");
            ensure!(client.movement.acked == Some(client.movement.newest), "a move went unacked");
        }
        Ok(())
    }
}

struct Renet {
    server: RenetServer,
    clients: Vec<RenetClient>,
    /// All 63 moves in one message, instead of one message each.
    is_bundled: bool,
    up: Wire,
    down: Wire,
}

impl Renet {
    fn new(is_bundled: bool) -> Self {
        let mut server = RenetServer::new(ConnectionConfig::default());
        let clients = (0..PLAYERS).map(|player| server.new_local_client(player as u64)).collect();
        Self { server, clients, is_bundled, up: Wire::default(), down: Wire::default() }
    }

    fn round(&mut self) -> Result<Cost> {
        let Self { server, clients, is_bundled, up, down } = self;
        for (player, client) in clients.iter_mut().enumerate() {
            client.update(TICK);
            client.send_message(Unreliable, vec![player as u8; MESSAGE_BYTES]);
            client.get_packets_to_send().iter().for_each(|bytes| up.push(player, bytes));
        }
        let mut moves: Vec<Bytes> = Vec::with_capacity(PLAYERS);
        let cost = measure(|| {
            server.update(TICK);
            up.drain(|player, bytes| _ = server.process_packet_from(bytes, player as u64));
            moves.extend(
                (0..PLAYERS as u64).filter_map(|id| server.receive_message(id, Unreliable)),
            );
            for (player, id) in (0..PLAYERS).zip(0..) {
                let others = moves.iter().enumerate().filter(|it| it.0 != player).map(|it| it.1);
                if *is_bundled {
                    let mut bundle = Vec::with_capacity(PLAYERS * MESSAGE_BYTES);
                    others.for_each(|step| bundle.extend_from_slice(step));
                    server.send_message(id, Unreliable, bundle);
                } else {
                    others.for_each(|step| server.send_message(id, Unreliable, step.clone()));
                }
                let packets = server.get_packets_to_send(id).unwrap_or_default();
                packets.iter().for_each(|bytes| down.push(player, bytes));
            }
        });
        down.drain(|player, bytes| clients[player].process_packet(bytes));
        for client in clients {
            let messages = std::iter::from_fn(|| client.receive_message(Unreliable));
            let received: usize = messages.map(|message| message.len()).sum();
            ensure!(received == (PLAYERS - 1) * MESSAGE_BYTES, "renet delivered {received} bytes");
        }
        Ok(cost)
    }
}

/// Prints one row, and returns the median in microseconds.
fn report(name: &str, costs: &mut [Cost]) -> f64 {
    let allocating = costs.iter().filter(|cost| cost.allocations > 0).count();
    costs.sort_by_key(|cost| cost.allocations);
    let allocations = costs[costs.len() / 2].allocations;
    costs.sort_by_key(|cost| cost.time);
    let [least, median] = [0, costs.len() / 2].map(|at| costs[at].time.as_secs_f64() * 1e6);
    println!(
        "{name:28} median {median:6.1} µs, least {least:6.1} µs; {allocations:4} allocations in \
         the median tick, any in {allocating} of {}",
        costs.len()
    );
    median
}

/// `max_age` is as for [`Furyd::check`].
fn compare(name: &str, netspeed: u32, max_age: u32, rounds: usize, is_alone: bool) -> Result<()> {
    let (mut furyd, mut peers) = (Furyd::new(netspeed)?, [Renet::new(false), Renet::new(true)]);
    let mut costs: [Vec<Cost>; 3] = Default::default();
    for round in 0..WARM_UP + rounds {
        costs[0].push(furyd.round());
        if is_alone {
            continue;
        }
        if round >= WARM_UP {
            furyd.check(max_age)?;
        }
        for (peer, costs) in peers.iter_mut().zip(&mut costs[1..]) {
            costs.push(peer.round()?);
        }
    }
    let ours = report(name, &mut costs[0][WARM_UP..]);
    if !is_alone {
        let theirs = report("renet, 63 messages a client", &mut costs[1][WARM_UP..]);
        report("renet, 1 message a client", &mut costs[2][WARM_UP..]);
        println!("furyd takes {:.2} of renet's time\n", ours / theirs);
    }
    Ok(())
}

fn main() -> Result<()> {
    let rounds = std::env::args().nth(1).map_or(Ok(2000), |count| count.parse::<usize>())?.max(1);
    let is_alone = std::env::args().any(|argument| argument == "--alone");
    compare("furyd, no limit", u32::MAX, 0, rounds, is_alone)?;
    compare("furyd, NETSPEED 15000", RETAIL_NETSPEED, 4, rounds, is_alone)
}
