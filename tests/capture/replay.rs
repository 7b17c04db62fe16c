use furyd::harness::AdminCommand;
use furyd::harness::network::LinkConditions;

use super::*;

#[test]
fn everything_in_the_captures_folder_replays() {
    let captures: Vec<_> =
        files_in(in_project("captures")).into_iter().filter(|it| !it.ends_with(".md")).collect();
    assert!(captures.len() >= 5);
    for capture in captures {
        assert!(Home::new().ok(&["replay", &capture]).starts_with("ok"));
    }
}

/// With `FURYD_KEEP_CAPTURE=FILE` this makes `captures/lossy-join.pcapng` anew.
#[test]
fn a_lossy_join_replays() {
    let home = record("", 7, |network| {
        network.conditions = LinkConditions::lossy(0.25);
        let peer = network.join("?Name=Wren");
        network.run(seconds(5.0));
        assert!(network[peer].is_walking());
    });
    assert!(!home.ok(&["decode", "--summary", "0.pcapng"]).contains(" 0 resent"));
    home.ok(&["replay", "0.pcapng"]);
    if let Some(path) = std::env::var_os("FURYD_KEEP_CAPTURE") {
        std::fs::copy(home.path("0.pcapng"), path).unwrap();
    }
}

#[test]
fn a_lossy_join_that_is_cut_off_at_any_step_replays() {
    for seed in 0..40 {
        let home = record("", seed, |network| {
            network.conditions = LinkConditions::lossy(0.35);
            let peer = network.join("");
            assert!(network.run_until(seconds(60.0), |it| !it[peer].world.actors.is_empty()));
            network.run(seconds(seed as f32 * 0.03));
            network.vanish(peer);
            network.run(seconds(1.0));
            network.command(AdminCommand::Shutdown).unwrap();
            network.run(seconds(1.0));
        });
        home.ok(&["replay", "0.pcapng"]);
    }
}

#[test]
fn each_match_of_a_busy_lossy_server_replays_alone() {
    let config = r#"rotation: [(map: "Practice_Yard", seats: 3), (map: "Practice_Duel")], bots: 1,
        time_limit_seconds: 4, intermission_seconds: 1, countdown_seconds: 1,
        reservations: [(name: "Kestrel", session_key: "k")]"#;
    for seed in 0..12 {
        let home = record(config, seed, |network| {
            network.conditions = LinkConditions::lossy(seed as f32 * 0.025);
            let peers = ["?SessionKey=k", "?Name=A", "?SessionKey=wrong", "?Name=B", "?Name=C"]
                .map(|options| {
                    network.run(seconds(0.7));
                    network.join(options)
                });
            network.run(seconds(4.0));
            network[peers[1]].say("hello", false);
            network.vanish(peers[0]);
            network
                .command(AdminCommand::Announce { in_match: None, text: "soon".into() })
                .unwrap();
            network.run(seconds(2.0));
            network.join("?SessionKey=k");
            network.command(AdminCommand::Kick { peer: peers[3] }).unwrap();
            network.run(seconds(5.0));
            network.command(AdminCommand::Shutdown).unwrap();
            network.run(seconds(1.0));
        });
        let files = ["0.pcapng", "1.pcapng", "2.pcapng"];
        for flags in [&["replay"][..], &["replay", "--exact"]] {
            assert_eq!(home.ok(&[flags, &files].concat()).lines().count(), 3, "seed {seed}");
        }
    }
}

/// Its classes are not the practice game's, so the recording must carry each as it is first named.
#[test]
fn a_random_world_replays_byte_for_byte_without_its_game() {
    for seed in 2..4 {
        let mut world = furyd::harness::random_world::RandomWorld::new(seed).unwrap();
        let mut recorder =
            furyd::harness::recording::MemoryRecorder::start(&mut world.network, seed);
        world.run().unwrap();
        let (home, bytes) = (Home::new(), recorder.take_files().into_values().next_back().unwrap());
        home.write("0.pcapng", bytes).ok(&["replay", "--exact", "0.pcapng"]);
        let decoded = home.ok(&["decode", "--summary", "0.pcapng"]);
        assert!(decoded.contains("ClientCount") && decoded.contains(" 0 unread bits"), "{decoded}");
    }
}

#[test]
fn changed_behaviour_fails_by_name_with_both_values() {
    let home = plain_join();
    let cases: [(&str, &[&str]); 6] = [
        (
            r#"roles: {Pawn: (owner: (1, 3), others: (1, 3))}"#,
            &["Role of", "recorded: ROLE_AutonomousProxy", "now:      ROLE_SimulatedProxy"],
        ),
        (r#"off: ["ClientSetHUD"]"#, &["call on", "recorded: ClientSetHUD"]),
        (r#"off: ["PlayerName"]"#, &["PlayerName of", "recorded: \"Wren\"", "(nothing)"]),
        (r#"off: ["ClientAckGoodMove"]"#, &["ClientAckGoodMove of"]),
        (
            r#"more_fields: [(on: Pawn, name: "bHidden", value: Fixed(true))]"#,
            &["bHidden of", "now:      true"],
        ),
        (r#"uses_line: "USES VERSIONID={id} PKG={name}""#, &["control line", "FLAGS=1"]),
    ];
    for (profile, expected) in cases {
        let report = home.write("changed.ron", format!("({profile})")).fails(&[
            "replay",
            "0.pcapng",
            "--profile",
            "changed.ron",
        ]);
        assert!(expected.iter().all(|part| report.contains(part)), "{profile}: {report}");
    }
    let report = home.write("changed.ron", "(spawn: PathNodes)").fails(&[
        "replay",
        "0.pcapng",
        "--config",
        "changed.ron",
    ]);
    assert!(report.contains("Location of"), "{report}");
}

#[test]
fn other_packing_passes_by_message_and_fails_by_byte() {
    let home = plain_join();
    home.write("slow.ron", "(tick_rate: 20, limits: (max_netspeed: 4000))");
    home.ok(&["replay", "0.pcapng", "--config", "slow.ron"]);
    let report = home.fails(&["replay", "--exact", "0.pcapng", "--config", "slow.ron"]);
    assert!(report.contains("the bytes of a datagram"), "{report}");
}

#[test]
fn what_is_no_conversation_is_refused() {
    let report = Home::new().fails(&["replay", &in_project("tests/data/fury-retail.hex")]);
    assert!(report.contains("nothing to replay"), "{report}");
}
