//! `furyd check` on files that would be misread, or that no server could run with.

use crate::support::Home;

#[track_caller]
fn refused(file: &str, contents: &str, words: &str) {
    let home = Home::new();
    home.write(file, contents);
    for args in [&["check"][..], &["serve", "--bind", "127.0.0.1:0"]] {
        let report = home.fails(args);
        assert!(report.contains(words), "{file}, {contents}: {report}");
    }
}

#[test]
fn a_file_that_would_be_passed_over_is_named() {
    for file in [
        "furyd.ron.txt",
        "furyd.ron.ron",
        "data/combat.ron.txt",
        "combat.ron",
        "Avatars.RON",
        "fury.ron",
        "data/furyd.ron",
        "data/mine.luau",
        "mine.luau",
        "maps/Practice_Duel.ron.txt",
    ] {
        refused(file, "()", &format!("{} would not be read", file.rsplit('/').next().unwrap()));
    }
    refused("rules/mine.luau", "", "rules would not be read");
    Home::new().write("data/rules/mine.luau", "").write("spare.luau", "error()").ok(&["check"]);
    refused("data/maps/Practice_Duel.ron", "()", "maps would not be read");
}

#[test]
fn a_file_that_the_config_or_a_flag_names_may_lie_anywhere() {
    let home = Home::new();
    home.write("furyd.ron.txt", r#"(combat: "combat.ron", rules: "rules", avatars: "fury.ron")"#);
    home.write("combat.ron", "()").write("fury.ron", "()").write("rules/mine.luau", "");
    home.ok(&["check", "--config", "furyd.ron.txt"]);
}

#[test]
fn a_name_in_another_letter_case_stands_for_the_embedded_one() {
    let home = Home::new();
    let combat = r#"(abilities: {"jab": (range: 77)}, settings: {"Elimination.rounds_to_win": 5})"#;
    let script = r#"furyd.on("seated", function(player)
        error(`{player:ability(1).range} and {furyd.setting("elimination.rounds_to_win")}`)
    end)"#;
    home.write("data/combat.ron", combat).write("data/rules/mine.luau", script);
    assert!(home.fails(&["check", "--mode", "PracticeElimination"]).contains("77 and 5"));
}

#[test]
fn a_key_that_is_given_twice_is_named() {
    let abilities = r#"(abilities: {"Kick": (range: 1), "Kick": (range: 2)})"#;
    refused("data/combat.ron", abilities, r#""Kick" is given twice"#);
    refused("data/avatars.ron", "(avatars: {7: (), 7: ()})", "7 is given twice");
    refused("furyd.ron", r#"(plays: {"PracticeGame": "hunt", "practicegame": "none"})"#, "twice");
}

#[test]
fn a_shared_id_and_a_setting_that_nothing_reads_are_named() {
    let combat = r#"(abilities: {"Kick": (id: 900, range: 1), "Shove": (id: 900, range: 2)},
        settings: {"elimnation.rounds_to_win": 5})"#;
    let report = Home::new().write("data/combat.ron", combat).ok(&["check"]);
    assert!(report.contains("900 is given twice, to the abilities Kick and Shove"), "{report}");
    assert!(report.contains("did you mean elimination.rounds_to_win"), "{report}");
}

#[test]
fn a_limit_under_which_nobody_can_play_is_refused() {
    for config in [
        "(limits: (silence_seconds: 0))",
        "(limits: (datagrams_a_second: 0))",
        "(limits: (load_seconds: 0))",
        "(limits: (login_seconds: 0))",
        "(limits: (control_lines: 0))",
        "(limits: (string_length: 0))",
        "(movement: (burst_seconds: 0))",
        "(claim_seconds: 0)",
        "(lobby: (start_seconds: 0))",
    ] {
        refused("furyd.ron", config, "is 0; nobody can play");
    }
}

#[test]
fn the_lobby_cannot_have_the_admin_pages_port() {
    for config in [
        r#"(lobby: (bind: "0.0.0.0:7777"))"#,
        r#"(admin: "8080", lobby: (bind: "127.0.0.1:8080"))"#,
    ] {
        let report = Home::new().write("furyd.ron", config).fails(&["check"]);
        assert!(report.contains("cannot both have TCP port"), "{report}");
    }
    Home::new().write("furyd.ron", r#"(admin: "off", lobby: (bind: "7777"))"#).ok(&["check"]);
}

#[test]
fn what_would_stop_the_start_fails_the_check() {
    refused("state/furyd.sqlite", "", "the file is empty");
    refused("state/admin-token", "short", "holds no token");
    refused("state", "a file", "state");
    refused("furyd.ron", r#"(record: "furyd.ron/recordings")"#, "recordings");
    let report = Home::new().write("furyd.ron", r#"(bind: "192.0.2.77")"#).fails(&["check"]);
    assert!(report.contains("not an address of this machine"), "{report}");
}
