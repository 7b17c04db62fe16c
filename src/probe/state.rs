//! The probe's state: the try under way, and what follows when it ends.

use std::net::SocketAddr;

use super::bout::{Bout, FightStep, add_fight, clear_matches};
use super::choices::choices;
use super::event::ProbeEvent;
use super::fight_search::FightSearch;
use super::narrowing::Narrowing;
use super::remedies::remedies;
use super::search::{Score, Search};
use super::watch::{TryEnd, Watch};
use crate::base::{Merge, Moment};
use crate::connection::{ConnectionEvent, DisconnectReason, Symptom};
use crate::matches::{Arena, BoundSettings};
use crate::server::{AdminCommand, Event, Server};
use crate::settings::profile::{Profile, ProfileChanges};
use crate::settings::{Settings, Sources};
use crate::ue3::wire::Datagram;

/// About ten minutes' worth. What is left after that is less likely than a cause that is not listed.
const MAX_TRIES: usize = 120;

#[derive(Debug)]
enum Phase {
    Searching,
    /// The client walks with names switched off, and not all of them need be.
    Narrowing(Narrowing),
    Fighting {
        search: Box<FightSearch>,
        bout: Bout,
    },
    Done,
}

/// Give it the server's events and each datagram that came in, and then call [`Probe::step`]. Call
/// that before each tick too. It gives commands, so take the server's events after it.
#[derive(Debug)]
pub struct Probe {
    /// The user's own profile.
    base: Profile,
    /// The user's own config and rules, which a fight replaces for its time.
    own_sources: Sources,
    /// The mode in which the client has last been seen.
    mode: String,
    /// The game's files settle that key where a profile lacks it, so leaving it out could undo a find.
    states_index_rule: bool,
    phase: Phase,
    search: Search,
    tries: usize,
    is_repeat: bool,
    watch: Option<Watch>,
    /// How the watched client has left.
    end: Option<TryEnd>,
    newcomer: Option<SocketAddr>,
    stored: Option<ProfileChanges>,
    events: Vec<ProbeEvent>,
}

impl Probe {
    pub fn new(settings: &Settings) -> Self {
        let numbering = settings.sources.profile.numbering.as_ref();
        Self {
            base: settings.profile.clone(),
            own_sources: settings.sources.clone(),
            mode: String::new(),
            states_index_rule: numbering.is_some_and(|it| it.indexes_by_net_objects.is_some()),
            phase: Phase::Searching,
            search: Search::new(settings.profile.clone()),
            tries: 1,
            is_repeat: false,
            watch: None,
            end: None,
            newcomer: None,
            stored: None,
            events: Vec::new(),
        }
    }

    pub fn is_done(&self) -> bool {
        matches!(self.phase, Phase::Done)
    }

    pub fn events(&mut self) -> impl Iterator<Item = ProbeEvent> {
        self.events.drain(..)
    }

    pub fn note_event(&mut self, event: &Event) {
        use DisconnectReason::*;
        match event {
            Event::Connection(ConnectionEvent::Opened { peer }) => self.newcomer = Some(*peer),
            Event::Connection(ConnectionEvent::Closed { who, reason })
                if self.is_watching(who.peer) =>
            {
                match reason {
                    Quit => self.end = Some(TryEnd::Quit),
                    Silent | Restarted | Late { .. } => self.end = Some(TryEnd::Vanished),
                    // The server has sent it away, which says nothing of the settings.
                    _ => self.watch = None,
                }
            }
            _ => {}
        }
    }

    pub fn note_datagram(&mut self, peer: SocketAddr, bytes: &[u8]) {
        if let Some(watch) = self.watch.as_mut().filter(|it| it.peer == peer)
            && let Ok(datagram) = Datagram::parse(bytes, &self.base.wire)
        {
            watch.note_datagram(&datagram);
        }
    }

    fn is_watching(&self, peer: SocketAddr) -> bool {
        self.watch.as_ref().is_some_and(|it| it.peer == peer)
    }

    pub fn step(&mut self, server: &mut Server, now: Moment) {
        let (newcomer, mut end) = (self.newcomer.take(), self.end.take());
        if self.is_done() {
            return;
        }
        if let Some(mut watch) = self.watch.take() {
            if let Some((connection, arena)) =
                server.connection(watch.peer).filter(|_| newcomer != Some(watch.peer))
            {
                watch.observe(connection, arena);
                let is_replaced = newcomer
                    .is_some_and(|it| it.ip() == watch.peer.ip() || !watch.has_acked)
                    && connection.liveness.has_stopped(server.game_time());
                if is_replaced && end.is_none() {
                    end = Some(TryEnd::Vanished);
                    let _ = server.handle_command(now, AdminCommand::Kick { peer: watch.peer });
                }
            }
            let is_time_up = match &mut self.phase {
                Phase::Fighting { bout, .. } => end.is_none() && bout.advance(&watch, server, now),
                _ => {
                    if watch.has_walked {
                        self.store(&server.settings().profile);
                    }
                    watch.is_time_up(server.settings().config.stall_seconds.0)
                }
            };
            self.watch = match end.or(is_time_up.then_some(TryEnd::TimeIsUp)) {
                Some(end) => self.end_try(watch, end, server, now),
                None => Some(watch),
            };
            if end.is_some() && newcomer.is_some() {
                self.events.retain(|event| *event != ProbeEvent::NeedsLaunch);
            }
        }
        if let (None, Some(peer)) = (&self.watch, newcomer) {
            self.watch = Some(Watch::new(peer, server.settings().profile.clone()));
        }
    }

    /// Returns the watch if the next try is on the same connection.
    fn end_try(
        &mut self,
        mut watch: Watch,
        end: TryEnd,
        server: &mut Server,
        now: Moment,
    ) -> Option<Watch> {
        if !watch.has_acked {
            return None;
        }
        let is_fighting = matches!(self.phase, Phase::Fighting { .. });
        let is_cut_short = watch.is_cut_short(end) || (is_fighting && end == TryEnd::Quit);
        self.is_repeat = is_cut_short && !self.is_repeat;
        if self.is_repeat || watch.symptom == Symptom::NeverJoined {
            self.begin_bout(server, now);
            self.events.push(ProbeEvent::NeedsLaunch);
            return None;
        }
        self.mode = watch.mode.clone().unwrap_or_else(|| self.mode.clone());
        let score = watch.score(end);
        let last_bout = self.note_outcome(score, &watch, server);
        let Some((profile, sources)) = self.next_try(server) else {
            self.finish(server, now);
            return None;
        };
        let mut is_connected = end == TryEnd::TimeIsUp;
        if is_connected
            && (watch.symptom < Symptom::NoCall || needs_launch(&watch.launched_with, &profile))
        {
            is_connected = false;
            let _ = server.handle_command(now, AdminCommand::Kick { peer: watch.peer });
        }
        // The retail client may not take its actors a second time, so the first fight keeps them if it can.
        let is_first_bout = !is_fighting && matches!(self.phase, Phase::Fighting { .. });
        let at_once =
            !(is_first_bout && watch.has_walked && server.settings().profile == self.search.best);
        self.begin_bout(server, now);
        let _ = server
            .handle_command(now, AdminCommand::Reload { sources: Box::new(sources), at_once });
        self.tries += 1;
        let number = self.tries;
        let profile = self.changes_of(&profile);
        self.events.push(match last_bout {
            Some(bout) => {
                let has_reached_goal = bout.has_reached_goal();
                ProbeEvent::TryingFight { number, reached: bout.step, has_reached_goal, profile }
            }
            None if is_first_bout => ProbeEvent::Walks(self.changes_of(&self.search.best)),
            None => ProbeEvent::Trying { number, symptom: score.symptom, profile },
        });
        self.events.extend((!is_connected).then_some(ProbeEvent::NeedsLaunch));
        if at_once {
            watch.begin_next_try();
        }
        is_connected.then_some(watch)
    }

    fn begin_bout(&mut self, server: &mut Server, now: Moment) {
        if let Phase::Fighting { search, bout } = &mut self.phase {
            *bout = Bout::new(search.next_try().map_or(FightStep::End, |(_, goal)| goal));
            clear_matches(server, now);
        }
    }

    /// Returns the bout that has ended, if the try was one.
    fn note_outcome(&mut self, score: Score, watch: &Watch, server: &Server) -> Option<Bout> {
        let settings = server.settings();
        let walks = score.symptom == Symptom::Walking;
        let mut last_bout = None;
        match &mut self.phase {
            Phase::Searching => {
                let has_other_roles = settings.profile.roles != self.search.best.roles;
                self.search.note_outcome(&settings.profile, score, || choices(watch, settings));
                let suspects = settings.profile.off[self.base.off.len()..].to_vec();
                if walks && !suspects.is_empty() {
                    let narrow = if has_other_roles { Narrowing::untried } else { Narrowing::new };
                    self.phase = Phase::Narrowing(narrow(self.base.off.clone(), suspects));
                }
            }
            Phase::Narrowing(narrowing) => {
                narrowing.note_outcome(walks);
                self.search.best.off = narrowing.off();
            }
            Phase::Fighting { search, bout } => {
                let arena = settings.arenas.iter().find(|arena| arena.mode.path == self.mode);
                let for_arena = |arena: &Arena| remedies(bout.step, &settings.profile, &arena.mode);
                search.note_outcome(bout.step, || arena.map(for_arena).unwrap_or_default());
                self.search.best = search.safe_profile();
                last_bout = Some(std::mem::replace(bout, Bout::new(FightStep::End)));
            }
            Phase::Done => {}
        }
        self.store(&self.search.best.clone());
        last_bout
    }

    fn next_try(&mut self, server: &Server) -> Option<(Profile, Sources)> {
        loop {
            let profile = self.next_profile()?;
            let mut sources = self.sources_with(&profile, server);
            if let Phase::Fighting { .. } = self.phase {
                add_fight(&mut sources, &self.mode);
                return Some((profile, sources));
            }
            // A combination can be impossible, as when it leaves out a package that a class is in.
            if BoundSettings::bind(sources.clone()).is_ok() {
                return Some((profile, sources));
            }
        }
    }

    /// Goes on to the fight once nothing is left to try for a client that walks.
    fn next_profile(&mut self) -> Option<Profile> {
        let next = match &self.phase {
            Phase::Searching if self.tries < MAX_TRIES => self.search.next_profile(),
            Phase::Narrowing(narrowing) => {
                narrowing.off_in_next_try().map(|off| Profile { off, ..self.search.best.clone() })
            }
            Phase::Fighting { search, .. } => return search.next_try().map(|(profile, _)| profile),
            Phase::Searching | Phase::Done => None,
        };
        if next.is_some() || self.best_symptom() != Symptom::Walking {
            return next;
        }
        let search = Box::new(FightSearch::new(self.search.best.clone()));
        self.phase = Phase::Fighting { search, bout: Bout::new(FightStep::End) };
        self.next_profile()
    }

    fn best_symptom(&self) -> Symptom {
        self.search.score.map_or(Symptom::NoLogin, |score| score.symptom)
    }

    /// Leaves the server with the best profile, and with the user's own config.
    fn finish(&mut self, server: &mut Server, now: Moment) {
        let best = &self.search.best;
        let profile = self.changes_of(best);
        let sources = Box::new(self.sources_with(best, server));
        let at_once = *best != server.settings().profile;
        self.events.push(match &self.phase {
            Phase::Fighting { search, .. } => {
                clear_matches(server, now);
                ProbeEvent::Found { profile, stop: search.stop().unwrap_or(FightStep::Walk) }
            }
            _ => ProbeEvent::GaveUp { tries: self.tries, symptom: self.best_symptom(), profile },
        });
        let _ = server.handle_command(now, AdminCommand::Reload { sources, at_once });
        self.phase = Phase::Done;
    }

    fn store(&mut self, profile: &Profile) {
        let changes = self.changes_of(profile);
        if self.stored.replace(changes.clone()).as_ref() != Some(&changes) {
            self.events.push(ProbeEvent::Improved(changes));
        }
    }

    fn changes_of(&self, profile: &Profile) -> ProfileChanges {
        let mut changes = profile.changes_from(Profile::embedded()).unwrap_or_default();
        if self.states_index_rule {
            changes.numbering.get_or_insert_default().indexes_by_net_objects =
                Some(profile.numbering.indexes_by_net_objects);
        }
        changes
    }

    fn sources_with(&self, profile: &Profile, server: &Server) -> Sources {
        let game = server.settings().whole_sources().game;
        Sources { profile: self.changes_of(profile), game, ..self.own_sources.clone() }
    }
}

/// Whether the two differ in what is sent before JOIN.
fn needs_launch(old: &Profile, new: &Profile) -> bool {
    (&old.uses_line, &old.packages, old.wire.control_open_flag)
        != (&new.uses_line, &new.packages, new.wire.control_open_flag)
}
