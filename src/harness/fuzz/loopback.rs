//! A server and its honest clients on a perfect link in memory.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use crate::base::Moment;
use crate::base::ron_text::RonText;
use crate::client::{Client, ClientAssets, Failure, Options, State};
use crate::connection::PersistentState;
use crate::matches::{BoundSettings, MatchEvent};
use crate::server::{Event, Server};
use crate::settings::Sources;
use crate::ue3::wire::Datagram;

/// Client 0 is the one that is fuzzed.
const BYSTANDER: usize = 1;
const MAX_TICKS_TO_JOIN: usize = 30;

pub struct Setup {
    pub settings: Arc<BoundSettings>,
    assets: Arc<ClientAssets>,
}

impl Setup {
    pub fn new(sources: &str, change: impl FnOnce(&mut Sources)) -> Self {
        let mut sources = RonText::new("fuzz", sources).parse().expect("the settings are valid");
        change(&mut sources);
        Self::of(BoundSettings::bind(sources).expect("the practice game binds"))
    }

    pub fn of(settings: BoundSettings) -> Self {
        let assets = ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone());
        Self { settings: Arc::new(settings), assets }
    }
}

pub struct Loopback {
    pub server: Server,
    pub clients: Vec<Client>,
    pub now: Moment,
    /// What the server has sent to addresses without a client.
    pub strays: Vec<Vec<u8>>,
    /// What scripts have printed, and their errors.
    pub script_output: Vec<String>,
    assets: Arc<ClientAssets>,
}

fn address(peer: usize) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, 1000 + peer as u16).into()
}

impl Loopback {
    pub fn new(Setup { settings, assets }: &Setup) -> Self {
        let server = Server::new(settings.clone(), PersistentState::default(), 1);
        let (clients, now, strays, script_output) = Default::default();
        Self { server, clients, now, strays, script_output, assets: assets.clone() }
    }

    pub fn with_two_players(setup: &Setup) -> Self {
        let mut loopback = Self::new(setup);
        (0..2).for_each(|peer| loopback.start_client(peer));
        let has_joined = loopback.wait_for_pawns();
        assert!(has_joined, "honest clients did not join");
        loopback
    }

    /// In place of any that has this number.
    pub fn start_client(&mut self, peer: usize) {
        let options =
            Options { url_options: format!("?Practice?Name=P{peer}"), ..Options::default() };
        let client = Client::new(self.assets.clone(), options, self.now);
        self.clients.splice(peer..self.clients.len().min(peer + 1), [client]);
    }

    pub fn wait_for_pawns(&mut self) -> bool {
        (0..MAX_TICKS_TO_JOIN).any(|_| {
            self.run(1);
            self.clients.iter().all(|client| client.world.pawn().is_some())
        })
    }

    pub fn send(&mut self, peer: usize, bytes: &[u8]) {
        let mut replies = Vec::new();
        let reply = |to, bytes: &[u8]| replies.push((to, bytes.to_vec()));
        self.server.handle_datagram(self.now, address(peer), bytes, reply);
        self.deliver(replies);
    }

    fn deliver(&mut self, datagrams: Vec<(SocketAddr, Vec<u8>)>) {
        self.script_output.extend(self.server.events().filter_map(|event| match event {
            Event::Match { event: MatchEvent::ScriptPrint(text), .. } => Some(text),
            Event::Match { event: MatchEvent::ScriptError(error), .. } => Some(error.to_string()),
            _ => None,
        }));
        for (to, bytes) in datagrams {
            let framed = Datagram::parse(&bytes, &self.server.settings().profile.wire);
            assert!(framed.is_ok(), "the server sent a datagram that does not frame");
            match (0..self.clients.len()).find(|&peer| address(peer) == to) {
                Some(peer) => self.clients[peer].handle_datagram(self.now, &bytes),
                None => self.strays.push(bytes),
            }
        }
    }

    pub fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            for peer in 0..self.clients.len() {
                let mut sent = Vec::new();
                self.clients[peer].frame(self.now, |bytes| sent.push(bytes.to_vec()));
                sent.iter().for_each(|bytes| self.send(peer, bytes));
            }
            let mut sent = Vec::new();
            self.now = self.server.next_tick();
            self.server.tick(|to, bytes| sent.push((to, bytes.to_vec())));
            self.deliver(sent);
        }
        if let Some(State::Failed(Failure::Protocol(reason))) =
            self.clients.get(BYSTANDER).map(Client::state)
        {
            panic!("a bystander was sent something wrong: {reason}");
        }
    }
}
