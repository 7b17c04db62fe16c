//! The facts that let a page say what is so.

use serde_json::json;

use crate::player::Player;
use crate::server::TestServer;

#[test]
fn the_status_says_whom_a_match_awaits_and_how_long_a_line_lasts() {
    let server =
        TestServer::with_config(r#"(claim_seconds: 100, reservations: [(session_key: "k")])"#);
    let reserved = server.post("/api/reservations", json!({})).expect(201);
    let _player = Player::join(server.game, "?SessionKey=k");
    let status =
        server.until("the silence to show", |it| it["connections"][0]["silent_seconds"] != 0);
    let game = &status["matches"][0];
    assert_eq!(
        (&game["waiting_for"], &game["seats"][0]["is_permanent"]),
        (&json!([2]), &json!(true))
    );
    assert!((40..=100).contains(&game["seats"][1]["expires_seconds"].as_u64().unwrap()));
    assert_eq!(
        server.get("/api/matches/1/seats/2/line")["command"],
        reserved["seats"][0]["command"]
    );
}

#[test]
fn an_announcement_says_how_many_hear_it_and_its_copies_are_marked() {
    let server = TestServer::start(&["--seats", "1"]);
    let announce = || {
        server.post("/api/announcements", json!({ "text": "hi" })).headers["furyd-listeners"]
            .clone()
    };
    assert_eq!(announce(), "0");
    let _players = [Player::join(server.game, ""), Player::join(server.game, "")];
    assert_eq!(announce(), "2");
    let chat = &server.get("/api/status")["chat"];
    assert!(
        chat[0]["broadcast"].is_number() && chat[0]["broadcast"] == chat[1]["broadcast"],
        "{chat}"
    );
}

#[test]
fn a_command_meant_for_an_earlier_run_is_refused() {
    let server = TestServer::start(&[]);
    let earlier = server.get("/api/status")["run"].as_str().unwrap().to_owned();
    let path = format!("/api/reservations?token={}", server.token);
    server.raw("POST", &path, &[("Furyd-Run", &earlier)], "").expect(201);
    TestServer::start_in(server.kill(), &[])
        .raw("POST", &path, &[("Furyd-Run", &earlier)], "")
        .refused(409, "restarted");
}

#[test]
fn a_wrong_value_is_named_in_plain_words() {
    let server = TestServer::start(&[]);
    for (path, body, error) in [
        (
            "reservations",
            json!({ "team": 300 }),
            "`team` must be a whole number from 0 to 255, not 300",
        ),
        (
            "reservations",
            json!({ "party": [{ "name": 5 }] }),
            "`party[0].name` must be text, not 5",
        ),
        ("reservations", json!({ "party": "Wren" }), "`party` must be a list, not \"Wren\""),
        ("announcements", json!({}), "`text` is missing"),
    ] {
        assert_eq!(server.post(&format!("/api/{path}"), body).expect(400)["error"], error);
    }
}
