//! `furyd client`

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::options::SetupFlags;
use crate::base::text::{Escaped, escaped_json, list};
use crate::base::{Seconds, Vec3};
use crate::client::{Client, ClientAssets, ClientEvent, MoveMode, Options, State};
use crate::connection::login_option;
use crate::runtime::ClientPool;
use crate::runtime::address::find_server;
use crate::settings::practice_game;
use crate::settings::profile::Profile;

/// A client that is not walking by then never will, however short the run was to be.
const JOIN_TIMEOUT: Duration = Duration::from_secs(15);
const JOINS_A_FRAME: usize = 16;
const LINE_INTERVAL: Duration = Duration::from_secs(1);
/// Of the chat that each client has heard.
const LINES_KEPT: usize = 200;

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
    /// Walk up to the nearest enemy and attack, instead of walking in a circle
    #[arg(long, conflicts_with = "stand")]
    fight: bool,
    /// Say this in chat; given several times, the lines go out a second apart
    #[arg(long, value_name = "TEXT")]
    say: Vec<String>,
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
    /// Why the server has said goodbye, if nothing went wrong.
    ended: Option<&'static str>,
    name: Option<String>,
    location: Option<Vec3>,
    walked: u32,
    moves: u64,
    corrections: u64,
    ping_ms: u128,
    actors: usize,
    sees: Vec<String>,
    health: Option<i32>,
    heard: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let (host, given_options) =
        args.address.split_at(args.address.find('?').unwrap_or(args.address.len()));
    let server = find_server(host)?;

    let mut setup = args.setup.load(|_| ())?;
    setup.load_game_for_client()?;
    let (profile, game) = (setup.profile(), setup.sources.game.take());
    let url_options = shared_options(&args, &profile, game.is_none()) + given_options;
    let assets =
        ClientAssets::new(profile.clone(), profile.catalog(game.unwrap_or_else(practice_game)));
    let mode = match (args.stand, args.fight) {
        (true, _) => MoveMode::Standing,
        (_, true) => MoveMode::Fighting,
        _ => MoveMode::Circling,
    };
    let mut pool = ClientPool::new(assets, server);
    for number in 1..=usize::from(args.count) {
        let suffix = if args.count > 1 { number.to_string() } else { String::new() };
        let name = args
            .name
            .as_ref()
            .map(|name| format!("?{}={name}{suffix}", profile.handshake.name_option));
        pool.connect(Options {
            url_options: name.unwrap_or_default() + &url_options,
            mode,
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
        while pool.now() < deadline
            && pool.clients.iter().any(|it| !it.is_walking() && !has_failed(it))
        {
            pool.frame();
        }
    }
    let mut heard = vec![Vec::new(); pool.clients.len()];
    let (began, mut lines) = (pool.now(), (0..).zip(&args.say).peekable());
    let deadline = began + args.seconds.0.max(LINE_INTERVAL * args.say.len() as u32);
    // After a reload a client is without its pawn for a moment.
    let has_walked = |client: &Client| client.movement.has_had_ack;
    while pool.now() < deadline
        && pool.clients.iter().any(|it| (args.silent || has_walked(it)) && !has_failed(it))
    {
        if let Some((number, line)) =
            lines.next_if(|(number, _)| pool.now() >= began + LINE_INTERVAL * *number)
        {
            let is_too_long =
                pool.clients.iter_mut().filter(|it| it.is_walking()).any(|it| !it.say(line, false));
            ensure!(!is_too_long, "line {} of --say is too long for one chat line", number + 1);
        }
        pool.frame();
        pool.clients.iter_mut().zip(&mut heard).for_each(|(client, heard)| listen(client, heard));
    }
    let summaries: Vec<_> = (1..)
        .zip(pool.clients.iter().zip(heard))
        .map(|(number, (client, heard))| summarise(number, client, heard, &profile))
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

fn listen(client: &mut Client, heard: &mut Vec<String>) {
    for event in client.events() {
        if let ClientEvent::Chat { speaker, text } = event {
            heard.push(speaker.map_or_else(|| text.clone(), |name| format!("{name}: {text}")));
        }
    }
    heard.drain(..heard.len().saturating_sub(LINES_KEPT));
}

fn summarise(number: usize, client: &Client, heard: Vec<String>, profile: &Profile) -> Summary {
    let own = client.world.pawn().map(|(channel, _)| channel);
    let names = |mine: bool| {
        let players = client
            .world
            .players(profile)
            .filter(move |(_, channel, _)| (Some(*channel) == own) == mine);
        players.map(|(name, ..)| name.to_owned())
    };
    let ended = match client.state() {
        State::Failed(failure) if client.movement.has_had_ack => failure.normal_end(),
        _ => None,
    };
    let error = match client.state() {
        _ if ended.is_some() => None,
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
        possessed: client.is_walking() || ended.is_some(),
        error,
        ended,
        name: names(true).next(),
        location: client.movement.location,
        walked: client.movement.walked as u32,
        moves: client.movement.moves,
        corrections: client.movement.corrections,
        ping_ms: client.link.round_trip().as_millis(),
        actors: client.world.actors.len(),
        sees: names(false).collect(),
        health: client.health(),
        heard,
    }
}

fn print(summaries: &[Summary], json: bool) -> Result<()> {
    let mut out = io::stdout().lock();
    for summary in summaries {
        let Summary { client, walked, moves, corrections, ping_ms, .. } = summary;
        match &summary.error {
            _ if json => writeln!(out, "{}", escaped_json(&serde_json::to_string(summary)?))?,
            Some(error) => writeln!(out, "client {client}: {error}")?,
            None => writeln!(
                out,
                "client {client} ({}) possessed its pawn and walked {walked} units in {moves} moves, with {corrections} corrections, ping {ping_ms} ms; it sees: {}",
                Escaped(summary.name.as_deref().unwrap_or("unnamed")),
                Escaped(&list(&summary.sees)),
            )?,
        }
        // Of several clients, each would repeat the others' lines.
        for line in summary.heard.iter().filter(|_| !json && *client == 1) {
            writeln!(out, "  heard: {}", Escaped(line))?;
        }
        if let Some(words) = summary.ended.filter(|_| !json) {
            writeln!(out, "  {words}")?;
        }
    }
    Ok(())
}
