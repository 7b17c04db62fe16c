use serde_json::json;

use crate::player::Player;
use crate::server::TestServer;
use crate::support::{Home, Running};
use crate::webdriver::Browser;

const MARKUP: &str = "<img src=x onerror=window.hit=1>";
/// A toast is on the page for seconds, which a slow test could miss.
const COLLECT_TOASTS: &str = "(window.toasts = [], new MutationObserver((changes) => toasts.push(
    ...changes.flatMap((it) => [...it.addedNodes]).map((it) => it.textContent)
)).observe(document.getElementById('toast'), { childList: true }))";
/// Puts what is copied in `copied`. Plain http to another machine has no clipboard API.
pub const CATCH_COPIES: &str = "void (delete Navigator.prototype.clipboard,
    document.oncopy = (event) => window.copied = event.target.value)";

pub fn seat_walker(server: &TestServer, name: &str) -> Running {
    server.post("/api/reservations", json!({ "name": name, "session_key": name })).expect(201);
    server.walker(&["--key", name])
}

pub fn open(server: &TestServer) -> Browser {
    open_in(Browser::start(), server)
}

pub fn open_in(browser: Browser, server: &TestServer) -> Browser {
    browser.open(&format!("http://{}/?token={}", server.admin, server.token));
    browser.sees("#link", "Connected");
    browser.eval(COLLECT_TOASTS);
    browser
}

#[test]
#[ignore = "needs Chromium"]
fn a_seat_is_reserved_claimed_walked_and_kicked() {
    let server = TestServer::start(&[]);
    let browser = open(&server);
    assert_eq!(browser.eval("location.href"), format!("http://{}/", server.admin));
    browser.sees("#no-match", "No match is open");

    browser.click("#reserve-open");
    browser.type_in("#reserve-names", "Wren");
    browser.click("#reserve-submit");
    let line = browser.sees("#reserve-lines code", "Fury.exe ");
    browser.eval(CATCH_COPIES);
    browser.eval("document.querySelector('#reserve-lines button').focus()");
    browser.press(' ');
    browser.sees("#reserve-reply", "Copied the line for Wren.");
    assert_eq!(browser.eval("window.copied"), line);
    browser.click("#reserve-close");
    browser.sees("#plot .pawn[data-control=placeholder]", "Wren");

    let mut client = server.walker(&["--key", line.split_once("?SessionKey=").unwrap().1]);
    browser.sees("#plot .pawn[data-control=player]", "Wren");
    browser.sees("#connections .progress", "Walking");
    let place = "document.querySelector('#plot .pawn').getBoundingClientRect().x";
    browser.until(&format!("Math.abs({place} - {}) > 10", browser.eval(place)));

    browser.click("#connections .kick");
    assert!(!client.wait().success());
    assert!(client.output().contains("KICKED"), "{}", client.output());
    browser.until("!document.querySelector('#connections li')");
}

#[test]
#[ignore = "needs Chromium"]
fn names_and_chat_stay_text() {
    let server = TestServer::start(&[]);
    let browser = open(&server);
    let mut player = Player::join(server.game, &format!("?Name={MARKUP}"));
    assert!(player.client.say(MARKUP, false));
    player.until("the line to arrive", |_| server.get("/api/status")["chat"].get(0).cloned());
    for selector in ["#plot .tag", "#seats li", "#connections .who", "#chat b", "#chat bdi"] {
        browser.sees(selector, MARKUP);
    }
    assert_eq!(
        browser.eval("[document.querySelectorAll('main img').length, 'hit' in window]"),
        json!([0, false])
    );
    assert_eq!(browser.command("se/log", json!({ "type": "browser" })), Ok(json!([])));
}

#[test]
#[ignore = "needs Chromium"]
fn the_buttons_run_a_match() {
    let server = TestServer::start(&[]);
    let browser = open(&server);
    let client = server.walker(&[]);
    browser.click("#add-bot");
    browser.sees("#plot .pawn[data-control=bot]", "");
    browser.click("#start");
    browser.sees("#match-phase", "Live");
    browser.click("#end");
    browser.click("#confirm-yes");
    browser.sees("#match-phase", "Over");
    browser.type_in("#announce-text", "Good game\n");
    browser.sees("#chat .host", "Good game");
    browser.click("#connections .danger");
    browser.click("#confirm-yes");
    browser.sees("#bans", "127.0.0.1");
    client.wait_for("BANNED");
    browser.click("#bans button");
    browser.said("Lifted the ban on Player 1 at 127.0.0.1.");
    assert_eq!(server.get("/api/bans"), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_says_when_it_lacks_the_token_or_the_server() {
    let (server, browser) = (TestServer::start(&[]), Browser::start());
    browser.open(&format!("http://{}/", server.admin));
    browser.sees("#gate", "needs the admin token");
    browser.type_in("#gate-token", "wrong\n");
    browser.sees("#gate-reason", "did not accept");
    browser.type_in("#gate-token", &format!("{}\n", server.token));
    browser.sees("#link", "Connected");
    browser.command("refresh", json!({})).unwrap();
    browser.sees("#link", "Connected");

    let address = server.admin.clone();
    let home = server.kill();
    browser.sees("#lost", "Lost the server");
    let _rig = TestServer::start_in(home, &["--admin", &address]);
    browser.sees("#link", "Connected");
    assert_eq!(browser.eval("document.getElementById('lost').hidden"), true);
}

#[test]
#[ignore = "needs Chromium"]
fn a_maps_paths_are_drawn() {
    let (home, paths) = (
        Home::new(),
        "path_points: [(at: (0, 0, 0)), (at: (400, 50, 0))], paths: [(from: 0, to: 1, distance: 403)],",
    );
    home.write(
        "game.ron",
        include_str!("../../data/practice.ron")
            .replace(r#""Practice_Duel": ("#, &format!(r#""Practice_Duel": ({paths}"#)),
    );
    let server = TestServer::start_in(
        home,
        &["--game", "game.ron", "--map", "Practice_Duel", "--mode", "PracticeGame"],
    );
    server.post("/api/reservations", json!({})).expect(201);
    open(&server)
        .until("document.querySelector('#plot .edges')?.getAttribute('d') === 'M0 0L400 50'");
}
