//! Long recordings, and what a recording says of other people.

use furyd::harness::AdminCommand;
use furyd::harness::network::LinkConditions;
use serde_json::Value;

use super::*;

const HUNT: &str =
    r#"(config: (mode: "PracticeHunt", map: "Practice_Arena", bots: 2, countdown_seconds: 1))"#;

#[test]
fn each_part_of_a_long_match_decodes_alone_and_the_first_replays() {
    let sources = Sources { game: Some(furyd::harness::practice_game()), ..ron(HUNT) };
    let mut network = Network::new(sources.clone(), 3).unwrap();
    let mut recorder = MemoryRecorder::in_parts(&mut network, 3, 20_000);
    network.conditions = LinkConditions::lossy(0.1);
    network.join("");
    network.run(seconds(5.0));
    network
        .command(ron(r#"Spawn(in_match: 1, request: (class: "PracticeCrate", walks: true))"#))
        .unwrap();
    network.run(seconds(10.0));
    let sources = Box::new(Sources { profile: ron(r#"(off: ["Ping"])"#), ..sources });
    network.command(AdminCommand::Reload { sources, at_once: true }).unwrap();
    network.join("");
    network.run(seconds(15.0));
    let (home, parts) = (Home::new(), recorder.take_files());
    assert!(parts.len() > 8);
    for (part, bytes) in parts {
        let summary = home.write("part", bytes).ok(&["decode", "--summary", "--json", "part"]);
        let summary: Value = serde_json::from_str(&summary).unwrap();
        assert!(
            summary["calls"]["PracticeFightController.ServerMove"].as_u64() > Some(0),
            "{summary}"
        );
        assert_eq!(
            (&summary["unread_bits"], &summary["wrong_way"]),
            (&0.into(), &0.into()),
            "{part:?}"
        );
        if part.number == 1 {
            home.ok(&["replay", "--exact", "part"]);
        } else {
            assert!(home.fails(&["replay", "part"]).contains(&format!("part {}", part.number)));
        }
    }
}

#[test]
fn bans_and_mutes_are_recorded_only_where_they_act_and_replay_there() {
    let home = record("seats: 2", 1, |network| {
        let restrict = |kind, address: &str| -> AdminCommand {
            ron(&format!(r#"Restrict({kind}, (address: "{address}", reason: "a private note"))"#))
        };
        network.command(restrict("Ban", "203.0.113.9")).unwrap();
        let peers =
            ["10.0.1.1:5", "10.0.1.2:5", "10.0.2.1:5", "10.0.2.2:5"].map(|it| it.parse().unwrap());
        for peer in peers {
            network.join_from(peer, Default::default());
            network.run(seconds(0.5));
        }
        network.command(restrict("Mute", "10.0.1.1")).unwrap();
        network[peers[0]].say("unheard", false);
        network.command(restrict("Ban", "10.0.2.0/31")).unwrap();
        network.run(seconds(1.0));
        network.join_from("10.0.2.1:6".parse().unwrap(), Default::default());
        network.run(seconds(1.0));
        network.command(ron(r#"Unban(address: "10.0.2.0/31")"#)).unwrap();
        network.command(ron(r#"Unmute(address: "10.0.1.1")"#)).unwrap();
        network[peers[0]].say("heard", false);
        network.run(seconds(1.0));
    });
    let files = [
        ("0.pcapng", "BANNED", "10.0.1."),
        ("1.pcapng", "has muted you", "10.0.2."),
        ("2.pcapng", "BANNED", "10.0.1."),
    ];
    for (file, effect, others) in files {
        assert!(home.ok(&["decode", file]).contains(effect));
        assert!(
            ["203.0.113.9", "private note", others].iter().all(|it| !home.read(file).contains(it)),
            "{file}"
        );
        assert!(home.ok(&["replay", file]).contains("messages alike"));
        home.ok(&["replay", "--exact", file]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_replay_needs_less_memory_than_a_few_times_its_file() {
    let config = r#"map: "Practice_Arena", seats: 8, bots: 5, time_limit_seconds: 0"#;
    let home = record(config, 1, |network| {
        let _peers = [""; 3].map(|it| network.join(it));
        network.run(seconds(300.0));
    });
    assert!(std::fs::metadata(home.path("0.pcapng")).unwrap().len() > 6 << 20);
    let run = home.command_after("ulimit -d 32768", &["replay", "0.pcapng"]).output().unwrap();
    assert!(String::from_utf8_lossy(&run.stdout).contains("messages alike"), "{run:?}");
}

#[test]
fn a_difference_late_in_a_long_run_is_found_though_the_start_is_forgotten() {
    let home = record("bots: 1, countdown_seconds: 1, time_limit_seconds: 0", 1, |network| {
        network.join("");
        network.run(seconds(30.0));
        network
            .command(ron(r#"Set(in_match: 1, target: (actor: PlayerInfo, seat: 1), field: "Score", value: 77)"#))
            .unwrap();
        network.run(seconds(5.0));
        network
            .command(ron(r#"Set(in_match: 1, target: (actor: PlayerInfo, seat: 1), field: "Score", value: 11)"#))
            .unwrap();
        network.run(seconds(30.0));
    });
    home.ok(&["replay", "0.pcapng"]);
    let mut bytes = std::fs::read(home.path("0.pcapng")).unwrap();
    let at = bytes.windows(9).position(|it| it == b"value: 77").unwrap();
    bytes[at + 8] = b'8';
    let report = home.write("changed", bytes).fails(&["replay", "changed"]);
    assert!(report.contains("at 30.") && report.contains("now:      78"), "{report}");
}
