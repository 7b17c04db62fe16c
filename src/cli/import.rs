//! `furyd import`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::options::SetupFlags;
use super::scan::{Findings, GameScan};
use crate::base::VERSION;
use crate::base::ron_text::to_text;
use crate::base::text::Escaped;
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
    ensure!(
        args.keep_going || errors.is_empty(),
        "nothing was written; --keep-going writes what could be read, to be mended by hand"
    );
    let mut text = format!(
        "// Written by furyd {VERSION} from a game's files; docs/game-files.md explains it.\n"
    );
    text.extend(report.iter().map(|line| format!("// {line}")));
    text.extend([&to_text(&scan.game, LINE_DEPTH), "\n"]);
    files::replace(&args.out, &text)?;
    let game = &scan.game;
    Ok(writeln!(
        io::stdout(),
        "wrote {}: {} packages ({} in use), {} classes, {} maps, {} tables; {} warning(s), {} error(s)",
        args.out.display(),
        game.packages.len(),
        game.order.len(),
        game.classes.len(),
        game.maps.len(),
        game.tables.len(),
        warnings.len(),
        errors.len(),
    )?)
}
