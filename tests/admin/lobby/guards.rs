//! Who may ask the lobby, and how much.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::site::Site;
use crate::guards::documented_routes;
use crate::support::eventually;

#[test]
fn every_documented_route_exists_and_all_but_three_need_a_sign_in() {
    let (site, routes) =
        (Site::start(""), documented_routes(include_str!("../../../docs/lobby-api.md")));
    let (wren, host) = (site.sign_up("Wren"), site.signed_in(&site.server.token));
    assert_eq!(routes.len(), 32);
    for (method, path) in routes {
        let is_public =
            ["/api/about", "/api/members", "/api/invitations/check"].contains(&path.as_str());
        for stranger in [site.raw(method, &path, &[], ""), host.send(method, &path, Value::Null)] {
            assert_eq!(stranger.status != 401, is_public, "{method} {path}");
        }
        let reply = wren.send(method, &path, Value::Null);
        assert!(![401, 405].contains(&reply.status), "{method} {path}");
        assert!(!reply.text().contains("no such route"), "{method} {path}");
    }
    for admin_only in ["/api/status", "/api/connections", "/api/bans", "/metrics"] {
        host.send("GET", admin_only, Value::Null).refused(404, "no such route");
    }
}

#[test]
fn cross_site_requests_are_refused() {
    let site = Site::start("lobby: (open_registration: true)");
    let sign_up = |header| site.raw("POST", "/api/members", &[header], r#"{"name": "Wren"}"#);
    for origin in ["http://other.example", "null", "http://127.0.0.1:1"] {
        sign_up(("Origin", origin)).refused(403, "another site");
    }
    sign_up(("Sec-Fetch-Site", "same-site")).refused(403, "another site");
    sign_up(("Host", "other.example")).refused(403, "lobby.url");
    sign_up(("Origin", &site.url)).expect(201);

    // A link in a chat program's page must still open it.
    let page = site.raw("GET", "/", &[("Sec-Fetch-Site", "cross-site")], "");
    assert_eq!(page.status, 200);
    assert!(
        page.headers["content-security-policy"]
            .to_str()
            .unwrap()
            .contains("frame-ancestors 'none'")
    );
}

#[test]
fn sign_ups_members_and_requests_are_limited_whatever_a_header_claims() {
    let site = Site::start(
        "lobby: (open_registration: true, sign_ups_an_hour: 2, max_members: 3, requests_a_second: 5)",
    );
    let sign_up = |name: &str, from| {
        site.raw(
            "POST",
            "/api/members",
            &[("X-Forwarded-For", from)],
            &json!({ "name": name }).to_string(),
        )
    };
    sign_up("Wren", "192.0.2.1").expect(201);
    sign_up("Wren", "192.0.2.2").refused(409, "taken");
    sign_up("Pike", "192.0.2.3").expect(201);
    sign_up("Heron", "192.0.2.4").refused(429, "sign-ups");
    site.sign_up("Heron");
    site.try_sign_up(json!({ "name": "Crane", "invitation": site.invite()["code"] }))
        .refused(409, "takes 3 members");

    let about = || site.raw("GET", "/api/about", &[], "").status;
    assert!((0..2000).any(|_| about() == 429));
    eventually("the limit to lift", || (about() == 200).then_some(()));
}

#[test]
fn nothing_that_a_visitor_writes_before_the_proxys_entry_evades_a_ban() {
    let site = Site::start(r#"lobby: (proxy: "127.0.0.1")"#);
    site.server.home.ok(&["ban", "192.0.2.7"]);
    let plainly = || site.raw("GET", "/api/about", &[("X-Forwarded-For", "192.0.2.7")], "").status;
    eventually("the lobby to hear of the ban", || (plainly() == 403).then_some(()));
    for (forwarded, status) in [
        ("192.0.2.8", 200),
        ("192.0.2.7", 403),
        ("é, 192.0.2.7", 403),
        ("192.0.2.8, 192.0.2.7:50000", 403),
        ("::ffff:192.0.2.7", 403),
        ("192.0.2.7, é", 400),
    ] {
        let request = format!(
            "GET /api/about HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nX-Forwarded-For: {forwarded}\r\n\r\n"
        );
        let reply = last_words(connect(&site, &request));
        assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{forwarded}: {reply}");
    }
}

fn connect(site: &Site, sent: &str) -> TcpStream {
    let mut stream = TcpStream::connect(site.address()).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let _ = stream.write_all(sent.as_bytes());
    stream
}

/// All that the server says before it closes the connection.
fn last_words(mut stream: TcpStream) -> String {
    let mut said = Vec::new();
    if let Err(error) = stream.read_to_end(&mut said) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
    String::from_utf8_lossy(&said).into()
}

#[test]
fn connections_are_limited_in_number_size_and_time() {
    const ABOUT: &str = "GET /api/about HTTP/1.1\r\nHost: localhost\r\n";
    let site = Site::start("lobby: (connections_per_address: 3)");
    let unfinished_body =
        "POST /api/members HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{";
    let [idle, slow_headers, slow_body] = ["", ABOUT, unfinished_body].map(|it| connect(&site, it));
    assert_eq!(last_words(connect(&site, &format!("{ABOUT}\r\n"))), "");

    assert_eq!([idle, slow_headers].map(last_words), ["", ""]);
    assert!(last_words(slow_body).starts_with("HTTP/1.1 408"));
    let long_headers = format!("{ABOUT}X-Long: {}\r\n\r\n", "x".repeat(40_000));
    assert!(!last_words(connect(&site, &long_headers)).contains("200 OK"));
    site.raw("POST", "/api/members", &[], &" ".repeat(65_537)).refused(413, "65536 bytes");
    site.raw("GET", "/api/about", &[], "").expect(200);
}
