//! `furyd drain`

use serde_json::json;

use crate::player::Player;
use crate::server::TestServer;

#[test]
fn a_drain_lets_the_match_finish_and_seats_nobody_new() {
    let mut server = TestServer::with_config("(intermission_seconds: 0.5, countdown_seconds: 0.1)");
    let seat = server.post("/api/reservations", json!({ "session_key": "k", "name": "Wren" }));
    seat.expect(201);
    let (mut wren, _pike) = (Player::join(server.game, "?SessionKey=k"), server.walker(&[]));
    server.post("/api/matches/1/start", json!({}));
    let mut drain = server.home.spawn(&["drain"], "drain.log");
    drain.wait_for("Waiting for 1 match(es)");
    assert!(wren.hear().contains("will restart"));
    assert!(Player::connect(server.game, "").refusal().contains("DRAINING"));
    server.post("/api/reservations", json!({})).refused(409, "about to restart");
    assert_eq!(server.raw("GET", "/health", &[], "").expect(200)["status"], "draining");
    let mut wren = Player::join(server.game, "?SessionKey=k");
    server.post("/api/matches/1/end", json!({})).expect(204);
    assert!(wren.refusal().contains("shutting down"));
    assert!(drain.wait().success() && server.process.wait().success());
    assert!(server.home.read("state/furyd.log").contains("the drain is complete"));
}

#[test]
fn a_drain_can_be_called_off_and_an_idle_server_just_stops() {
    let mut server = TestServer::start(&[]);
    let player = Player::join(server.game, "");
    server.post("/api/matches/1/start", json!({})).expect(204);
    let mut drain = server.home.spawn(&["drain"], "drain.log");
    drain.wait_for("Waiting");
    server.home.ok(&["drain", "--cancel"]);
    assert!(!drain.wait().success() && drain.output().contains("called off"));
    drop((player, Player::join(server.game, "")));
    server = TestServer::start_in(server.kill(), &[]);
    assert!(server.home.ok(&["drain"]).contains("has stopped") && server.process.wait().success());
}

#[test]
fn a_drain_does_not_wait_for_bots_and_an_empty_seat() {
    let config = r#"(bots: 1, time_limit_seconds: 0, reservations: [(session_key: "k")])"#;
    let mut server = TestServer::with_config(config);
    server.home.ok(&["client", &server.game.to_string(), "--key", "k", "--seconds", "0"]);
    server.post("/api/matches/1/start", json!({}));
    assert_eq!(server.get("/api/matches/1")["phase"], "live");
    assert!(server.home.ok(&["drain"]).contains("has stopped") && server.process.wait().success());
}
