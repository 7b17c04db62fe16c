//! The bodies of the fuzz targets. Each panics if a promise is broken, and otherwise says how far
//! its input got, so that a test can hold an input to more than not crashing.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use crate::base::Moment;
use crate::base::ron_text::{RonText, to_text};
use crate::capture::{
    Capture, CaptureError, DecodeContext, Dissector, Filter, Flows, Header, Printer, Replay,
    StallFinder, Style, Summary,
};
use crate::client::{Client, ClientAssets, Failure, Options, State};
use crate::connection::{Counters, PersistentState};
use crate::install::read_tables;
use crate::matches::BoundSettings;
use crate::server::Server;
use crate::settings::Sources;
use crate::settings::config::DEFAULT_PORT;
use crate::settings::practice_game;
use crate::settings::profile::Profile;
use crate::ue3::bytecode::{Listing, Program, ScriptKind, uses};
use crate::ue3::handshake::{Line, read_lines, send_line};
use crate::ue3::link::{Link, PacketBuffer, PacketWriter};
use crate::ue3::package::{Package, PackageError};
use crate::ue3::schema::Description;
use crate::ue3::schema::TableEntry;
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId, Datagram};

/// Short phases, so that a few ticks see a match begin and end.
const OPEN: &str = "(config: (seats: 3, countdown_seconds: 0.1, time_limit_seconds: 3, \
    intermission_seconds: 0.5, wait_seconds: 0.5, grace_seconds: 0.5, stall_seconds: 0.5))";
const STRICT: &str = r#"(config: (walk_ins: false, checksums: Enforce, stall_seconds: 0.5,
    reservations: [(avatar_id: 1, name: "Wren", session_key: "a3f9c1")]))"#;
const MAX_TICKS: usize = 200;
/// A replay runs every tick of a pause, so a longer capture is only decoded.
const MAX_REPLAY: Duration = Duration::from_secs(30);

static SETTINGS: LazyLock<[Arc<BoundSettings>; 2]> = LazyLock::new(|| {
    [OPEN, STRICT].map(|text| {
        let sources: Sources = RonText::new("fuzz", text).parse().expect("the settings are valid");
        Arc::new(BoundSettings::bind(sources).expect("the practice game binds"))
    })
});
static ASSETS: LazyLock<Arc<ClientAssets>> = LazyLock::new(|| {
    ClientAssets::new(SETTINGS[0].profile.clone(), SETTINGS[0].packages.catalog.clone())
});

fn address(peer: usize) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, 1000 + peer as u16).into()
}

/// A server and its honest clients on a perfect link in memory. Client 0 is the one that is fuzzed.
struct Loopback {
    server: Server,
    clients: Vec<Client>,
    now: Moment,
    ticks_left: usize,
    /// What the server sent to addresses without a client.
    strays: Vec<Vec<u8>>,
}

impl Loopback {
    fn new(settings: &Arc<BoundSettings>) -> Self {
        Self {
            server: Server::new(settings.clone(), PersistentState::default(), 1),
            clients: Vec::new(),
            now: Moment::START,
            ticks_left: MAX_TICKS,
            strays: Vec::new(),
        }
    }

    fn with_two_players() -> Self {
        let mut loopback = Self::new(&SETTINGS[0]);
        let options = Options { url_options: "?Practice".into(), ..Options::default() };
        loopback
            .clients
            .resize_with(2, || Client::new(ASSETS.clone(), options.clone(), Moment::START));
        while loopback.clients.iter().any(|client| client.world.pawn().is_none()) {
            assert!(loopback.ticks_left > 0, "honest clients did not join");
            loopback.run(1);
        }
        loopback
    }

    fn send(&mut self, peer: usize, bytes: &[u8]) {
        let mut replies = Vec::new();
        let reply = |to, bytes: &[u8]| replies.push((to, bytes.to_vec()));
        self.server.handle_datagram(self.now, address(peer), bytes, reply);
        self.deliver(replies);
    }

    fn deliver(&mut self, datagrams: Vec<(SocketAddr, Vec<u8>)>) {
        self.server.events().for_each(drop);
        for (to, bytes) in datagrams {
            let framed = Datagram::parse(&bytes, &self.server.settings().profile.wire);
            assert!(framed.is_ok(), "the server sent a datagram that does not frame");
            match (0..self.clients.len()).find(|&peer| address(peer) == to) {
                Some(peer) => self.clients[peer].handle_datagram(self.now, &bytes),
                None => self.strays.push(bytes),
            }
        }
    }

    fn run(&mut self, ticks: usize) {
        for _ in 0..ticks.min(self.ticks_left) {
            self.ticks_left -= 1;
            for peer in 0..self.clients.len() {
                let mut sent = Vec::new();
                self.clients[peer].frame(self.now, |bytes| sent.push(bytes.to_vec()));
                sent.iter().for_each(|bytes| self.send(peer, bytes));
            }
            let mut sent = Vec::new();
            self.now = self.server.next_tick();
            self.server.tick(|to, bytes| sent.push((to, bytes.to_vec())));
            self.deliver(sent);
        }
    }

    fn finish(mut self) -> Counters {
        self.run(2);
        if let Some(State::Failed(Failure::Protocol(reason))) =
            self.clients.get(1).map(Client::state)
        {
            panic!("a bystander was sent something wrong: {reason}");
        }
        self.server.counters().clone()
    }
}

/// Cuts the input into pieces, each a byte of switches, a byte of length and that many bytes.
/// The top bit of the switches adds 256 to the length.
fn pieces(mut input: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[switches, length], rest) = input.split_first_chunk()?;
        let length = usize::from(length) + 256 * usize::from(switches >> 7);
        let piece;
        (piece, input) = rest.split_at(length.min(rest.len()));
        Some((switches, piece))
    })
}

/// Datagrams into a server with joined players. Switches: bit 0, from a stranger's address instead
/// of the player's; bits 1 to 3, the root of the ticks that then pass.
pub fn datagrams(input: &[u8]) -> Counters {
    let mut loopback = Loopback::with_two_players();
    for (switches, bytes) in pieces(input) {
        loopback.send(if switches & 1 == 0 { 0 } else { 2 }, bytes);
        loopback.run(usize::from(switches >> 1 & 7).pow(2));
    }
    loopback.finish()
}

/// Well-framed reliable bunches from a joined player. Switches: bits 0 to 2, the channel less one;
/// bits 3 to 5, how many bits of the last byte are left off; bit 6, ticks then pass.
pub fn actor_payloads(input: &[u8]) -> Counters {
    let mut loopback = Loopback::with_two_players();
    let max_bytes = ASSETS.profile.wire.max_payload_bits() / 8;
    for (switches, bytes) in pieces(input) {
        let mut payload = BitWriter::default();
        if let Some((&last, whole)) = bytes[..bytes.len().min(max_bytes)].split_last() {
            whole.iter().for_each(|&byte| payload.bits(byte.into(), 8));
            let left_off = switches >> 3 & 7;
            payload.bits((last & 0xFF >> left_off).into(), (8 - left_off).into());
        }
        let channel = ChannelId(u16::from(switches & 7) + 1);
        loopback.clients[0].link.send(BunchHeader::on(channel), payload);
        loopback.run(if switches & 0x40 == 0 { 0 } else { 4 });
    }
    loopback.finish()
}

/// Lines of text after an honest HELLO, over a working link. An odd first byte picks a server with
/// reservations and enforced checksums. Returns the server's lines.
pub fn control_lines(input: &[u8]) -> Vec<String> {
    let Some((&first, text)) = input.split_first() else { return Vec::new() };
    let settings = &SETTINGS[usize::from(first & 1)];
    let (mut loopback, wire) = (Loopback::new(settings), settings.profile.wire);
    let (mut link, mut buffer) = (Link::new(wire, 256, loopback.now), PacketBuffer::default());
    let version = settings.profile.handshake.version;
    let hello = Line::Hello { oldest: version, version }.to_string();
    let (text, mut answers) = (String::from_utf8_lossy(text), Vec::new());
    let lines = [hello.as_str()].into_iter().chain(text.split('\n')).chain(["", ""]);
    for (position, line) in lines.take(MAX_TICKS).enumerate() {
        if !line.is_empty() {
            send_line(&mut link, &wire, &line[..line.floor_char_boundary(512)], position == 0);
        }
        PacketWriter::flush(&mut link, loopback.now, &mut buffer, &mut |bytes| {
            loopback.send(0, bytes)
        });
        loopback.run(1);
        for bytes in std::mem::take(&mut loopback.strays) {
            let datagram = Datagram::parse(&bytes, &wire).expect("the loopback has checked it");
            let outcome = link.receive(loopback.now, &datagram, |_, bunch| {
                if bunch.header.channel == ChannelId::CONTROL {
                    let lines = read_lines(bunch.payload);
                    answers.extend(lines.map(|line| line.expect("the server's lines are whole")));
                }
            });
            outcome.expect("nothing comes early on a perfect link");
        }
    }
    answers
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
    let (tables, faults) = read_tables(&files, &practice_game());
    assert_eq!(tables.len() + faults.len(), files.len(), "a table was lost in silence");
    assert!(
        tables.values().all(|it| it.rows.iter().all(|row| row.len() == it.columns.len())),
        "a row does not fit its columns"
    );
    tables
}

/// One file, decoded in every way and replayed with the settings that it carries. Returns what was
/// printed, and whether a replay agreed with it.
pub fn captures(input: &[u8]) -> Result<(String, bool), CaptureError> {
    let mut capture = Capture::open(input)?;
    let header = capture.header.clone();
    let sources = header.as_ref().map(|it| it.sources.clone()).unwrap_or_default();
    let profile = Profile::with(&sources.profile);
    let (wire, timeout) = (profile.wire, sources.config.stall_seconds.0);
    if wire.validate().is_err() {
        return Ok((String::new(), false));
    }
    let (context, filter) = (DecodeContext::new(profile, sources.game.clone()), Filter::default());
    let port = header.as_ref().map_or(DEFAULT_PORT, |it| it.server.port());
    let mut flows = Flows::new(wire, port, header.as_ref().map(Header::origin));
    let (mut text, mut summary, mut times) = (Vec::new(), Summary::default(), Vec::new());
    let mut printer = Printer::new(&mut text, Style { json: false, bits: true }, &filter);
    let mut json = Printer::new(std::io::sink(), Style { json: true, bits: false }, &filter);
    let outcome = capture.read(|frame| {
        times.extend(frame.commands.iter().map(|recorded| recorded.at));
        let Some((captured, state)) = flows.sort(&frame) else { return Ok(()) };
        let ([first, second, third], finder): &mut ([Dissector; 3], StallFinder) = state;
        times.push(captured.at);
        finder.receive(&context, &captured, timeout);
        first.dissect(&context, &captured, &filter, &mut printer)?;
        second.dissect(&context, &captured, &filter, &mut json)?;
        third.dissect(&context, &captured, &filter, &mut summary)
    });
    let text = String::from_utf8_lossy(&text).into_owned() + &summary.report().to_string();
    let steers = |letter: char| letter.is_control() && letter != '\n';
    assert!(!text.contains(steers), "a capture can drive the terminal: {text:?}");
    let span = times.iter().max().zip(times.iter().min()).map(|(last, first)| last.since(*first));
    let settings =
        span.filter(|&span| span <= MAX_REPLAY).and_then(|_| BoundSettings::bind(sources).ok());
    let mut agrees = false;
    if let Some(settings) = settings.map(Arc::new)
        && let Ok(replay) = Replay::load(Box::new(|| Capture::open(input)), header, wire, port)
    {
        let outcomes = [replay.run(&settings), replay.run_exactly(&settings)];
        agrees = outcomes.map(|it| it.map_err(|difference| difference.to_string()))[0].is_ok();
    }
    outcome.map(|()| (text, agrees))
}
