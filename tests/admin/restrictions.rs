//! Bans and mutes, and that they are stored.

use std::fs;

use serde_json::json;

use crate::player::Player;
use crate::server::TestServer;
use crate::support::Home;

#[test]
fn what_was_confirmed_outlasts_a_kill() {
    let mut server = TestServer::start(&[]);
    for count in 1..=8 {
        // A burst, so that the last one finds the disk busy.
        for host in 0..5 {
            server
                .post("/api/bans", json!({ "address": format!("192.0.{count}.{host}") }))
                .expect(204);
        }
        server = TestServer::start_in(server.kill(), &[]);
        assert_eq!(server.list("/api/bans").len(), count * 5);
    }
    server.post("/api/mutes", json!({ "address": "192.0.2.1", "name": "Wren" })).expect(204);
    server.send("DELETE", "/api/bans/192.0.1.0", "").expect(204);
    server = TestServer::start_in(server.kill(), &[]);
    assert_eq!(
        (server.list("/api/bans").len(), &server.get("/api/mutes")[0]["name"]),
        (39, &json!("Wren"))
    );
}

#[test]
fn a_failed_save_is_not_confirmed_but_is_shown_and_tried_again() {
    let server = TestServer::start(&[]);
    fs::create_dir(server.home.path("state/bans.ron")).unwrap();
    server.post("/api/bans", json!({ "address": "192.0.2.1" })).refused(503, "not yet stored");
    assert!(server.get("/api/status")["faults"]["state"].as_str().unwrap().contains("bans.ron"));
    assert_eq!(server.raw("GET", "/health", &[], "").expect(200)["status"], "degraded");
    assert!(server.home.ok(&["status"]).contains("cannot write"));
    fs::remove_dir(server.home.path("state/bans.ron")).unwrap();
    server.until("the fault to go", |status| status["faults"] == json!({}));
    assert_eq!(TestServer::start_in(server.kill(), &[]).get("/api/bans"), json!(["192.0.2.1"]));
}

#[test]
fn bans_of_format_1_hold_and_are_written_on() {
    let home = Home::new();
    home.write("state/bans.ron", r#"(format: 1, addresses: ["::ffff:127.0.0.1", "2001:db8::1"])"#);
    let server = TestServer::start_in(home, &[]);
    assert!(Player::connect(server.game, "").refusal().contains("BANNED"));
    server.home.ok(&["unban", "127.0.0.1"]);
    assert_eq!(TestServer::start_in(server.kill(), &[]).get("/api/bans"), json!(["2001:db8::1"]));
}

#[test]
fn a_ban_has_a_name_a_reason_and_an_end_and_is_lifted_by_name() {
    let server = TestServer::start(&[]);
    let mut wren = Player::join(server.game, "?Name=Wren");
    server.home.ok(&["kick", "wren", "--ban", "--reason", "spam\x1b[2J", "--for", "2d"]);
    assert_eq!(wren.refusal(), "BANNED by the host");
    let ban = &server.get("/api/bans?details=true")[0];
    let left = ban["until"].as_i64().unwrap() - jiff::Timestamp::now().as_second();
    assert!(ban["name"] == "Wren" && (172_000..=172_800).contains(&left), "{ban}");
    let listed = server.home.ok(&["ban"]);
    assert!(
        listed.contains("127.0.0.1 (Wren), until 20") && listed.contains(r"spam\u{1b}"),
        "{listed}"
    );
    assert!(server.home.fails(&["unban", "Pike"]).contains("nobody named Pike is banned"));
    server.home.ok(&["unban", "WREN"]);
    Player::join(server.game, "");
}

#[test]
fn a_range_is_banned_however_it_is_written_until_its_time_is_up() {
    let server = TestServer::start(&["--lobby", "127.0.0.1:0"]);
    let about = format!("{}/api/about", server.get("/api/status")["lobby"].as_str().unwrap());
    let lobby_says =
        |status| (crate::server::request("GET", &about, &[], "").status == status).then_some(());
    let mut player = Player::join(server.game, "");
    assert!(server.home.ok(&["ban", "127.9.9.9/8"]).contains("Now banned: 127.0.0.0/8"));
    assert!(player.refusal().contains("BANNED"));
    assert!(Player::connect(server.game, "").refusal().contains("BANNED"));
    crate::support::eventually("the lobby to refuse", || lobby_says(403));
    assert!(server.home.fails(&["unban", "127.0.0.1:5"]).contains("only as a part of 127.0.0.0/8"));
    assert!(server.home.fails(&["ban", "127.0.0.*"]).contains("192.0.2.0/24"));
    server
        .post("/api/bans", json!({ "address": "::ffff:127.0.0.0/104", "seconds": 1 }))
        .expect(204);
    server.until("the ban to end", |status| status["bans"] == json!([]));
    Player::join(server.game, "");
    crate::support::eventually("the lobby to answer", || lobby_says(200));
    server.post("/api/bans", json!({ "address": "192.0.2.0/24" })).expect(204);
    server.send("DELETE", "/api/bans/192.0.2.0/24", "").expect(204);
}

#[test]
fn a_muted_player_is_told_and_a_housemate_is_still_heard() {
    let server = TestServer::start(&[]);
    let [mut wren, mut pike] = ["?Name=Wren", "?Name=Pike"].map(|it| Player::join(server.game, it));
    server.home.ok(&["mute", "Wren"]);
    assert_eq!(server.get("/api/connections")[0]["is_muted"], true);
    wren.client.say("first", false);
    assert_eq!(wren.hear(), "The host has muted you.");
    pike.client.say("second", false);
    assert_eq!([pike.hear(), wren.hear()], ["second"; 2]);
    server.home.ok(&["unmute", "wren"]);
    wren.client.say("third", false);
    assert_eq!([wren.hear(), pike.hear()], ["third"; 2]);
}

#[test]
fn a_ban_hides_no_other_and_a_deleted_file_comes_back() {
    let server = TestServer::start(&[]);
    server.home.ok(&["ban", "192.0.2.0/24"]);
    server.post("/api/bans", json!({ "address": "192.0.2.7", "name": "Wren" })).expect(204);
    server
        .post("/api/bans", json!({ "address": "192.0.2.7", "name": "Pike", "seconds": 1 }))
        .expect(204);
    server.process.wait_for("a ban of 192.0.2.7 has run out");
    assert_eq!(server.get("/api/bans?details=true")[1]["name"], "Wren");
    assert!(server.home.ok(&["unban", "Wren"]).contains("Still banned: 192.0.2.0/24"));
    assert!(
        !server
            .home
            .command(&["ban", "192.0.2.9", "--for", "1M"])
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(server.home.fails(&["ban", "2001:db8::/129"]).contains("no range"));
    fs::remove_file(server.home.path("state/bans.ron")).unwrap();
    assert!(server.home.ok(&["ban", "192.0.2.0/24"]).contains("That replaces"));
    assert!(server.home.read("state/bans.ron").contains("192.0.2.0/24"));
}

#[test]
fn lifting_one_entry_leaves_the_others_at_its_address() {
    let server = TestServer::start(&[]);
    for (list, command) in [("/api/bans", "unban"), ("/api/mutes", "unmute")] {
        for name in [None, Some("Wren"), Some("Pike")] {
            server.post(list, json!({ "address": "192.0.2.7", "name": name })).expect(204);
        }
        assert!(server.home.ok(&[command, "pike"]).contains("Still "));
        server
            .send("DELETE", &format!("{list}/192.0.2.7?name=Pike"), "")
            .refused(404, "not under that name");
        server.send("DELETE", &format!("{list}/192.0.2.7?name="), "").expect(204);
        let left = server.list(&format!("{list}?details=true"));
        assert_eq!(left.iter().map(|it| &it["name"]).collect::<Vec<_>>(), ["Wren"]);
    }
}
