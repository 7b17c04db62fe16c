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
fn a_use_is_aimed_by_id_and_a_location_means_an_enemy() {
    let home = Home::new();
    let combat = r#"(hotbar: ["Far"], abilities: {"Far": (range: 9000, effects: (damage: 1))})"#;
    let disarm = r#"furyd.on("seated", function(player) if player.kind == "bot" then player.hotbar = {} end end)"#;
    home.write(
        "furyd.ron",
        r#"(mode: "PracticeElimination", seats: 4, bots: 3, countdown_seconds: 0, geometry: false)"#,
    );
    home.write("data/combat.ron", combat).write("data/rules/disarm.luau", disarm);
    let server = TestServer::start_in(home, &[]);
    server.post("/api/play", json!({})).expect(201);
    let fight = || server.get("/api/matches/1")["fight"].clone();
    let fighters = eventually("four in a round", || {
        let fight = fight();
        let fighters = fight["fighters"].as_array().filter(|all| all.len() == 4)?;
        let is_playing = server.get("/api/play")["state"] == "playing";
        (is_playing && fight["is_fighting"] == true).then(|| fighters.clone())
    });
    let (allies, enemies): (Vec<_>, Vec<_>) =
        fighters.iter().partition(|fighter| fighter["side"] == fighters[0]["side"]);
    let victim_of = |input| {
        let known = fight()["hits"].as_array().unwrap().len();
        server.post("/api/play/input", input).expect(200);
        eventually("a hit", || Some(fight()["hits"].get(known)?["victim"].clone()))
    };
    for enemy in &enemies {
        assert_eq!(victim_of(json!({ "use": 1, "target_id": enemy["id"] })), enemy["id"]);
    }
    let victim = victim_of(json!({ "use": 1, "target": allies[0]["location"] }));
    assert!(enemies.iter().any(|enemy| enemy["id"] == victim));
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
