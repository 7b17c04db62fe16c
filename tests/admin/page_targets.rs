//! An action on the admin page hits what the host was looking at, once, and names it.

use serde_json::{Value, json};

use crate::page::{CATCH_COPIES, open, open_in, seat_walker};
use crate::server::TestServer;
use crate::support::{Home, eventually};
use crate::webdriver::Browser;

/// Lists the page's commands in `sent`, and holds its polls back while `gate` is pending.
const WATCH_REQUESTS: &str = r"(window.sent = [], window.fetch = ((real) => async (url, options) => {
    if (options.method !== 'GET') sent.push(`${options.method} ${url}`);
    if (window.gate && /status$|matches\/\d+$/.test(url)) { window.isHeld = true; await gate; }
    return real(url, options);
})(fetch.bind(window)), null)";

/// Defines `tap()`, which taps where the button is now, and calls it as soon as that has gone.
/// A tap sent through the driver could come seconds later on a busy machine.
fn tap_when_gone(browser: &Browser, selector: &str) {
    browser.eval(&format!(
        "((button) => {{
            // Or a page that is scrolled to its end would slide down as it gets shorter.
            document.body.style.paddingBottom = '100vh';
            button.scrollIntoView({{ block: 'center' }});
            const box = button.getBoundingClientRect();
            const [clientX, clientY] = [box.x + box.width / 2, box.y + box.height / 2];
            window.tapped = null;
            window.tap = () => {{
                const node = document.elementFromPoint(clientX, clientY);
                node.dispatchEvent(new MouseEvent('click', {{ clientX, clientY, detail: 1, bubbles: true }}));
                return node.textContent;
            }};
            new MutationObserver(() => button.isConnected || (tapped ??= tap()))
                .observe(document.body, {{ childList: true, subtree: true }});
        }})(document.querySelector({}))",
        json!(selector)
    ));
}

fn names(server: &TestServer) -> Vec<Value> {
    let seats = server.get("/api/matches/1")["seats"].take();
    seats.as_array().unwrap().iter().map(|seat| seat["name"].clone()).collect()
}

fn hold_polls(browser: &Browser) {
    browser.eval("void (window.gate = new Promise((resolve) => window.resume = resolve))");
    browser.until("window.isHeld === true");
}

/// The same address and token, with Pike in seat 1 of match 1.
fn restart_with_pike(server: TestServer) -> TestServer {
    let (home, address) = (Home::new(), server.admin.clone());
    home.write("state/admin-token", &server.token);
    drop(server);
    let server = TestServer::start_in(home, &["--admin", &address]);
    server.post("/api/reservations", json!({ "name": "Pike" })).expect(201);
    server
}

#[test]
#[ignore = "needs Chromium"]
fn a_double_tap_kicks_one_player() {
    let server = TestServer::start(&[]);
    // With only one left, "Waiting for an opponent" would appear and push the list down.
    let _clients = ["Wren", "Pike", "Lark"].map(|name| seat_walker(&server, name));
    let browser = open(&server);
    browser.sees("#connections li", "Lark");
    browser.sees("#match-phase", "Live");
    browser.eval(WATCH_REQUESTS);
    tap_when_gone(&browser, "#connections .kick");
    let name = browser.eval("(tap(), tap(), document.querySelector('.kick').ariaLabel)");
    browser.until("tapped !== null");
    assert_eq!(browser.eval("[tapped, sent]"), json!(["Kick", ["POST api/connections/1/kick"]]));
    assert_eq!((name, names(&server)), (json!("Kick Wren"), vec![json!("Pike"), json!("Lark")]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_tap_does_not_hit_the_seat_that_has_just_moved_under_it() {
    let server = TestServer::start(&[]);
    let party = json!({ "party": [{ "name": "Wren" }, { "name": "Pike" }] });
    server.post("/api/reservations", party).expect(201);
    let browser = open(&server);
    browser.sees("#seats li", "Pike");
    browser.eval(WATCH_REQUESTS);
    tap_when_gone(&browser, "#seats button:last-child");
    server.send("DELETE", "/api/matches/1/seats/1", "").expect(204);
    browser.until("tapped !== null");
    assert_eq!(browser.eval("[tapped, sent]"), json!(["Release", []]));
    browser.until("(tap(), sent.length === 1)");
    browser.said("Released the seat for Pike in match 1.");
}

#[test]
#[ignore = "needs Chromium"]
fn a_closed_match_hands_neither_its_buttons_nor_a_draft_to_another() {
    let server = TestServer::start(&["--seats", "1"]);
    let _clients = ["Wren", "Pike"].map(|name| seat_walker(&server, name));
    let browser = open(&server);
    browser.sees("#match-facts", "Match 1");
    browser.eval(WATCH_REQUESTS);
    browser.click("#chat-scope [value=one]");
    browser.type_in("#announce-text", "For Wren");
    server.send("DELETE", "/api/matches/1/seats/1", "").expect(204);
    browser.until("document.querySelectorAll('.tile').length === 1");
    assert_eq!(browser.eval("document.getElementById('end').checkVisibility()"), false);
    browser.sees("#no-match", "Match 1 has closed");

    browser.click(".tile");
    browser.until("document.getElementById('end').ariaLabel === 'End match 2'");
    browser.type_in("#announce-text", "\n");
    browser.said("Not sent: match 1 has closed. Choose whom to send it to.");
    assert_eq!(browser.eval("sent"), json!([]));
    browser.click("#chat-scope [value=viewed]");
    browser.type_in("#announce-text", "\n");
    browser.said("Announced to 1 player in match 2.");
}

#[test]
#[ignore = "needs Chromium"]
fn a_copied_line_is_the_seats_own_after_a_restart_and_a_refresh() {
    let (browser, server) = (Browser::start(), TestServer::start(&[]));
    let browser = open_in(browser, &server);
    browser.click("#reserve-open");
    browser.type_in("#reserve-names", "Wren");
    browser.click("#reserve-submit");
    browser.sees("#reserve-lines", "Wren");
    browser.eval("document.getElementById('reserve').close()");
    browser.sees("#seats li", "Wren");
    browser.eval(WATCH_REQUESTS);
    hold_polls(&browser);
    // So that the uptime does not give the restart away.
    let uptime = server.get("/api/status")["uptime_seconds"].as_u64();
    let server = restart_with_pike(server);
    server.until("a longer uptime", |status| status["uptime_seconds"].as_u64() >= uptime);
    browser.eval("resume()");
    browser.until(
        "(document.querySelector('.tile').click(), document.getElementById('seats').innerText.includes('Pike'))",
    );

    for _ in 0..2 {
        browser.eval(CATCH_COPIES);
        // For a second after it was Wren's, the button ignores a click.
        eventually("a copied line", || {
            browser.click("#seats button");
            (browser.eval("'copied' in window") == true).then_some(())
        });
        assert_eq!(browser.eval("copied"), server.get("/api/matches/1/seats/1/line")["command"]);
        browser.command("refresh", json!({})).unwrap();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_button_from_before_a_restart_does_nothing() {
    let server = TestServer::start(&[]);
    server.post("/api/reservations", json!({ "name": "Wren" })).expect(201);
    let browser = open(&server);
    browser.sees("#seats li", "Wren");
    browser.eval(WATCH_REQUESTS);
    hold_polls(&browser);
    let server = restart_with_pike(server);
    browser.click("#seats button:last-child");
    browser.said("The server has been restarted since; look again");
    assert_eq!(names(&server), ["Pike"]);
    browser.eval("resume()");
    browser.sees("#no-match", "The server has restarted");
}

#[test]
#[ignore = "needs Chromium"]
fn a_call_for_a_player_who_has_left_goes_to_nobody_else() {
    let server = TestServer::start(&[]);
    let _clients = ["Wren", "Pike"].map(|name| seat_walker(&server, name));
    let browser = open(&server);
    browser.eval(WATCH_REQUESTS);
    browser.click("#inspector-toggle");
    browser.click("#actors [data-actor='3']");
    browser.click("#call-seat [value='2']");
    server.send("DELETE", "/api/matches/1/seats/2", "").expect(204);
    browser.until("!document.getElementById('call-seat').textContent.includes('Pike')");
    browser.click("#call-submit");
    assert_eq!(browser.eval("sent"), json!([]));
    browser.sees("#call-reply", "the player in seat 2 has left");
}

#[test]
#[ignore = "needs Chromium"]
fn a_late_confirmation_does_not_end_the_next_round() {
    let server = TestServer::with_config("(intermission_seconds: 1)");
    let (_client, browser) = (seat_walker(&server, "Wren"), open(&server));
    server.post("/api/matches/1/start", json!({})).expect(204);
    browser.until("!document.getElementById('end').disabled");
    browser.click("#end");
    browser.sees("#confirm-text", "Fight 1 ends now");
    server.post("/api/matches/1/end", json!({})).expect(204);
    browser.sees("#match-facts", "Fight 2");
    browser.click("#confirm-yes");
    browser.said("Not ended: fight 1 of match 1 is over already.");
}
