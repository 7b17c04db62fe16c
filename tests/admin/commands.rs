use serde_json::{Value, json};

use crate::player::Player;
use crate::server::TestServer;
use crate::support::Home;

#[track_caller]
fn assert_says(output: &str, words: &str) {
    assert!(output.contains(words), "{words:?} in {output}");
}

#[test]
fn status_lists_players_with_their_names_disarmed() {
    let server = TestServer::start(&[]);
    assert_says(&server.home.ok(&["status"]), "No match is open");
    let _player = Player::join(server.game, "?Name=Wr\u{202e}en");
    let output = server.home.ok(&["status"]);
    for words in ["Match 1 on Practice_Yard", "walking", "Wren"] {
        assert_says(&output, words);
    }
    assert!(!output.contains('\u{202e}'));
    let status: Value = serde_json::from_str(&server.home.ok(&["status", "--json"])).unwrap();
    assert_eq!(status["connections"][0]["name"], "Wren");
}

#[test]
fn reserve_prints_a_line_for_each_member_of_the_party() {
    let server = TestServer::start(&[]);
    let output = server.home.ok(&["reserve", "Wren", "Pike", "--team", "1"]);
    let lines: Vec<_> =
        output.lines().filter_map(|line| line.trim().strip_prefix("Fury.exe ")).collect();
    assert_eq!(lines.len(), 2, "{output}");
    assert_says(&server.home.ok(&["client", lines[1], "--seconds", "0.2"]), "(Pike) possessed");
    assert_eq!(server.get("/api/matches/1")["seats"][0]["team"], 1);
    assert_says(&server.home.fails(&["reserve", "--match", "9"]), "there is no match 9");
    assert_says(&server.home.fails(&["reserve", "A", "B", "--key", "k"]), "cannot share");
}

#[test]
fn kick_takes_a_name_or_an_id_and_never_guesses() {
    // Names differ within a match, so each gets one of their own.
    let server = TestServer::start(&["--seats", "1"]);
    let [mut wren, mut first, mut second] =
        ["?Name=Wren", "?Name=Twin", "?Name=Twin"].map(|name| Player::join(server.game, name));
    assert_says(&server.home.fails(&["kick", "Nobody"]), "Nobody is not connected");
    assert_says(&server.home.fails(&["kick", "Twin"]), "give an id");
    assert_says(&server.home.ok(&["kick", "wren"]), "Kicked Wren");
    assert_says(&wren.refusal(), "KICKED");
    server.home.ok(&["kick", &server.get("/api/connections")[0]["id"].to_string()]);
    assert_says(&first.refusal(), "KICKED");
    assert_says(&server.home.ok(&["kick", "Twin", "--ban"]), "banned: 127.0.0.1");
    assert_says(&second.refusal(), "BANNED");
    assert_eq!(server.get("/api/bans"), json!(["127.0.0.1"]));
}

#[test]
fn flags_find_a_server_from_another_folder_and_proxies_are_ignored() {
    let (server, elsewhere) = (TestServer::start(&[]), Home::new());
    let args = ["status", "--admin", &server.admin, "--token", &server.token];
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = elsewhere.command(&args);
    command.env("ALL_PROXY", format!("http://{}", proxy.local_addr().unwrap()));
    command.env_remove("NO_PROXY").env_remove("no_proxy");
    assert!(command.output().unwrap().status.success());
    assert_says(&elsewhere.fails(&["status", "--admin", &server.admin, "--token", "x"]), "token");

    elsewhere
        .write("other.ron", format!("(state: r#\"{}\"#)", server.home.path("state").display()));
    assert_says(&elsewhere.ok(&["status", "--config", "other.ron"]), &server.game.to_string());
}

#[test]
fn a_missing_server_is_said_in_plain_words() {
    let empty = Home::new();
    for args in [&["status"][..], &["reserve"], &["kick", "Wren"]] {
        assert_says(&empty.fails(args), "Start `furyd serve`");
    }
    assert_says(
        &TestServer::start(&[]).kill().fails(&["status"]),
        "no server answers at 127.0.0.1:",
    );
}
