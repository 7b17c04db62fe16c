//! Tries the rules in a short match in memory, so that a wrong name shows before anyone plays.

use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::base::Moment;
use crate::client::{Client, ClientAssets, MoveMode, Options, State};
use crate::connection::{PersistentState, login_option};
use crate::matches::{BoundSettings, MatchId};
use crate::rules::ScriptError;
use crate::server::{AdminCommand, Server, Status};
use crate::settings::config::ChecksumPolicy;

const WARM_UP: Duration = Duration::from_secs(1);
const FIGHT: Duration = Duration::from_secs(40);
/// For each part of a trial, so that slow scripts do not hold a reload up.
const MAX_REAL_TIME: Duration = Duration::from_secs(3);
const PEER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 1);

#[derive(Debug, Default)]
pub struct Trial {
    pub errors: Vec<ScriptError>,
    /// Empty if no trial was needed.
    pub played: Vec<Played>,
    /// One for each match that the client did not play to its end.
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct Played {
    pub mode_class: String,
    /// The scripts' mode. With none, players only walk.
    pub mode: Option<String>,
}

/// On each map and mode, a headless client fights a bot. It reaches only what such a fight does.
pub fn run(settings: &BoundSettings) -> Result<Trial> {
    let mut trial = Trial::default();
    if !settings.rules.has_own_scripts {
        return Ok(trial);
    }
    let mut sources = settings.whole_sources();
    let config = &mut sources.config;
    (config.reservations, config.walk_ins, config.bots, config.checksums) =
        (Vec::new(), true, 1, ChecksumPolicy::Record);
    // The match must outlast its fight, to say what it has played.
    config.rounds_per_map = 0;
    let settings = Arc::new(BoundSettings::bind(sources)?);
    for arena in &settings.arenas {
        let (map, mode_class) = (&arena.map, arena.mode.path.clone());
        let mut options =
            format!("?{}={map}?{}={mode_class}", login_option::MAP, login_option::MODE);
        if settings.is_practice() {
            options += &format!("?{}", login_option::PRACTICE);
        }
        let (status, client) = play(&settings, options);
        let unplayed = |cause: &dyn Display| {
            format!("the trial match on {map} in mode {mode_class} was not played out: {cause}")
        };
        match (client, status.matches.into_iter().next()) {
            (State::Joined, Some(the_match)) => {
                trial.played.push(Played { mode_class, mode: the_match.fight.map(|it| it.mode) })
            }
            (State::Failed(failure), _) => trial.warnings.push(unplayed(&failure)),
            _ => trial.warnings.push(unplayed(&"its client got no seat")),
        }
        for error in status.script_errors.into_iter().map(|record| record.error) {
            trial
                .errors
                .extend((!trial.errors.iter().any(|it| error.repeats(it))).then_some(error));
        }
    }
    Ok(trial)
}

/// Returns the server and the client as they are at the end.
fn play(settings: &Arc<BoundSettings>, url_options: String) -> (Status, State) {
    let mut server = Server::new(settings.clone(), PersistentState::default(), 0);
    let assets = ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone());
    let mut client = Client::new(
        assets,
        Options { url_options, mode: MoveMode::Fighting, ..Options::default() },
        Moment::START,
    );
    let (mut now, in_match) = (Moment::START, MatchId(1));
    // Either command is refused if the match has got there by itself.
    for (span, command) in [
        (WARM_UP, Some(AdminCommand::Start { in_match })),
        (FIGHT, Some(AdminCommand::End { in_match })),
        (WARM_UP, None),
    ] {
        let (end, began) = (now + span, Instant::now());
        while now < end && began.elapsed() < MAX_REAL_TIME {
            let mut to_client: Vec<Vec<u8>> = Vec::new();
            client.frame(now, |bytes| {
                server.handle_datagram(now, PEER, bytes, |_, reply| to_client.push(reply.into()))
            });
            now = server.next_tick();
            server.tick(|_, bytes| to_client.push(bytes.into()));
            to_client.iter().for_each(|bytes| client.handle_datagram(now, bytes));
            server.events().for_each(drop);
        }
        command.into_iter().for_each(|command| drop(server.handle_command(now, command)));
    }
    (server.status(), client.state().clone())
}
