//! The trial match of `check` and `reload`, which must not pass what it has not played.

use furyd::harness::{practice_game, to_text};

use crate::support::Home;

const FAILS_ON_A_HIT: &str = r#"furyd.on("damaged", function() error("hit") end)"#;

#[test]
fn check_finds_mistakes_that_show_only_in_a_fight() {
    for (script, words) in [
        ("local a =\n= 1", "adapter.luau:2: Expected"),
        ("\nmatch:spawn(\"PracticeCrat\")", "adapter.luau:2: "),
        (
            "furyd.on(\"damaged\", function(hit)\nhit.victim.pawn.Helth = 1\nend)",
            "adapter.luau:2: GOGame.PracticeFighter has no net field Helth; did you mean Health?",
        ),
        ("furyd.on(\"ended\", function() error(\"late\") end)", "adapter.luau:1: late"),
    ] {
        let report = Home::new().write("data/rules/adapter.luau", script).fails(&[
            "check",
            "--mode",
            "PracticeElimination",
        ]);
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn the_trial_is_played_in_an_owners_game_too() {
    let home = Home::new();
    home.write("game.ron", to_text(&practice_game(), 2)).write(
        "furyd.ron",
        r#"(game: "game.ron", map: "Practice_Duel", mode: "PracticeElimination")"#,
    );
    let report = home.write("data/rules/a.luau", "").ok(&["check"]);
    assert!(report.contains("playing elimination; a trial found no error"), "{report}");
    let (_server, _) = home.serve(&[]);
    home.write("data/rules/a.luau", FAILS_ON_A_HIT);
    for report in [home.fails(&["check"]), home.ok(&["reload"])] {
        assert!(report.contains("a.luau:1: hit"), "{report}");
    }
}

#[test]
fn each_match_of_a_rotation_has_its_own_trial() {
    let config = r#"(rounds_per_map: 1, intermission_seconds: 0, rotation: [
        (map: "Practice_Duel", mode: "PracticeElimination"),
        (map: "Practice_Arena", mode: "PracticeBloodbath")])"#;
    let report =
        Home::new().write("furyd.ron", config).write("data/rules/a.luau", "").ok(&["check"]);
    for words in [
        "PracticeElimination, 2 seats a match, playing elimination; a trial",
        "PracticeBloodbath, 8 seats a match, playing bloodbath; a trial",
        "so the practice game is hosted",
    ] {
        assert!(report.contains(words), "{report}");
    }
    assert!(
        Home::new().ok(&["check"]).contains("EL1_Mortem and GOGame.GOCombatGameEL1 are unchecked")
    );
}

#[test]
fn a_trial_whose_client_is_refused_is_no_pass() {
    let home = Home::new();
    home.write("furyd.ron", "(limits: (string_length: 64))").write("data/rules/a.luau", "");
    let (_server, _) = home.serve(&[]);
    for report in [home.ok(&["check"]), home.ok(&["reload"])] {
        assert!(
            report.contains("was not played out: the server said: FAILURE")
                && !report.contains("found no error"),
            "{report}"
        );
    }
}

#[test]
fn the_client_makes_the_call_that_means_loaded() {
    let profile = r#"(more_requests: [(name: "ServerShortTimeout", means: Loaded)])"#;
    let report = Home::new()
        .write("data/fury.ron", profile)
        .write("data/rules/a.luau", FAILS_ON_A_HIT)
        .fails(&["check", "--mode", "PracticeElimination"]);
    assert!(report.contains("a.luau:1: hit"), "{report}");
}

#[test]
fn check_says_what_it_has_not_tried() {
    let (no_bot, no_hotkey) = ("no seat for a bot", "the client has no call");
    let (no_rules, no_mode) = ("yours are unchecked", "so GOGame.GOCombatGameEL1 is unchecked");
    for (config, profile, said) in [
        (r#"mode: "PracticeElimination""#, "", None),
        (r#"mode: "PracticeElimination", seats: 1"#, "", Some(no_bot)),
        (r#"mode: "PracticeElimination""#, r#"headless: (use_call: "Absent")"#, Some(no_hotkey)),
        (r#"mode: "PracticeElimination", minimal: true"#, "", Some(no_rules)),
        (r#"map: "Practice_Duel""#, "", Some(no_mode)),
    ] {
        let report = Home::new()
            .write("furyd.ron", format!("({config})"))
            .write("data/fury.ron", format!("({profile})"))
            .write("data/rules/a.luau", "")
            .ok(&["check"]);
        for words in [no_bot, no_hotkey, no_rules, no_mode] {
            assert_eq!(report.contains(words), said == Some(words), "{words}: {report}");
        }
        assert_eq!(report.contains("found no error"), said != Some(no_rules), "{report}");
    }
}

#[test]
fn a_trial_that_slow_scripts_cut_short_is_no_pass() {
    // Some 300 million numbers in all, which no machine prints within the limit.
    let script = "furyd.every(0, function() for i = 1, 30000 do tostring(i / 7) end end)";
    let report = Home::new()
        .write("furyd.ron", "(tick_rate: 240)")
        .write("data/rules/a.luau", script)
        .ok(&["check"]);
    assert!(
        report.contains("s of processor time") && !report.contains("found no error"),
        "{report}"
    );
}

#[test]
fn a_handler_whose_steps_are_slow_is_the_only_one_to_be_switched_off() {
    let script = r#"furyd.on("round_started", function() local text = string.rep("a", 3000000) while true do utf8.len(text) end end)
        furyd.on("round_started", function() end)"#;
    let home = Home::new();
    let report =
        home.write("data/rules/a.luau", script).fails(&["check", "--mode", "PracticeElimination"]);
    assert!(
        report.contains("a.luau:1: its steps") && report.matches("switched off").count() == 1,
        "{report}"
    );
}

#[test]
fn the_example_is_whole_and_its_hotkey_is_tried_with_the_profiles_arguments() {
    let home = Home::new();
    home.ok(&["init", "--example"]);
    let report = home.ok(&["check"]);
    assert!(
        report.contains("playing carnage; a trial found no error") && !report.contains("warning"),
        "{report}"
    );
    assert!(!report.contains("ServerInvoke"), "{report}");

    let misspelt = r#"furyd.on_call("ExampleController.ServerInvoke", function(player, call)
        if match:find_avatar(call.Order.Target) and call.Order.Ability == 501 then player:uze(1) end
    end)"#;
    let report = home.write("data/rules/more.luau", misspelt).fails(&["check"]);
    assert!(report.contains("more.luau:2: a fighter has no uze"), "{report}");

    let report =
        home.write("data/fury.ron", r#"(headless: (use_call: "ServerInvoke"))"#).ok(&["check"]);
    assert!(
        report.contains("warning: the trial's hotkey had a zero")
            && !report.contains("found no error"),
        "{report}"
    );
}

#[test]
fn a_text_can_be_the_hotkeys_argument() {
    let profile = r#"(headless: (use_call: "ServerTeamSay", use_with: ["HotKey {slot}"]))"#;
    let script = r#"furyd.on("chat", function(_, line) error(line) end)"#;
    let home = Home::new();
    home.write("data/fury.ron", profile).write("data/rules/a.luau", script);
    assert!(home.fails(&["check", "--mode", "PracticeElimination"]).contains("a.luau:1: HotKey 1"));
}

#[test]
fn check_names_the_handlers_that_never_ran_and_has_one_line_for_each_mode() {
    let entries = |mode: &str| {
        format!(
            r#"(map: "Practice_Arena", mode: "{mode}"), (map: "Practice_Duel", mode: "{mode}"),"#
        )
    };
    let script = r#"furyd.on("damaged", function() end)
        furyd.on("scored", function() end)
        furyd.on_call("PracticeController.ServerCamera", function() end)"#;
    let report = Home::new()
        .write(
            "furyd.ron",
            format!(
                "(rotation: [{}{}])",
                entries("PracticeElimination"),
                entries("PracticeCarnage")
            ),
        )
        .write("data/rules/a.luau", script)
        .ok(&["check"]);
    assert!(
        report.contains(
            "never ran, so they are unchecked: a.luau:3 (PracticeController.ServerCamera)\n"
        ),
        "{report}"
    );
    assert_eq!(
        report.matches("would host Practice_Arena, Practice_Duel in mode").count(),
        2,
        "{report}"
    );
    assert_eq!(report.lines().count(), 5, "{report}");
}

#[test]
fn find_searches_the_cells_of_tables() {
    let home = Home::new();
    home.ok(&["init", "--example"]);
    let report = home.ok(&["find", "fireb"]);
    assert!(report.contains(r#"Words[2].text  = "Firebrand", where id is 2"#), "{report}");
    assert!(home.ok(&["find", "900", "--kind", "cell"]).contains("2 found"));
}

#[test]
fn a_mode_that_nothing_plays_is_named_as_unchecked() {
    let home = Home::new();
    home.write("data/rules/modes/mine.luau", r#"furyd.on("time_up", function() end)"#);
    assert!(home.ok(&["check"]).contains("no class plays modes/mine.luau"));
    home.write("furyd.ron", r#"(mode: "PracticeHunt", plays: {"PracticeHunt": "mine"})"#);
    assert!(!home.ok(&["check"]).contains("no class plays"));
}

#[test]
fn a_reload_of_the_example_as_it_was_written_changes_nothing() {
    let home = Home::new();
    home.ok(&["init", "--example"]);
    let (_server, _) = home.serve(&[]);
    let report = home.ok(&["reload"]);
    assert!(!report.contains("avatars"), "{report}");
}
