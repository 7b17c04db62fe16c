//! The whole server under a seed's worth of packet loss and churn, held to its invariants:
//! reliable data arrives once and in order, no reference precedes its channel (the headless client
//! is strict), budgets hold, honest moves stand, every client converges, and no seat leaks.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

use super::audit::{BudgetAudit, disagreement};
use super::network::{LinkConditions, Network};
use crate::base::{Moment, Seconds};
use crate::client::{ClientEvent, Failure, MoveMode, Options, State};
use crate::connection::ConnectionEvent;
use crate::connection::DisconnectReason;
use crate::matches::MatchEvent;
use crate::server::Event;
use crate::settings::Sources;
use crate::ue3::wire::{PACKET_ID_BITS, SEQUENCE_BITS};

const STEP: Duration = Duration::from_millis(100);
/// Every seed that is a multiple of this runs until packet ids and sequences have wrapped.
pub const WRAPPING_SEEDS: u64 = 50;

/// Runs one seed. An error names it.
pub fn run_seed(seed: u64) -> Result<()> {
    let run = || {
        let mut rng = Rng::with_seed(seed);
        if seed.is_multiple_of(WRAPPING_SEEDS) {
            return run_past_wraps(seed, &mut rng);
        }
        let mut churn = Churn::new(draw_sources(&mut rng), seed)?;
        (churn.network.conditions, churn.crowd) = (draw_conditions(&mut rng), rng.usize(2..=6));
        churn.run(Duration::from_secs(rng.u64(8..20)))?;
        churn.settle()?;
        churn.empty()
    };
    run().with_context(|| format!("seed {seed}"))
}

fn run_past_wraps(seed: u64, rng: &mut Rng) -> Result<()> {
    let mut sources = Sources::default();
    sources.config.tick_rate = 240;
    let mut churn = Churn::new(sources, seed)?;
    (churn.network.conditions, churn.network.frame) =
        (draw_conditions(rng), Duration::from_millis(4));
    (churn.crowd, churn.fault_rate, churn.chat_rate, churn.netspeeds) = (2, 0.0, 1.0, &[100_000]);
    let has_wrapped = |churn: &Churn| {
        churn.people.iter().all(|person| {
            let link = &churn.network[person.peer].link;
            let ids = link.first_in_flight().min(link.newest_received().unwrap_or_default());
            ids.0 > (1 << PACKET_ID_BITS) + 500 && person.said > (1 << SEQUENCE_BITS) + 50
        })
    };
    while churn.people.is_empty() || !has_wrapped(&churn) {
        churn.run(Duration::from_secs(1))?;
    }
    churn.settle()?;
    churn.empty()
}

fn draw_sources(rng: &mut Rng) -> Sources {
    let mut sources = Sources::default();
    let config = &mut sources.config;
    (config.seats, config.bots) = (Some(rng.usize(2..=6)), rng.usize(..2));
    (config.grace_seconds, config.time_limit_seconds) =
        (Seconds::new(rng.u64(..8)), Seconds::new(rng.u64(2..20)));
    (config.countdown_seconds, config.intermission_seconds) = (Seconds::new(1), Seconds::new(1));
    sources
}

pub(super) fn draw_conditions(rng: &mut Rng) -> LinkConditions {
    let latency = Duration::from_millis(rng.u64(5..150));
    LinkConditions {
        latency,
        jitter: latency.mul_f32(rng.f32() * 2.0),
        loss: rng.u8(0..=4) as f32 / 10.0,
        burst: rng.u8(1..=4).into(),
        doubling: rng.f32() * 0.2,
    }
}

struct Person {
    peer: SocketAddr,
    name: String,
    /// Unique to this run of the client; its chat lines are `chat_id number`.
    chat_id: u32,
    said: u32,
    /// The last number received, by `chat_id`.
    received: BTreeMap<u32, u32>,
    stalled_until: Moment,
}

/// A crowd that walks, chats, stalls, restarts, quits and is replaced.
pub struct Churn {
    pub network: Network,
    pub crowd: usize,
    /// The chance, for each person ten times a second, of a fault and of a chat line.
    pub fault_rate: f32,
    pub chat_rate: f32,
    /// Clients that have been started.
    pub visits: u32,
    netspeeds: &'static [u32],
    people: Vec<Person>,
    /// The last number that reached the server, by `chat_id`.
    relayed: BTreeMap<u32, u32>,
    audit: Rc<RefCell<BudgetAudit>>,
    rng: Rng,
}

impl Churn {
    pub fn new(mut sources: Sources, seed: u64) -> Result<Self> {
        let limits = &mut sources.config.limits;
        (limits.chat_lines_a_minute, limits.chat_burst) = (100_000, 1000);
        let mut network = Network::new(sources, seed)?;
        Ok(Self {
            audit: BudgetAudit::attach(&mut network),
            network,
            crowd: 2,
            fault_rate: 0.015,
            chat_rate: 0.1,
            visits: 0,
            netspeeds: &[2500, 5000, 15_000, 100_000],
            people: Vec::new(),
            relayed: BTreeMap::new(),
            rng: Rng::with_seed(!seed),
        })
    }

    pub fn run(&mut self, span: Duration) -> Result<()> {
        let end = self.network.now() + span;
        while self.network.now() < end {
            if self.people.len() < self.crowd {
                let peer = self.network.fresh_address();
                self.arrive(peer, format!("Guest {}", self.visits));
            }
            for position in (0..self.people.len()).rev() {
                if self.rng.f32() < self.chat_rate {
                    self.chat(position);
                }
                if self.rng.f32() < self.fault_rate {
                    self.inject_fault(position);
                }
            }
            self.step()?;
        }
        Ok(())
    }

    /// Everyone stands still, in the same conditions, until all agree and have got a last line.
    pub fn settle(&mut self) -> Result<()> {
        self.wait_for(|churn| {
            let is_out = |person: &&Person| !churn.network[person.peer].is_walking();
            churn.people.iter().find(is_out).map(|it| format!("{} never got in", it.peer))
        })?;
        for position in 0..self.people.len() {
            self.network[self.people[position].peer].movement.mode = MoveMode::Standing;
            self.chat(position);
        }
        self.wait_for(|churn| churn.missing_line().or_else(|| disagreement(&churn.network)))?;
        self.people.iter().for_each(|it| self.network[it.peer].movement.mode = MoveMode::Circling);
        Ok(())
    }

    /// Everyone goes, and then nothing may be left.
    pub fn empty(&mut self) -> Result<()> {
        self.people.drain(..).for_each(|person| drop(self.network.vanish(person.peer)));
        let config = &self.network.server.settings().config;
        let longest = config.limits.load_seconds.0 + config.grace_seconds.0 + STEP * 100;
        self.network.frame = longest;
        self.network.run(longest);
        self.step()?;
        let status = self.network.server.status();
        ensure!(status.matches.is_empty(), "seats leaked: {:?}", status.matches);
        ensure!(!self.network.server.has_connections() && status.handshakes == 0, "links leaked");
        Ok(())
    }

    fn wait_for(&mut self, lack: impl Fn(&Self) -> Option<String>) -> Result<()> {
        let end = self.network.now() + Duration::from_secs(120);
        while let Some(lack) = lack(self) {
            ensure!(self.network.now() < end, "no convergence: {lack}");
            (0..3).try_for_each(|_| self.step())?;
        }
        Ok(())
    }

    fn missing_line(&self) -> Option<String> {
        let links = self.network.server.status().connections;
        let match_of = |it: &Person| links.iter().find(|link| link.address == it.peer)?.in_match;
        self.people.iter().find_map(|listener| {
            let mut near = self.people.iter().filter(|it| match_of(it) == match_of(listener));
            let speaker = near.find(|it| listener.received.get(&it.chat_id) != Some(&it.said))?;
            Some(format!("{} missed the last line of {}", listener.peer, speaker.peer))
        })
    }

    fn arrive(&mut self, peer: SocketAddr, name: String) {
        let netspeed = self.netspeeds[self.rng.usize(..self.netspeeds.len())];
        let load_time = Duration::from_millis(self.rng.u64(..1500));
        let url_options = format!("?Name={name}");
        let options = Options { url_options, netspeed, load_time, ..Options::default() };
        self.network.join_from(peer, options);
        self.audit.borrow_mut().netspeeds.insert(peer, netspeed);
        self.visits += 1;
        let (chat_id, received, stalled_until) = (self.visits, BTreeMap::new(), Moment::START);
        self.people.push(Person { peer, name, chat_id, said: 0, received, stalled_until });
    }

    fn depart(&mut self, position: usize) -> Person {
        let person = self.people.swap_remove(position);
        self.network.vanish(person.peer);
        self.audit.borrow_mut().netspeeds.remove(&person.peer);
        self.relayed.remove(&person.chat_id);
        person
    }

    fn chat(&mut self, position: usize) {
        let person = &mut self.people[position];
        let line = format!("{} {}", person.chat_id, person.said + 1);
        person.said += u32::from(self.network[person.peer].say(&line, false));
    }

    fn inject_fault(&mut self, position: usize) {
        let (peer, now) = (self.people[position].peer, self.network.now());
        let span = Duration::from_millis(self.rng.u64(100..4000));
        // Datagrams carry no session, so a port is used again only once the old ones have landed.
        let can_reuse_port =
            self.network[peer].movement.moves > 200 && now > self.people[position].stalled_until;
        match self.rng.u8(..8) {
            0 | 1 => {
                self.network.stall(peer, span);
                self.people[position].stalled_until = now + Duration::from_secs(5);
            }
            2 => self.network.cut(peer, span),
            3 => self.network.pause_server(span),
            4 if can_reuse_port => {
                let name = self.depart(position).name;
                self.arrive(peer, name);
            }
            4 | 5 => self.restart_on_new_port(position),
            6 => {
                // It goes in the next step, so its close may well be lost.
                self.network[peer].leave();
            }
            _ => drop(self.depart(position)),
        }
    }

    fn restart_on_new_port(&mut self, position: usize) {
        let Person { mut peer, name, .. } = self.depart(position);
        peer.set_port(peer.port() + 1);
        self.arrive(peer, name);
    }

    fn step(&mut self) -> Result<()> {
        self.network.run(STEP);
        for event in std::mem::take(&mut self.network.events) {
            self.check_event(event)?;
        }
        for position in (0..self.people.len()).rev() {
            let Person { peer, received, .. } = &mut self.people[position];
            let client = &mut self.network[*peer];
            for event in client.events() {
                if let ClientEvent::Chat { text, .. } = event {
                    follow(received, &text).with_context(|| format!("at {peer}"))?;
                }
            }
            // Speakers are numbered in order, so those that are long gone come first.
            while received.len() > 256 {
                received.pop_first();
            }
            ensure!(client.movement.corrections == 0, "honest {peer} was corrected");
            match client.state() {
                State::Left => drop(self.depart(position)),
                // Ten seconds of HELLOs can all be lost.
                State::Failed(Failure::NoAnswer) => self.restart_on_new_port(position),
                State::Failed(failure) => bail!("{peer} failed: {failure}"),
                _ => {}
            }
        }
        let counters = self.network.server.counters();
        ensure!(counters.payloads_unreadable == 0, "an honest payload was unreadable");
        self.audit.borrow_mut().breach.take().map_or(Ok(()), |breach| bail!(breach))
    }

    fn check_event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Match { event: MatchEvent::Chat { text, .. }, .. } => {
                let (chat_id, _) = parse_line(&text)?;
                if self.people.iter().any(|it| it.chat_id == chat_id) {
                    self.relayed.entry(chat_id).or_insert(0);
                    follow(&mut self.relayed, &text).context("at the server")?;
                }
            }
            Event::Connection(ConnectionEvent::Closed { who, reason }) => {
                let is_present = self.people.iter().any(|it| it.peer == who.peer);
                let is_fair =
                    matches!(reason, DisconnectReason::Quit | DisconnectReason::Restarted);
                ensure!(is_fair || !is_present, "{who} was dropped: {reason}");
            }
            _ => {}
        }
        Ok(())
    }
}

fn parse_line(text: &str) -> Result<(u32, u32)> {
    let (chat_id, number) = text.split_once(' ').with_context(|| format!("garbled: {text:?}"))?;
    Ok((chat_id.parse()?, number.parse()?))
}

/// A listener may come in anywhere, but from there on no line is skipped or repeated.
fn follow(received: &mut BTreeMap<u32, u32>, text: &str) -> Result<()> {
    let (chat_id, number) = parse_line(text)?;
    let before = received.insert(chat_id, number);
    ensure!(before.is_none_or(|it| it + 1 == number), "line {text:?} came after {before:?}");
    Ok(())
}
