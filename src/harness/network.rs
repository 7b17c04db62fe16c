//! One server and any number of headless clients on a seeded, faulty network, in virtual time.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use crate::base::Moment;
use crate::client::{Client, ClientAssets, Options, State};
use crate::connection::PersistentState;
use crate::connection::login_option;
use crate::matches::BoundSettings;
use crate::mirror::CommandError;
use crate::probe::Probe;
use crate::server::{AdminCommand, Event, Input, Reply, Server};
use crate::settings::Sources;
use crate::settings::config::SetupError;

/// How long a client that has left or failed goes on acking and resending.
const LINGER: Duration = Duration::from_secs(3);

/// What the network does to each datagram, in either direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkConditions {
    /// One way.
    pub latency: Duration,
    /// Up to this much more, drawn for each datagram, which reorders them.
    pub jitter: Duration,
    /// The share that is lost in the long run.
    pub loss: f32,
    /// The mean number of datagrams that one burst of loss takes.
    pub burst: f32,
    pub doubling: f32,
}

impl LinkConditions {
    pub const PERFECT: Self = Self {
        latency: Duration::from_millis(5),
        jitter: Duration::ZERO,
        loss: 0.0,
        burst: 1.0,
        doubling: 0.0,
    };

    /// Loses that share, and doubles and reorders too.
    pub const fn lossy(loss: f32) -> Self {
        let (latency, jitter) = (Duration::from_millis(30), Duration::from_millis(50));
        Self { latency, jitter, loss, burst: 1.0, doubling: 0.05 }
    }

    fn loses(&self, is_in_burst: &mut bool, rng: &mut Rng) -> bool {
        let onset = self.loss / (self.burst * (1.0 - self.loss) + self.loss);
        let goes_on = *is_in_burst && rng.f32() >= self.burst.recip();
        *is_in_burst = goes_on || rng.f32() < onset;
        *is_in_burst
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToServer,
    ToClient,
}

/// What a tap sees. A received datagram comes after the events that it caused and before the
/// replies to it; a tick's datagrams come before its events.
#[derive(Clone, Copy, Debug)]
pub enum Observation<'a> {
    Event { at: Moment, event: &'a Event },
    Datagram { at: Moment, peer: SocketAddr, direction: Direction, bytes: &'a [u8] },
}

type Tap = Box<dyn FnMut(&Server, Observation)>;

/// The path between the server and one address.
#[derive(Default)]
struct Route {
    held_until: Moment,
    /// These two are by `Direction`.
    cut_until: [Moment; 2],
    is_in_burst: [bool; 2],
}

struct SimulatedClient {
    client: Client,
    route: Route,
    finished_at: Option<Moment>,
}

/// A client is known by its address: `network[peer]`.
pub struct Network {
    pub server: Server,
    pub conditions: LinkConditions,
    /// The time between a client's frames.
    pub frame: Duration,
    /// Every event so far. A long run should drain it.
    pub events: Vec<Event>,
    /// Set it before any client starts.
    pub probe: Option<Probe>,
    /// What the next client is made from: at first, the server's own profile and game.
    pub assets: Arc<ClientAssets>,
    clients: BTreeMap<SocketAddr, SimulatedClient>,
    mailboxes: BTreeMap<SocketAddr, Vec<Vec<u8>>>,
    /// By arrival, then by departure.
    in_flight: BTreeMap<(Moment, u64), (SocketAddr, Direction, Vec<u8>)>,
    departures: u64,
    addresses: u32,
    now: Moment,
    next_frame: Moment,
    rng: Rng,
    tap: Option<Tap>,
}

impl Network {
    pub fn new(sources: Sources, seed: u64) -> Result<Self, SetupError> {
        let settings = Arc::new(BoundSettings::bind(sources)?);
        Ok(Self::around(Server::new(settings, PersistentState::default(), seed), seed))
    }

    /// The server must not have ticked yet.
    pub fn around(server: Server, seed: u64) -> Self {
        let settings = server.settings();
        Self {
            assets: ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone()),
            server,
            conditions: LinkConditions::PERFECT,
            frame: Duration::from_micros(16_667),
            events: Vec::new(),
            probe: None,
            clients: BTreeMap::new(),
            mailboxes: BTreeMap::new(),
            in_flight: BTreeMap::new(),
            departures: 0,
            addresses: 0,
            now: Moment::START,
            next_frame: Moment::START,
            rng: Rng::with_seed(seed),
            tap: None,
        }
    }

    /// Set before anything else, it also sees the events of the server's start.
    pub fn set_tap(&mut self, tap: impl FnMut(&Server, Observation) + 'static) {
        self.tap = Some(Box::new(tap));
        self.report_events();
    }

    pub fn now(&self) -> Moment {
        self.now
    }

    /// One that nobody has had, on an IP address of its own.
    pub fn fresh_address(&mut self) -> SocketAddr {
        self.addresses += 1;
        (Ipv4Addr::from_bits(10 << 24 | self.addresses), 50_000).into()
    }

    /// Starts a client with URL options such as `?Name=Wren`.
    pub fn join(&mut self, url_options: &str) -> SocketAddr {
        let peer = self.fresh_address();
        self.join_from(peer, Options { url_options: url_options.into(), ..Options::default() });
        peer
    }

    /// Replaces any client at that address. It asks for the practice game if that is hosted.
    pub fn join_from(&mut self, peer: SocketAddr, mut options: Options) {
        if self.server.settings().is_practice() {
            options.url_options += &format!("?{}", login_option::PRACTICE);
        }
        let client = Client::new(self.assets.clone(), options, self.now);
        self.clients
            .insert(peer, SimulatedClient { client, route: Route::default(), finished_at: None });
    }

    pub fn clients(&self) -> impl Iterator<Item = (SocketAddr, &Client)> {
        self.clients.iter().map(|(peer, simulated)| (*peer, &simulated.client))
    }

    /// The client is gone without a word.
    pub fn vanish(&mut self, peer: SocketAddr) -> Option<Client> {
        self.clients.remove(&peer).map(|simulated| simulated.client)
    }

    /// Holds the client's datagrams up, both ways, and then delivers them all at once.
    pub fn stall(&mut self, peer: SocketAddr, span: Duration) {
        self.clients.entry(peer).and_modify(|it| it.route.held_until = self.now + span);
    }

    /// Loses all of the client's datagrams, both ways, for a while.
    pub fn cut(&mut self, peer: SocketAddr, span: Duration) {
        self.clients.entry(peer).and_modify(|it| it.route.cut_until = [self.now + span; 2]);
    }

    pub fn cut_one_way(&mut self, peer: SocketAddr, direction: Direction, span: Duration) {
        let cut =
            |it: &mut SimulatedClient| it.route.cut_until[direction as usize] = self.now + span;
        self.clients.entry(peer).and_modify(cut);
    }

    /// The same client goes on from another address, as when a router forgets its port.
    pub fn move_client(&mut self, from: SocketAddr, to: SocketAddr) {
        let moved = self.clients.remove(&from);
        self.clients.extend(moved.map(|simulated| (to, simulated)));
    }

    /// Holds the server's process up while the clients run on. It then finds all that they sent.
    pub fn pause_server(&mut self, span: Duration) {
        let (began, end, mut waiting) = (self.now, self.now + span, Vec::new());
        while self.now < end {
            self.now = self.next_frame.min(end);
            while let Some(next) = self.in_flight.first_entry().filter(|it| it.key().0 <= self.now)
            {
                match next.get().1 {
                    Direction::ToServer => waiting.push(next.remove()),
                    Direction::ToClient => self.deliver_next(),
                }
            }
            if self.now == self.next_frame {
                self.run_frames();
            }
        }
        let _ = self.server.handle_input(began, Input::SkipTo(end));
        self.report_events();
        waiting.into_iter().for_each(|(peer, _, bytes)| self.inject(peer, &bytes));
    }

    /// Hands the server any bytes at once, whatever the conditions.
    pub fn inject(&mut self, peer: SocketAddr, bytes: &[u8]) {
        let mut replies = Vec::new();
        self.server.handle_datagram(self.now, peer, bytes, |to, it| replies.push((to, it.into())));
        self.report_events();
        self.report_datagram(peer, Direction::ToServer, bytes);
        self.dispatch(replies);
        self.probe.iter_mut().for_each(|probe| probe.note_datagram(peer, bytes));
        self.step_probe(self.now);
    }

    /// What has reached an address that has no client. Datagrams are kept from the first call on.
    pub fn collect(&mut self, peer: SocketAddr) -> Vec<Vec<u8>> {
        std::mem::take(self.mailboxes.entry(peer).or_default())
    }

    pub fn command(&mut self, command: AdminCommand) -> Result<Reply, CommandError> {
        self.input(Input::Command(command))
    }

    pub fn input(&mut self, input: Input) -> Result<Reply, CommandError> {
        let reply = self.server.handle_input(self.now, input);
        self.report_events();
        reply
    }

    pub fn run(&mut self, span: Duration) {
        let end = self.now + span;
        loop {
            let arrival = self.in_flight.first_key_value().map(|((at, _), _)| *at);
            let due = self.server.next_tick().min(self.next_frame);
            self.now = arrival.map_or(due, |at| at.min(due)).min(end);
            if self.now == self.server.next_tick() {
                self.tick();
            } else if Some(self.now) == arrival {
                self.deliver_next();
            } else if self.now == self.next_frame {
                self.run_frames();
            } else {
                return;
            }
        }
    }

    /// Runs frame by frame until `is_done`. Returns false if `most` passed first.
    #[must_use]
    pub fn run_until(&mut self, most: Duration, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        let end = self.now + most;
        while !is_done(self) {
            if self.now >= end {
                return false;
            }
            self.run(self.frame);
        }
        true
    }

    fn step_probe(&mut self, now: Moment) {
        if let Some(probe) = &mut self.probe {
            probe.step(&mut self.server, now);
            self.report_events();
        }
    }

    fn tick(&mut self) {
        self.step_probe(self.now.earlier_by(Duration::from_micros(1)));
        let mut sent = Vec::new();
        self.server.tick(|peer, bytes| sent.push((peer, bytes.into())));
        self.dispatch(sent);
        self.report_events();
    }

    fn run_frames(&mut self) {
        let (now, mut sent) = (self.now, Vec::new());
        self.next_frame = now + self.frame;
        for (&peer, SimulatedClient { client, finished_at, .. }) in &mut self.clients {
            let is_finished = matches!(client.state(), State::Left | State::Failed(_));
            if !is_finished || now.since(*finished_at.get_or_insert(now)) < LINGER {
                client.frame(now, |bytes| sent.push((peer, bytes.to_vec())));
            }
        }
        sent.into_iter().for_each(|(peer, bytes)| self.transmit(peer, Direction::ToServer, bytes));
    }

    fn dispatch(&mut self, from_server: Vec<(SocketAddr, Vec<u8>)>) {
        for (peer, bytes) in from_server {
            self.report_datagram(peer, Direction::ToClient, &bytes);
            self.transmit(peer, Direction::ToClient, bytes);
        }
    }

    fn transmit(&mut self, peer: SocketAddr, direction: Direction, bytes: Vec<u8>) {
        let (conditions, mut plain) = (self.conditions, Route::default());
        let route =
            self.clients.get_mut(&peer).map_or(&mut plain, |simulated| &mut simulated.route);
        if self.now < route.cut_until[direction as usize]
            || conditions.loses(&mut route.is_in_burst[direction as usize], &mut self.rng)
        {
            return;
        }
        let copy = (self.rng.f32() < conditions.doubling).then(|| bytes.clone());
        for bytes in copy.into_iter().chain([bytes]) {
            let jitter =
                Duration::from_micros(self.rng.u64(..=conditions.jitter.as_micros() as u64));
            let at = (self.now + conditions.latency + jitter).max(route.held_until);
            self.departures += 1;
            self.in_flight.insert((at, self.departures), (peer, direction, bytes));
        }
    }

    fn deliver_next(&mut self) {
        let Some((_, (peer, direction, bytes))) = self.in_flight.pop_first() else { return };
        if direction == Direction::ToServer {
            self.inject(peer, &bytes);
        } else if let Some(simulated) = self.clients.get_mut(&peer) {
            simulated.client.handle_datagram(self.now, &bytes);
        } else if let Some(mailbox) = self.mailboxes.get_mut(&peer) {
            mailbox.push(bytes);
        }
    }

    fn report_datagram(&mut self, peer: SocketAddr, direction: Direction, bytes: &[u8]) {
        if let Some(tap) = &mut self.tap {
            tap(&self.server, Observation::Datagram { at: self.now, peer, direction, bytes });
        }
    }

    fn report_events(&mut self) {
        let known = self.events.len();
        self.events.extend(self.server.events());
        if let Some(probe) = &mut self.probe {
            self.events[known..].iter().for_each(|event| probe.note_event(event));
        }
        if let Some(tap) = &mut self.tap {
            for event in &self.events[known..] {
                tap(&self.server, Observation::Event { at: self.now, event });
            }
        }
    }
}

impl Index<SocketAddr> for Network {
    type Output = Client;

    fn index(&self, peer: SocketAddr) -> &Client {
        &self.clients[&peer].client
    }
}

impl IndexMut<SocketAddr> for Network {
    fn index_mut(&mut self, peer: SocketAddr) -> &mut Client {
        &mut self.clients.get_mut(&peer).expect("a client has that address").client
    }
}
