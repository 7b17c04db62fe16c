//! Real files made by others, which keep their own licences and so live outside the repository.
//! Run with `cargo test --test samples -- --ignored`.
#![allow(clippy::unwrap_used)]

mod geometry;
mod paths;
mod script;
mod stand_in;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use furyd::harness::{
    BitWriter, Bunch, Coding, Datagram, Description, ObjectIndex, PACKET_ID_BITS, Package,
    PackageError, Profile, Record, Reference, WireFormat, read_lines, write_ack,
};
use serde_json::{Value, json};
use support::Home;

fn shared(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path).display().to_string()
}

fn json(home: &Home, args: &[&str]) -> Value {
    serde_json::from_str(&home.ok(&[args, &["--json"]].concat())).unwrap()
}

fn sample(name: &str) -> Vec<u8> {
    let path = shared(&format!("samples/{name}"));
    std::fs::read(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn package(name: &str) -> Result<Package, PackageError> {
    furyd::harness::parse_package(name, sample(name))
}

/// Checks all that a package and the other reader's answers have in common, and returns both.
fn compare(name: &str) -> (Package, Value) {
    let package = package(name).unwrap();
    let answers: Value = serde_json::from_slice(&sample(&format!("{name}.json"))).unwrap();
    let prologues: Vec<_> = package.exports().map(|id| package.prologue(id).unwrap()).collect();
    let summary = &package.summary;
    let read = json!({
        "version": summary.version,
        "licensee": summary.licensee,
        "engine_version": summary.engine_version,
        "package_flags": format!("{:#x}", summary.flags),
        "guid": summary.id,
        "name_count": summary.names.count,
        "import_count": summary.imports.count,
        "export_count": summary.exports.count,
        "generations": summary.generations,
        "compression_flags": summary.compression,
        "field_objects": package.classes().count(),
        "exports_with_state_frame": prologues.iter().filter(|it| it.has_state_frame).count(),
        "exports_with_net_index": prologues.iter().filter(|it| it.net_index.is_some()).count(),
    });
    for (key, value) in read.as_object().unwrap() {
        assert_eq!(value, &answers[key], "{key}");
    }
    assert_eq!(package.warnings(), []);
    (package, answers)
}

fn datagrams(name: &str) -> Vec<Vec<u8>> {
    let text = String::from_utf8(sample(name)).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| Some(hex::decode(line.split_once(' ')?.1).unwrap())).collect()
}

fn encode(datagram: &Datagram, wire: &WireFormat) -> Vec<u8> {
    let mut out = BitWriter::default();
    out.bits(datagram.packet_id.into(), PACKET_ID_BITS);
    for record in datagram.records() {
        match record {
            Record::Ack(id) => write_ack(id, &mut out),
            Record::Bunch(Bunch { header, mut payload }) => {
                header.write(payload.left(), wire, &mut out);
                while let Ok(bit) = payload.bit() {
                    out.bit(bit);
                }
            }
        }
    }
    out.bit(true);
    out.to_bytes()
}

fn frame<'a>(files: &'a [Vec<u8>], wire: &WireFormat) -> Vec<Datagram<'a>> {
    let frame = |bytes: &'a Vec<u8>| {
        let datagram = Datagram::parse(bytes, wire).unwrap();
        assert_eq!(&encode(&datagram, wire), bytes);
        datagram
    };
    files.iter().map(frame).collect()
}

#[test]
#[ignore = "needs the shared samples"]
fn the_content_package_gives_its_answers() {
    assert_eq!(compare("BotBalancerContent.upk").0.exports().count(), 212);
}

#[test]
#[ignore = "needs the shared samples"]
fn the_map_gives_its_starts_and_path_nodes() {
    let (package, answers) = compare("CTF-GOAL-Test.ut3");
    let (game, layout) = (Description::default(), &Profile::embedded().install);
    for (key, base, count) in
        [("player_starts", &layout.player_start, 6), ("path_nodes", &layout.path_node, 23)]
    {
        let placed = package
            .each_placed(|class| game.counts_as(class, base))
            .map(Result::unwrap)
            .collect::<Vec<_>>();
        assert_eq!(placed.len(), count);
        for (read, answer) in placed.iter().zip(answers[key].as_array().unwrap()) {
            let mut answer = answer.clone();
            // Both sides go through f32, as JSON's decimals may be parsed a last bit off.
            let at: [f32; 3] = serde_json::from_value(answer["location"].take()).unwrap();
            answer["location"] = json!(at);
            assert_eq!(json!(read), answer);
        }
    }
}

#[test]
#[ignore = "needs the shared samples"]
fn a_later_version_is_refused_by_number() {
    let error = package("MainMenu.udk").map(drop).unwrap_err().to_string();
    assert!(error.starts_with("MainMenu.udk") && error.contains("version 867"), "{error}");
}

#[test]
#[ignore = "needs the shared samples"]
fn another_games_datagrams_frame_and_encode_to_the_same_bytes() {
    let wire = WireFormat { channels: 1023, max_datagram: 1500, ..Profile::embedded().wire };
    let files = datagrams("tribes-ascend.hex");
    let framed = frame(&files, &wire);
    let acks = framed.iter().flat_map(Datagram::records).filter(|it| matches!(it, Record::Ack(_)));
    let bits: Vec<_> =
        framed.iter().flat_map(Datagram::bunches).map(|it| it.payload.left()).collect();
    assert_eq!((framed.len(), acks.count(), bits.len()), (16, 77, 20));
    assert_eq!(bits.iter().sum::<usize>(), 60_671);
}

/// That game's classes are not published, so this one is made up around the two known handles.
#[test]
#[ignore = "needs the shared samples"]
fn another_games_calls_with_a_name_read_to_the_last_bit() {
    let function = |handle| {
        match handle {
        92 => r#"Function(name: "Level", to: Server, parameters: [(name: "Package", type: Name), (name: "bVisible", type: Bool)])"#.into(),
        _ => format!(r#"Function(name: "Call{handle}", to: Server)"#),
    }
    };
    let fields = (0..256).map(function).collect::<Vec<String>>().join(",");
    let home = Home::new();
    home.write("game.ron", format!(r#"(format: 2, order: [], packages: [], classes: {{"Game.Controller": (export: 0, fields: [{fields}])}})"#));
    home.write("capture.hex", sample("tribes-ascend.hex"));
    let rows = home.ok(&[
        "decode",
        "capture.hex",
        "--json",
        "--max-packet",
        "1500",
        "--game",
        "game.ron",
        "--class",
        "2=Controller",
    ]);
    let rows: Vec<Value> = rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
    let bunch = rows
        .iter()
        .flat_map(|row| row["bunches"].as_array().unwrap())
        .find(|it| it["bits"] == 398)
        .unwrap();
    let items = bunch["items"].as_array().unwrap();
    let calls: Vec<_> = items
        .iter()
        .map(|it| format!("{}{}", it["name"].as_str().unwrap(), it["value"].as_str().unwrap()))
        .collect();
    assert_eq!(
        calls,
        [
            "Call211()",
            "Level(Package='Katabatic_Ter', bVisible=true)",
            "Level(Package='Katabatic_Sound', bVisible=true)"
        ],
        "{bunch}"
    );
    assert_eq!(items.iter().map(|it| it["bits"].as_u64().unwrap()).sum::<u64>(), 398);
}

#[test]
#[ignore = "needs the shared samples"]
fn the_retail_datagrams_say_what_their_comments_say() {
    let (wire, files) = (Profile::embedded().wire, datagrams("fury-retail.hex"));
    let [hello, keep_alive, call, first, second] = frame(&files, &wire)[..] else { panic!() };
    let lines: Vec<_> = read_lines(hello.greeting().unwrap().payload).flatten().collect();
    assert_eq!(lines, ["HELLO P=1 REVISION=0 MINVER=2327 VER=2797"]);
    assert_eq!((keep_alive.packet_id, keep_alive.records().count()), (231, 0));
    let Bunch { header, mut payload } = call.bunches().next().unwrap();
    assert_eq!((header.is_reliable(), header.channel.0, payload.left()), (false, 3, 10));
    assert_eq!((payload.bits(9), payload.bit()), (Ok(71), Ok(false)));
    for (opening, index) in [(first, 6686), (second, 6702)] {
        let Bunch { header, mut payload } = opening.bunches().next().unwrap();
        assert_eq!((header.open, header.channel.0, payload.left()), (true, 1, 59));
        let reference = Reference::read(&mut payload, &wire);
        assert_eq!(reference, Ok(Reference::Static(ObjectIndex(index))));
        assert_eq!(Coding::Vector.read(&mut payload, &wire).unwrap().vector().to_array(), [0; 3]);
        assert_eq!(payload.left(), 16);
    }
}
