//! One match of 64 players and its headless clients, tick by tick and without sockets.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use furyd::harness::{
    BoundSettings, Client, ClientAssets, Literal, Moment, MoveMode, Options, PersistentState,
    Server, Sources,
};

use crate::walls::walled_game;
use crate::{Wire, fight};

pub const PLAYERS: usize = 64;
pub const RETAIL_NETSPEED: u32 = 15_000;
/// Long enough for everyone to join, the match to go live and every buffer to reach its size.
pub const WARM_UP_TICKS: usize = 600;
/// Stuns and cooldowns refuse some tries. At this rate, one a second succeeds.
const TICKS_A_USE: usize = 22;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Unlimited,
    Retail,
    /// Among walls.
    Fighting,
    /// The same fight, on the same markers, without geometry.
    Open,
}

impl Work {
    pub const ALL: [Self; 4] = [Self::Unlimited, Self::Retail, Self::Fighting, Self::Open];

    pub fn key(self) -> &'static str {
        match self {
            Self::Unlimited => "unlimited",
            Self::Retail => "retail",
            Self::Fighting => "fighting",
            Self::Open => "open",
        }
    }

    pub fn is_fight(self) -> bool {
        matches!(self, Self::Fighting | Self::Open)
    }

    fn sources(self) -> Sources {
        let mut sources =
            Sources { game: (self == Self::Fighting).then(walled_game), ..Sources::default() };
        let config = &mut sources.config;
        (config.seats, config.limits.max_netspeed) = (Some(PLAYERS), u32::MAX);
        config.time_limit_seconds.0 = Duration::from_secs(1_000_000);
        if self.is_fight() {
            (config.map, config.mode) =
                (Some("Practice_Yard".into()), Some("PracticeBloodbath".into()));
            let rules = &mut sources.rules;
            rules.scripts.insert("monsters.luau".into(), include_str!("monsters.luau").into());
            // The dead neither move nor use abilities, which would make the tick easier.
            rules.combat.settings =
                Some([("bloodbath.respawn_seconds".into(), Literal::Int(0))].into());
        }
        sources
    }
}

pub struct Game {
    pub work: Work,
    pub server: Server,
    pub clients: Vec<Client>,
    pub assets: Arc<ClientAssets>,
    /// The sizes of the datagrams of the last round, each with its player.
    pub sent: Vec<(usize, usize)>,
    rounds: usize,
    now: Moment,
    up: Wire,
    down: Wire,
}

impl Game {
    pub fn new(work: Work) -> Result<Self> {
        let settings = Arc::new(BoundSettings::bind(work.sources())?);
        let assets = ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone());
        let netspeed = if work == Work::Unlimited { u32::MAX } else { RETAIL_NETSPEED };
        let mode = if work.is_fight() { MoveMode::Steered } else { MoveMode::Circling };
        let practice = if settings.is_practice() { "?Practice" } else { "" };
        let client = |player| {
            let url_options = format!("{practice}?Name={player}");
            let options = Options { url_options, netspeed, mode, ..Options::default() };
            Client::new(assets.clone(), options, Moment::START)
        };
        let clients = (0..PLAYERS).map(client).collect();
        let server = Server::new(settings, PersistentState::default(), 1);
        let (sent, rounds, now, up, down) = Default::default();
        Ok(Self { work, server, clients, assets, sent, rounds, now, up, down })
    }

    /// `measure` is given the server's share of the work.
    pub fn round<Cost>(&mut self, measure: fn(&mut dyn FnMut()) -> Cost) -> Cost {
        let Self { work, server, clients, sent, rounds, now, up, down, .. } = self;
        *rounds += 1;
        for (player, client) in clients.iter_mut().enumerate() {
            if work.is_fight() {
                fight(client, (*rounds + player).is_multiple_of(TICKS_A_USE));
            }
            client.frame(*now, |bytes| up.push(player, bytes));
        }
        let (received_at, ticked_at) = (*now, server.next_tick());
        let mut send = |peer: SocketAddr, bytes: &[u8]| down.push(peer.port().into(), bytes);
        // The same calls as the UDP loop makes.
        let cost = measure(&mut || {
            let peer = |player: usize| ([10, 0, 0, 1], player as u16).into();
            up.drain(|from, bytes| {
                server.handle_datagram(received_at, peer(from), bytes, &mut send)
            });
            server.tick(&mut send);
            server.events().for_each(drop);
        });
        *now = ticked_at;
        sent.clear();
        down.drain(|player, bytes| {
            sent.push((player, bytes.len()));
            clients[player].handle_datagram(ticked_at, bytes);
        });
        cost
    }
}
