use serde_json::json;

use crate::player::Player;
use crate::server::TestServer;
use crate::support::Home;

#[test]
fn the_status_shows_a_player_but_never_the_key() {
    let server = TestServer::start(&[]);
    server
        .post("/api/reservations", json!({ "name": "Wren", "session_key": "sesame" }))
        .expect(201);
    let _player = Player::join(server.game, "?SessionKey=sesame");
    let status = server.get("/api/status");
    let (seat, connection) = (&status["matches"][0]["seats"][0], &status["connections"][0]);
    assert_eq!(
        json!([seat["name"], seat["control"], connection["stage"]]),
        json!(["Wren", "player", "walking"])
    );
    assert_eq!(seat["connection"], connection["id"]);
    assert_eq!(status["join_address"], server.game.to_string());
    for path in ["/api/status", "/api/matches", "/api/matches/1", "/api/connections", "/metrics"] {
        let reply = server.send("GET", path, "");
        assert!(reply.status == 200 && !reply.text().contains("sesame"), "{path}");
    }
}

#[test]
fn every_key_of_the_status_is_documented() {
    let server = TestServer::start(&[]);
    let _player = Player::join(server.game, "");
    server.post("/api/announcements", json!({ "text": "Hello" })).expect(204);
    let status = server.get("/api/status");
    for place in ["", "/matches/0", "/matches/0/seats/0", "/connections/0", "/chat/0"] {
        for key in status.pointer(place).unwrap().as_object().unwrap().keys() {
            assert!(include_str!("../../docs/api.md").contains(&format!("`{key}`")), "{key}");
        }
    }
}

#[test]
fn metrics_count_players_without_naming_them() {
    let server = TestServer::start(&[]);
    let _player = Player::join(server.game, "?Name=Wren");
    let text = server.send("GET", "/metrics", "").text();
    for line in [
        r#"furyd_seats{control="player"} 1"#,
        r#"furyd_connections{stage="walking"} 1"#,
        r#"furyd_matches{phase="over"} 0"#,
        "furyd_joins_total 1",
        "# EOF",
    ] {
        assert!(text.lines().any(|it| it == line), "{line} in {text}");
    }
    assert!(!text.contains("Wren") && !text.contains("127.0.0.1"));
}

#[test]
fn hosted_maps_give_their_markers() {
    let server = TestServer::start(&[]);
    assert_eq!(server.get("/api/maps")[0]["map"], "Practice_Yard");
    let markers = server.get("/api/maps/practice_yard.fmap");
    let start = json!({ "name": "Start_0", "location": [1000.0, 0.0, 0.0], "yaw": 32768 });
    assert_eq!(markers["starts"][0], start);
    assert_eq!(markers["path_nodes"][0], json!([-800.0, -1600.0, 0.0]));
    server.send("GET", "/api/maps/Practice_Duel", "").refused(404, "not hosted");
}

#[test]
fn only_the_recordings_folder_can_be_downloaded() {
    let (home, bytes) =
        (Home::new(), (0..200_000_u32).map(|n| (n % 251) as u8).collect::<Vec<_>>());
    home.write("tapes/a b.pcapng", &bytes).write("tapes/notes.txt", "private");
    home.write("tapes/deep.pcapng/inner.pcapng", "private").write("outside.pcapng", "private");
    #[cfg(unix)]
    std::os::unix::fs::symlink(home.path("outside.pcapng"), home.path("tapes/link.pcapng"))
        .unwrap();
    let server = TestServer::start_in(home, &["--record", "tapes"]);

    let listed = server.list("/api/recordings");
    let names: Vec<_> = listed.iter().map(|it| json!([it["name"], it["bytes"]])).collect();
    assert_eq!(names, [json!(["a b.pcapng", 200_000])]);
    assert!(server.send("GET", "/api/recordings/a%20b.pcapng", "").bytes == bytes);
    for name in [
        "notes.txt",
        "link.pcapng",
        "deep.pcapng",
        "deep.pcapng%2Finner.pcapng",
        "..%2Foutside.pcapng",
        "..%5Coutside.pcapng",
        "../outside.pcapng",
        "a%00.pcapng",
    ] {
        server.send("GET", &format!("/api/recordings/{name}"), "").refused(404, "no such");
    }
}
