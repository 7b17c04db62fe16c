//! One whole match of bots and headless fighters under a seed's worth of loss. It must end with a
//! result, no use may beat its range, sight, cooldown or cost, every client must end up agreeing,
//! and chat, the API and the database must name the same winner. No body may be in a wall, and the
//! map may be against no client's move.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use super::accounts::Accounts;
use super::churn::draw_conditions;
use super::network::Network;
use super::wall_audit::WallAudit;
use crate::base::Seconds;
use crate::client::{Client, ClientActor, Failure, MoveMode, Options, State};
use crate::matches::{FightResult, FightStatus, MatchEvent};
use crate::server::Event;
use crate::settings::profile::Profile;
use crate::settings::{Sources, practice_game};
use crate::ue3::schema::{Literal, MapEntry};

pub const MODES: [&str; 5] = [
    "PracticeElimination",
    "PracticeBloodbath",
    "PracticeHunt",
    "PracticeVortex",
    "PracticeCarnage",
];
const STEP: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(400);

#[derive(Debug)]
pub struct Played {
    pub result: FightResult,
    pub uses: usize,
}

/// An error names the seed. `fight_audit.luau` says what `strictness` is; a real run has 1.
pub fn run_seed(mode: &str, seed: u64, strictness: f64) -> Result<Played> {
    play(mode, None, seed, strictness).with_context(|| format!("{mode}, seed {seed}"))
}

/// As [`run_seed`], with the practice game's classes on another map.
pub fn run_seed_on(map: &MapEntry, mode: &str, seed: u64) -> Result<Played> {
    play(mode, Some(map), seed, 1.0).with_context(|| format!("{mode}, seed {seed}"))
}

fn play(mode: &str, map: Option<&MapEntry>, seed: u64, strictness: f64) -> Result<Played> {
    let mut rng = Rng::with_seed(seed);
    let mut network = Network::new(draw_sources(mode, map, strictness, &mut rng), seed)?;
    let mut walls = WallAudit::of(&network)?;
    (network.conditions, network.frame) = (draw_conditions(&mut rng), Duration::from_millis(33));
    network.conditions.loss = network.conditions.loss.max(0.05);
    let mut peers: Vec<_> = (0..rng.usize(1..=2)).map(|_| network.fresh_address()).collect();
    let leaves_at =
        (peers.len() > 1 && rng.u8(..4) == 0).then(|| network.now() + STEP * rng.u32(10..60));
    let (deadline, mut uses, mut result) = (network.now() + PATIENCE, 0, None);
    let mut accounts = Accounts::open()?;
    loop {
        for (number, &peer) in peers.iter().enumerate() {
            // Ten seconds of HELLOs can all be lost.
            if network
                .clients()
                .all(|(other, it)| other != peer || *it.state() == State::Failed(Failure::NoAnswer))
            {
                network.join_from(
                    peer,
                    Options {
                        url_options: format!("?Name=P{number}"),
                        mode: MoveMode::Fighting,
                        ..Options::default()
                    },
                );
            }
        }
        if leaves_at.is_some_and(|at| network.now() >= at)
            && peers.len() > 1
            && network[peers[0]].is_walking()
        {
            peers.pop().and_then(|peer| network.vanish(peer));
        }
        walls.run(&mut network, STEP)?;
        for event in network.events.drain(..) {
            accounts.note(&event)?;
            match event {
                Event::Match { event: MatchEvent::ScriptPrint(_), .. } => uses += 1,
                Event::Match { event: MatchEvent::Result(first), .. } => {
                    _ = result.get_or_insert(first)
                }
                _ => {}
            }
        }
        let status = network.server.status();
        let lack = match (&result, status.matches.first().and_then(|it| it.fight.as_ref())) {
            (Some(_), Some(fight)) => peers
                .iter()
                .find_map(|&peer| disagreement(&network[peer], &network.assets.profile, fight)),
            _ => Some("there is no result".into()),
        };
        ensure!(lack.is_none() || network.now() < deadline, "{}", lack.unwrap_or_default());
        if let (None, Some(result)) = (lack, result.clone()) {
            let errors: Vec<_> =
                status.script_errors.iter().map(|it| it.error.to_string()).collect();
            ensure!(errors.is_empty(), "{}", errors.join("; "));
            let shown =
                status.matches.first().and_then(|open| open.fight.as_ref()?.result.as_ref());
            ensure!(shown == Some(&result), "the API has {shown:?}, and the log {result:?}");
            accounts.check(&result)?;
            return Ok(Played { result, uses });
        }
    }
}

fn draw_sources(mode: &str, map: Option<&MapEntry>, strictness: f64, rng: &mut Rng) -> Sources {
    let mut sources = Sources::default();
    if let Some(map) = map {
        sources.game.insert(practice_game()).maps.insert("Map".into(), map.clone());
        sources.config.map = Some("Map".into());
    }
    let config = &mut sources.config;
    let seats = rng.usize(2..=6);
    (config.mode, config.seats, config.bots) =
        (Some(mode.into()), Some(seats), rng.usize(1..seats));
    (config.time_limit_seconds, config.grace_seconds) =
        (Seconds::new(rng.u64(30..120)), Seconds::new(rng.u64(..8)));
    (config.countdown_seconds, config.intermission_seconds) = (Seconds::new(1), Seconds(PATIENCE));
    sources.rules.scripts.insert("audit.luau".into(), include_str!("fight_audit.luau").into());
    sources.rules.combat.settings =
        Some([("audit.strictness".into(), Literal::Float(strictness))].into());
    sources
}

pub(super) fn disagreement(
    client: &Client,
    profile: &Profile,
    fight: &FightStatus,
) -> Option<String> {
    let world = &client.world;
    let number = |actor: &ClientActor, field| actor.get(field).map(|it| it.number() as i64);
    let players = world.players(profile).map(|(name, _, pawn)| {
        let info = pawn.get("playerInfo").and_then(|it| world.follow(it));
        (
            name,
            number(pawn, "Health"),
            info.and_then(|it| number(it, "Score")),
            info.and_then(|it| number(it, "Deaths")),
        )
    });
    let monsters = world
        .actors
        .values()
        .filter_map(|it| Some((it.get("Kind")?.text(), Some(number(it, "Health")?), None, None)));
    let due = fight.fighters.iter().map(|it| {
        let of_player = |number: i64| it.seat.map(|_| number);
        (
            it.name.as_str(),
            Some(it.health.into()),
            of_player(it.score.into()),
            of_player(it.deaths.into()),
        )
    });
    let (mut held, mut due): (Vec<_>, Vec<_>) = (players.chain(monsters).collect(), due.collect());
    held.sort_unstable();
    due.sort_unstable();
    (held != due).then(|| {
        format!("a client that is {:?} holds {held:?}, and the server {due:?}", client.state())
    })
}
