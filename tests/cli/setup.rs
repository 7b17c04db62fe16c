use crate::support::Home;

#[test]
fn every_line_that_init_offers_is_valid() {
    let home = Home::new();
    home.ok(&["init"]);
    home.ok(&["init", "--data"]);
    home.ok(&["check"]);
    let is_setting =
        |line: &str| line.ends_with(',') && line.contains(": ") && !line.contains("game:");
    let text = home.read("furyd.ron");
    let lines: Vec<_> = text
        .lines()
        .map(|line| line.trim().strip_prefix("// ").filter(|it| is_setting(it)).unwrap_or(line))
        .collect();
    assert!(home.write("furyd.ron", lines.join("\n")).ok(&["check"]).contains("1 reservation(s)"));
    assert!(home.fails(&["init"]).contains("is there already"));
}

#[test]
fn mistakes_are_shown_at_their_line() {
    let twice =
        |first: &str, second: &str| format!("(reservations: [\n({first}),\n({second}),\n])");
    let cases = [
        ("furyd.ron", "(\nseets: 2)".into(), ["furyd.ron:2:1", "did you mean seats?"]),
        ("furyd.ron", "(\nspawn: Pathnodes)".into(), ["furyd.ron:2:", "did you mean PathNodes?"]),
        ("furyd.ron", "(\nseats: 65)".into(), ["furyd.ron:2:1", "1 to 64 seats"]),
        ("furyd.ron", "(\ngrace_seconds: -1)".into(), ["furyd.ron:2:", "no number of seconds"]),
        (
            "furyd.ron",
            twice(r#"session_key: "a""#, r#"session_key: "a""#),
            ["furyd.ron:3:2", "duplicate session_key"],
        ),
        (
            "furyd.ron",
            twice(r#"avatar_id: 1, session_key: "a""#, r#"avatar_id: 1, session_key: "b""#),
            ["furyd.ron:3:2", "duplicate avatar_id"],
        ),
        (
            "furyd.ron",
            twice(r#"session_key: "a""#, r#"session_key: "b""#).replacen('(', "(seats: 1, ", 1),
            ["furyd.ron:1:", "2 reservations"],
        ),
        (
            "data/avatars.ron",
            "(everyone: (\npawn: {\"Helth\": 1}))".into(),
            ["avatars.ron:2:", "did you mean Health?"],
        ),
        (
            "data/avatars.ron",
            "(everyone: (\npawn: {\"Weapon\": \"AXE\"}))".into(),
            ["avatars.ron:2:", "UNSET, UAR, STICK"],
        ),
        (
            "data/fury.ron",
            "(\nclasses: {Pawn: Named(\"PracticePwan\")})".into(),
            ["fury.ron:2:", "did you mean GOGame.PracticePawn"],
        ),
        ("maps/practice_yard.ron", "(\nseats: 0)".into(), ["practice_yard.ron:2:1", "not 0"]),
    ];
    for (file, text, expected) in cases {
        let report = Home::new().write(file, text).fails(&["check"]);
        assert!(
            expected.iter().all(|part| report.contains(part)) && report.contains('^'),
            "{report}"
        );
    }
}

#[test]
fn a_profile_that_drops_what_is_needed_gets_a_warning_that_says_so() {
    let home = Home::new();
    assert!(!home.ok(&["check"]).contains("warning"));
    for (profile, expected) in [
        (
            r#"requests: [(name: "ServerSay", means: Say(text: 0))]"#,
            ["ServerMove", "`more_requests`"],
        ),
        (r#"off: ["Role", "ServerMove"]"#, ["switches Role off", "switches ServerMove off"]),
        (
            r#"other_actors: (fields: [(name: "Wieght", value: Fixed(1))])"#,
            ["did you mean Weight", "leave out Role"],
        ),
        ("wire: (channels: 9)", ["room for 1 actor", "needs 4"]),
        (r#"calls: []"#, ["ClientRestart, ClientAckGoodMove", "`more_calls`"]),
        (r#"fields: []"#, ["Role, RemoteRole", "`more_fields`"]),
        (r#"handles: {"GOGame.PracticeInfo": ["Stance"]}"#, ["leaves out Title", "`handle_edits`"]),
    ] {
        let report = home.write("data/fury.ron", format!("({profile})")).ok(&["check"]);
        assert!(
            report.contains("warning") && expected.iter().all(|part| report.contains(part)),
            "{report}"
        );
    }
}

#[test]
fn a_missing_map_or_mode_lists_those_that_the_game_has() {
    let home = Home::new();
    home.write("game.ron", include_str!("../../data/practice.ron"));
    let check = |map, mode| ["check", "--game", "game.ron", "--map", map, "--mode", mode];
    assert!(home.fails(&check("Moon", "PracticeGame")).contains("Practice_Duel, Practice_Yard"));
    assert!(home.fails(&check("Practice_Duel", "Chess")).contains(
        "it has: GOGame.PracticeBloodbath, GOGame.PracticeCarnage, GOGame.PracticeElimination"
    ));
    assert!(
        home.ok(&check("practice_DUEL.FMAP", "gogame.practicegame"))
            .contains("would host Practice_Duel in mode GOGame.PracticeGame")
    );
}

#[test]
fn paths_are_relative_to_the_config_and_flags_win() {
    let home = Home::new();
    let config = "\u{feff}(game: \"games\\new.ron\",\r\nmap: \"Practice_Duel\", mode: \"PracticeGame\", seats: 5)";
    home.write("etc/my.ron", config.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    home.write("etc/games/new.ron", include_str!("../../data/practice.ron"));
    let (server, _) = home.serve(&["--config", "etc/my.ron", "--seats", "3"]);
    assert!(
        server
            .wait_for("hosting")
            .ends_with("Practice_Duel in mode GOGame.PracticeGame, 3 seats a match")
    );
    assert!(home.path("etc/state/admin-token").exists());
}

#[test]
fn damaged_state_stops_the_start_and_is_left_as_it_is() {
    let home = Home::new();
    let report =
        home.write("state/bans.ron", "(format: 1, addr").fails(&["serve", "--bind", "127.0.0.1:0"]);
    assert!(report.contains("bans.ron:1:"), "{report}");
    assert_eq!(home.read("state/bans.ron"), "(format: 1, addr");
}

#[test]
fn state_of_format_1_opens() {
    let home = Home::new();
    home.write("state/bans.ron", r#"(format: 1, addresses: ["127.0.0.1"])"#);
    home.write(
        "state/checksums.ron",
        r#"(format: 1, files: {"Old.u": [(checksum: -5, count: 2)]})"#,
    );
    let (_server, address) = home.serve(&[]);
    assert!(home.fails(&["client", &address.to_string()]).contains("BANNED"));
    assert!(home.ok(&["checksums"]).contains("Old.u"));
}

#[test]
fn every_config_key_is_documented() {
    let defaults = serde_json::to_value(furyd::harness::Config::default()).unwrap();
    let tables = [&defaults, &defaults["limits"], &defaults["movement"]];
    for key in tables.iter().flat_map(|table| table.as_object().unwrap().keys()) {
        assert!(include_str!("../../docs/config.md").contains(&format!("`{key}`")), "{key}");
    }
}

#[test]
fn completions_name_the_subcommands() {
    assert!(Home::new().ok(&["completions", "powershell"]).contains("'replay'"));
}

#[test]
fn slips_in_a_new_characters_template_are_named() {
    let template = r#"(bag: [("Potoin", 5), ("Potion", 500)], hotbar: ["Jba"], equipment: {"head": "Cleaver"})"#;
    let output =
        Home::new().write("data/avatars.ron", format!("(everyone: {template})")).ok(&["check"]);
    for words in ["Potoin", "Jba", "Cleaver is not worn as \"head\"", "does not fit into 16 slots"]
    {
        assert!(output.contains(words), "{words} in {output}");
    }
}
