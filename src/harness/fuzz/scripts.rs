//! The target for the script API.
//!
//! Mutated Luau would rarely compile, so the input is a list of uses of the API, which
//! `script_driver.luau` explains and carries out.

use std::sync::LazyLock;

use super::Session;
use super::loopback::{Loopback, Setup};
use crate::matches::MatchId;
use crate::mirror::Target;
use crate::server::AdminCommand;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::Literal;

const HUNT: &str = r#"(config: (mode: "PracticeHunt", seats: 3, bots: 1, tick_rate: 10,
    countdown_seconds: 0, intermission_seconds: 0.3))"#;
/// The text must fit one bunch.
const MAX_LETTERS: usize = 400;

static SETUP: LazyLock<Setup> = LazyLock::new(|| {
    let driver = ("script_driver.luau".into(), include_str!("script_driver.luau").into());
    Setup::new(HUNT, |sources| sources.rules.scripts.extend([driver]))
});

/// Its outcome is one line for each use: `ok`, or the error.
pub struct Scripts {
    loopback: Loopback,
    has_stopped: bool,
}

impl Session for Scripts {
    type Outcome = Vec<String>;
    const INPUTS: usize = 100;

    fn start() -> Self {
        let mut loopback = Loopback::with_two_players(&SETUP);
        loopback.run(4);
        Self { loopback, has_stopped: false }
    }

    fn feed(&mut self, input: &[u8]) -> Vec<String> {
        let loopback = &mut self.loopback;
        let letters = input.iter().take(MAX_LETTERS).map(|&byte| char::from(byte.max(1)));
        let command = AdminCommand::Set {
            in_match: MatchId(1),
            target: Target::by_kind(ActorKind::PlayerInfo, Some(SeatId(1))),
            field: "Title".into(),
            value: Literal::Text(letters.collect()),
        };
        // It fails if earlier inputs have flooded the player off, and the match has closed.
        let _ = loopback.server.handle_command(loopback.now, command);
        loopback.run(1);
        self.has_stopped = !input.is_empty() && loopback.script_output.is_empty();
        std::mem::take(&mut loopback.script_output)
    }

    fn is_spent(&self) -> bool {
        self.has_stopped
    }
}
