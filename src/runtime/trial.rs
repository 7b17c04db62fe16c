//! Tries the rules in a short match in memory, so that a wrong name shows before anyone plays.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use indexmap::IndexSet;

use super::process::processor_time;
use crate::base::Moment;
use crate::base::text::{Escaped, list};
use crate::client::{Client, ClientAssets, Failure, MoveMode, Options, State};
use crate::connection::{PersistentState, login_option};
use crate::matches::{BoundSettings, MatchId};
use crate::rules::{HandlerReport, ScriptError};
use crate::server::{AdminCommand, Server};
use crate::settings::config::ChecksumPolicy;

const PAUSE: Duration = Duration::from_secs(1);
const FIGHT: Duration = Duration::from_secs(40);
/// For each part of a trial, so that slow scripts do not hold a reload up.
const MAX_PROCESSOR_TIME: Duration = Duration::from_secs(3);
const PEER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 1);

#[derive(Debug, Default)]
pub struct Trial {
    pub errors: Vec<ScriptError>,
    /// There is none without scripts of the owner's.
    pub was_played: bool,
    /// What the trial could not reach. They hold only if there is no error.
    pub notes: IndexSet<String>,
    pub warnings: IndexSet<String>,
}

#[derive(Debug, thiserror::Error)]
enum Unplayed {
    #[error(transparent)]
    Client(Failure),
    #[error("its client got no seat")]
    NoSeat,
    #[error("it took more than {} s of processor time", MAX_PROCESSOR_TIME.as_secs())]
    TooSlow,
}

/// On each map and mode, a headless client fights a bot. It reaches only what such a fight does.
pub fn run(settings: &BoundSettings) -> Result<Trial> {
    let mut trial = Trial::default();
    if !settings.rules.has_own_scripts {
        return Ok(trial);
    }
    if settings.config.minimal {
        trial.notes.insert("`minimal` runs no rules, so yours are unchecked".into());
        return Ok(trial);
    }
    let mut sources = settings.whole_sources();
    let config = &mut sources.config;
    (config.reservations, config.walk_ins, config.bots, config.checksums) =
        (Vec::new(), true, 1, ChecksumPolicy::Record);
    // The match must outlast its fight, to say what it has played.
    config.rounds_per_map = 0;
    config.map = None;
    trial.was_played = true;
    let mut handlers = Vec::new();
    // A rotation may have one map and mode several times, so each entry is hosted alone.
    for entry in &settings.rotation {
        sources.config.rotation = vec![entry.clone()];
        let settings = Arc::new(BoundSettings::bind(sources.clone())?);
        let arena = &settings.arenas[0];
        let mut the_match = TrialMatch::new(&settings, &arena.map, &arena.mode.path);
        if let Err(cause) = the_match.play().and_then(|()| the_match.note_gaps(&mut trial)) {
            let place = format!("on {} in mode {}", arena.map, arena.mode.path);
            trial.warnings.insert(format!("the trial match {place} was not played out: {cause}"));
        }
        handlers.extend(the_match.server.owners_handlers());
        for error in
            the_match.server.status().script_errors.into_iter().map(|reported| reported.error)
        {
            if !trial.errors.iter().any(|earlier| error.repeats(earlier)) {
                trial.errors.push(error);
            }
        }
    }
    trial.notes.extend(never_run(&handlers));
    for mode in settings.rules.own_modes() {
        if handlers.iter().all(|handler| handler.place.file != mode) {
            let mode = Escaped(mode);
            trial.notes.insert(format!("no class plays {mode}, so it is unchecked; see `plays`"));
        }
    }
    Ok(trial)
}

/// Names the handlers that have run in no match.
fn never_run(handlers: &[HandlerReport]) -> Option<String> {
    let name = |HandlerReport { place, label, .. }: &HandlerReport| {
        format!("{}:{} ({})", Escaped(&place.file), place.line, Escaped(label))
    };
    let (run, idle): (Vec<_>, Vec<_>) = handlers.iter().partition(|handler| handler.has_run);
    let run: IndexSet<_> = run.into_iter().map(name).collect();
    let idle: IndexSet<_> = idle.into_iter().map(name).filter(|name| !run.contains(name)).collect();
    (!idle.is_empty())
        .then(|| format!("these handlers never ran, so they are unchecked: {}", list(idle)))
}

struct TrialMatch {
    settings: Arc<BoundSettings>,
    server: Server,
    client: Client,
    now: Moment,
}

impl TrialMatch {
    fn new(settings: &Arc<BoundSettings>, map: &str, mode: &str) -> Self {
        let mut url_options = format!("?{}={map}?{}={mode}", login_option::MAP, login_option::MODE);
        if settings.is_practice() {
            url_options += &format!("?{}", login_option::PRACTICE);
        }
        let assets = ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone());
        let options = Options { url_options, mode: MoveMode::Fighting, ..Options::default() };
        Self {
            settings: settings.clone(),
            server: Server::new(settings.clone(), PersistentState::default(), 0),
            client: Client::new(assets, options, Moment::START),
            now: Moment::START,
        }
    }

    fn play(&mut self) -> Result<(), Unplayed> {
        let in_match = MatchId(1);
        self.run(2 * PAUSE)?;
        // Either command is refused if the match has got there by itself.
        let _ = self.server.handle_command(self.now, AdminCommand::Start { in_match });
        self.run(FIGHT)?;
        let _ = self.server.handle_command(self.now, AdminCommand::End { in_match });
        self.run(PAUSE)
    }

    fn run(&mut self, span: Duration) -> Result<(), Unplayed> {
        let Self { server, client, now, .. } = self;
        let end = *now + span;
        let give_up_at = processor_time() + MAX_PROCESSOR_TIME;
        while *now < end {
            if processor_time() > give_up_at {
                return Err(Unplayed::TooSlow);
            }
            let mut to_client: Vec<Vec<u8>> = Vec::new();
            client.frame(*now, |bytes| {
                server.handle_datagram(*now, PEER, bytes, |_, reply| to_client.push(reply.into()))
            });
            *now = server.next_tick();
            server.tick(|_, bytes| to_client.push(bytes.into()));
            to_client.iter().for_each(|bytes| client.handle_datagram(*now, bytes));
            server.events().for_each(drop);
            if let State::Failed(failure) = client.state() {
                return Err(Unplayed::Client(failure.clone()));
            }
        }
        Ok(())
    }

    /// Says what a match that was played out has not tried.
    fn note_gaps(&self, trial: &mut Trial) -> Result<(), Unplayed> {
        let status = self.server.status().matches.into_iter().next();
        let status =
            status.filter(|_| *self.client.state() == State::Joined).ok_or(Unplayed::NoSeat)?;
        if status.fight.is_none() {
            return Ok(());
        }
        let use_call = &self.settings.profile.headless.use_call;
        let has_use_call =
            self.client.world.actors.values().any(|actor| actor.class.function(use_call).is_some());
        if status.seats.len() < 2 {
            trial.notes.insert(format!("on {} there was no seat for a bot to fight", status.map));
        } else if !has_use_call {
            trial.notes.insert(format!(
                "no hotkey was tried, as the client has no call {use_call} (the profile's `headless.use_call`)"
            ));
        }
        if let Some(misfit) = &self.client.hotkey_misfit {
            trial.warnings.insert(format!(
                "the trial's hotkey had a zero for an argument, as the profile's `headless.use_with` does not suit {use_call}: {misfit}"
            ));
        }
        Ok(())
    }
}
