//! `furyd play`: waits for the party's match, and starts the game for it.

mod game;
mod lobby;
mod pinning;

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
    let mut shown = String::new();
    let mut state = poll_until_answered(&lobby, &mut shown)?;
    game.check_suits(state.practice)?;
    // Someone who is in the game already is not thrown out of it.
    let mut launched =
        state.seat.as_ref().filter(|it| it.presence == "playing").map(|it| it.launch.clone());
    loop {
        let mut news = describe(&state);
        match &state.seat {
            Some(seat) if launched.as_ref() != Some(&seat.launch) => match seat.check()? {
                Some(checked) => {
                    show(&mut shown, news.clone())?;
                    game.start(&checked, state.practice)?;
                    launched = Some(seat.launch.clone());
                }
                None => {
                    news = format!("{} cannot be looked up. Trying again.", seat.shown_address())
                }
            },
            None if args.once && launched.is_some() => {
                game.close();
                return Ok(());
            }
            _ => {}
        }
        show(&mut shown, news)?;
        std::thread::sleep(POLL_INTERVAL);
        state = poll_until_answered(&lobby, &mut shown)?;
    }
}

/// It waits for a lobby that is down or cannot be looked up, as at a machine's start.
fn poll_until_answered(lobby: &LobbyClient, shown: &mut String) -> Result<SeatState> {
    loop {
        match lobby.poll() {
            Err(error @ PollError::NoAnswer(_)) => show(shown, format!("{error}. Trying again."))?,
            other => return Ok(other?),
        }
        std::thread::sleep(POLL_INTERVAL);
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
