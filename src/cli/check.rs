//! `furyd check`

use std::io::{self, Write};

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use super::notices::{Notice, notices, some_maps};
use super::options::SetupFlags;
use crate::install::group_problems;
use crate::matches::{ArenaId, BoundSettings};
use crate::runtime::{address, preflight, trial};
use crate::settings::MapAndMode;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    setup: SetupFlags,
}

pub fn run(args: Args) -> Result<()> {
    let mut out = io::stdout().lock();
    let mut setup = args.setup.load(|_| ())?;
    setup.load_game()?;
    for line in group_problems(&setup.problems) {
        writeln!(out, "warning: {line}")?;
    }
    let settings = setup.bind()?;
    preflight::run(&settings.config)?;
    for notice in notices(&settings) {
        match notice {
            Notice::Warning(text) => writeln!(out, "warning: {text}")?,
            Notice::Note(text) => writeln!(out, "note: {text}")?,
        }
    }
    if let Some(note) = practice_note(&settings) {
        writeln!(out, "note: {note}")?;
    }
    let trial::Trial { errors, was_played, notes, warnings } = trial::run(&settings)?;
    let has_warnings = !warnings.is_empty();
    for warning in warnings {
        writeln!(out, "warning: {warning}")?;
    }
    ensure!(
        errors.is_empty(),
        "the rules failed in a trial match:\n{}",
        errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    );
    for note in notes {
        writeln!(out, "note: {note}")?;
    }
    let tried =
        if was_played && !has_warnings { "; a trial found no error in the rules" } else { "" };
    for line in hosted(&settings) {
        writeln!(out, "would host {line}{tried}")?;
    }
    let (config, avatars) = (&settings.config, settings.avatars.avatars.len());
    Ok(writeln!(
        out,
        "ok: {} reservation(s), {avatars} avatar(s), listening on {}",
        config.reservations.len(),
        address::resolve(&config.bind)?
    )?)
}

fn practice_note(settings: &BoundSettings) -> Option<String> {
    let (MapAndMode { map, mode }, game) = (settings.advertised.as_ref()?, settings.game());
    let is_hosted = |class: &str| settings.arenas.iter().any(|it| it.mode.path == class);
    let has_mode = game.class(mode).is_some_and(|(path, _)| is_hosted(path));
    let unchecked = match (game.map(map).is_some(), has_mode) {
        (true, true) => return Some("no game is set, so the practice game is hosted".into()),
        (true, false) => format!("{mode} is"),
        (false, true) => format!("{map} is"),
        (false, false) => format!("{map} and {mode} are"),
    };
    Some(format!("no game is set, so {unchecked} unchecked and the practice game stands in"))
}

/// One line for each mode, with its maps.
pub fn hosted(settings: &BoundSettings) -> impl Iterator<Item = String> {
    let mut by_mode = IndexMap::<_, Vec<_>>::new();
    for (position, arena) in settings.arenas.iter().enumerate() {
        let plays = &settings.rulesheet(ArenaId(position)).terms.mode;
        by_mode.entry((&arena.mode.path, plays)).or_default().push(arena);
    }
    by_mode.into_iter().map(|((class, plays), arenas)| {
        let maps = some_maps(arenas.iter().map(|arena| arena.map.as_str()));
        let seats = || arenas.iter().map(|arena| arena.seats);
        let seats = match (seats().min(), seats().max()) {
            (Some(fewest), Some(most)) if fewest < most => format!("{fewest} to {most}"),
            (_, most) => most.unwrap_or(0).to_string(),
        };
        let plays = plays.as_ref().map(|mode| format!(", playing {mode}")).unwrap_or_default();
        format!("{maps} in mode {class}, {seats} seats a match{plays}")
    })
}
