//! `furyd check`

use std::io::{self, Write};

use anyhow::Result;

use super::options::SetupFlags;
use crate::base::text::{list, same};
use crate::game::{Binding, BoundSettings, Outcome};
use crate::runtime::state;
use crate::settings::profile::ActorKind;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    setup: SetupFlags,
}

pub fn run(args: Args) -> Result<()> {
    let mut out = io::stdout().lock();
    let mut setup = args.setup.load(|_| ())?;
    setup.load_game()?;
    for problem in &setup.problems {
        writeln!(out, "warning: {}", problem.text)?;
    }
    let rules = setup.bind()?;
    state::load(&rules.config.state)?;
    for (is_serious, remark) in remarks(&rules) {
        writeln!(out, "{}: {remark}", if is_serious { "warning" } else { "note" })?;
    }
    if let Some((map, mode)) = &rules.advertised_map {
        writeln!(
            out,
            "note: no game is set, so {map} and {mode} are unchecked and the practice game stands in"
        )?;
    }
    for line in hosted(&rules) {
        writeln!(out, "would host {line}")?;
    }
    let (config, avatars) = (&rules.config, rules.avatars.avatars.len());
    Ok(writeln!(
        out,
        "ok: {} reservation(s), {avatars} avatar(s), listening on {}",
        config.reservations.len(),
        config.bind
    )?)
}

pub fn hosted(rules: &BoundSettings) -> impl Iterator<Item = String> {
    rules.arenas.iter().map(|arena| {
        format!("{} in mode {}, {} seats a match", arena.map, arena.cast.mode, arena.seats)
    })
}

/// What the profile names and the game lacks, each with whether a client is likely to miss it.
pub fn remarks(rules: &BoundSettings) -> Vec<(bool, String)> {
    let bindings = rules.bindings();
    let matters = |it: &Binding| it.confirmed || !matches!(it.outcome, Outcome::Missing(_));
    let (serious, optional): (Vec<_>, Vec<_>) =
        bindings.into_iter().filter(|it| it.failed()).partition(|it| matters(it));
    let mut remarks: Vec<_> =
        serious.iter().map(|binding| (true, format!("left out: {binding}"))).collect();
    if !optional.is_empty() {
        let names = list(optional.iter().map(|binding| &binding.name));
        remarks.push((false, format!("left out, because the game lacks them: {names}")));
    }
    let classes =
        || rules.arenas.iter().flat_map(|arena| ActorKind::ALL.map(|part| arena.cast.class(part)));
    let is_known = |name: &str| {
        rules.bindings().iter().any(|binding| same(&binding.name, name))
            || classes().any(|it| it.property(name).is_some())
    };
    let unknown = rules.profile.off.iter().filter(|name| !is_known(name));
    remarks.extend(
        unknown.map(|name| {
            (true, format!("the profile switches {name} off, but nothing has that name"))
        }),
    );
    remarks
}
