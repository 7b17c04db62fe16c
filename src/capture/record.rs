//! Sorts a server's datagrams into one recording a match. It only copies, so it is cheap enough for
//! the tick; encoding and writing happen elsewhere.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use super::header::{RecordedCommand, RecordedState};
use super::worth::Worth;
use crate::base::Moment;
use crate::connection::ConnectionEvent::{Closed, NeedsGame, Opened, Removed};
use crate::connection::{DisconnectReason, PersistentState, Restriction, RestrictionKind};
use crate::gameplay::Phase;
use crate::matches::{ArenaId, BoundSettings, MatchEvent, MatchId};
use crate::rules::GamePart;
use crate::server::{AdminCommand, Event, Server};
use crate::settings::config::Config;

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
    RecordedCommand(Option<RecordingId>, RecordedCommand),
    GamePart(RecordingId, GamePart),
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
                self.add_ban(RecordingId::Unseated, now, who.peer.ip());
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
                self.entries.push(Entry::Begin(
                    RecordingId::Match(*id),
                    *arena,
                    RecordedState::of(server.persistent_state(), &server.settings().config),
                ));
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
            Event::Match { id, event: MatchEvent::Rebound } => {
                self.entries.push(Entry::Rebound(RecordingId::Match(*id)))
            }
            Event::Commanded { at, command, in_match } => {
                self.note_command(*at, command, *in_match, server)
            }
            // A recording has no list of the members, but just the names that were refused.
            Event::NameRefused { at, name } => {
                let command = AdminCommand::ProtectNames { names: vec![name.clone()], is_on: true };
                self.add_command(Some(RecordingId::Unseated), *at, command);
            }
            Event::SeatBanned { in_match, address } => {
                self.add_ban(RecordingId::Match(*in_match), now, *address)
            }
            Event::Match { id, event: MatchEvent::Muted { address, name } } => {
                let (address, name) = ((*address).into(), Some(name.clone()));
                let mute = Restriction { name: name.clone(), ..Restriction::of(address) };
                let commands = [
                    AdminCommand::Restrict(RestrictionKind::Mute, mute),
                    AdminCommand::Unmute { address, name },
                ];
                self.add_for_an_instant(RecordingId::Match(*id), now, commands);
            }
            _ => {}
        }
    }

    fn note_command(
        &mut self,
        at: Moment,
        command: &AdminCommand,
        in_match: Option<MatchId>,
        server: &Server,
    ) {
        use AdminCommand::*;
        let only = match (command, in_match) {
            (&Reload { at_once, .. }, _) => {
                return self.entries.push(Entry::Reload {
                    at,
                    settings: server.settings().clone(),
                    at_once,
                });
            }
            // These name people of other matches, so they are recorded only where they act.
            (
                ProtectNames { .. }
                | Restrict(..)
                | Ban { .. }
                | Unban { .. }
                | Unmute { .. }
                | Expire(_),
                _,
            ) => return,
            (Kick { .. }, None) => Some(RecordingId::Unseated),
            _ => in_match.map(RecordingId::Match),
        };
        self.add_command(only, at, command.clone());
    }

    fn add_command(&mut self, only: Option<RecordingId>, at: Moment, command: AdminCommand) {
        let recorded = RecordedCommand { at, command: Some(command), game: None };
        self.entries.push(Entry::RecordedCommand(only, recorded));
    }

    fn add_ban(&mut self, id: RecordingId, at: Moment, address: IpAddr) {
        let address = address.into();
        self.add_for_an_instant(
            id,
            at,
            [AdminCommand::Ban { address }, AdminCommand::Unban { address, name: None }],
        );
    }

    /// The datagram that has met the restriction falls between the two commands.
    fn add_for_an_instant(
        &mut self,
        id: RecordingId,
        at: Moment,
        [impose, lift]: [AdminCommand; 2],
    ) {
        self.add_command(Some(id), at, impose);
        self.add_command(Some(id), at + Duration::from_micros(1), lift);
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
