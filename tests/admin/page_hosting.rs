//! Mutes, bans, invitations, faults and the drain, on the admin page.

use std::fs;

use serde_json::json;

use crate::page::{open, seat_walker};
use crate::server::TestServer;
use crate::webdriver::Browser;

/// Not through the driver, whose second click on one spot could count as a double tap.
pub fn press(browser: &Browser, name: &str) {
    let button = format!("document.querySelector('[aria-label=\"{name}\"]')");
    // The page ignores a press on a button whose name has just changed, so that one is repeated.
    browser.until(&format!(
        "((button, isHeard) => {{
            button?.addEventListener('click', () => (isHeard = true), {{ once: true }});
            button?.click();
            return isHeard;
        }})({button}, false)"
    ));
}

#[test]
#[ignore = "needs Chromium"]
fn a_player_is_muted_and_banned_by_name() {
    let server = TestServer::start(&[]);
    let (_client, browser) = (seat_walker(&server, "Wren"), open(&server));
    // A second press, at the moment when the button turns into its opposite.
    browser.until("document.querySelector('.mute')?.ariaLabel === 'Mute Wren'");
    browser.eval(
        "((button) => new MutationObserver((_, observer) => { observer.disconnect(); button.click(); })
            .observe(button, { attributeFilter: ['aria-label'] }))(document.querySelector('.mute'))",
    );
    press(&browser, "Mute Wren");
    browser.click("#terms-span [value='600']");
    browser.type_in("#terms-reason", "loud\n");
    assert!(browser.sees("#mutes li", "Wren 127.0.0.1Until").ends_with("loudUnmute"));
    assert_eq!(server.get("/api/connections")[0]["is_muted"], true);
    browser.until(
        "((button) => button.ariaLabel === 'Mute Wren' || button.click())(document.querySelector('.mute')) === true",
    );
    assert_eq!(server.get("/api/mutes"), json!([]));

    press(&browser, "Ban Wren at 127.0.0.1");
    browser.sees("#confirm-text", "every browser player");
    browser.click("#confirm-yes");
    browser.sees("#bans li", "Wren 127.0.0.1No end");
}

#[test]
#[ignore = "needs Chromium"]
fn the_ban_field_takes_a_name_and_a_row_lifts_only_itself() {
    let server = TestServer::start(&[]);
    let (_client, browser) = (seat_walker(&server, "Wren"), open(&server));
    browser.sees("#connections li", "Wren");
    browser.type_in("#ban-address", "wren\n");
    browser.type_in("#terms-reason", "spam");
    browser.click("#confirm-yes");
    browser.sees("#bans li", "Wren 127.0.0.1No end · spam");
    browser.until("document.getElementById('ban-address').value === ''");
    browser.type_in("#ban-address", "Pike\n");
    browser.said(
        "No player or member is named Pike. Type an IP address, or a range such as 192.0.2.0/24.",
    );

    server.post("/api/bans", json!({ "address": "127.0.0.1" })).expect(204);
    press(&browser, "Unban 127.0.0.1");
    browser.said("Lifted the ban on 127.0.0.1. Another ban still holds for that address.");
    assert_eq!(server.get("/api/bans?details=true")[0]["name"], "Wren");
}

#[test]
#[ignore = "needs Chromium"]
fn a_range_is_banned_with_a_reason_and_an_end() {
    let server = TestServer::start(&[]);
    let browser = open(&server);
    browser.type_in("#ban-address", "192.0.2.0/24\n");
    browser.click("#terms-span [value='3600']");
    browser.type_in("#terms-reason", "spam");
    assert!(!browser.sees("#confirm-text", "kept out").contains("browser"));
    browser.click("#confirm-yes");
    let row = browser.sees("#bans li", "192.0.2.0/24");
    assert!(row.contains("Until ") && row.contains("spam"), "{row}");
    let until = server.get("/api/bans?details=true")[0]["until"].as_i64().unwrap();
    assert!((3400..=3600).contains(&(until - jiff::Timestamp::now().as_second())));
    press(&browser, "Unban 192.0.2.0/24");
    browser.said("Lifted the ban on 192.0.2.0/24.");
    assert_eq!(server.get("/api/bans"), json!([]));
    assert_eq!(browser.eval("document.getElementById('invite').hidden"), true);
}

#[test]
#[ignore = "needs Chromium"]
fn the_host_invites_drains_and_sees_faults() {
    let server = TestServer::start(&["--lobby", "127.0.0.1:0"]);
    let (_client, browser) = (seat_walker(&server, "Wren"), open(&server));
    browser.click("#invite");
    let lobby = server.get("/api/status")["lobby"].take();
    browser.sees("#share-text", &format!("{}/#invitation=", lobby.as_str().unwrap()));
    browser.click("#share-close");

    fs::create_dir(server.home.path("state/bans.ron")).unwrap();
    server.post("/api/bans", json!({ "address": "192.0.2.1" })).expect(503);
    browser.sees("#faults", "bans.ron");

    server.post("/api/matches/1/start", json!({})).expect(204);
    browser.click("#drain");
    browser.click("#confirm-yes");
    browser.sees("#draining", "Draining");
    browser.screenshot("admin-draining");
    assert_eq!(server.get("/api/status")["is_draining"], true);
    browser.eval("document.getElementById('drain-cancel').click()");
    browser.until("document.getElementById('draining').hidden");
    assert_eq!(server.get("/api/status")["is_draining"], false);
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_follows_the_chat_keeps_its_keys_and_tells_a_finished_drain() {
    let server = TestServer::with_config(r#"(mode: "PracticeBloodbath", map: "Practice_Arena")"#);
    let browser = open(&server);
    browser.click("#play-first");
    browser.click("#play-modes button");
    browser.sees("#seats li", "Host");
    assert!(!browser.sees("#roster", "Host").contains("Team"));
    for number in 0..30 {
        server.post("/api/announcements", json!({ "text": format!("line {number}") })).expect(204);
    }
    browser.sees("#chat li", "line 29");
    for _ in 0..4 {
        server.post("/api/matches/1/bots", json!({})).expect(201);
    }
    browser.until("document.querySelectorAll('#seats li').length === 5");
    browser.until("((list) => list.scrollHeight - list.scrollTop - list.clientHeight < 2)(document.getElementById('chat'))");
    browser.look_at("admin-play", "#match");
    browser.resize(320, 700, true);
    let gaps = "[...document.querySelectorAll('.figures div')].map((node) => node.getBoundingClientRect())
        .every((box, index, all) => !index || box.top > all[index - 1].top || box.left >= all[index - 1].right + 8)";
    assert_eq!(browser.eval(gaps), true);
    browser.resize(1280, 1400, false);

    browser.click("#inspector-toggle");
    browser.click("#watch-moves");
    browser.press('7');
    browser.sees("#received li", "ClientRefused(Slot=6");

    server.post("/api/matches/1/end", json!({}));
    server.post("/api/drain", json!({})).expect(204);
    browser.until("document.getElementById('start').disabled");
    browser.sees("#lost", "The drain is complete");
}
