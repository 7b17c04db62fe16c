//! `furyd import`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::library::print_json;
use super::options::SetupFlags;
use crate::base::VERSION;
use crate::base::ron_text::to_text;
use crate::base::text::Escaped;
use crate::doctor::{Findings, GameScan};
use crate::runtime::files;

/// Gives each field, default and player start a line of its own, for people who mend the file.
pub const LINE_DEPTH: usize = 4;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    setup: SetupFlags,
    /// The description to write; `--game` accepts it in place of the install
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Write what could be read, even if the configured match cannot be played with it
    #[arg(long)]
    keep_going: bool,
    /// Print one JSON object, also if the game's errors keep the file from being written
    #[arg(long)]
    json: bool,
}

/// `docs/game-files.md` explains each key.
#[derive(Serialize)]
struct Outcome {
    written: Option<String>,
    moved_aside: Option<String>,
    packages: usize,
    packages_in_use: usize,
    classes: usize,
    maps: usize,
    tables: usize,
    warnings: Vec<String>,
    errors: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let mut setup = args.setup.load(|_| ())?;
    let scan = GameScan::read(&mut setup, |_| true)?;
    let Findings { errors, warnings } = scan.sort_problems(&mut setup);
    let mut report = Vec::new();
    for (label, texts) in [("warning", &warnings), ("stops the match", &errors)] {
        let lines = texts.iter().flat_map(|text| text.lines());
        report.extend(lines.map(|line| format!("{label}: {}\n", Escaped(line))));
    }
    // A closed pipe must not cost the file.
    let _ = io::stderr().write_all(report.concat().as_bytes());
    let game = &scan.game;
    let is_written = args.keep_going || errors.is_empty();
    let mut moved_aside = None;
    if is_written {
        let mut text = format!(
            "// Written by furyd {VERSION} from a game's files; docs/game-files.md explains it.\n"
        );
        text.extend(report.iter().map(|line| format!("// {line}")));
        text.extend([&to_text(game, LINE_DEPTH), "\n"]);
        moved_aside = files::replace_keeping_old(&args.out, &text)?;
    }
    let outcome = Outcome {
        written: is_written.then(|| args.out.display().to_string()),
        moved_aside: moved_aside.map(|path| path.display().to_string()),
        packages: game.packages.len(),
        packages_in_use: game.order.len(),
        classes: game.classes.len(),
        maps: game.maps.len(),
        tables: game.tables.len(),
        warnings,
        errors,
    };
    let shown = if args.json { print_json(&outcome) } else { print_summary(&outcome) };
    ensure!(
        is_written,
        "nothing was written; --keep-going writes what could be read, to be mended by hand"
    );
    shown
}

fn print_summary(outcome: &Outcome) -> Result<()> {
    let Outcome { written, packages, packages_in_use, classes, maps, tables, .. } = outcome;
    let Some(file) = written else { return Ok(()) };
    if let Some(old) = &outcome.moved_aside {
        writeln!(io::stdout(), "the earlier {file} differs, and is kept as {old}")?;
    }
    Ok(writeln!(
        io::stdout(),
        "wrote {file}: {packages} packages ({packages_in_use} in use), {classes} classes, {maps} maps, {tables} tables; {} warning(s), {} error(s)",
        outcome.warnings.len(),
        outcome.errors.len(),
    )?)
}
