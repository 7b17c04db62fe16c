//! The probe's state: the try under way, and what follows when it ends.

use std::net::SocketAddr;

use super::choices::choices;
use super::event::ProbeEvent;
use super::narrowing::Narrowing;
use super::search::{Score, Search};
use super::watch::{TryEnd, Watch};
use crate::base::{Merge, Moment};
use crate::connection::{ConnectionEvent, DisconnectReason, Symptom};
use crate::matches::BoundSettings;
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
    Done,
}

/// Give it the server's events and each datagram that came in, and then call [`Probe::step`]. Call
/// that before each tick too. It gives commands, so take the server's events after it.
#[derive(Debug)]
pub struct Probe {
    /// The user's own profile.
    base: Profile,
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
            if watch.has_walked {
                self.store(&server.settings().profile);
            }
            let is_time_up = watch.is_time_up(server.settings().config.stall_seconds.0);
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
        let is_repeated = watch.is_cut_short(end) && !self.is_repeat;
        self.is_repeat = is_repeated;
        if is_repeated || watch.symptom == Symptom::NeverJoined {
            self.events.push(ProbeEvent::NeedsLaunch);
            return None;
        }
        let score = watch.score(end);
        self.note_score(score, &watch, server);

        let mut is_connected = end == TryEnd::TimeIsUp;
        while let Some(profile) = self.next_profile() {
            let sources = self.sources_with(&profile, server);
            // A combination can be impossible, as when it leaves out a package that a class is in.
            if BoundSettings::bind(sources.clone()).is_err() {
                continue;
            }
            if is_connected
                && (watch.symptom < Symptom::NoCall || needs_launch(&watch.launched_with, &profile))
            {
                is_connected = false;
                let _ = server.handle_command(now, AdminCommand::Kick { peer: watch.peer });
            }
            let _ = server.handle_command(
                now,
                AdminCommand::Reload { sources: Box::new(sources), at_once: true },
            );
            self.tries += 1;
            self.events.push(ProbeEvent::Trying {
                number: self.tries,
                symptom: score.symptom,
                profile: self.changes_of(&profile),
            });
            self.events.extend((!is_connected).then_some(ProbeEvent::NeedsLaunch));
            watch.begin_next_try();
            return is_connected.then_some(watch);
        }
        self.finish(server, now);
        None
    }

    fn note_score(&mut self, score: Score, watch: &Watch, server: &Server) {
        let (settings, walks) = (server.settings(), score.symptom == Symptom::Walking);
        if let Phase::Narrowing(narrowing) = &mut self.phase {
            narrowing.note_outcome(walks);
            self.search.best.off = narrowing.off();
        } else {
            self.search.note_outcome(&settings.profile, score, || choices(watch, settings));
            let suspects = settings.profile.off[self.base.off.len()..].to_vec();
            if walks && !suspects.is_empty() {
                self.phase = Phase::Narrowing(Narrowing::new(self.base.off.clone(), suspects));
            }
        }
        self.store(&self.search.best.clone());
    }

    fn next_profile(&mut self) -> Option<Profile> {
        match &self.phase {
            Phase::Narrowing(narrowing) => {
                Some(Profile { off: narrowing.off_in_next_try()?, ..self.search.best.clone() })
            }
            _ if self.tries < MAX_TRIES => self.search.next_profile(),
            _ => None,
        }
    }

    /// Leaves the server with the best profile.
    fn finish(&mut self, server: &mut Server, now: Moment) {
        let best = &self.search.best;
        if *best != server.settings().profile {
            let sources = Box::new(self.sources_with(best, server));
            let _ = server.handle_command(now, AdminCommand::Reload { sources, at_once: true });
        }
        let profile = self.changes_of(best);
        self.events.push(match self.search.score.map_or(Symptom::NoLogin, |it| it.symptom) {
            Symptom::Walking => ProbeEvent::Found(profile),
            symptom => ProbeEvent::GaveUp { tries: self.tries, symptom, profile },
        });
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
        Sources { profile: self.changes_of(profile), ..server.settings().whole_sources() }
    }
}

/// Whether the two differ in what is sent before JOIN.
fn needs_launch(old: &Profile, new: &Profile) -> bool {
    (&old.uses_line, &old.packages, old.wire.control_open_flag)
        != (&new.uses_line, &new.packages, new.wire.control_open_flag)
}
