//! Tries the rules in a short match in memory, so that a wrong name shows before anyone plays.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::process::processor_time;
use crate::base::Moment;
use crate::client::{Client, ClientAssets, Failure, MoveMode, Options, State};
use crate::connection::{PersistentState, login_option};
use crate::matches::{BoundSettings, MatchId};
use crate::rules::ScriptError;
use crate::server::{AdminCommand, Server};
use crate::settings::config::ChecksumPolicy;
use crate::settings::profile::RpcHandler;
use crate::ue3::wire::Value;

const PAUSE: Duration = Duration::from_secs(1);
const FIGHT: Duration = Duration::from_secs(40);
/// For each part of a trial, so that slow scripts do not hold a reload up.
const MAX_PROCESSOR_TIME: Duration = Duration::from_secs(3);
const PEER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 1);

#[derive(Debug, Default)]
pub struct Trial {
    pub errors: Vec<ScriptError>,
    /// What was played, and what that could not reach. They hold only if there is no error.
    pub notes: Vec<String>,
    /// One for each match that was not played out.
    pub warnings: Vec<String>,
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
        trial.notes.push("`minimal` runs no rules, so yours are unchecked".into());
        return Ok(trial);
    }
    let mut sources = settings.whole_sources();
    let config = &mut sources.config;
    (config.reservations, config.walk_ins, config.bots, config.checksums) =
        (Vec::new(), true, 1, ChecksumPolicy::Record);
    // The match must outlast its fight, to say what it has played.
    config.rounds_per_map = 0;
    config.map = None;
    // A rotation may have one map and mode several times, so each entry is hosted alone.
    for entry in &settings.rotation {
        sources.config.rotation = vec![entry.clone()];
        let settings = Arc::new(BoundSettings::bind(sources.clone())?);
        let arena = &settings.arenas[0];
        let place = format!("on {} in mode {}", arena.map, arena.mode.path);
        let mut the_match = TrialMatch::new(&settings, &arena.map, &arena.mode.path);
        match the_match.play() {
            Ok(played) => {
                trial.notes.push(format!("the rules passed a trial match {place}, where {played}"))
            }
            Err(cause) => {
                trial.warnings.push(format!("the trial match {place} was not played out: {cause}"))
            }
        }
        for error in the_match.server.status().script_errors.into_iter().map(|it| it.error) {
            trial
                .errors
                .extend((!trial.errors.iter().any(|it| error.repeats(it))).then_some(error));
        }
    }
    Ok(trial)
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

    /// Returns what was played, in words.
    fn play(&mut self) -> Result<String, Unplayed> {
        let in_match = MatchId(1);
        self.run(PAUSE)?;
        self.report_loaded();
        self.run(PAUSE)?;
        // Either command is refused if the match has got there by itself.
        let _ = self.server.handle_command(self.now, AdminCommand::Start { in_match });
        self.run(FIGHT)?;
        let _ = self.server.handle_command(self.now, AdminCommand::End { in_match });
        self.run(PAUSE)?;
        self.describe()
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

    /// If the profile has a call for this, the server waits for it instead of the first move.
    fn report_loaded(&mut self) {
        let requests = self.settings.profile.all_requests();
        for request in requests.filter(|it| it.means == RpcHandler::Loaded) {
            self.client.call_on_controller(&request.name, |function| {
                vec![Value::Zero; function.parameters.len()]
            });
        }
    }

    fn describe(&self) -> Result<String, Unplayed> {
        let status = self.server.status().matches.into_iter().next();
        let status = status.filter(|_| *self.client.state() == State::Joined);
        let status = status.ok_or(Unplayed::NoSeat)?;
        let Some(fight) = status.fight else { return Ok("players only walk".into()) };
        let mut words = format!("it plays {}", fight.mode);
        if status.seats.len() < 2 {
            words += "; there was no seat for a bot to fight";
        }
        let use_call = &self.settings.profile.headless.use_call;
        if self.client.world.actors.values().all(|it| it.class.function(use_call).is_none()) {
            words += &format!(
                "; no hotkey was tried, as the client has no call {use_call} (the profile's `headless.use_call`)"
            );
        }
        Ok(words)
    }
}
