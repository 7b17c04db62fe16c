//! The targets for settings and for the game's files.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::loopback::{Loopback, Setup};
use crate::base::ron_text::{RonText, to_text};
use crate::connection::ChecksumLedger;
use crate::geometry::{Checks, Ground, MapModel, Walking};
use crate::install::read_tables;
use crate::matches::BoundSettings;
use crate::runtime::state::BansFile;
use crate::settings::config::{Config, MovementLimits};
use crate::settings::profile::Profile;
use crate::settings::{Sources, practice_game};
use crate::ue3::bytecode::{Declarations, Listing, Program, ScriptKind, gates, uses};
use crate::ue3::level::read_geometry;
use crate::ue3::package::{Package, PackageError};
use crate::ue3::schema::{Description, TableEntry};
use crate::ue3::trace::{Scenario, trace};

/// The bytes of a RON file. Its first byte says which: `b` for bans, `c` for checksums, `w` for a
/// config with paths as Windows shows them, and any other for all the settings together, which then
/// host a player. Returns whether that player got a pawn.
pub fn settings(input: &[u8]) -> Result<bool, String> {
    let (&kind, bytes) = input.split_first().ok_or("it is empty")?;
    let text = RonText::text_of("fuzz".to_owned(), bytes).map_err(|error| error.to_string())?;
    let text = RonText::new("fuzz", text);
    let sources = match kind {
        b'b' => text.parse::<BansFile>().map(|_| None),
        b'c' => text.parse::<ChecksumLedger>().map(|_| None),
        b'w' => text.with_plain_paths(&Config::PATH_KEYS).parse::<Config>().map(|_| None),
        _ => text.parse::<Sources>().map(Some),
    };
    let Some(sources) = sources.map_err(|error| error.to_string())? else { return Ok(false) };
    let settings = BoundSettings::bind(sources).map_err(|error| error.to_string())?;
    let mut loopback = Loopback::new(&Setup::of(settings));
    loopback.start_client(0);
    Ok(loopback.wait_for_pawns())
}

/// One file, read both as a script package and as a map, linked, and stored as a description.
pub fn packages(input: &[u8]) -> Result<(Description, Vec<PackageError>), PackageError> {
    let profile = Profile::embedded();
    let package = parse_package("Game.u", input.to_vec())?;
    let mut game = Description::default();
    let mut problems = game.add_package(&package, 0);
    let (markers, of_map) = game.describe_map(&package, &[], &profile.install);
    game.maps.insert(package.name().into(), markers);
    problems.extend(of_map.of_markers);
    game.order = vec![package.name().into()];
    let stored = to_text(&game, 1);
    let loaded: Description = RonText::new("fuzz", &stored).parse().expect("what is written loads");
    // As text, because a default may be NaN.
    assert_eq!(to_text(&loaded, 1), stored, "the description changed on its way through RON");
    let map = profile.package_map(profile.catalog(loaded)).expect("the one package is there");
    for class in game.classes.keys().filter_map(|path| map.catalog.class(path).ok()) {
        assert!(class.fields.len() <= class.handle_bound as usize, "a handle is out of bounds");
    }
    Ok((game, problems))
}

/// One map, with its geometry read, built whatever its checks say, and walked on.
pub fn geometry(input: &[u8]) -> Result<Checks, PackageError> {
    let profile = Profile::embedded();
    let package = parse_package("Map.fmap", input.to_vec())?;
    let game = Description::default();
    let mut map = game.describe_map(&package, &[], &profile.install).0;
    map.geometry = read_geometry(&[&package], &game, &mut |name| Err(name.into()));
    let model = Arc::new(MapModel::unchecked(&map, Walking::of(&game, profile)));
    let ground = Ground::new(model.clone(), MovementLimits::default(), profile.physics);
    for [from, to] in map.starts.array_windows().take(4) {
        ground.path(from.at, to.at);
        ground.push(from.at, (to.at - from.at).clamp_length_max(1000.0));
    }
    Ok(model.checks.clone().unwrap_or_default())
}

/// One script package. Its login is traced, and a few of its classes and functions by themselves.
/// Returns how many events that has given.
pub fn traces(input: &[u8]) -> Result<usize, PackageError> {
    const MAX_TRIED: usize = 4;
    let mut program = Program::default();
    program.add_package(parse_package("Engine.u", input.to_vec())?);
    let declarations = Declarations::of(&program);
    let login = Scenario {
        login: Some("GameInfo".into()),
        turns_switches: true,
        assumptions: vec!["AskDatabase=true".into()],
        ..Scenario::default()
    };
    let mut scenarios = vec![login];
    let mut functions: Vec<_> = declarations.functions().collect();
    for function in functions.split_off(functions.len().saturating_sub(MAX_TRIED)) {
        let class = &function.script.class.path;
        gates(&declarations, class, function);
        let call = Some(function.script.path().into());
        scenarios.push(Scenario { spawn: Some(class.clone()), call, ..Scenario::default() });
    }
    let traces = scenarios.iter().filter_map(|scenario| trace(&declarations, scenario).ok());
    Ok(traces.map(|trace| trace.events.len()).sum())
}

/// One script package, listed and searched. Returns the listing of its classes.
pub fn bytecode(input: &[u8]) -> Result<Vec<String>, PackageError> {
    let mut program = Program::default();
    program.add_package(parse_package("Game.u", input.to_vec())?);
    let mut lines = Vec::new();
    for script in program.scripts() {
        script
            .read()
            .iter()
            .for_each(|it| drop(uses(it, "Health", script.path(), &program.symbols)));
        if let ScriptKind::Class = script.kind {
            drop(program.defaults(script.path()));
            lines.extend(Listing::of(&script, &program.symbols).lines);
        }
    }
    Ok(lines)
}

/// Tables with `--` between them, solved together. Returns those that could be read.
pub fn tables(input: &[u8]) -> BTreeMap<String, TableEntry> {
    let starts: Vec<_> = input
        .windows(2)
        .enumerate()
        .filter(|(_, it)| it == b"--")
        .map(|(at, _)| at)
        .take(8)
        .collect();
    let ranges = [0]
        .into_iter()
        .chain(starts.iter().map(|at| at + 2))
        .zip(starts.iter().copied().chain([input.len()]));
    let files: Vec<_> = ranges
        .map(|(start, end)| {
            (format!("Outfit{start}"), input.get(start..end).unwrap_or_default().to_vec())
        })
        .collect();
    static GAME: LazyLock<Description> = LazyLock::new(practice_game);
    let (tables, faults) = read_tables(&files, &GAME);
    assert_eq!(tables.len() + faults.len(), files.len(), "a table was lost in silence");
    assert!(
        tables.values().all(|it| it.rows.iter().all(|row| row.len() == it.columns.len())),
        "a row does not fit its columns"
    );
    tables
}

/// With the embedded profile's layout.
pub fn parse_package(file: &str, bytes: Vec<u8>) -> Result<Package, PackageError> {
    let profile = Profile::embedded();
    Package::parse(file, bytes, &profile.layout, &profile.layout_hints())
}
