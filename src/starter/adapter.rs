//! Puts the starter adapter together.

use super::guesses::Guesser;
use super::login::Login;
use super::need::{Candidate, Need};
use super::shapes::candidates;
use crate::base::text::{Escaped, some_of};
use crate::matches::BoundSettings;
use crate::ue3::bytecode::{Declarations, Program};
use crate::ue3::trace::{Scenario, trace};

const MAX_GUESSES_PER_NEED: usize = 12;

const HEAD: &str = r#"--!strict
-- Your adapter: how this game's client hears of a fight. docs/first-ability.md walks through one.
--
-- Nothing below has been tried on the retail client. A guess that is commented out has only the
-- right shape. To try one, change the `--[[` above it to `---[[`, save, and run `furyd reload`. The
-- client can stay connected. Where one need has several guesses, try one at a time.

-- Prints the first call of each kind that a client makes, so that you see when a guess has worked.
local seen: { [string]: boolean } = {}
furyd.on("call", function(player: Fighter, call: Call, _: Actor, name: string)
    if not seen[name] then
        seen[name] = true
        print(player, "calls", call)
    end
end)
"#;

/// `program` is empty for a game that is only described.
pub fn adapter(settings: &BoundSettings, program: &Program) -> String {
    let mode = &settings.arenas[0].mode;
    let guesser = Guesser { settings, mode };
    let candidates = candidates(settings.game(), mode, &settings.profile);
    let declarations = Declarations::of(program);
    let scenario = Scenario {
        login: Some(mode.path.clone()),
        options: "?Name=Player".into(),
        turns_switches: true,
        keeps_all_values: true,
        ..Scenario::default()
    };
    let traced = trace(&declarations, &scenario);
    let login = traced.as_ref().ok().and_then(|traced| Login::of(traced, guesser, &candidates));
    let command = format!("furyd trace --login {} --server", Escaped(&mode.path));
    let mut text = HEAD.to_owned();
    text += &match (&login, &traced) {
        (Some(login), _) => format!(
            "\n-- ==== What the game's own login does ====\n-- To see it: {command}\n{}",
            login.to_luau()
        ),
        _ if program.is_empty() => String::new(),
        (None, Err(cause)) => {
            format!("\n-- The game's own login cannot be traced: {}\n", Escaped(cause))
        }
        (None, Ok(_)) => format!(
            "\n-- The game's own login spawns no helper as far as it can be traced. To see where it ends: {command}\n"
        ),
    };
    for need in Need::ALL {
        let found: Vec<_> = candidates.iter().filter(|candidate| candidate.need == need).collect();
        text += &section(need, &found, guesser, login.as_ref());
    }
    text
}

/// With a login to build on, the likeliest guess for each thing that a hotkey needs is switched on.
fn section(need: Need, found: &[&Candidate], guesser: Guesser, login: Option<&Login>) -> String {
    let mut text = format!("\n-- ==== For {} ====\n-- {}\n", need.title(), purpose(need));
    let is_covered = |candidate: &Candidate| login.is_some_and(|login| login.covers(candidate));
    let mut is_live = login.is_some() && matches!(need, Need::Hotbar | Need::AbilityUse);
    for &candidate in found.iter().take(MAX_GUESSES_PER_NEED) {
        text += &format!("\n-- {}: {}.\n", Escaped(&candidate.path), Escaped(&candidate.why));
        if is_covered(candidate) {
            text += "-- The login above has spawned it.\n";
            continue;
        }
        if candidate.classes.len() > 1 {
            text += &format!(
                "-- Any of these can be spawned: {}.\n",
                Escaped(&some_of(&candidate.classes))
            );
        }
        text +=
            &format!("-- To see how the game uses it: {}\n", Escaped(&candidate.read.join("; ")));
        if let Some(code) = guesser.guess(candidate) {
            text += &format!("{}\n{code}\n--]]\n", if is_live { "---[[" } else { "--[[" });
            // A handler sends nothing, so one for a call that the client never makes does no harm.
            is_live &= need == Need::AbilityUse;
        }
    }
    text + &match found.len() {
        0 => "-- Nothing has that shape. `furyd find WORD` searches by name.\n".into(),
        1..=MAX_GUESSES_PER_NEED => String::new(),
        count => format!("\n-- `furyd doctor` lists all {count}.\n"),
    }
}

fn purpose(need: Need) -> &'static str {
    match need {
        Need::Weapon => {
            "A look and a weapon are set in data/avatars.ron; docs/avatars.md shows how."
        }
        Need::Hotbar => {
            "The client builds each ability from its id, so define yours with furyd.ability and the ids of its table."
        }
        Need::CombatValues => "The HUD probably takes health from here, and not from the pawn.",
        Need::Cooldowns => {
            "The client is reported to need this actor before a hotkey does anything."
        }
        Need::Commands => {
            "A key press is reported to become a command, which needs an actor of its own."
        }
        Need::Score => {
            "It must open after ClientRestart, and its phase must say that the match is under way."
        }
        Need::Inventory => {
            "Whether a client needs these is not known, so there is nothing to try yet."
        }
        Need::AbilityUse => {
            "No retail client has been seen to make this call. Slots are taken to count from 0."
        }
    }
}
