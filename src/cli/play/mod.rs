//! `furyd play`: waits for the party's match, and starts the game for it.

mod game;
mod lobby;

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;

use self::game::{Game, GameFlags};
use self::lobby::{LobbyClient, PollError, SeatState};
use crate::base::text::Escaped;

const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// From the lobby's Account tab. Put it in quotes
    link: String,
    /// End when the first match does
    #[arg(long)]
    once: bool,
    #[command(flatten)]
    game: GameFlags,
}

pub fn run(args: Args) -> Result<()> {
    let (lobby, mut game) = (LobbyClient::new(&args.link)?, Game::find(&args.game)?);
    let mut state = lobby.poll()?;
    game.check_suits(state.practice)?;
    // Someone who is in the game already is not thrown out of it.
    let mut launched =
        state.seat.as_ref().filter(|it| it.presence == "playing").map(|it| it.launch.clone());
    let mut shown = String::new();
    loop {
        show(&mut shown, describe(&state))?;
        match &state.seat {
            Some(seat) if launched.as_ref() != Some(&seat.launch) => {
                game.start(&seat.check()?, state.practice)?;
                launched = Some(seat.launch.clone());
            }
            None if args.once && launched.is_some() => return Ok(()),
            _ => {}
        }
        state = loop {
            std::thread::sleep(POLL_INTERVAL);
            match lobby.poll() {
                Err(error @ PollError::NoAnswer(_)) => {
                    show(&mut shown, format!("{error}. Trying again."))?
                }
                other => break other?,
            }
        };
    }
}

fn describe(state: &SeatState) -> String {
    match (&state.seat, &state.notice) {
        (Some(seat), _) if seat.presence == "dropped" => {
            "You are out of the match, and your seat is kept. Press Rejoin in the lobby to go back."
                .into()
        }
        (Some(seat), _) => format!("You have a seat on {}.", seat.map),
        (None, Some(notice)) => notice.clone(),
        (None, None) if state.state != "no_server" => "Your party has a match.".into(),
        (None, None) => format!("Waiting for a match: {}/{} ready.", state.ready, state.members),
    }
}

/// Only when it differs from the last line.
fn show(last: &mut String, line: String) -> Result<()> {
    if *last != line {
        writeln!(io::stdout(), "{}", Escaped(&line))?;
        *last = line;
    }
    Ok(())
}
