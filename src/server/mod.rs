//! Joins the layers below: datagrams and time in, datagrams and events out.

mod admission;
mod calls;
mod connection;
mod event;
mod liveness;
mod orders;
mod progress;
mod receive;
mod status;
mod verdict;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

pub use calls::{RpcError, read_client_call};
pub use connection::ConnectionId;
pub use event::{Counters, DisconnectReason, Event};
use indexmap::IndexMap;
pub use liveness::Liveness;
pub use orders::{AdminCommand, CommandError, Reply};
pub use progress::{Progress, Stage};
pub use status::Status;
pub use verdict::Diagnosis;

use self::connection::{Connection, Standing};
use crate::base::{Moment, TokenBucket};
use crate::game::{ArenaId, BoundSettings, Mail, MatchEvent, MatchId, Matchmaker, Placement};
use crate::ue3::handshake::ChecksumLedger;
use crate::ue3::link::PacketBuffer;
use crate::ue3::wire::BitWriter;

/// How often pings are published and idle tables are swept.
const CHORES: Duration = Duration::from_secs(2);
const CHAT_LINES_KEPT: usize = 100;

/// What the server keeps across restarts.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PersistentState {
    pub checksums: ChecksumLedger,
    pub bans: BTreeSet<IpAddr>,
}

/// The whole server, without sockets or a clock.
///
/// Call [`Server::tick`] whenever the time has reached [`Server::next_tick`]. Between ticks, hand
/// it datagrams and orders, stamped with a time before the next tick. After each call, take its
/// [`Server::events`]. The same inputs always give the same bytes.
#[derive(Debug)]
pub struct Server {
    rules: Arc<BoundSettings>,
    memory: PersistentState,
    matchmaker: Matchmaker,
    connections: IndexMap<SocketAddr, Connection, foldhash::fast::RandomState>,
    /// Connections that are not admitted, those that never acked first and then the oldest.
    handshakes: BTreeMap<(bool, ConnectionId), SocketAddr>,
    wrong_keys: HashMap<IpAddr, TokenBucket>,
    last_connection: ConnectionId,
    is_closing: bool,
    now: Moment,
    next_tick: Moment,
    next_chores: Moment,
    counters: Counters,
    chat: VecDeque<status::ChatLine>,
    events: Vec<Event>,
    mail: Mail,
    heard: receive::Scratch,
    buffer: PacketBuffer,
    scratch: BitWriter,
}

impl Server {
    pub fn new(rules: Arc<BoundSettings>, memory: PersistentState, seed: u64) -> Self {
        let mut server = Self {
            matchmaker: Matchmaker::new(rules.clone(), seed),
            connections: IndexMap::default(),
            handshakes: BTreeMap::new(),
            wrong_keys: HashMap::new(),
            last_connection: ConnectionId(0),
            is_closing: false,
            now: Moment::START,
            next_tick: Moment::START + rules.config.tick(),
            next_chores: Moment::START + CHORES,
            counters: Counters::default(),
            chat: VecDeque::new(),
            events: Vec::new(),
            mail: Mail::default(),
            heard: receive::Scratch::default(),
            buffer: PacketBuffer::default(),
            scratch: BitWriter::default(),
            memory,
            rules: rules.clone(),
        };
        if !rules.config.reservations.is_empty() {
            let (party, placement) = (rules.config.reservations.clone(), Placement::default());
            let order = AdminCommand::Reserve { party, placement, standing: true };
            server
                .handle_command(Moment::START, order)
                .expect("the rulebook has checked these reservations");
        }
        server
    }

    /// For replaying one recording: host that one match, or none.
    pub fn confine_to(&mut self, only: Option<(MatchId, ArenaId)>) {
        self.matchmaker.confine_to(only);
    }

    pub fn rules(&self) -> &Arc<BoundSettings> {
        &self.rules
    }

    pub fn memory(&self) -> &PersistentState {
        &self.memory
    }

    #[cfg(feature = "harness")]
    pub fn counters(&self) -> &Counters {
        &self.counters
    }

    pub fn has_connections(&self) -> bool {
        !self.connections.is_empty()
    }

    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        self.events.drain(..)
    }

    /// Ticks lie on a fixed grid, so one that runs late does not delay the next.
    pub fn next_tick(&self) -> Moment {
        self.next_tick
    }

    pub fn tick(&mut self, mut transmit: impl FnMut(SocketAddr, &[u8])) {
        let now = self.next_tick;
        (self.now, self.next_tick) = (now, now + self.rules.config.tick());
        self.counters.ticks += 1;
        if now >= self.next_chores {
            self.next_chores = now.next_multiple_of(CHORES);
            self.do_chores();
        }
        for index in 0..self.connections.len() {
            self.watch(index);
        }
        self.matchmaker.tick(now, &mut self.mail);
        self.deliver_mail();
        let mut index = 0;
        while index < self.connections.len() {
            self.flush(index, &mut transmit);
            if self.connections[index].is_finished(now) {
                self.forget(index);
            } else {
                index += 1;
            }
        }
        self.matchmaker.end_tick();
    }

    fn do_chores(&mut self) {
        self.wrong_keys.retain(|_, tries| !tries.is_full(self.now));
        for connection in self.connections.values_mut() {
            connection.traffic.sample(self.now);
            if let Standing::Playing { place, .. } = connection.standing
                && let Some(game) = self.matchmaker.get_mut(place.in_match)
            {
                game.note_ping(place.seat, connection.link.round_trip(), self.now);
            }
        }
    }

    /// Reports a stall, and ends a connection that has overrun a deadline or a limit.
    fn watch(&mut self, index: usize) {
        let (connection, config) = (&mut self.connections[index], &self.rules.config);
        if matches!(connection.standing, Standing::Closing { .. }) {
            return;
        }
        let silence = connection.link.silence(self.now);
        if let Some(verdict) = connection.progress.check(self.now, silence, config.stall_seconds.0)
        {
            self.events.push(Event::Stalled { who: connection.who(), verdict });
        }
        if let Some(ending) = connection.overrun(&config.limits, self.now) {
            self.end(index, ending);
        }
    }

    fn flush(&mut self, index: usize, transmit: &mut impl FnMut(SocketAddr, &[u8])) {
        let Connection { peer, link, standing, traffic, progress, .. } =
            &mut self.connections[index];
        let send = |bytes: &[u8]| {
            self.counters.datagrams_out += 1;
            self.counters.bytes_out += bytes.len() as u64;
            traffic.note_sent(bytes.len());
            transmit(*peer, bytes);
        };
        match standing {
            Standing::Playing { place, view }
                if let Some(game) = self.matchmaker.get(place.in_match) =>
            {
                let waiting = view.calls_waiting();
                view.flush(
                    &game.world,
                    link,
                    self.now,
                    (&mut self.buffer, &mut self.scratch),
                    send,
                );
                if view.calls_waiting() < waiting {
                    progress.reach(Stage::Possessed, self.now);
                }
            }
            _ => link.flush(self.now, &mut self.buffer, send),
        }
    }

    fn deliver_mail(&mut self) {
        for (peer, call) in self.mail.calls.drain(..) {
            if let Some(Connection { standing: Standing::Playing { view, .. }, .. }) =
                self.connections.get_mut(&peer)
            {
                view.call(call);
            }
        }
        for (in_match, news) in self.mail.news.drain(..) {
            if let MatchEvent::Chat { speaker, text, team } = news.clone() {
                if self.chat.len() == CHAT_LINES_KEPT {
                    self.chat.pop_front();
                }
                let seconds = self.now.elapsed().as_secs();
                self.chat.push_back(status::ChatLine { in_match, seconds, speaker, text, team });
            }
            self.events.push(Event::Match { id: in_match, news });
        }
    }
}
