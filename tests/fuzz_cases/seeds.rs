//! A seed is of use only if it gets deep into its target, so each is held to that.

use std::path::Path;
use std::time::Duration;

use furyd::harness::fuzz::{ActorPayloads, CaptureJob, Datagrams, Session};
use furyd::harness::network::Network;
use furyd::harness::recording::MemoryRecorder;
use furyd::harness::{
    AdminCommand, BitWriter, BunchHeader, ChannelId, Coding, Field, Member, PACKET_ID_BITS,
    Profile, RonText, Sources, Value, fuzz, practice_game, write_ack, write_call, write_text,
};

use crate::games::{engine, fill};
use crate::writer::{Method, Writer, chunk, location, table};

const CONTROLLER: ChannelId = ChannelId(3);
const HELLO: &str = "HELLO P=1 REVISION=0 MINVER=2327 VER=2797";
const TITLED: &str = r#"(more_fields: [(on: PlayerInfo, name: "Title", value: Fixed("Sir"))])"#;

pub fn kept<'a>(target: &str, seed: &'a [u8]) -> &'a [u8] {
    if let Some(corpus) = std::env::var_os("FUZZ_CORPUS") {
        let folder = Path::new(&corpus).join(target);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("seed-{:08x}", crc32fast::hash(seed))), seed).unwrap();
    }
    seed
}

fn piece(switches: u8, bytes: &[u8]) -> Vec<u8> {
    [&[switches, bytes.len() as u8], bytes].concat()
}

/// One call of each function of the practice game's controller.
fn calls() -> Vec<BitWriter> {
    let profile = Profile::embedded();
    let class = profile.catalog(practice_game()).class("PracticeFightController").unwrap();
    let argument = |parameter: &Member| match parameter.coding {
        Coding::Text => Value::Text("well met".into()),
        Coding::Vector => Value::Vector([990, 5, 30].into()),
        _ => Value::Int(2),
    };
    let calls = class.handles().filter_map(|(handle, field)| {
        let Field::Function(function) = field else { return None };
        let arguments: Vec<_> = function.parameters.iter().map(argument).collect();
        let mut payload = BitWriter::default();
        write_call(&class, handle, arguments.iter(), &profile.wire, &mut payload);
        Some(payload)
    });
    calls.collect()
}

fn datagram(id: u32, header: BunchHeader, payload: &BitWriter) -> Vec<u8> {
    let mut out = BitWriter::default();
    out.bits(id, PACKET_ID_BITS);
    write_ack(0, &mut out);
    header.write(payload.len(), &Profile::embedded().wire, &mut out);
    out.append(payload);
    out.bit(true);
    out.to_bytes()
}

#[test]
fn the_payload_seeds_reach_moves_and_refusals() {
    let (mut moves, mut refused, idle) = (0, 0, ActorPayloads::run(&[0, 0]).moves);
    for call in calls() {
        let left_off = (call.len().next_multiple_of(8) - call.len()) as u8;
        let seed = piece(left_off << 3 | (CONTROLLER.0 as u8 - 1), &call.to_bytes());
        let counters = ActorPayloads::run(kept("actor_payloads", &seed));
        (moves, refused) = (moves + counters.moves - idle, refused + counters.payloads_refused);
    }
    assert!(moves >= 2 && refused >= 2, "{moves} moves, {refused} refused");
}

#[test]
fn the_datagram_seeds_meet_a_server_with_two_players() {
    let line = |text| {
        let mut payload = BitWriter::default();
        write_text(text, &Profile::embedded().wire, &mut payload);
        payload
    };
    let control = |n| BunchHeader { sequence: Some(n), ..BunchHeader::on(ChannelId::CONTROL) };
    let on_controller = BunchHeader::on(CONTROLLER);
    let mut seeds: Vec<_> =
        calls().iter().map(|call| piece(2, &datagram(40, on_controller, call))).collect();
    let stranger = [HELLO, "LOGIN RESPONSE=1 URL=entry?Practice", "JOIN"].into_iter().zip(1..);
    let stranger = stranger.flat_map(|(text, n)| {
        piece(3, &datagram(n.into(), BunchHeader { open: n == 1, ..control(n) }, &line(text)))
    });
    seeds.push(stranger.collect());
    for sequence in 1..16 {
        let closing = BunchHeader { close: true, ..control(sequence) };
        seeds.push(piece(2, &datagram(40, closing, &line("NETSPEED 2000"))));
    }
    let closing = BunchHeader { close: true, sequence: Some(1), ..on_controller };
    seeds.push(piece(6, &datagram(40, closing, &BitWriter::default())));
    for seed in seeds {
        let counters = Datagrams::run(kept("datagrams", &seed));
        assert!(counters.joins >= 2 && counters.datagrams_out > 0, "{counters:?}");
    }
    assert_eq!(Datagrams::run(&piece(1, &[0])).datagrams_dropped, 1);
}

#[test]
fn the_line_seeds_are_welcomed_or_refused() {
    let haves = practice_game().packages.into_iter();
    let haves: String = haves.map(|it| format!("HAVE VERSIONID={} GEN=1\n", it.id)).collect();
    for (server, options, answer) in [
        ('0', "?Practice?Name=Wren?Team=1?Map=Practice_Yard", "WELCOME"),
        ('0', "?Name=Füry", "WELCOME"),
        ('1', "?Practice?SessionKey=a3f9c1", "WELCOME"),
        ('1', "?Practice?SessionKey=wrong", "FAILURE WRONGSID"),
    ] {
        let seed = format!(
            "{server}NETSPEED 15000\nLOGIN RESPONSE=1 URL=entry.fmap{options}\n{haves}\
             CRC File=..\\Scripts\\Core.u Checksum=-1268279994\nJOIN\n{HELLO}"
        );
        let answers = fuzz::control_lines(kept("control_lines", seed.as_bytes()));
        assert!(answers.iter().any(|line| line.starts_with(answer)), "{options}: {answers:?}");
    }
}

#[test]
fn the_package_seeds_are_sound() {
    let mut map = Writer::new("Game");
    map.class("Gate", "Engine.PlayerStart", vec![], vec![]);
    map.place("Start_0", "Engine.PlayerStart", vec![location([1.0, 2.0, 3.0])]);
    for seed in [
        engine().bytes(),
        map.bytes(),
        fill(Writer::versioned("Engine", 512, 0)).bytes(),
        map.compressed(Method::Zlib, 400, 200),
        map.compressed(Method::Lzo, 400, 200),
        chunk(&map.bytes(), Method::Lzo, 500),
    ] {
        let (game, problems) = fuzz::packages(kept("packages", &seed)).unwrap();
        assert!(problems.is_empty() && !game.classes.is_empty(), "{problems:?}");
    }
}

#[test]
fn the_geometry_seeds_pass_their_checks() {
    for map in [Writer::new("Map"), Writer::versioned("Map", 512, 0)] {
        let checks = fuzz::geometry(kept("geometry", &map.with_every_solid().bytes())).unwrap();
        assert!(checks.failures.is_empty() && checks.height.of == 2, "{checks:?}");
    }
}

#[test]
fn the_bytecode_seed_lists_every_shape() {
    let mut package = crate::program::core();
    crate::program::add_shapes(&mut package);
    let listing = fuzz::bytecode(kept("bytecode", &package.bytes())).unwrap().join("\n");
    assert!(
        ["for (", "switch (", "foreach ", "until (", "goto "].iter().all(|it| listing.contains(it)),
        "{listing}"
    );
}

#[test]
fn the_trace_seed_runs_a_whole_login() {
    let mut package = crate::scripted::small_engine();
    crate::scripted::add_natives(&mut package, "Natives");
    assert!(fuzz::traces(kept("traces", &package.bytes())).unwrap() >= 15);
}

#[test]
fn the_table_seed_has_every_type() {
    let rows: [&[&[u8]]; 2] = [
        &[b"\x01", b"\x01", b"Axe\0", b"A\0\0\0", &[0, 0, 0x80, 0x3F]],
        &[b"\x02", b"\0", b"\0", b"\0\0", &[0; 4]],
    ];
    let seed = [table(&[2, 1, 3, 4, 5], &rows), table(&[8], &[&[&[7, 0, 0, 0]]])].join(&b"--"[..]);
    assert_eq!(
        fuzz::tables(kept("tables", &seed)).values().map(|it| it.rows.len()).collect::<Vec<_>>(),
        [2, 1]
    );
}

fn capture_output(job: CaptureJob, file: &[u8]) -> String {
    fuzz::captures(kept("captures", &[&[job as u8], file].concat())).unwrap()
}

#[test]
fn the_recorded_seeds_decode_and_replay() {
    let tenths = |count: u64| Duration::from_millis(100 * count);
    for (game, has_reload) in [(None, false), (None, true), (Some(practice_game()), false)] {
        let config = r#"(map: "Practice_Duel", mode: "PracticeGame", tick_rate: 10)"#;
        let config = RonText::new("config", config).parse().unwrap();
        let mut network = Network::new(Sources { config, game, ..Sources::default() }, 1).unwrap();
        let mut recorder = MemoryRecorder::start(&mut network, 1);
        let peer = network.join("?Name=Wren");
        network.run(tenths(9));
        network[peer].say("well met", false);
        network.run(tenths(1));
        if has_reload {
            let mut sources = Box::new(network.server.settings().whole_sources());
            sources.profile = RonText::new("profile", TITLED).parse().unwrap();
            network.command(AdminCommand::Reload { sources, at_once: true }).unwrap();
            network.run(tenths(2));
        }
        network.command(AdminCommand::Shutdown).unwrap();
        network.run(tenths(2));
        let seed = recorder.take_files().pop_last().unwrap().1;
        let output = |job| capture_output(job, &seed);
        for text in [CaptureJob::Print, CaptureJob::PrintJson, CaptureJob::SumUp].map(output) {
            assert!(text.contains("ClientRestart"), "{text}");
        }
        assert!(!output(CaptureJob::Diagnose).contains("ClientRestart"));
        let copied = output(CaptureJob::Redact);
        assert!(copied.strip_suffix(" packets").unwrap().parse::<u32>().unwrap() > 20, "{copied}");
        assert_eq!([CaptureJob::Replay, CaptureJob::ReplayExactly].map(output), ["", ""]);
    }
}

#[test]
fn the_pcap_and_hex_seeds_decode() {
    let mut line = BitWriter::default();
    write_text(HELLO, &Profile::embedded().wire, &mut line);
    let first =
        BunchHeader { open: true, sequence: Some(1), ..BunchHeader::on(ChannelId::CONTROL) };
    let hello = datagram(0, first, &line);
    let (mut frame, loopback) = (Vec::new(), [127, 0, 0, 1]);
    let builder = etherparse::PacketBuilder::ethernet2([0; 6], [0; 6]).ipv4(loopback, loopback, 64);
    builder.udp(1000, 7777).write(&mut frame, &hello).unwrap();
    let length = frame.len() as u32;
    let head = [0xA1B2_C3D4, 0x4_0002, 0, 0, 65535, 1, 5, 0, length, length].map(u32::to_le_bytes);
    let text = format!("# a comment\nC>S {}\nS>C e7 40\n", hex::encode(&hello));
    for seed in [[head.concat(), frame].concat(), text.into_bytes()] {
        assert!(capture_output(CaptureJob::Print, &seed).contains(HELLO));
    }
}
