use std::net::{TcpListener, UdpSocket};

use serde_json::json;

use crate::player::Player;
use crate::server::TestServer;
use crate::support::{Home, eventually};

/// Each route in a page of the documentation, with its variable parts filled in.
pub fn documented_routes(page: &str) -> Vec<(&str, String)> {
    let rows = page.lines().filter_map(|row| row.strip_prefix("| `"));
    let routes = rows.filter_map(|row| {
        let cell = row.split('`').next()?;
        let (method, path) = cell.split_once(' ').unwrap_or(("GET", cell));
        let part = |part| match part {
            "{address}" => "192.0.2.1",
            "{id}" | "{seat}" | "{name}" => "1",
            fixed => fixed,
        };
        path.starts_with('/')
            .then(|| (method, path.split('/').map(part).collect::<Vec<_>>().join("/")))
    });
    routes.collect()
}

#[test]
fn every_documented_route_exists_and_needs_the_token() {
    let (server, routes) =
        (TestServer::start(&[]), documented_routes(include_str!("../../docs/api.md")));
    assert_eq!(routes.len(), 53);
    let longer = format!("Bearer {}0", server.token);
    let shorter = format!("Bearer {}", &server.token[1..]);
    for (method, path) in routes {
        server.raw(method, &path, &[], "").refused(401, "token");
        server.raw(method, &format!("{path}?token="), &[], "").refused(401, "token");
        for wrong in ["Bearer", &longer, &shorter, &server.token] {
            server.raw(method, &path, &[("Authorization", wrong)], "").refused(401, "token");
        }
        let reply = server.raw(method, &format!("{path}?token={}", server.token), &[], "");
        assert!(![401, 405].contains(&reply.status), "{method} {path}");
        assert!(!reply.text().contains("no such route"), "{method} {path}");
    }
}

#[test]
fn foreign_hosts_and_origins_are_refused_even_with_the_token() {
    let server = TestServer::with_config(r#"(public_address: "fury.example:7777")"#);
    let (api, own) =
        (format!("/api/bans?token={}", server.token), format!("http://{}", server.admin));
    for path in ["/", &api] {
        for host in ["localhost:1", "[::1]:7777", "fury.example"] {
            assert_eq!(server.raw("GET", path, &[("Host", host)], "").status, 200, "{host}");
        }
        for host in ["other.example", "localhost.example", "192.0.2.1:7777"] {
            server.raw("GET", path, &[("Host", host)], "").refused(403, "Host");
        }
    }
    let ban = r#"{"address": "192.0.2.1"}"#;
    for origin in ["http://other.example", "null", "http://127.0.0.1:1", &format!("{own}.example")]
    {
        server.raw("POST", &api, &[("Origin", origin)], ban).refused(403, "Origin");
    }
    assert_eq!(server.get("/api/bans"), json!([]));
    server.raw("POST", &api, &[("Origin", &own)], ban).expect(204);
}

#[test]
fn a_body_has_a_size_limit() {
    let server = TestServer::start(&[]);
    let padded = |length: usize| format!("{{{}}}", " ".repeat(length - 2));
    server.send("POST", "/api/reservations", &padded(65_536)).expect(201);
    server.send("POST", "/api/reservations", &padded(65_537)).refused(413, "65536 bytes");
}

#[test]
fn bad_requests_are_refused_in_json_and_change_nothing() {
    let server = TestServer::start(&[]);
    let deep = format!(r#"{{"name": {}"#, "[".repeat(10_000));
    let crowd = json!({ "party": vec![json!({}); 5000] }).to_string();
    for (body, words) in [
        ("{", "EOF"),
        ("[1]", "JSON object"),
        (&deep, "recursion"),
        (&crowd, "at most"),
        (r#"{"nmae": "Wren"}"#, "nmae"),
        (r#"{"party": [{"nmae": "Wren"}]}"#, "nmae"),
        (r#"{"party": [{}], "name": "Wren"}"#, "beside `party`"),
        (r#"{"party": []}"#, "empty"),
        (r#"{"team": 300}"#, "300"),
        (r#"{"name": "a\nb"}"#, "control characters"),
        (r#"{"session_key": "a b"}"#, "session_key"),
        (r#"{"map": "Nowhere"}"#, "Practice_Yard"),
        (r#"{"match": 1, "map": "Practice_Yard"}"#, "either"),
    ] {
        server.send("POST", "/api/reservations", body).refused(400, words);
    }
    server.post("/api/matches/1/start", json!({ "now": true })).refused(400, "now");
    server.post("/api/bans", json!({ "address": "Wren" })).refused(400, "IP address");
    server.send("GET", "/api/matches/one", "").refused(400, "one");
    server.send("GET", "/api/matches/1", "").refused(404, "no match 1");
    server.send("GET", "/api/nothing", "").refused(404, "no such route");
    server.send("DELETE", "/api/status", "").refused(405, "method");
    assert_eq!(server.get("/api/matches"), json!([]));
}

#[test]
fn the_page_is_locked_down_and_only_its_files_are_cached() {
    let server = TestServer::start(&[]);
    for reply in [
        server.raw("GET", "/", &[], ""),
        server.raw("GET", "/metrics", &[], ""),
        server.send("GET", "/api/status", ""),
    ] {
        let policy = reply.headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
        assert_eq!(reply.headers["x-content-type-options"], "nosniff");
        assert_eq!(reply.headers["cache-control"], "no-store");
    }
    let script = server.raw("GET", "/main.js", &[], "");
    let tag = script.headers["etag"].to_str().unwrap();
    assert_eq!(server.raw("GET", "/main.js", &[("If-None-Match", tag)], "").status, 304);
    assert_eq!(server.raw("GET", "/plot.js", &[("If-None-Match", tag)], "").status, 200);
}

#[test]
fn a_taken_default_port_only_warns() {
    let taken = eventually("a port that is free for TCP and UDP", || {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        UdpSocket::bind(listener.local_addr().unwrap()).is_ok().then_some(listener)
    });
    let home = Home::new();
    let (server, game) = home.serve(&["--bind", &taken.local_addr().unwrap().to_string()]);
    assert!(server.wait_for("WARN").contains("admin"), "{}", server.output());
    assert!(Player::join(game, "").client.world.pawn().is_some());
    assert!(!home.path("state/admin-address").exists());
}
