//! `furyd maps`, and the rotation that `furyd init` writes from the same facts.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

use super::library::{print_json, print_lines};
use super::options::SetupFlags;
use crate::base::text::same;
use crate::doctor::GameScan;
use crate::geometry::{Checks, Reading, Walking};
use crate::install::group_problems;
use crate::matches::usual_seats;
use crate::mirror::BoundMode;
use crate::runtime::Setup;
use crate::settings::profile::Profile;
use crate::settings::rules::mode_of_class;
use crate::settings::{LikelyMode, Settings, Sources, practice_game};
use crate::ue3::schema::{Description, MapEntry};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    setup: SetupFlags,
    /// Print a JSON list
    #[arg(long)]
    json: bool,
}

/// How a map would be played.
#[derive(Serialize)]
struct Row {
    map: String,
    /// Zero for a map with no start, such as a level that another streams in.
    seats: usize,
    mode: Option<String>,
    plays: Option<String>,
}

#[derive(Serialize)]
struct CheckedRow {
    #[serde(flatten)]
    row: Row,
    checks: Checks,
}

impl Row {
    fn of(
        name: &str,
        map: &MapEntry,
        game: &Description,
        sources: &Sources,
        profile: &Profile,
    ) -> Self {
        let file = sources.map_file(name);
        let likely = LikelyMode::of(name, game, profile);
        let mode = file.mode.or(likely.class.map(Into::into));
        let by_class = |class| {
            mode_of_class(&sources.config.plays, class)
                .or_else(|| mode_of_class(&profile.plays, class))
        };
        let plays = mode.as_deref().and_then(by_class).or(likely.kind.map(|kind| &*kind.plays));
        let plays = plays.map(String::from);
        let seats = file.seats.unwrap_or(if map.starts.is_empty() { 0 } else { usual_seats(map) });
        Self { map: name.into(), seats, mode, plays }
    }
}

pub fn run(args: Args) -> Result<()> {
    let mut setup = args.setup.load(|_| ())?;
    let game = read_game(&mut setup)?;
    let profile = setup.profile();
    let checked = |(name, map): (&String, &MapEntry)| CheckedRow {
        row: Row::of(name, map, &game, &setup.sources, &profile),
        checks: Reading::of(map, Walking::of(&game, &profile)).checks,
    };
    let rows: Vec<_> = game.maps.iter().map(checked).collect();
    if args.json { print_json(&rows) } else { print_lines(as_table(&rows)) }
}

fn read_game(setup: &mut Setup) -> Result<Description> {
    if setup.config().game.is_none() {
        writeln!(io::stderr(), "note: no game is set, so this is the practice game")?;
        return Ok(practice_game());
    }
    let GameScan { game, problems } = GameScan::read(setup, |_| true)?;
    for line in group_problems(&problems) {
        writeln!(io::stderr(), "warning: {line}")?;
    }
    Ok(game)
}

fn as_table(rows: &[CheckedRow]) -> Vec<String> {
    let cells = |CheckedRow { row, checks }: &CheckedRow| {
        let mode = row.mode.as_deref().unwrap_or("unknown");
        let plays = row.plays.as_ref().map(|script| format!(" ({script})")).unwrap_or_default();
        let geometry = match checks.failures.is_empty() {
            true => format!("passes: {checks}"),
            false => format!("not used: {}", checks.failures.join("; ")),
        };
        [row.map.clone(), row.seats.to_string(), format!("{mode}{plays}"), geometry]
    };
    let head = ["Map", "Seats", "Likely mode", "Geometry"].map(String::from);
    let table: Vec<_> = [head].into_iter().chain(rows.iter().map(cells)).collect();
    let [map_width, mode_width] = [0, 2]
        .map(|column| table.iter().map(|cells| cells[column].chars().count()).max().unwrap_or(0));
    let line = |[map, seats, mode, geometry]: [String; 4]| {
        format!("{map:map_width$}  {seats:>5}  {mode:mode_width$}  {geometry}")
    };
    table.into_iter().map(line).collect()
}

/// The entries of a config's `rotation`, a line each. A map that could not be fought on as it is
/// has its line commented out. Empty if that goes for all.
pub fn rotation_lines(setup: &mut Setup) -> Result<Vec<String>> {
    let game = read_game(setup)?;
    let profile = setup.profile();
    let playable =
        game.maps.iter().map(|(name, map)| Row::of(name, map, &game, &setup.sources, &profile));
    let mut rows: Vec<_> = playable.filter(|row| row.seats > 0).collect();
    rows.sort_by_key(|row| !same(&row.map, &profile.play.map));
    setup.set_game(game);
    let settings = Settings::new(setup.sources.clone())?;
    let line = |Row { map, seats, mode, plays }: Row| {
        let is_bound = mode.as_ref().is_some_and(|mode| BoundMode::bind(mode, &settings).is_ok());
        let lead = if is_bound && plays.is_some() { "" } else { "// " };
        let mode = mode.as_deref().unwrap_or("CLASS");
        let plays = plays.map(|script| format!(", plays: {script:?}")).unwrap_or_default();
        format!("{lead}(map: {map:?}, mode: {mode:?}{plays}, seats: {seats}),")
    };
    let lines: Vec<_> = rows.into_iter().map(line).collect();
    Ok(if lines.iter().all(|line| line.starts_with("//")) { Vec::new() } else { lines })
}
