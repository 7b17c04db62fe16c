//! `furyd reload`, its route and its button.

use serde_json::json;

use crate::server::TestServer;
use crate::webdriver::Browser;

#[test]
fn a_bad_file_shows_its_error_and_a_good_one_says_what_waits() {
    let server = TestServer::start(&["--record", "recordings"]);
    let client = server.walker(&[]);
    server.home.write("furyd.ron", r#"(server_name: "Renamed", tick_rate: 20)"#);
    server.home.write("data/fury.ron", "(\n  wire: (vector_bond: 24),\n)");
    let error = server.home.fails(&["reload"]);
    assert!(
        error.contains("fury.ron:2:") && error.contains("\n  |") && error.contains("vector_bound"),
        "{error}"
    );
    assert_eq!(server.get("/api/status")["name"], "furyd");

    server.home.write("data/fury.ron", r#"(off: ["Ping", "Pong"])"#);
    let output = server.home.ok(&["reload"]);
    let due = [
        "In effect now: server_name",
        "From the next match: off",
        "After a restart: tick_rate",
        "for now: 1.",
        "switches Pong off",
    ];
    assert!(due.iter().all(|it| output.contains(it)), "{output}");
    let reply = server.post("/api/reload", json!({ "at_once": true })).expect(200);
    assert_eq!((&reply["matches_waiting"], &reply["restart"]), (&json!([]), &json!(["tick_rate"])));
    crate::support::eventually("the new pawn", || {
        (server.get("/api/connections")[0]["stage"] == "walking").then_some(())
    });
    assert_eq!(
        (server.get("/api/status")["name"].as_str(), client.output().as_str()),
        (Some("Renamed"), "")
    );
}

#[test]
fn a_config_that_does_not_parse_is_shown_and_the_probe_refuses() {
    let server = TestServer::start(&[]);
    server.home.write("furyd.ron", "(bots: many)");
    assert!(server.home.fails(&["reload"]).contains("furyd.ron:1:"));
    server.post("/api/reload", json!({})).refused(400, "furyd.ron:1:");
    TestServer::start(&["--probe"]).post("/api/reload", json!({})).refused(409, "--probe");
}

#[test]
#[ignore = "needs Chromium"]
fn the_button_shows_the_error_and_then_applies_the_mended_file() {
    let (server, browser) = (TestServer::start(&[]), Browser::start());
    let _client = server.walker(&[]);
    browser.open(&format!("http://{}/?token={}", server.admin, server.token));
    browser.sees("#link", "Connected");
    server.home.write("data/fury.ron", "(of: [])");
    browser.click("#reload-open");
    browser.sees("#reload-error", "did you mean off?");
    browser.click("#reload-close");
    server.home.write("data/fury.ron", r#"(off: ["Ping"])"#);
    browser.click("#reload-open");
    browser.sees("#reload-lines", "From the next match: off");
    browser.click("#reload-apply");
    browser.sees("#reload-lines", "have taken the new profile and avatars: 1");
}
