//! What the admin page says is so, and can be read.

use serde_json::json;

use crate::page::{open, seat_walker};
use crate::player::Player;
use crate::server::TestServer;

/// The texts that are cut short, squeezed, out of their frame or on top of one another.
const UNREADABLE: &str = "(() => {
    const all = (selector) => [...document.querySelectorAll(selector)]
        .filter((it) => it.checkVisibility({ visibilityProperty: true }));
    const box = (node) => node.getBoundingClientRect();
    const [frame, tags] = [box(document.getElementById('plot')), all('#plot .tag')];
    const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const isCut = (it) => it.scrollWidth > it.clientWidth + 1;
    return [
        ...all('#seats .grow, #connections .who > *, #match-title, #match-facts, .figures, html').filter(isCut),
        ...all('#seats .grow').filter((it) => it.clientWidth < 120),
        ...tags.filter((it) => isCut(it) || box(it).left < frame.left - 1 || box(it).right > frame.right + 1),
        ...tags.filter((it) => tags.some((other) => other !== it && overlap(box(it), box(other)))),
    ].map((it) => it.textContent.slice(0, 40));
})()";

#[test]
#[ignore = "needs Chromium"]
fn a_seat_from_the_config_is_not_called_free() {
    let server = TestServer::with_config(r#"(reservations: [(session_key: "k", name: "Wren")])"#);
    let (_client, browser) = (server.walker(&["--key", "k"]), open(&server));
    browser.sees("#seats li", "Kick");
    browser.click("#seats button:last-child");
    browser.said("Kicked Wren. The seat is from the config, so it stays and its line still works.");
    browser.sees("#seats li", "from the config");
    browser.until("document.querySelector('#seats button:last-child').disabled");
}

#[test]
#[ignore = "needs Chromium"]
fn an_announcement_that_nobody_hears_is_not_called_announced() {
    let server = TestServer::start(&[]);
    let browser = open(&server);
    browser.type_in("#announce-text", "Hello\n");
    browser.said("Nobody heard that: no player is listening in any match.");
    assert_eq!(browser.eval("document.getElementById('announce-text').value"), "Hello");
}

#[test]
#[ignore = "needs Chromium"]
fn an_announcement_to_all_shows_once() {
    let server = TestServer::start(&["--seats", "1"]);
    let _clients = ["Wren", "Pike"].map(|name| seat_walker(&server, name));
    let browser = open(&server);
    browser.type_in("#announce-text", "Hello\n");
    browser.sees("#chat li", "Hello");
    let places =
        "[...document.querySelectorAll('#chat li > :last-child')].map(it => it.textContent)";
    assert_eq!(browser.eval(places), json!(["all"]));
    browser.said("Announced to 2 players in all matches.");
}

#[test]
#[ignore = "needs Chromium"]
fn a_silent_client_does_not_look_healthy() {
    let server = TestServer::start(&[]);
    let browser = open(&server);
    let _player = Player::join(server.game, "?Name=Wren");
    let text = browser.sees("#connections .stalled .progress", "Silent for ");
    let seconds: u64 = text.split(' ').nth(2).unwrap().parse().unwrap();
    let actual = server.get("/api/connections")[0]["silent_seconds"].as_u64().unwrap();
    assert!((3..=actual).contains(&seconds), "{text}, after {actual} s");
    browser.sees("#seats .poor", "Silent for ");
    browser.type_in("#announce-text", "Hello\n");
    browser.said("Sent to 1 player in all matches, but 1 may not hear it, having gone silent.");
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_says_when_a_line_expires_and_whom_the_round_awaits() {
    let server = TestServer::with_config("(claim_seconds: 599)");
    let (_client, browser) = (seat_walker(&server, "Wren"), open(&server));
    browser.sees("#match", "Waiting for an opponent.");
    browser.click("#reserve-open");
    browser.type_in("#reserve-names", "Pike");
    browser.click("#reserve-submit");
    browser.sees("#reserve-lines li", "the line expires in 9:");
    assert!(browser.sees("#seats li", "expires in 9:").contains("Pike"));
    browser.sees("#match", "Waiting for Pike (not connected).");
}

#[test]
#[ignore = "needs Chromium"]
fn a_party_shares_a_team_unless_the_host_says_otherwise() {
    let server = TestServer::start(&[]);
    let browser = open(&server);
    for (names, is_together) in [("A\nB", true), ("C\nD", true), ("E\nF", false)] {
        browser.click("#reserve-open");
        browser.type_in("#reserve-names", names);
        if !is_together {
            browser.click("#reserve-together");
        }
        browser.eval("document.getElementById('reserve-submit').click()");
        browser.sees("#reserve-lines b", &names[2..]);
        browser.eval("document.getElementById('reserve').close()");
        let seats = server.get("/api/matches/1")["seats"].take();
        let [.., first, second] = &seats.as_array().unwrap()[..] else { panic!("{seats}") };
        assert_eq!(first["team"] == second["team"], is_together, "{seats}");
    }
    let seats = &server.get("/api/matches/1")["seats"];
    assert_ne!(seats[0]["group"], seats[2]["group"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_mistyped_value_is_told_what_to_type() {
    let server = TestServer::start(&[]);
    server.post("/api/reservations", json!({})).expect(201);
    let browser = open(&server);
    browser.click("#inspector-toggle");
    browser.click("#actors [data-actor='3']");
    browser.click("#properties [data-property=Abilities]");
    browser.type_in("#set-value", "[1 2\n");
    assert_eq!(
        browser.sees("#set-reply.error", ""),
        "Cannot read the value of Abilities. Type a list with commas and both brackets, such as [100, 0, 30]."
    );
    browser.click("#actors [data-actor='2']");
    browser.click("#properties [data-property=Title]");
    browser.type_in("#set-value", "1984\n");
    browser.sees("#set-reply", "Set Title on actor #2.");
    assert_eq!(server.get("/api/matches/1/actors/2")["properties"]["Title"], "1984");
}

#[test]
#[ignore = "needs Chromium"]
fn names_can_be_read_on_a_phone() {
    let server = TestServer::with_config(r#"(mode: "PracticeHunt", bots: 0)"#);
    let _client = server.walker(&[]);
    let names = ["Bartholomew the Bold", "Wilhelmina Stormwind", "Maximilian Ironside"];
    let party = names.map(|name| json!({ "name": name }));
    server.post("/api/reservations", json!({ "party": party })).expect(201);
    // Side by side, at the edge of the map.
    for seat in 2..=4 {
        let body = json!({ "actor": "pawn", "seat": seat, "location": [9000, seat * 40, 0] });
        server.post("/api/matches/1/teleport", body).expect(204);
    }
    let browser = open(&server);
    browser.sees("#plot .tag", names[2]);
    browser.screenshot("admin-1280");
    for width in [360, 320] {
        browser.become_phone_of(width);
        browser.until(&format!("({UNREADABLE}).length === 0"));
        let shown =
            "[...document.querySelectorAll('#plot .tag')].filter(it => !it.style.visibility)";
        browser.until(&format!("{shown}.length >= 3"));
        browser.screenshot(&format!("admin-{width}"));
    }
}
