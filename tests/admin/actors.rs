//! The routes for a match's actors, and the stream of client calls.

use std::io::{BufRead, BufReader};

use furyd::harness::{Client, ClientEvent, Value, Vec3};
use serde_json::{Value as Json, json};

use crate::player::Player;
use crate::server::{TestServer, agent};

const ACTORS: &str = "/api/matches/1/actors";

fn has(client: &Client, class: &str) -> bool {
    client.world.actors.values().any(|actor| actor.class.name() == class)
}

#[test]
fn an_actor_is_spawned_read_changed_hidden_and_destroyed() {
    let server = TestServer::start(&[]);
    let mut player = Player::join(server.game, "");
    let request = json!({
        "class": "PracticeCrate", "owner": 1, "location": [10, 20, 30],
        "properties": { "Claim": { "By": "pawn", "Seconds": 5 } },
    });
    assert_eq!(server.post(ACTORS, request).expect(201), json!({ "match": 1, "id": 5 }));
    let kinds: Vec<_> = server.list(ACTORS).iter().map(|actor| actor["kind"].clone()).collect();
    assert_eq!(json!(kinds), json!(["match_state", "player_info", "pawn", "controller", null]));
    player.until("the crate", |client| has(client, "PracticeCrate").then_some(()));

    let set = json!({ "actor": 5, "field": "Neighbours[1]", "value": { "actor": "controller", "seat": 1 } });
    server.post("/api/matches/1/set", set).expect(204);
    let actor = server.get(&format!("{ACTORS}/5"));
    let read = ["Claim", "Neighbours", "Weight", "Location"].map(|name| &actor["properties"][name]);
    assert_eq!(json!(read), json!([{ "By": 3, "Seconds": 5 }, ["", 4, ""], 20.0, [10, 20, 30]]));

    server
        .post("/api/matches/1/show", json!({ "actor": 5, "visible_to": { "team": 1 } }))
        .expect(204);
    player.until("the crate to go", |client| (!has(client, "PracticeCrate")).then_some(()));
    server.send("DELETE", &format!("{ACTORS}/5"), "").expect(204);
    server.send("GET", &format!("{ACTORS}/5"), "").refused(404, "no actor 5");
    server.send("DELETE", &format!("{ACTORS}/3"), "").refused(409, "as long as its seat");
}

#[test]
fn whatever_is_read_can_be_set_again() {
    let server = TestServer::start(&[]);
    let _player = Player::join(server.game, "");
    for class in ["PracticeCrate", "PracticePawn", "PracticeInfo", "GameReplicationInfo"] {
        let id = server.post(ACTORS, json!({ "class": class })).expect(201)["id"].clone();
        let read = || server.get(&format!("{ACTORS}/{id}"))["properties"].clone();
        let before = read();
        for (field, value) in before.as_object().unwrap() {
            server
                .post("/api/matches/1/set", json!({ "actor": id, "field": field, "value": value }))
                .expect(204);
        }
        assert_eq!(read(), before);
    }
}

#[test]
fn a_teleport_reaches_the_player() {
    let server = TestServer::start(&[]);
    let mut player = Player::join(server.game, "");
    let teleport = |actor, x: f64| {
        server.post(
            "/api/matches/1/teleport",
            json!({ "actor": actor, "seat": 1, "location": [x, 0, 30] }),
        )
    };
    teleport("pawn", 1e12).refused(400, "further out");
    teleport("player_info", 0.0).refused(400, "teleport a pawn");
    teleport("pawn", 9000.0).expect(204);
    let is_there = |at: Vec3| at.distance(Vec3::X * 9000.0) < 1000.0;
    player.until("the teleport", |client| client.movement.location.filter(|&at| is_there(at)));
}

#[test]
fn a_call_without_a_seat_reaches_every_player() {
    let server = TestServer::start(&[]);
    let players = ["?Name=Wren", "?Name=Pike"].map(|name| Player::join(server.game, name));
    let arguments = json!([{ "actor": "player_info", "seat": 2 }, "hello"]);
    let call = json!({ "actor": "controller", "function": "TeamMessage", "arguments": arguments });
    server.post("/api/matches/1/call", call).expect(204);
    for mut player in players {
        let line = player.until_event(|it| matches!(it, ClientEvent::Chat { .. }).then_some(it));
        assert_eq!(line, ClientEvent::Chat { speaker: Some("Pike".into()), text: "hello".into() });
    }
}

#[test]
fn the_event_stream_gives_each_call_with_its_caller_and_arguments() {
    let server = TestServer::start(&[]);
    let mut player = Player::join(server.game, "?Name=Wren");
    server.post(ACTORS, json!({ "class": "PracticeConsole", "owner": 1 })).expect(201);
    player.until("the console", |client| has(client, "PracticeConsole").then_some(()));
    let open = |query: &str| {
        let url = format!("http://{}/api/events?token={}{query}", server.admin, server.token);
        let lines =
            BufReader::new(agent().get(url).call().unwrap().into_body().into_reader()).lines();
        lines.filter_map(|line| {
            serde_json::from_str::<Json>(line.unwrap().strip_prefix("data: ")?).ok()
        })
    };
    let (mut calls, mut with_moves) = (open(""), open("&moves=true"));

    let (console, pawn) =
        (*player.client.world.actors.keys().last().unwrap(), player.client.world.pawn().unwrap().0);
    let moves = player.client.movement.moves;
    player.until("a few moves", |client| (client.movement.moves > moves + 5).then_some(()));
    player.client.call(console, "ServerUse", |_| vec![Value::Int(2), Value::of_actor(pawn)]);
    player.until("the ack", |client| (client.link.unacked() == 0).then_some(()));

    let mut call = calls.next().unwrap();
    assert!(call["seconds"].take().is_f64());
    let due = json!({
        "match": 1, "seconds": null, "seat": 1, "name": "Wren", "actor": 5, "class": "GOGame.PracticeConsole",
        "function": "ServerUse", "arguments": { "Slot": 2, "Target": 3 },
    });
    assert_eq!(call, due);
    assert!(with_moves.next().unwrap()["function"].as_str().unwrap().ends_with("ServerMove"));
    assert_eq!(server.raw("GET", "/api/events", &[], "").status, 401);
}
