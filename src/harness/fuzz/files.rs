//! The targets for files.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::loopback::{Loopback, Setup};
use crate::base::ron_text::{RonText, to_text};
use crate::capture::{
    Capture, CaptureError, DecodeContext, Dissector, Filter, Flows, Header, Printer, Replay,
    StallFinder, Style, Summary,
};
use crate::connection::{ChecksumLedger, Restriction};
use crate::install::read_tables;
use crate::matches::BoundSettings;
use crate::settings::config::DEFAULT_PORT;
use crate::settings::profile::Profile;
use crate::settings::{Sources, practice_game};
use crate::ue3::bytecode::{Listing, Program, ScriptKind, uses};
use crate::ue3::package::{Package, PackageError};
use crate::ue3::schema::{Description, TableEntry};
use crate::ue3::wire::WireFormat;

const MAX_REPLAY: Duration = Duration::from_secs(30);

/// The bytes of a RON file. Its first byte says which: `b` for bans, `c` for checksums, and any other
/// for all the settings together, which then host a player. Returns whether that player got a pawn.
pub fn settings(input: &[u8]) -> Result<bool, String> {
    let (&kind, bytes) = input.split_first().ok_or("it is empty")?;
    let text = RonText::text_of("fuzz".to_owned(), bytes).map_err(|error| error.to_string())?;
    let text = RonText::new("fuzz", text);
    let sources = match kind {
        b'b' => text.parse::<Vec<Restriction>>().map(|_| None),
        b'c' => text.parse::<ChecksumLedger>().map(|_| None),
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
    let package = Package::parse("Game.u", input.to_vec(), &profile.layout, &profile.id_hints())?;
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

/// One script package, listed and searched. Returns the listing of its classes.
pub fn bytecode(input: &[u8]) -> Result<Vec<String>, PackageError> {
    let (mut program, profile) = (Program::default(), Profile::embedded());
    program.add_package(Package::parse(
        "Game.u",
        input.to_vec(),
        &profile.layout,
        &profile.id_hints(),
    )?);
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

/// What is done with a capture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CaptureJob {
    Print,
    PrintJson,
    SumUpAndDiagnose,
    Replay,
    ReplayExactly,
}

impl CaptureJob {
    /// All of them for every input would be too slow, so each input gets one.
    pub fn for_input(input: &[u8]) -> Self {
        use CaptureJob::*;
        [Print, PrintJson, SumUpAndDiagnose, Replay, ReplayExactly]
            [crc32fast::hash(input) as usize % 5]
    }
}

/// One file, decoded or replayed with the settings that it carries. Returns what was printed, which
/// for a replay that agrees is nothing.
pub fn captures(input: &[u8], job: CaptureJob) -> Result<String, CaptureError> {
    let mut capture = Capture::open(input)?;
    let header = capture.header.clone();
    let sources = header.as_ref().map(|it| it.sources.clone()).unwrap_or_default();
    let profile = Profile::with(&sources.profile);
    let (wire, timeout) = (profile.wire, sources.config.stall_seconds.0);
    if let Err(error) = wire.validate() {
        return Ok(error.to_string());
    }
    let port = header.as_ref().map_or(DEFAULT_PORT, |it| it.server.port());
    if matches!(job, CaptureJob::Replay | CaptureJob::ReplayExactly) {
        let (true, Ok(settings)) =
            (is_short(capture, wire, port)?, BoundSettings::bind(sources).map(Arc::new))
        else {
            return Ok("it is not replayed".into());
        };
        let outcome =
            Replay::load(Box::new(|| Capture::open(input)), header, wire, port).map(|replay| {
                if job == CaptureJob::Replay {
                    replay.run(&settings)
                } else {
                    replay.run_exactly(&settings)
                }
            });
        return Ok(outcome.map_or_else(
            |error| error.to_string(),
            |it| it.err().map(|it| it.to_string()).unwrap_or_default(),
        ));
    }
    let (context, filter) = (DecodeContext::new(profile, sources.game), Filter::default());
    let mut flows = Flows::new(wire, port, header.as_ref().map(Header::origin));
    let (mut text, mut summary, json) =
        (Vec::new(), Summary::default(), job == CaptureJob::PrintJson);
    let mut printer = Printer::new(&mut text, Style { json, bits: !json }, &filter);
    let outcome = capture.read(|frame| {
        let Some((captured, state)) = flows.sort(&frame) else { return Ok(()) };
        let (dissector, finder): &mut (Dissector, StallFinder) = state;
        if job != CaptureJob::SumUpAndDiagnose {
            return dissector.dissect(&context, &captured, &filter, &mut printer);
        }
        finder.receive(&context, &captured, timeout);
        dissector.dissect(&context, &captured, &filter, &mut summary)
    });
    let text = String::from_utf8_lossy(&text).into_owned() + &summary.report().to_string();
    let steers = |letter: char| letter.is_control() && letter != '\n';
    assert!(json || !text.contains(steers), "a capture can drive the terminal: {text:?}");
    outcome.map(|()| text)
}

/// A replay runs every tick of a pause, so a long capture is only decoded.
fn is_short(mut capture: Capture, wire: WireFormat, port: u16) -> Result<bool, CaptureError> {
    let (origin, mut times) = (capture.header.as_ref().map(Header::origin), Vec::new());
    let mut flows = Flows::<()>::new(wire, port, origin);
    capture.read(|frame| {
        times.extend(frame.commands.iter().map(|recorded| recorded.at));
        times.extend(flows.sort(&frame).map(|(captured, _)| captured.at));
        Ok(())
    })?;
    let span = times.iter().max().zip(times.iter().min()).map(|(last, first)| last.since(*first));
    Ok(span.is_some_and(|span| span <= MAX_REPLAY))
}
