//! Captures as people bring them. `tests/data/captures/README.md` says what each is.

use super::*;

fn input(name: &str) -> String {
    in_project(&format!("tests/data/captures/{name}"))
}

fn decoded(path: &str) -> String {
    Home::new().ok(&["decode", "--json", path])
}

#[test]
fn other_forms_of_one_capture_decode_and_replay_alike() {
    let original = decoded(&in_project("captures/tshark-loopback.pcapng"));
    let without_times = |text: &str| {
        let row = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["bunches"].take();
        text.lines().map(row).collect::<Vec<_>>()
    };
    assert_eq!(original.lines().count(), 390);
    for name in ["packed.pcapng.gz", "fcs.pcap", "latin1-interface.pcapng"] {
        assert_eq!(without_times(&decoded(&input(name))), without_times(&original), "{name}");
        assert!(Home::new().ok(&["replay", &input(name)]).contains("523 messages alike"));
    }
}

#[test]
fn a_large_block_is_passed_over_up_to_the_limit() {
    let (home, path) = (Home::new(), in_project("captures/tshark-loopback.pcapng"));
    let original = std::fs::read(&path).unwrap();
    let header_bytes = u32::from_le_bytes(original[4..8].try_into().unwrap()) as usize;
    for (name, bytes) in [("large", 9_u32 << 20), ("huge", 129 << 20)] {
        let (unknown_kind, length) = (0x7777_u32.to_le_bytes(), bytes.to_le_bytes());
        let block = [&unknown_kind[..], &length, &vec![0; bytes as usize - 12], &length].concat();
        home.write(name, [&original[..header_bytes], &block, &original[header_bytes..]].concat());
    }
    assert_eq!(home.ok(&["decode", "--json", "large"]), decoded(&path));
    assert!(home.fails(&["decode", "huge"]).contains("over 128 MiB"));
}

#[test]
fn cut_packets_are_counted_and_never_replayed() {
    let (home, cut) = (Home::new(), input("cut-at-128.pcapng"));
    let words = "8 of the game's packets were cut at 128 bytes by the capture's snap length";
    for flags in [&[][..], &["--diagnose"], &["--summary"]] {
        let run = home.command(&[&["decode", &cut], flags].concat()).output().unwrap();
        let warning = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.success() && warning.contains(words), "{warning}");
    }
    assert!(home.fails(&["replay", &cut]).contains(words));
}

#[test]
fn doubled_packets_count_once() {
    let summary = Home::new().ok(&["decode", "--summary", &input("doubled.pcapng")]);
    assert!(
        summary.contains(" 238  ") && summary.contains("390 of the datagrams repeat"),
        "{summary}"
    );
    assert!(Home::new().ok(&["replay", &input("doubled.pcapng")]).contains("523 messages alike"));
}

#[test]
fn merged_recordings_decode() {
    assert_eq!(decoded(&input("merged.pcapng")).lines().count(), 203);
    let run = Home::new().command(&["decode", &input("merged.pcapng")]).output().unwrap();
    assert!(String::from_utf8_lossy(&run.stderr).contains("mergecap has made this"));
}

#[test]
fn a_recording_at_40_percent_loss_replays_until_a_rule_is_changed() {
    let (home, lossy) = (Home::new(), input("lossy-40.pcapng"));
    // The server that recorded it sent the combat state to unarmed pawns too.
    let profile = include_str!("../../data/fury.ron").replace("WhileArmed(", "WhileLive(");
    home.write("then.ron", profile).ok(&["replay", &lossy, "--profile", "then.ron"]);
    let report = home.write("other.ron", "(bots: 48, spawn: PathNodes)").fails(&[
        "replay",
        &lossy,
        "--profile",
        "then.ron",
        "--config",
        "other.ron",
    ]);
    assert!(report.contains("differs"), "{report}");
}

#[test]
fn a_whole_frame_in_hex_is_read() {
    assert!(decoded(&input("whole-frame.hex")).contains("HELLO P=1"));
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let home = Home::new();
    home.write("a.zst", b"\x28\xB5\x2F\xFD....").write("a.xxd", "00000000: 0080 0520  ... \n");
    for (file, words) in [
        (input("wifi.pcap"), "802.11"),
        (input("wireshark-dump.hex"), "Hex Stream"),
        ("a.xxd".into(), "Hex Stream"),
        ("a.zst".into(), "Zstandard"),
    ] {
        for command in ["decode", "replay"] {
            let report = home.fails(&[command, &file]);
            assert!(report.contains(words), "{report}");
        }
    }
}

#[test]
fn a_capture_with_next_to_nothing_to_compare_does_not_pass() {
    let home = plain_join();
    let whole = std::fs::read(home.path("0.pcapng")).unwrap();
    let is_before_welcome = |length: &usize| {
        let text = home
            .write("start", &whole[..*length])
            .command(&["decode", "start"])
            .output()
            .unwrap()
            .stdout;
        String::from_utf8_lossy(&text).contains("CHALLENGE")
    };
    let header = u32::from_le_bytes(whole[4..8].try_into().unwrap()) as usize;
    (header..).step_by(20).take(100).find(is_before_welcome).unwrap();
    assert!(home.fails(&["replay", "start"]).contains("nothing to replay"));
}

/// Spoils each of the server's datagrams but the first few. `spoil` gets its UDP header and payload.
fn spoiled_join(spoil: impl Fn(&mut [u8])) -> Home {
    let home = plain_join();
    let mut bytes = std::fs::read(home.path("0.pcapng")).unwrap();
    let is_from_server = |at: &usize| {
        bytes[at - 8..].starts_with(&[127, 0, 0, 1])
            && bytes[*at..].starts_with(&7777_u16.to_be_bytes())
    };
    let headers: Vec<_> = (8..bytes.len()).filter(is_from_server).collect();
    for at in headers.into_iter().skip(12) {
        let length = usize::from(u16::from_be_bytes([bytes[at + 4], bytes[at + 5]]));
        spoil(&mut bytes[at..at + length]);
    }
    home.write("spoiled", bytes);
    home
}

#[test]
fn a_capture_whose_server_is_mostly_unreadable_does_not_pass() {
    let report = spoiled_join(|udp| udp[udp.len() - 1] = 0).fails(&["replay", "spoiled"]);
    assert!(report.contains("too few to compare"), "{report}");
}

#[test]
fn a_capture_that_lacks_most_of_the_server_does_not_pass_by_its_first_bytes() {
    let home = spoiled_join(|udp| udp[..2].copy_from_slice(&53_u16.to_be_bytes()));
    for flags in [&["replay"][..], &["replay", "--exact"]] {
        let report = home.fails(&[flags, &["spoiled"]].concat());
        assert!(report.contains("too few to compare"), "{report}");
    }
}
