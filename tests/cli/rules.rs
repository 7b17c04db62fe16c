//! Rules as an owner meets them: files, `reload`, `init --rules` and the tutorial.

use furyd::harness::{practice_game, to_text};
use regex_lite::Regex;
use serde_json::Value;

use crate::support::Home;

const TUTORIAL: &str = include_str!("../../docs/first-ability.md");

/// Each block begins with a comment that names its file. Each of the script's is added to the
/// running server, which must then print the line that the block ends with.
#[test]
fn the_tutorial_binds_an_ability_while_the_clients_stay_connected() {
    let (home, blocks) = (
        Home::new(),
        Regex::new(r"(?s)```(ron|luau)\n(?://|--) ([\w/.]+)[^\n]*\n(.*?)```").unwrap(),
    );
    let (settings, steps): (Vec<_>, Vec<_>) =
        blocks.captures_iter(TUTORIAL).partition(|it| &it[1] == "ron");
    settings.iter().for_each(|block| _ = home.write(&block[2], &block[3]));
    assert!(home.ok(&["find", "ServerUse"]).contains("PracticeConsole.ServerUse"));
    let (server, address) = home.serve(&[]);
    let _clients = home.spawn(
        &[
            "client",
            &address.to_string(),
            "--fight",
            "--count",
            "2",
            "--name",
            "P",
            "--seconds",
            "300",
        ],
        "client.log",
    );
    server.wait_for("match 1 is live");
    assert!(steps.len() >= 3);
    for step in steps {
        home.write(&step[2], home.read(&step[2]) + &step[3]);
        assert!(!home.ok(&["reload"]).contains("warning"));
        server.wait_for(step[3].split("-- The console shows: ").nth(1).unwrap().trim());
    }
    // The two fight alike, and often kill each other in one tick, so a draw is as right as a win.
    server.wait_for("match 1 ends in a");
    let by_rounds =
        Regex::new(r"ends in a (win for P\d|draw): (2 rounds won|round 5 was the last)");
    assert!(by_rounds.unwrap().is_match(&server.output()), "{}", server.output());
    assert!(home.ok(&["check"]).contains("playing elimination; a trial found no error"));
    assert!(
        !server.output().contains("WARN") && !server.output().contains("left:"),
        "{}",
        server.output()
    );
}

#[test]
fn a_script_reads_the_same_however_it_was_saved() {
    let text = "-- é\nlocal a = 1\nerror(\"é\")\n";
    let wide: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        text.into(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        wide,
    ] {
        let report = Home::new().write("data/rules/Adapter.LUAU", bytes).fails(&["check"]);
        assert!(report.contains("adapter.luau:3: é"), "{report}");
    }
    assert!(
        Home::new()
            .write("data/rules/a.luau", b"-- \xe9")
            .fails(&["check"])
            .contains("save the file as UTF-8")
    );
    assert!(
        Home::new()
            .write("data/rules/a.luau.txt", "")
            .fails(&["check"])
            .contains("a script's name ends in .luau")
    );
    assert!(
        Home::new()
            .write("data/rules/a.luau", " ".repeat(300_000))
            .fails(&["check"])
            .contains("262144")
    );
    assert!(
        Home::new()
            .write("data/rules/mode/a.luau", "")
            .fails(&["check"])
            .contains("its folders `modes`, `once` and `lib`")
    );
    assert!(Home::new().fails(&["check", "--rules", "absent"]).contains("is not there"));
}

#[test]
fn wrong_numbers_are_shown_in_their_file() {
    let report = Home::new()
        .write("data/combat.ron", "(\nabilities: {\n\"Jab\": (range: -5),\n})")
        .fails(&["check"]);
    assert!(report.contains("combat.ron:3") && report.contains("range is -5"), "{report}");
}

#[test]
fn an_error_reaches_the_console_once_and_the_client_fights_and_chats_on() {
    let home = Home::new();
    home.write("data/rules/a.luau", "furyd.every(0, function() error(\"oops\") end)");
    let (server, address) = home
        .write("furyd.ron", r#"(mode: "PracticeElimination", bots: 1, countdown_seconds: 0)"#)
        .serve(&[]);
    let output = home.ok(&[
        "client",
        &address.to_string(),
        "--fight",
        "--name",
        "Wren",
        "--say",
        "en garde",
        "--say",
        "!",
        "--seconds",
        "5",
        "--json",
    ]);
    let client: Value = serde_json::from_str(&output).unwrap();
    let heard = client["heard"].to_string();
    assert!(
        heard.contains("Wren: en garde") && heard.contains("!1 Jab") && heard.contains("Ash takes"),
        "{heard}"
    );
    assert!(client["health"].as_i64() < Some(100), "{client}");
    assert_eq!(server.output().matches("a.luau:1: oops").count(), 1);
}

#[test]
fn the_probe_runs_no_rules() {
    let home = Home::new();
    let (server, address) = home.write("data/rules/a.luau", "print(\"ran\")").serve(&["--probe"]);
    home.ok(&["client", &address.to_string(), "--seconds", "0.2"]);
    server.wait_for("joined");
    assert!(!server.output().contains("prints"));
}

#[test]
fn the_starter_adapter_runs_as_it_is_and_with_its_guesses_switched_on() {
    let home = Home::new();
    home.write("game.ron", to_text(&practice_game(), 2));
    assert!(home.fails(&["init", "--rules"]).contains("--rules needs --game"));
    home.write(
        "furyd.ron",
        r#"(game: "game.ron", map: "Practice_Arena", mode: "PracticeElimination")"#,
    );
    home.ok(&["init", "--rules"]);
    let starter = home.read("data/rules/adapter.luau");
    assert!(
        starter.contains("--[[\nfuryd.on_call(\"PracticeConsole.ServerUse\"")
            && starter.contains("player.controller:ClientHotbar(ids)"),
        "{starter}"
    );
    assert!(home.read("data/rules/furyd.d.luau").contains("declare match"));
    assert!(home.ok(&["check"]).contains("playing elimination; a trial found no error"));
    assert!(home.fails(&["init", "--rules"]).contains("is there already"));
    home.write("data/rules/adapter.luau", starter.replace("\n--[[", "\n---[[")).ok(&["check"]);
}
