//! The state of the whole server.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use super::event::ScriptErrorRecord;
use super::history::{ChatRecord, Departure, History};
use super::matchmaker::{Matchmaker, RecordedMatch};
use super::routes::Routes;
use super::strays::Strays;
use super::{AdminCommand, Event, Placement, SeatPlan};
use crate::base::{AddressRange, Moment, NameKey, TokenBucket};
use crate::connection::{
    Connection, ConnectionEvent, ConnectionId, Context, DisconnectReason, PersistentState,
    ReportedCalls,
};
use crate::matches::{Arena, BoundSettings, Match, MatchEvent, MatchId, MatchOutput, SeatRef};
use crate::rules::{HandlerReport, MAX_REPORTED_ERRORS};
use crate::settings::config::SeatId;

/// The whole server, without sockets or a clock.
///
/// Call [`Server::tick`] whenever the time has reached [`Server::next_tick`]. Between ticks, hand
/// it datagrams and commands, stamped with a time before the next tick. After each call, take its
/// [`Server::events`]. The same inputs always give the same bytes.
#[derive(Debug)]
pub struct Server {
    pub(super) settings: Arc<BoundSettings>,
    pub(super) context: Context,
    pub(super) seed: u64,
    pub(super) matchmaker: Matchmaker,
    pub(super) routes: Routes,
    pub(super) strays: Strays,
    /// By network, how many more wrong session keys it may try.
    pub(super) wrong_keys: HashMap<IpAddr, TokenBucket>,
    pub(super) protected_names: HashSet<NameKey>,
    /// As last reported.
    pub(super) reservations: HashMap<MatchId, SeatPlan>,
    pub(super) last_connection: ConnectionId,
    pub(super) is_shutting_down: bool,
    /// In a replay, the bans that last for the present instant.
    pub(super) replayed_bans: Vec<AddressRange>,
    /// In a replay, the mutes that last until the next tick has read the inboxes.
    pub(super) replayed_mutes: Vec<AddressRange>,
    /// How far game time is behind real time.
    pub(super) paused: Duration,
    pub(super) history: History,
    pub(super) broadcasts: u64,
    /// Since the rules last changed.
    pub(super) script_errors: Vec<ScriptErrorRecord>,
    pub(super) events: Vec<Event>,
}

impl Server {
    pub fn new(settings: Arc<BoundSettings>, state: PersistentState, seed: u64) -> Self {
        let party = settings.config.reservations.clone();
        let mut server = Self {
            context: Context::new(settings.unbound.clone(), state),
            matchmaker: Matchmaker::new(settings.clone(), seed),
            seed,
            routes: Routes::default(),
            strays: Strays::default(),
            wrong_keys: HashMap::new(),
            protected_names: HashSet::new(),
            reservations: HashMap::new(),
            last_connection: ConnectionId(0),
            is_shutting_down: false,
            replayed_bans: Vec::new(),
            replayed_mutes: Vec::new(),
            paused: Duration::ZERO,
            history: History::default(),
            broadcasts: 0,
            script_errors: Vec::new(),
            events: Vec::new(),
            settings,
        };
        if !party.is_empty() {
            let command = AdminCommand::Reserve {
                party,
                placement: Placement::default(),
                is_permanent: true,
            };
            server
                .handle_command(Moment::START, command)
                .expect("binding has checked these reservations");
        }
        server
    }

    /// For replaying one recording: host that one match, or none.
    pub fn confine_to(&mut self, only: Option<RecordedMatch>) {
        self.matchmaker.confine_to(only);
    }

    /// Changes nothing that is sent.
    pub fn report_calls(&mut self, which: ReportedCalls) {
        self.context.reported_calls = which;
    }

    pub fn settings(&self) -> &Arc<BoundSettings> {
        &self.settings
    }

    pub fn persistent_state(&self) -> &PersistentState {
        &self.context.state
    }

    #[cfg(feature = "harness")]
    pub fn counters(&self) -> &crate::connection::Counters {
        &self.context.counters
    }

    #[cfg(feature = "harness")]
    pub fn rules_memory_bytes(&self) -> usize {
        self.matchmaker.matches().map(crate::matches::Match::rules_memory_bytes).sum()
    }

    /// The address's connection, with the arena of its match if it has a seat.
    pub fn connection(&self, peer: SocketAddr) -> Option<(&Connection, Option<&Arena>)> {
        let Some(SeatRef { in_match, seat }) = self.routes.seat_of(peer) else {
            return Some((self.routes.unseated_at(peer)?, None));
        };
        let the_match = self.matchmaker.get(in_match).ok()?;
        Some((the_match.seat(seat)?.connection()?, Some(the_match.arena())))
    }

    pub fn seat_of(&self, peer: SocketAddr) -> Option<(&Match, SeatId)> {
        let SeatRef { in_match, seat } = self.routes.seat_of(peer)?;
        Some((self.matchmaker.get(in_match).ok()?, seat))
    }

    pub fn matches(&self) -> impl Iterator<Item = &Match> {
        self.matchmaker.matches()
    }

    /// Of every match, the handlers that are not the embedded scripts'.
    pub fn owners_handlers(&self) -> Vec<HandlerReport> {
        self.matchmaker.matches().flat_map(Match::owners_handlers).collect()
    }

    /// The time by which deadlines run.
    pub fn game_time(&self) -> Moment {
        self.context.now
    }

    /// The time of the latest datagram, command or tick, or the end of a pause. Stamp nothing earlier.
    pub fn uptime(&self) -> Moment {
        self.context.uptime
    }

    pub fn has_connections(&self) -> bool {
        !self.routes.is_empty()
    }

    #[inline]
    pub fn has_events(&self) -> bool {
        !(self.events.is_empty() && self.context.events.is_empty())
    }

    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        self.events.drain(..).chain(self.context.events.drain(..).map(Event::Connection))
    }

    /// Ticks lie on a fixed grid, so one that runs late does not delay the next. A server with many
    /// matches has several in a period, each for some of the matches.
    #[inline]
    pub fn next_tick(&self) -> Moment {
        self.matchmaker.schedule().next_tick() + self.paused
    }

    /// How far into each period the match ticks.
    pub fn tick_offset(&self, id: MatchId) -> Option<Duration> {
        self.matchmaker.schedule().offset_of(id)
    }

    #[inline]
    pub(super) fn set_time(&mut self, uptime: Moment) {
        if !self.replayed_bans.is_empty() && uptime > self.context.uptime {
            self.lift_replayed_bans();
        }
        self.context.uptime = uptime;
        self.context.now = self.context.now.max(uptime.earlier_by(self.paused));
    }

    /// Takes over what a match has for the server.
    pub(super) fn collect_output(&mut self, id: MatchId) {
        let output = self.matchmaker.take_output(id);
        self.take_over(id, output);
    }

    /// Takes over what is left of the matches that have panicked.
    #[inline]
    pub(super) fn collect_failures(&mut self) {
        while let Some((id, output)) = self.matchmaker.pop_failed() {
            self.take_over(id, output);
        }
    }

    fn take_over(&mut self, id: MatchId, output: MatchOutput) {
        let seconds = self.context.uptime.elapsed().as_secs();
        for connection in output.closed {
            if let Some(name) = connection.name.clone() {
                let address = connection.peer.ip().to_canonical();
                self.history.note_departure(Departure {
                    name,
                    address,
                    avatar_id: connection.avatar,
                    seconds,
                });
            }
            self.routes.add_unseated(connection);
        }
        for event in output.events {
            if let MatchEvent::ScriptError(error) = &event {
                if self.script_errors.len() == MAX_REPORTED_ERRORS
                    || self.script_errors.iter().any(|it| error.repeats(&it.error))
                {
                    continue;
                }
                self.script_errors.push(ScriptErrorRecord { in_match: id, error: error.clone() });
            }
            if let MatchEvent::Chat { ref speaker, is_from_rules, ref text, team } = event {
                self.history.note_line(ChatRecord {
                    in_match: id,
                    seconds,
                    speaker: speaker.clone(),
                    is_from_rules,
                    text: text.clone(),
                    team,
                    broadcast: None,
                });
            }
            self.events.push(Event::Match { id, event });
        }
        output.moving.into_iter().for_each(|moving| self.move_on(moving));
        if output.has_vacancy_changed {
            self.report_reservations(id);
        }
    }

    /// The address's connection, wherever it is.
    pub(super) fn connection_mut(&mut self, peer: SocketAddr) -> Option<&mut Connection> {
        match self.routes.seat_of(peer) {
            Some(seat_ref) => self.matchmaker.connection_mut(seat_ref),
            None => self.routes.unseated_mut(peer),
        }
    }

    /// Closes the address's connection. Its seat is kept as for any player who leaves.
    pub(super) fn disconnect(&mut self, peer: SocketAddr, reason: DisconnectReason) {
        if let Some(SeatRef { in_match, seat }) = self.routes.seat_of(peer) {
            // If the match fails, that closes the connection too.
            let _ = self.in_match(in_match, |the_match, context| {
                the_match.disconnect(seat, reason, context)
            });
        } else if let Some(connection) = self.routes.unseated_mut(peer) {
            connection.close(reason, &mut self.context);
        }
    }

    /// Forgets a connection that has closed.
    pub(super) fn remove_connection(&mut self, peer: SocketAddr) {
        if self.routes.remove_unseated(peer).is_some() {
            self.context.events.push(ConnectionEvent::Removed { peer });
        }
    }
}
