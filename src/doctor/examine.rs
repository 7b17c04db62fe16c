//! Runs each check in turn.

use anyhow::Result;

use super::report::Report;
use super::scan::{Findings, GameScan};
use super::{names, retail};
use crate::base::text::{list, same};
use crate::geometry::{Reading, Walking, describe_census};
use crate::mirror::BoundMode;
use crate::runtime::{Setup, address, socket};
use crate::settings::profile::Profile;
use crate::settings::{Settings, Sources};
use crate::starter::candidates;
use crate::ue3::schema::Description;

pub fn examine(mut setup: Setup) -> Result<Report> {
    let profile = setup.profile();
    let is_checked =
        |map: &str| profile.retail.iter().filter_map(retail::map_of).any(|it| same(it, map));
    let scan = GameScan::read(&mut setup, is_checked)?;
    let mut report = Report::default();
    check_files(&scan, &mut setup, &mut report);
    let profile = setup.profile();
    retail::show_index_rule(&profile, &scan.game, &mut report);
    check_maps(&scan.game, &profile, &mut report);
    let modes = modes(&scan, &setup);
    let first_mode = modes.iter().flatten().next();
    let candidates = first_mode.map(|mode| candidates(&scan.game, mode, &profile));
    retail::check(&profile, scan.game, first_mode, &mut report);
    for mode in &modes {
        match mode {
            Ok(mode) => {
                names::check_bindings(mode, &profile, &mut report);
                names::list_clues(mode, &profile, &mut report);
            }
            Err(reason) => {
                report.section("The profile's names and likely fields");
                report.row("unchecked", reason);
            }
        }
    }
    candidates.into_iter().for_each(|it| report.propose(it));
    report.section("Port");
    match address::resolve(&setup.config().bind).and_then(|it| socket::bind(it).map(|_| it)) {
        Ok(address) => report.row("free", format!("UDP {address}")),
        Err(error) => report.fail("ERROR", format!("{error:#}"), "the port is not free"),
    }
    if report.failures.is_empty() {
        report.section("Nothing was found that would stop a match.");
    }
    Ok(report)
}

fn check_files(scan: &GameScan, setup: &mut Setup, report: &mut Report) {
    let (game, Findings { errors, warnings }) = (&scan.game, scan.sort_problems(setup));
    report.section("Files");
    report.row(
        "read",
        format!(
            "{} packages, {} classes, {} tables",
            game.packages.len(),
            game.classes.len(),
            game.tables.len()
        ),
    );
    report.row("in use", list(&game.order));
    warnings.iter().for_each(|warning| report.row("warning", warning));
    for error in errors {
        report.fail("ERROR", error, "the configured match cannot be trusted to start");
    }
}

/// A map that fails is played without geometry, so it stops no match.
fn check_maps(game: &Description, profile: &Profile, report: &mut Report) {
    report.section("Geometry");
    for (name, map) in &game.maps {
        let Reading { checks, move_counts, .. } = Reading::of(map, Walking::of(game, profile));
        match checks.failures.is_empty() {
            true => report.row("passes", format!("{name}: {checks}\n{move_counts}")),
            false => report.row("not used", format!("{name}: {}", checks.failures.join("; "))),
        }
        for line in map.geometry.iter().flat_map(|geometry| describe_census(&geometry.census)) {
            report.row("left out", line);
        }
    }
    report.row("", "`furyd maps` checks every map, and `furyd geometry MAP --png FILE` draws one");
}

/// One for each mode in use, bound as far as it goes.
fn modes(scan: &GameScan, setup: &Setup) -> Vec<Result<BoundMode, String>> {
    let sources = Sources { game: Some(scan.game.clone()), ..setup.sources.clone() };
    let settings = match Settings::new(sources) {
        Ok(settings) => settings,
        Err(error) => return vec![Err(error.message)],
    };
    let mut modes: Vec<_> =
        settings.rotation.iter().filter_map(|entry| entry.mode.as_ref()).collect();
    modes.sort();
    modes.dedup();
    modes
        .iter()
        .map(|mode| BoundMode::scan(mode, &settings).map_err(|error| error.message))
        .collect()
}
