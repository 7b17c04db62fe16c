use furyd::harness::{ClientEvent, Value};
use serde_json::json;

use crate::player::Player;
use crate::server::TestServer;
use crate::support::eventually;

#[test]
fn a_reservation_makes_a_pawn_that_its_line_claims() {
    let server = TestServer::start(&[]);
    let request = json!({ "name": "Wren", "team": 1, "spawn_point": "Start_1" });
    let reserved = &server.post("/api/reservations", request).expect(201)["seats"][0];
    let key = reserved["session_key"].as_str().unwrap();
    assert_eq!(key.len(), 32);
    assert_eq!(reserved["command"], format!("Fury.exe {}?SessionKey={key}", server.game));
    assert_ne!(
        server.post("/api/reservations", json!({})).expect(201)["seats"][0]["session_key"],
        key
    );

    let seat = &server.get("/api/matches/1")["seats"][0];
    assert_eq!(
        json!([seat["control"], seat["team"], seat["location"][0]]),
        json!(["placeholder", 1, -1000.0])
    );
    let _player = Player::join(server.game, &format!("?SessionKey={key}"));
    assert_eq!(server.get("/api/matches/1")["seats"][0]["control"], "player");
}

#[test]
fn a_party_gets_into_one_match_or_none() {
    let server = TestServer::start(&["--seats", "3"]);
    let reserve = |request| server.post("/api/reservations", request);
    let sizes = || {
        let matches = server.list("/api/matches");
        matches.iter().map(|it| it["seats"].as_array().unwrap().len()).collect::<Vec<_>>()
    };
    reserve(json!({ "party": [{ "session_key": "first" }, {}] })).expect(201);
    reserve(json!({ "party": [{}, {}], "match": 1 })).refused(409, "room");
    reserve(json!({ "party": [{}, {}, {}, {}] })).refused(409, "room");
    reserve(json!({ "party": [{}, { "session_key": "first" }] })).refused(409, "session_key");
    reserve(json!({ "party": [{}, { "spawn_point": "Nowhere" }] })).refused(400, "spawn point");
    assert_eq!(sizes(), [2]);
    assert_eq!(reserve(json!({ "party": [{}, {}] })).expect(201)["match"], 2);
    assert_eq!(sizes(), [2, 2]);
}

#[test]
fn the_next_read_shows_each_command() {
    let server = TestServer::start(&["--seats", "2"]);
    let command = |verb: &str| server.send("POST", &format!("/api/matches/1/{verb}"), "");
    command("bots").refused(404, "no match 1");
    server.post("/api/reservations", json!({})).expect(201);
    assert_eq!(command("bots").expect(201), json!({ "match": 1, "seat": 2 }));
    assert_eq!(server.get("/api/matches/1")["seats"][1]["control"], "bot");
    command("bots").refused(409, "taken");
    for (verb, phase) in [("start", "live"), ("end", "over")] {
        command(verb).expect(204);
        assert_eq!(server.get("/api/matches/1")["phase"], phase);
        command(verb).refused(409, "already");
    }
    server.send("DELETE", "/api/matches/1/seats/2", "").expect(204);
    assert!(server.get("/api/matches/1")["seats"][1].is_null());
    server.send("DELETE", "/api/matches/1/seats/2", "").refused(404, "no such seat");
}

#[test]
fn a_field_reaches_the_client_or_is_refused_with_a_reason() {
    let server = TestServer::start(&[]);
    let mut player = Player::join(server.game, "");
    let set = |seat: u32, field: &str, value| {
        let body = json!({ "actor": "pawn", "seat": seat, "field": field, "value": value });
        server.post("/api/matches/1/set", body)
    };
    set(1, "Helth", json!(42)).refused(400, "did you mean Health");
    set(1, "Health", json!("full")).refused(400, "does not fit");
    set(9, "Health", json!(42)).refused(400, "no seat 9");
    set(1, "health", json!(42)).expect(204);
    player.until("the new health", |client| {
        (client.world.pawn()?.1.get("Health") == Some(&Value::Int(42))).then_some(())
    });
}

#[test]
fn a_call_reaches_the_client_or_is_refused_with_a_reason() {
    let server = TestServer::start(&[]);
    let mut player = Player::join(server.game, "");
    let call = |function: &str, arguments| {
        let body = json!({ "actor": "controller", "seat": 1, "function": function, "arguments": arguments });
        server.post("/api/matches/1/call", body)
    };
    call("ClientSetServerTim", json!([])).refused(400, "did you mean ClientSetServerTime");
    call("ServerSay", json!(["hi"])).refused(400, "cannot make that call");
    call("ClientSetServerTime", json!([true])).refused(400, "does not fit");
    call("ClientSetServerTime", json!([-12.5])).expect(204);
    let function = player.until_event(|event| match event {
        ClientEvent::Call { function, arguments, .. } if arguments == [Value::Double(-12.5)] => {
            Some(function)
        }
        _ => None,
    });
    assert_eq!(function, "ClientSetServerTime");
}

#[test]
fn an_announcement_reaches_the_client() {
    let server = TestServer::start(&[]);
    let mut player = Player::join(server.game, "");
    server.post("/api/announcements", json!({ "text": "" })).refused(400, "empty");
    server
        .post("/api/announcements", json!({ "text": "Lost", "match": 2 }))
        .refused(404, "no match");
    server.post("/api/announcements", json!({ "text": "Last round" })).expect(204);
    let line = player.until_event(|event| match event {
        ClientEvent::Chat { speaker, text } => Some((speaker, text)),
        _ => None,
    });
    assert_eq!(line, (None, "Last round".into()));
}

#[test]
fn a_kick_ends_only_that_connection() {
    let server = TestServer::start(&[]);
    let [mut wren, _pike] =
        ["?Name=Wren", "?Name=Pike"].map(|name| Player::join(server.game, name));
    let kick = format!("/api/connections/{}/kick", server.get("/api/connections")[0]["id"]);
    server.send("POST", &kick, "").expect(204);
    let left: Vec<_> =
        server.list("/api/connections").iter().map(|it| it["name"].clone()).collect();
    assert_eq!(left, ["Pike"]);
    assert!(wren.refusal().contains("KICKED"));
    server.send("POST", &kick, "").refused(404, "no connection");
}

#[test]
fn a_ban_bites_at_once_and_survives_a_crash() {
    let server = TestServer::start(&[]);
    let mut player = Player::join(server.game, "");
    server.post("/api/bans", json!({ "address": "127.0.0.1" })).expect(204);
    assert!(player.refusal().contains("BANNED"));
    eventually("the ban to be saved", || {
        server.home.read("state/bans.ron").contains("127.0.0.1").then_some(())
    });

    let server = TestServer::start_in(server.kill(), &[]);
    assert_eq!(server.get("/api/bans"), json!(["127.0.0.1"]));
    assert!(Player::connect(server.game, "").refusal().contains("BANNED"));
    server.send("DELETE", "/api/bans/127.0.0.1", "").expect(204);
    server.send("DELETE", "/api/bans/127.0.0.1", "").refused(404, "not banned");
    assert!(Player::join(server.game, "").client.world.pawn().is_some());
}
