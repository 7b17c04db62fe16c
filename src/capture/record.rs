//! Sorts a server's datagrams into one recording a match. It only copies, so it is cheap enough for
//! the tick; encoding and writing happen elsewhere.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use super::RecordedCommand;
use crate::base::Moment;
use crate::connection::ConnectionEvent::{Closed, NeedsGame, Opened, Removed};
use crate::connection::{DisconnectReason, PersistentState};
use crate::gameplay::Phase;
use crate::matches::{ArenaId, BoundSettings, MatchEvent, MatchId};
use crate::rules::GamePart;
use crate::server::{AdminCommand, Event, Server};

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
    Begin(RecordingId, ArenaId, PersistentState),
    /// For all of them. Each is given the part of the settings that concerns its arena.
    Reload {
        at: Moment,
        settings: Arc<BoundSettings>,
        at_once: bool,
    },
    /// The match has taken the settings of the last reload.
    Rebound(RecordingId),
    Datagram(RecordingId, Recorded),
    /// Without an id, for all of them.
    RecordedCommand(Option<RecordingId>, RecordedCommand),
    GamePart(RecordingId, GamePart),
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
    pub fn new(state: &PersistentState) -> Self {
        let entries = vec![Entry::Begin(RecordingId::Unseated, ArenaId::default(), state.clone())];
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
            Event::Connection(NeedsGame { who } | Closed { who, .. }) if who.name.is_none() => {
                self.route(who.peer, RecordingId::Unseated)
            }
            Event::Connection(Removed { peer }) => {
                if let Some(Route::To(RecordingId::Match(id))) = self.routes.remove(peer) {
                    self.update(id, |users| users.connections -= 1);
                }
            }
            Event::Match { id, event: MatchEvent::Opened(arena) } => {
                self.entries.push(Entry::Begin(
                    RecordingId::Match(*id),
                    *arena,
                    server.persistent_state().clone(),
                ));
            }
            Event::Match { id, event: MatchEvent::Phase(Phase::Closed) } => {
                self.update(*id, |users| users.is_closed = true)
            }
            Event::Match { id, event: MatchEvent::GamePartUsed(part) } => {
                self.entries.push(Entry::GamePart(RecordingId::Match(*id), part.clone()))
            }
            Event::Match { id, event: MatchEvent::Rebound } => {
                self.entries.push(Entry::Rebound(RecordingId::Match(*id)))
            }
            Event::Commanded { at, command, .. }
                if let AdminCommand::Reload { at_once, .. } = **command =>
            {
                self.entries.push(Entry::Reload {
                    at: *at,
                    settings: server.settings().clone(),
                    at_once,
                });
            }
            // A recording has no list of the members, but just the names that were refused.
            Event::Commanded { command, .. }
                if matches!(**command, AdminCommand::ProtectNames { .. }) => {}
            Event::NameRefused { at, name } => {
                let command =
                    Some(AdminCommand::ProtectNames { names: vec![name.clone()], is_on: true });
                self.entries.push(Entry::RecordedCommand(
                    Some(RecordingId::Unseated),
                    RecordedCommand { at: *at, command, game: None },
                ));
            }
            Event::Commanded { at, command, in_match } => {
                self.entries.push(Entry::RecordedCommand(
                    in_match.map(RecordingId::Match),
                    RecordedCommand { at: *at, command: Some((**command).clone()), game: None },
                ));
            }
            _ => {}
        }
    }

    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }

    fn route(&mut self, peer: SocketAddr, id: RecordingId) {
        if let Some(Route::Undecided(held)) = self.routes.insert(peer, Route::To(id)) {
            self.entries.extend(held.into_iter().map(|recorded| Entry::Datagram(id, recorded)));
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
