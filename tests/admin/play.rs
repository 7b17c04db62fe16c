use furyd::harness::{practice_game, to_text};
use serde_json::json;

use crate::server::TestServer;
use crate::support::{Home, eventually};

#[test]
fn the_host_takes_a_seat_walks_fights_and_leaves() {
    let server =
        TestServer::with_config(r#"(mode: "PracticeElimination", bots: 1, countdown_seconds: 0)"#);
    server.post("/api/play/input", json!({})).refused(404, "the host has no seat");
    assert_eq!(server.post("/api/play", json!({ "name": "Ada" })).expect(201)["match"], 1);
    server.post("/api/play", json!({})).refused(409, "has a seat already");
    let start = eventually("a pawn", || server.get("/api/play")["location"][1].as_f64());
    assert_eq!(server.get("/api/connections")[0]["name"], "Ada");

    let fighters = || server.get("/api/matches/1")["fight"]["fighters"].clone();
    eventually("a walk", || {
        server.post("/api/play/input", json!({ "heading": [0, 1] })).expect(200);
        (fighters()[0]["location"][1].as_f64()? > start + 50.0).then_some(())
    });
    eventually("a hit", || {
        let view =
            server.post("/api/play/input", json!({ "heading": [0, 0], "use": 1 })).expect(200);
        view["received"].to_string().contains("ClientHit(By=Ada").then_some(())
    });
    assert!(fighters()[1]["health"].as_u64() < Some(100));
    server.post("/api/play/input", json!({ "use": 25 })).refused(400, "a slot from 1 to 24");

    server.send("DELETE", "/api/play", "").expect(204);
    eventually("the match to close", || server.list("/api/matches").is_empty().then_some(()));
}

#[test]
fn only_the_practice_game_is_played_from_the_page() {
    let home = Home::new();
    home.write("game.ron", to_text(&practice_game(), 2));
    let server = TestServer::start_in(
        home,
        &["--game", "game.ron", "--map", "Practice_Yard", "--mode", "PracticeGame"],
    );
    server.post("/api/play", json!({})).refused(409, "only the practice game");
}
