//! The time of a search, a listing and a table on an install, from the command's start to its end.
//!
//! `search INSTALL`, with an absolute path.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use furyd_benches::furyd;

const COMMANDS: [&[&str]; 6] = [
    &["find", "Server"],
    &["fields", "GOCombatPlayerController"],
    &["script", "GOCombatPlayerController"],
    &["script", "--uses", "ClientRestart"],
    &["script"],
    &["tables", "ABI_DamageTypes"],
];

fn main() -> Result<()> {
    let game = std::env::args().nth(1).context("usage: search INSTALL")?;
    for args in COMMANDS {
        let run = |_| {
            let began = Instant::now();
            let output = Command::new(furyd()).args(args).args(["--game", &game]).output()?;
            let error = String::from_utf8_lossy(&output.stderr);
            ensure!(output.status.success() && !output.stdout.is_empty(), "{args:?}: {error}");
            Ok(began.elapsed())
        };
        let mut times = (0..9).map(run).collect::<Result<Vec<_>>>()?;
        times.sort();
        println!("{}: median {:.0?}, slowest {:.0?}", args.join(" "), times[4], times[8]);
    }
    Ok(())
}
