//! `furyd play`, against a real lobby and against one that sends what it should not.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use super::site::{DUEL, Member, Site, text};
use crate::server::request;
use crate::support::Home;

#[test]
fn the_headless_client_is_taken_through_a_match() {
    let (site, elsewhere) = (Site::start(DUEL), Home::new());
    let wren = site.sign_up("Wren");
    let mut play = elsewhere.spawn(&["play", &wren.play_link(), "--once"], "play.log");
    play.wait_for("Waiting for a match: 0/1 ready");
    wren.send("PUT", "/api/party/choice", json!({ "opponents": "bots" })).expect(200);
    wren.get_ready();
    wren.until("the fight", "/api/seat", |it| (it["state"] == "live").then_some(()));
    site.server.post("/api/matches/1/end", json!({})).expect(204);
    assert!(play.wait().success(), "{}", play.output());
    assert!(!play.output().contains("FAILURE"), "{}", play.output());
    assert_eq!(wren.get("/api/results?mine=true")[0]["players"][0]["name"], "Wren");

    let replaced = wren.play_link();
    wren.play_link();
    assert!(elsewhere.fails(&["play", &replaced]).contains("revoked"));
    assert!(elsewhere.fails(&["play", &site.url]).contains("Account tab"));
}

#[test]
fn the_demos_lobby_link_leads_to_a_fight_with_bots() {
    let home = Home::new();
    let demo = home.spawn(&["demo", "--watch"], "demo.log");
    let line = demo.wait_for("open the lobby at ");
    let url = line.rsplit(' ').next().unwrap().trim_end_matches('/');
    let reply = request("POST", &format!("{url}/api/members"), &[], r#"{"name": "Newcomer"}"#);
    let member = Member::new(url, &text(&reply.expect(201)["secret"]));
    member.get_ready();
    member.wait_for_seat();
    member.post("/api/play", json!({})).expect(201);
    let fight = member.until("the fight", "/api/seat", |_| {
        let mut frame = member.post("/api/play/input", json!({})).expect(200);
        (frame["status"]["fight"]["is_fighting"] == true).then(|| frame["status"].take())
    });
    assert!(fight["seats"].as_array().unwrap().iter().any(|it| it["control"] == "bot"));
}

/// Answers with each seat in turn, and then stops. Returns a link to itself.
fn mock_lobby(seats: Vec<Value>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let link = format!("http://{}/#play=abc", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for seat in seats {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|it| !it.is_empty())
                .for_each(drop);
            let body = json!({ "seat": seat, "state": "starting", "ready": 0, "members": 1, "practice": false });
            write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}").unwrap();
        }
    });
    link
}

fn seat(address: &str, key: &str, launch: &str) -> Value {
    json!({
        "map": "\u{1b}[2J", "presence": "expected", "launch": launch, "address": address, "key": key,
        "command": "touch ran",
    })
}

/// Its `Fury.exe` is a shell script that notes its arguments.
#[cfg(unix)]
fn home_with_game() -> Home {
    let home = Home::new();
    home.write("Fury/Binaries/Fury.exe", r#"echo "$#: $*" >> started"#);
    home
}

#[cfg(unix)]
#[test]
fn the_game_is_started_for_each_launch_with_one_argument() {
    let home = home_with_game();
    let [first, second] =
        [("a1", "1"), ("b2", "2")].map(|(key, launch)| seat("127.0.0.1:9", key, launch));
    let link = mock_lobby(vec![first.clone(), first, second, Value::Null]);
    let output = home.ok(&["play", &link, "--game", "Fury", "--with", "sh", "--once"]);
    let started = home.read("Fury/Binaries/started");
    assert_eq!(started, "1: 127.0.0.1:9?SessionKey=a1\n1: 127.0.0.1:9?SessionKey=b2\n");
    assert!(!output.contains('\u{1b}') && !home.path("Fury/Binaries/ran").exists());
}

#[cfg(unix)]
#[test]
fn what_is_no_address_or_no_key_starts_nothing() {
    let home = home_with_game();
    let bad_keys = ["a -exec=x", "a?Name=b", "$(id)", ""].map(|key| seat("127.0.0.1:9", key, "1"));
    let bad_address = seat("127.0.0.1:9 -exec=x", "a1", "1");
    for seat in bad_keys.into_iter().chain([bad_address, seat("[::1]:9", "a1", "1")]) {
        let message =
            home.fails(&["play", &mock_lobby(vec![seat]), "--game", "Fury", "--with", "sh"]);
        assert!(message.contains("the lobby"), "{message}");
    }
    assert!(!home.path("Fury/Binaries/started").exists());
}

#[test]
fn a_match_that_ends_is_no_error_for_furyd_client() {
    let site = Site::start(DUEL);
    let wren = site.sign_up("Wren");
    wren.send("PUT", "/api/party/choice", json!({ "opponents": "bots" })).expect(200);
    wren.get_ready();
    let mut client = site.server.walker(&["--key", &text(&wren.wait_for_seat()["key"])]);
    wren.until("the fight", "/api/seat", |seat| (seat["state"] == "live").then_some(()));
    site.server.post("/api/matches/1/end", json!({})).expect(204);
    assert!(client.wait().success(), "{}", client.output());
    assert!(client.output().contains("The match is over."));
}

#[cfg(unix)]
#[test]
fn a_failed_look_up_is_tried_again_and_the_games_whole_tree_is_asked_to_close() {
    let home = Home::new();
    let game = r#"(trap 'echo closed > child; exit' TERM; sleep 100 & wait) & wait"#;
    home.write("Fury/Binaries/Fury.exe", game).write("tools/run", "#!/bin/sh\nexec sh \"$@\"");
    let runnable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(home.path("tools/run"), runnable).unwrap();
    // A label of over 63 letters fails in the resolver itself, which so asks no server.
    let unknown = format!("{}.invalid:9", "x".repeat(70));
    let seats = [unknown.as_str(), "localhost:9"].map(|address| seat(address, "a1", "1"));
    let link = mock_lobby([&seats[..], &[Value::Null]].concat());
    let output = home.ok(&["play", &link, "--game", "Fury", "--with", "tools/run", "--once"]);
    assert!(
        output.contains("cannot be looked up") && output.contains("for 127.0.0.1:9."),
        "{output}"
    );
    assert_eq!(home.read("Fury/Binaries/child"), "closed\n");
}
