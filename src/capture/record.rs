//! Sorts a server's datagrams into one recording a match. It only copies, so it is cheap enough for
//! the tick; encoding and writing happen elsewhere.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use super::header::{RecordedInput, RecordedState};
use super::worth::Worth;
use crate::base::Moment;
use crate::connection::ConnectionEvent::{Closed, NeedsGame, Opened, Removed};
use crate::connection::{DisconnectReason, PersistentState};
use crate::geometry::TouchedSolids;
use crate::matches::{ArenaId, BoundSettings, MatchEvent, MatchId};
use crate::rules::GamePart;
use crate::server::{AdminCommand, Event, Input, Server};
use crate::settings::config::Config;
use crate::sim::Phase;

/// A connection that has had no seat for this many datagrams is taken never to get one.
const MAX_HELD: usize = 64;

/// A match's recording, or the one for the connections that never got a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RecordingId {
    Unseated,
    Match(MatchId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    pub at: Moment,
    pub peer: SocketAddr,
    pub to_server: bool,
    pub bytes: Vec<u8>,
}

#[derive(Debug)]
pub enum Entry {
    Begin(RecordingId, ArenaId, RecordedState),
    /// For all of them. Each is given the part of the settings that concerns its arena.
    Reload {
        at: Moment,
        settings: Arc<BoundSettings>,
        at_once: bool,
    },
    /// The match has taken the settings of the last reload.
    Rebound(RecordingId),
    Datagram(RecordingId, Recorded),
    /// The connection has ended.
    Gone(RecordingId, SocketAddr),
    /// Datagrams are missing here, from all of them.
    Gap,
    /// Without an id, for all of them.
    Input(Option<RecordingId>, RecordedInput),
    GamePart(RecordingId, GamePart),
    Solids(RecordingId, TouchedSolids),
    /// The recording is worth this much from now on.
    Worth(RecordingId, Worth),
    End(RecordingId),
}

#[derive(Debug)]
enum Route {
    Undecided(Vec<Recorded>),
    To(RecordingId),
}

#[derive(Debug, Default)]
struct Users {
    connections: usize,
    is_closed: bool,
    has_been_joined: bool,
    has_been_live: bool,
}

/// For an incoming datagram, give it the events that the datagram caused and then the datagram.
/// For a tick, give it the datagrams and then the events.
#[derive(Debug)]
pub struct Recorder {
    routes: HashMap<SocketAddr, Route>,
    users: HashMap<MatchId, Users>,
    entries: Vec<Entry>,
}

impl Recorder {
    pub fn new(state: &PersistentState, config: &Config) -> Self {
        let entries = vec![Entry::Begin(
            RecordingId::Unseated,
            ArenaId::default(),
            RecordedState::of(state, config),
        )];
        Self { routes: HashMap::new(), users: HashMap::new(), entries }
    }

    /// Garbage from an address without a connection is not recorded.
    pub fn note_datagram(&mut self, at: Moment, peer: SocketAddr, to_server: bool, bytes: &[u8]) {
        let recorded = || Recorded { at, peer, to_server, bytes: bytes.into() };
        match self.routes.get_mut(&peer) {
            Some(Route::To(id)) => self.entries.push(Entry::Datagram(*id, recorded())),
            Some(Route::Undecided(held)) => {
                held.push(recorded());
                if held.len() >= MAX_HELD {
                    self.route(peer, RecordingId::Unseated);
                }
            }
            None => {}
        }
    }

    pub fn note_event(&mut self, event: &Event, server: &Server) {
        let now = server.uptime();
        match event {
            Event::Connection(Opened { peer }) => {
                drop(self.routes.insert(*peer, Route::Undecided(Vec::new())))
            }
            Event::Match { id: in_match, event: MatchEvent::Seated { peer } } => {
                self.users.entry(*in_match).or_default().connections += 1;
                self.route(*peer, RecordingId::Match(*in_match));
            }
            // A flood of HELLOs would otherwise fill the folder.
            Event::Connection(Closed { who, reason: DisconnectReason::Evicted }) => {
                drop(self.routes.remove(&who.peer))
            }
            Event::Connection(Closed { who, reason: DisconnectReason::Banned })
                if who.name.is_none() =>
            {
                self.route(who.peer, RecordingId::Unseated);
                self.add_input(
                    Some(RecordingId::Unseated),
                    now,
                    Input::MetBan { address: who.peer.ip() },
                );
            }
            Event::Connection(NeedsGame { who } | Closed { who, .. }) if who.name.is_none() => {
                self.route(who.peer, RecordingId::Unseated)
            }
            Event::Connection(Removed { peer }) => {
                let Some(Route::To(id)) = self.routes.remove(peer) else { return };
                self.entries.push(Entry::Gone(id, *peer));
                if let RecordingId::Match(id) = id {
                    self.update(id, |users| users.connections -= 1);
                }
            }
            Event::Match { id, event: MatchEvent::Opened(arena) } => {
                self.begin(*id, *arena, server)
            }
            Event::Match { id, event: MatchEvent::Phase(Phase::Closed) } => {
                self.update(*id, |users| users.is_closed = true)
            }
            Event::Match { id, event: MatchEvent::Joined { .. } } => {
                self.note_progress(*id, |users| users.has_been_joined = true)
            }
            Event::Match { id, event: MatchEvent::Phase(Phase::Live { .. }) } => {
                self.note_progress(*id, |users| users.has_been_live = true)
            }
            Event::Match { id, event: MatchEvent::GamePartUsed(part) } => {
                self.entries.push(Entry::GamePart(RecordingId::Match(*id), part.clone()))
            }
            Event::Match { id, event: MatchEvent::SolidsTouched(solids) } => {
                self.entries.push(Entry::Solids(RecordingId::Match(*id), solids.clone()))
            }
            Event::Match { id, event: MatchEvent::Rebound } => {
                self.entries.push(Entry::Rebound(RecordingId::Match(*id)))
            }
            // Whoever mends the bug needs this recording.
            Event::Match { id, event: MatchEvent::Failed(_) } => {
                self.entries.push(Entry::Worth(RecordingId::Match(*id), Worth::Played))
            }
            Event::Input { at, input, in_match } => self.note_input(*at, input, *in_match, server),
            Event::NameRefused { at, name } => {
                self.add_input(
                    Some(RecordingId::Unseated),
                    *at,
                    Input::MetMembersName(name.clone()),
                );
            }
            &Event::SeatBanned { in_match, address } => {
                self.add_input(Some(RecordingId::Match(in_match)), now, Input::MetBan { address });
            }
            &Event::Match { id, event: MatchEvent::Muted { address, ref name } } => {
                self.add_input_before_tick(id, now, Input::MetMute { address, name: name.clone() });
            }
            _ => {}
        }
    }

    fn begin(&mut self, id: MatchId, arena: ArenaId, server: &Server) {
        let mut state = RecordedState::of(server.persistent_state(), &server.settings().config);
        let offset = server.tick_offset(id).filter(|offset| !offset.is_zero());
        state.tick_offset_microseconds = offset.map(|offset| offset.as_micros() as u64);
        self.entries.push(Entry::Begin(RecordingId::Match(id), arena, state));
    }

    fn note_input(
        &mut self,
        at: Moment,
        input: &Input,
        in_match: Option<MatchId>,
        server: &Server,
    ) {
        use AdminCommand::*;
        let of_match = in_match.map(RecordingId::Match);
        let only = match input {
            &Input::Command(Reload { at_once, .. }) => {
                return self.entries.push(Entry::Reload {
                    at,
                    settings: server.settings().clone(),
                    at_once,
                });
            }
            // These name people of other matches, so they are recorded only where they act.
            Input::Command(
                ProtectNames { .. } | Restrict(..) | Unban { .. } | Unmute { .. } | Expire(_),
            )
            | Input::MetBan { .. }
            | Input::MetMute { .. }
            | Input::MetMembersName(_) => return,
            Input::Command(Kick { .. }) => of_match.or(Some(RecordingId::Unseated)),
            Input::Command(Drain { .. } | Shutdown) | Input::SkipTo(_) => None,
            Input::Command(
                Reserve { .. }
                | Place(_)
                | AddBot { .. }
                | Release { .. }
                | Withdraw { .. }
                | Announce { .. }
                | Start { .. }
                | End { .. }
                | Set { .. }
                | Call { .. }
                | Spawn { .. }
                | Destroy { .. }
                | Teleport { .. }
                | Show { .. },
            )
            | Input::Character { .. }
            | Input::CarryOver(_) => of_match,
        };
        self.add_input(only, at, input.clone());
    }

    fn add_input(&mut self, only: Option<RecordingId>, at: Moment, input: Input) {
        self.entries.push(Entry::Input(only, RecordedInput { at, input: Some(input), game: None }));
    }

    /// For what a match has met in the tick at `now`, whose datagrams are noted already.
    fn add_input_before_tick(&mut self, id: MatchId, now: Moment, input: Input) {
        let is_of_tick = |entry: &Entry| matches!(entry, Entry::Datagram(_, recorded) if !recorded.to_server && recorded.at == now);
        let position = self.entries.iter().position(is_of_tick).unwrap_or(self.entries.len());
        let at = now.earlier_by(Duration::from_micros(1));
        let input = RecordedInput { at, input: Some(input), game: None };
        self.entries.insert(position, Entry::Input(Some(RecordingId::Match(id)), input));
    }

    /// For entries that cannot be written yet.
    pub fn put_back_without_datagrams(&mut self, mut entries: Vec<Entry>) {
        entries.retain(|it| !matches!(it, Entry::Datagram(..) | Entry::Gap));
        entries.push(Entry::Gap);
        self.entries.splice(..0, entries);
    }

    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }

    fn route(&mut self, peer: SocketAddr, id: RecordingId) {
        if let Some(Route::Undecided(held)) = self.routes.insert(peer, Route::To(id)) {
            self.entries.extend(held.into_iter().map(|recorded| Entry::Datagram(id, recorded)));
        }
    }

    fn note_progress(&mut self, id: MatchId, change: impl FnOnce(&mut Users)) {
        let users = self.users.entry(id).or_default();
        change(users);
        if users.has_been_joined {
            let worth = if users.has_been_live { Worth::Played } else { Worth::Unplayed };
            self.entries.push(Entry::Worth(RecordingId::Match(id), worth));
        }
    }

    /// A closed match's recording runs on until the last FAILURE to its players has been acked.
    fn update(&mut self, id: MatchId, change: impl FnOnce(&mut Users)) {
        let users = self.users.entry(id).or_default();
        change(users);
        if users.is_closed && users.connections == 0 {
            self.users.remove(&id);
            self.entries.push(Entry::End(RecordingId::Match(id)));
        }
    }
}
