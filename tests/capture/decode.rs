use furyd::harness::{BitWriter, BunchHeader, ChannelId};
use serde_json::{Value, json};

use super::*;

const RETAIL: &str = include_str!("../data/fury-retail.hex");
const HELLO: &str = "HELLO P=1 REVISION=0 MINVER=2327 VER=2797";

fn rows(home: &Home, args: &[&str]) -> Vec<Value> {
    let text = home.ok(&[&["decode", "--json"], args].concat());
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn hello_bytes() -> Vec<u8> {
    hex::decode(RETAIL.lines().find_map(|line| line.strip_prefix("C>S ")).unwrap()).unwrap()
}

fn ip_packet(is_v6: bool, port: u16, payload: &[u8]) -> Vec<u8> {
    let builder = match is_v6 {
        true => etherparse::PacketBuilder::ipv6([1; 16], [2; 16], 9),
        false => etherparse::PacketBuilder::ipv4([127, 0, 0, 1], [127, 0, 0, 2], 9),
    };
    let mut packet = Vec::new();
    builder.udp(50_000, port).write(&mut packet, payload).unwrap();
    packet
}

fn pcap(link: u32, frames: &[Vec<u8>]) -> Vec<u8> {
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let records = frames
        .iter()
        .flat_map(|it| [words(&[1, 0, it.len() as u32, it.len() as u32]), it.clone()].concat());
    words(&[0xA1B2_C3D4, 0x0004_0002, 0, 0, 65_535, link]).into_iter().chain(records).collect()
}

#[test]
fn the_retail_datagrams_read_as_published() {
    let home = Home::new();
    home.write("retail.hex", RETAIL);
    insta::assert_snapshot!(home.ok(&["decode", "retail.hex"]));
    let rows = rows(&home, &["retail.hex"]);
    assert_eq!(rows.iter().map(|row| &row["packet_id"]).collect::<Vec<_>>(), [0, 231, 0, 24, 28]);
    let bunch = &rows[3]["bunches"][0];
    let framing = ["channel", "reliable", "open", "close", "bits"].map(|key| bunch[key].clone());
    assert_eq!((json!(framing), &rows[3]["acks"]), (json!([1, true, true, false, 59]), &json!([])));
}

#[test]
fn hex_text_reads_however_it_was_typed_or_saved() {
    let spaced: Vec<_> = hello_bytes().iter().map(|byte| format!("{byte:02X}")).collect();
    let text = format!("\u{feff}# a note\r\n\r\n c>s\t{} # and another\r\n", spaced.join(" "));
    let wide = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), wide, spaced.concat().into_bytes()] {
        assert!(Home::new().write("a.hex", bytes).ok(&["decode", "a.hex"]).contains(HELLO));
    }
}

#[test]
fn every_link_type_reads_and_other_traffic_is_skipped() {
    for is_v6 in [false, true] {
        let protocol: &[u8] = if is_v6 { &[0x86, 0xDD] } else { &[0x08, 0x00] };
        let links = [
            (1, [&[0; 12], protocol].concat()),
            (113, [&[0; 14], protocol].concat()),
            (276, [protocol, &[0; 18]].concat()),
            (101, vec![]),
            (0, vec![if is_v6 { 24 } else { 2 }, 0, 0, 0]),
        ];
        for (link, prefix) in links {
            let packets = [
                ip_packet(is_v6, 53, b"other"),
                vec![1, 2, 3],
                ip_packet(is_v6, 9000, &hello_bytes()),
            ];
            let home = Home::new();
            home.write(
                "a.pcap",
                pcap(link, &packets.map(|packet| [&prefix[..], &packet].concat())),
            );
            let rows = rows(&home, &["a.pcap"]);
            assert_eq!(
                (rows.len(), &rows[0]["bunches"][0]["items"][0]["value"]),
                (1, &json!(HELLO)),
                "link {link}"
            );
        }
    }
}

#[test]
fn a_bad_file_is_told_what_it_is() {
    let recording = std::fs::read(plain_join().path("0.pcapng")).unwrap();
    let cases = [
        (vec![], "is empty"),
        (b"# only a comment\n".to_vec(), "is empty"),
        (b"\x89PNG\0\0\0\r".to_vec(), "neither pcapng, pcap nor hex"),
        (b"e740\ne74\n".to_vec(), "line 2"),
        (recording[..40].to_vec(), "truncated"),
        (pcap(101, &[ip_packet(false, 53, b"other")]), "no Unreal traffic"),
    ];
    for (bytes, expected) in cases {
        for command in ["decode", "replay"] {
            let report = Home::new().write("bad", &bytes).fails(&[command, "bad"]);
            assert!(report.contains(expected) && report.contains("bad:"), "{command}: {report}");
        }
    }
}

#[test]
fn a_cut_recording_reads_up_to_the_cut() {
    let home = plain_join();
    let whole = std::fs::read(home.path("0.pcapng")).unwrap();
    home.write("cut", &whole[..whole.len() - 9]);
    assert_eq!(rows(&home, &["cut"]).len(), rows(&home, &["0.pcapng"]).len() - 1);
    assert!(
        String::from_utf8_lossy(&home.command(&["replay", "cut"]).output().unwrap().stderr)
            .contains("truncated")
    );
}

#[test]
fn filters_bits_and_the_summary_agree() {
    let home = plain_join();
    let moves = rows(&home, &["0.pcapng", "--field", "servermove"]);
    let summary = &rows(&home, &["0.pcapng", "--summary"])[0];
    assert_eq!(
        (&summary["calls"]["PracticeController.ServerMove"], &summary["unread_bits"]),
        (&json!(moves.len()), &json!(0))
    );
    assert!(moves.len() > 60);
    let on_pawn = home.ok(&["decode", "0.pcapng", "--channel", "4", "--bits"]);
    assert!(
        on_pawn.contains("Physics = PHYS_Walking")
            && on_pawn.contains("(handle 7) 10")
            && !on_pawn.contains("ServerMove")
    );
    assert!(rows(&home, &["0.pcapng", "--connection", "2"]).is_empty());
}

#[test]
fn an_unreadable_rest_is_placed_and_text_is_escaped() {
    let home = record("", 1, |network| {
        let peer = network.join("");
        network.run(seconds(0.5));
        let (channel, controller) = network[peer].world.controller().unwrap();
        let mut payload = BitWriter::default();
        for name in ["ServerShortTimeout", "ServerCamera"] {
            controller.class.write_handle(controller.class.function(name).unwrap().0, &mut payload);
        }
        payload.bits(0xFF, 8);
        network[peer].link.send(BunchHeader::on(channel), &payload);
        network[peer].say("\x1b[2Jafter", false);
        let mut line = BitWriter::default();
        furyd::harness::write_text("\x1b]0;title\x07", &network.assets.profile.wire, &mut line);
        network[peer].link.send(BunchHeader::on(ChannelId::CONTROL), &line);
        network.run(seconds(0.5));
    });
    let text = home.ok(&["decode", "0.pcapng"]);
    let unread = text.lines().find(|line| line.contains("unread from bit")).unwrap();
    assert!(
        unread.contains("ServerCamera") && unread.contains("last good field: ServerShortTimeout"),
        "{unread}"
    );
    assert!(text.contains("[2Jafter") && text.contains("title") && !text.contains('\x1b'));
}
