//! `furyd client`

use std::io::{self, Write};
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Serialize;

use super::options::{SetupFlags, address};
use crate::base::text::{Escaped, list};
use crate::base::{Moment, Seconds, Vec3};
use crate::client::{Client, ClientAssets, MoveMode, Options, State};
use crate::connection::login_option;
use crate::runtime::ClientPool;
use crate::settings::practice_game;
use crate::settings::profile::Profile;

/// A client that is not walking by then never will, however short the run was to be.
const JOIN_TIMEOUT: Duration = Duration::from_secs(15);
const JOINS_A_FRAME: usize = 16;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The server, with any URL options: 127.0.0.1:7777?Group=5
    address: String,
    #[command(flatten)]
    setup: SetupFlags,
    /// How many clients to run
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    count: u16,
    /// How long to walk about, once all have joined
    #[arg(long, value_name = "S", default_value = "5", value_parser = seconds)]
    seconds: Seconds,
    /// The player's name; several clients get a number after it
    #[arg(long)]
    name: Option<String>,
    /// The session key of a reservation
    #[arg(long)]
    key: Option<String>,
    /// Stand still instead of walking in a circle
    #[arg(long)]
    stand: bool,
    /// Name no fault, but stall wherever the server differs from --profile, for all of --seconds. This rehearses `serve --probe`
    #[arg(long)]
    silent: bool,
    /// Print one JSON object a client
    #[arg(long)]
    json: bool,
}

fn seconds(text: &str) -> Result<Seconds, String> {
    text.parse::<f64>().map_err(|error| error.to_string())?.try_into()
}

#[derive(Serialize)]
struct Summary {
    client: usize,
    possessed: bool,
    error: Option<String>,
    name: Option<String>,
    location: Option<Vec3>,
    walked: u32,
    moves: u64,
    corrections: u64,
    ping_ms: u128,
    actors: usize,
    sees: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let (host, given_options) =
        args.address.split_at(args.address.find('?').unwrap_or(args.address.len()));
    let server: SocketAddr = address(host).map_err(anyhow::Error::msg)?;

    let mut setup = args.setup.load(|_| ())?;
    setup.load_game_for_client()?;
    let (profile, game) = (setup.profile(), setup.sources.game.take());
    let url_options = shared_options(&args, &profile, game.is_none()) + given_options;
    let assets =
        ClientAssets::new(profile.clone(), profile.catalog(game.unwrap_or_else(practice_game)));
    let mut pool = ClientPool::new(assets, server);
    for number in 1..=usize::from(args.count) {
        let suffix = if args.count > 1 { number.to_string() } else { String::new() };
        let name = args
            .name
            .as_ref()
            .map(|name| format!("?{}={name}{suffix}", profile.handshake.name_option));
        pool.connect(Options {
            url_options: name.unwrap_or_default() + &url_options,
            mode: if args.stand { MoveMode::Standing } else { MoveMode::Circling },
            is_silent: args.silent,
            ..Options::default()
        })?;
        if number % JOINS_A_FRAME == 0 {
            pool.frame();
        }
    }
    let has_failed = |client: &Client| matches!(client.state(), State::Failed(_));
    if !args.silent {
        let deadline = pool.now() + JOIN_TIMEOUT;
        run_while(&mut pool, deadline, |client| !client.is_walking() && !has_failed(client));
    }
    let deadline = pool.now() + args.seconds;
    // After a reload a client is without its pawn for a moment.
    let has_walked = |client: &Client| client.movement.has_had_ack;
    run_while(&mut pool, deadline, |client| {
        (args.silent || has_walked(client)) && !has_failed(client)
    });
    let summaries: Vec<_> = (1..)
        .zip(&pool.clients)
        .map(|(number, client)| summarise(number, client, &profile))
        .collect();
    pool.leave();
    print(&summaries, args.json)?;
    let mut failures = summaries.iter().filter_map(|summary| summary.error.as_ref());
    match failures.next() {
        Some(first) => {
            bail!("{} of {} client(s) failed: {first}", 1 + failures.count(), summaries.len())
        }
        None => Ok(()),
    }
}

fn shared_options(args: &Args, profile: &Profile, is_practice: bool) -> String {
    let values = [
        (profile.handshake.key_option.as_str(), &args.key),
        (login_option::MAP, &args.setup.map),
        (login_option::MODE, &args.setup.mode),
    ];
    let given =
        values.into_iter().filter_map(|(key, value)| Some(format!("?{key}={}", value.as_ref()?)));
    given.chain(is_practice.then(|| format!("?{}", login_option::PRACTICE))).collect()
}

fn run_while(pool: &mut ClientPool, deadline: Moment, is_busy: impl Fn(&Client) -> bool) {
    while pool.now() < deadline && pool.clients.iter().any(&is_busy) {
        pool.frame();
    }
}

fn summarise(number: usize, client: &Client, profile: &Profile) -> Summary {
    let own = client.world.pawn().map(|(channel, _)| channel);
    let names = |mine: bool| {
        let players = client
            .world
            .players(profile)
            .filter(move |(_, channel, _)| (Some(*channel) == own) == mine);
        players.map(|(name, ..)| name.to_owned())
    };
    let error = match client.state() {
        State::Failed(failure) => Some(failure.to_string()),
        _ if client.is_walking() => None,
        State::Joined if client.movement.moves == 0 && own.is_some() => {
            Some("it has a pawn, but lacks something that it needs to move".into())
        }
        State::Joined if own.is_some() => Some("it has a pawn, but the server acks no move".into()),
        State::Joined => Some("it sent JOIN, but was given no pawn".into()),
        _ => Some("the handshake did not finish".into()),
    };
    Summary {
        client: number,
        possessed: client.is_walking(),
        error,
        name: names(true).next(),
        location: client.movement.location,
        walked: client.movement.walked as u32,
        moves: client.movement.moves,
        corrections: client.movement.corrections,
        ping_ms: client.link.round_trip().as_millis(),
        actors: client.world.actors.len(),
        sees: names(false).collect(),
    }
}

fn print(summaries: &[Summary], json: bool) -> Result<()> {
    let mut out = io::stdout().lock();
    for summary in summaries {
        let Summary { client, walked, moves, corrections, ping_ms, .. } = summary;
        match &summary.error {
            _ if json => writeln!(out, "{}", serde_json::to_string(summary)?)?,
            Some(error) => writeln!(out, "client {client}: {error}")?,
            None => writeln!(
                out,
                "client {client} ({}) possessed its pawn and walked {walked} units in {moves} moves, with {corrections} corrections, ping {ping_ms} ms; it sees: {}",
                Escaped(summary.name.as_deref().unwrap_or("unnamed")),
                Escaped(&list(&summary.sees)),
            )?,
        }
    }
    Ok(())
}
