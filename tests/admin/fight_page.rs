use serde_json::{Value, json};

use crate::server::TestServer;
use crate::support::{Home, eventually};
use crate::webdriver::Browser;

const MARKUP: &str = "<img src=x onerror=window.hit=1>";
/// The fight waits for the Start button, however slow the machine.
const HUNT: &str = r#"(mode: "PracticeHunt", bots: 0, countdown_seconds: 600)"#;
/// A hit's number is on the page for a second, which a slow test could miss.
const COLLECT_HITS: &str = "(window.hits = [], new MutationObserver((changes) => hits.push(
    ...changes.flatMap((it) => [...it.addedNodes]).filter((it) => it.querySelector?.('.hit'))
        .map((it) => it.textContent)
)).observe(document.getElementById('plot'), { childList: true, subtree: true }))";

fn open(server: &TestServer) -> Browser {
    let browser = Browser::start();
    browser.open(&format!("http://{}/?token={}", server.admin, server.token));
    browser.sees("#link", "Connected");
    browser
}

fn take_first_seat(browser: &Browser) {
    browser.click("#play-first");
    browser.click("#play-modes button");
    browser.sees("#play-state", "Target: nearest enemy");
}

fn fighter(server: &TestServer, name: &str) -> Option<Value> {
    let the_match = server.get("/api/matches/1");
    the_match["fight"]["fighters"].as_array()?.iter().find(|it| it["name"] == name).cloned()
}

/// Puts the host within reach of the first wave's monster, unless that is dead.
fn approach_monster(server: &TestServer) {
    let Some(monster) = fighter(server, "Prowler") else { return };
    let [x, y, z] = [0, 1, 2].map(|axis: usize| monster["location"][axis].as_f64().unwrap());
    let body = json!({ "actor": "pawn", "seat": 1, "location": [x + 130.0, y, z] });
    server.post("/api/matches/1/teleport", body).expect(204);
}

#[test]
#[ignore = "needs Chromium"]
fn the_host_takes_a_seat_walks_and_finds_the_seat_again() {
    let server = TestServer::with_config(HUNT);
    let browser = open(&server);
    take_first_seat(&browser);
    browser.sees("#plot .pawn.own", "Host");

    let y = || fighter(&server, "Host")?["location"][1].as_f64();
    let start = eventually("a pawn", y);
    browser.key_down('s');
    eventually("a walk down the screen", || (y()? > start + 50.0).then_some(()));
    browser.key_up('s');

    browser.type_in("#announce-text", "wasd 2");
    assert_eq!(browser.eval("document.getElementById('announce-text').value"), "wasd 2");
    browser.click("#match-title");
    browser.press('1');
    browser.sees("#received .refused", r#"Slot=0, Reason="not_fighting""#);
    assert!(!server.get("/api/play")["received"].to_string().contains("Slot=1"));

    browser.command("refresh", json!({})).unwrap();
    browser.sees("#plot .pawn.own", "Host");
    assert_eq!(browser.command("se/log", json!({ "type": "browser" })), Ok(json!([])));
    browser.click("#leave");
    browser.sees("#no-match", "No match is open");
}

#[test]
#[ignore = "needs Chromium"]
fn the_host_targets_and_kills_a_monster() {
    let server = TestServer::with_config(HUNT);
    let browser = open(&server);
    take_first_seat(&browser);
    browser.sees("#hotbar [data-slot='1']", "Jab");
    browser.eval(COLLECT_HITS);
    browser.click("#start");
    browser.sees("#score-round", "Round 1");
    browser.sees("#plot .pawn[data-control=monster]", "Prowler");
    browser.until("document.querySelectorAll('#plot .ranges circle').length === 3");

    approach_monster(&server);
    browser.sees("#plot .pawn[data-behaviour=attack] .note", "attack");
    eventually("a target", || {
        approach_monster(&server);
        browser.click("#plot .pawn[data-control=monster] .mark");
        let state = browser.eval("document.getElementById('play-state').textContent");
        (state == "Target: Prowler").then_some(())
    });
    browser.sees("#plot .pawn.target", "Prowler");

    let attack_until = |expression: &str| {
        eventually(expression, || {
            approach_monster(&server);
            browser.press('1');
            (browser.eval(expression) == true).then_some(())
        });
    };
    attack_until(
        "parseFloat(document.querySelector('#plot .pawn.target .health')?.style.width) < 100",
    );
    attack_until("document.querySelector('#seats .kills').textContent !== '0'");
    browser.sees("#kills li", "Prowler");
    // A monster bites for 3, so these are the host's.
    browser.until("hits.some((text) => Number(text.slice(1)) >= 7)");

    browser.click("#end");
    browser.click("#confirm-yes");
    browser.sees("#score-result", "Draw");
}

#[test]
#[ignore = "needs Chromium"]
fn the_inspector_sets_calls_and_watches() {
    let server = TestServer::with_config(HUNT);
    let browser = open(&server);
    take_first_seat(&browser);
    let has_asked =
        "performance.getEntriesByType('resource').some((it) => it.name.includes('/actors'))";
    assert_eq!(browser.eval(has_asked), false);

    browser.click("#inspector-toggle");
    browser.type_in("#actor-filter", "PracticeInfo");
    browser.click("#actors button");
    browser.click("#properties [data-property=Title]");
    browser.type_in("#set-value", &format!("{MARKUP}\n"));
    browser.sees("#properties [data-property=Title] .value", MARKUP);
    browser.click("#properties [data-property=PlayerID]");
    browser.type_in("#set-value", "many\n");
    browser.sees("#set-reply.error", "does not fit its type");

    browser.eval("document.getElementById('actor-filter').value = ''");
    browser.type_in("#actor-filter", "PracticeFightController");
    browser.click("#actors button");
    browser.click("#call-function option[value=ClientRefused]");
    browser.type_in("#call-arguments [name=Slot]", "2");
    browser.type_in("#call-arguments [name=Reason]", MARKUP);
    browser.click("#call-seat option[value='1']");
    browser.click("#call-submit");
    browser.sees("#received li", &format!(r#"ClientRefused(Slot=2, Reason="{MARKUP}")"#));

    browser.click("#watch");
    browser.sees("#watch-state", "Watching");
    browser.click("#hotbar [data-slot='4']");
    browser.sees("#calls li", "ServerUseSlot(Slot=3");
    assert_eq!(browser.eval("document.querySelectorAll('main img').length"), 0);
}

#[test]
#[ignore = "needs Chromium"]
fn a_script_error_shows_as_text_until_the_rules_are_mended() {
    let home = Home::new();
    home.write("furyd.ron", HUNT);
    home.write(
        "data/rules/faulty.luau",
        format!(r#"furyd.on("seated", function() error("{MARKUP}") end)"#),
    );
    let server = TestServer::start_in(home, &[]);
    let browser = open(&server);
    let is_hidden = "document.getElementById('script-errors').hidden";
    assert_eq!(browser.eval(is_hidden), true);

    server.post("/api/reservations", json!({ "name": MARKUP })).expect(201);
    browser.sees("#script-errors li", &format!("faulty.luau:1: {MARKUP}"));
    browser.sees("#plot .tag", MARKUP);
    browser.sees("#seats li", MARKUP);
    assert_eq!(
        browser.eval("[document.querySelectorAll('main img').length, 'hit' in window]"),
        json!([0, false])
    );

    server.home.write("data/rules/faulty.luau", "-- Mended.");
    browser.click("#reload-open");
    browser.until(is_hidden);
}
