//! The lobby's page in headless Chromium. With `SCREENSHOTS=DIR`, the first test saves some.

use serde_json::json;

use super::site::{Member, Site, text};
use crate::support::{Home, eventually};
use crate::webdriver::Browser;

const MARKUP: &str = "<img src=x onerror=a>";
const DUEL: &str = r#"(mode: "PracticeElimination", map: "Practice_Arena", seats: 2, countdown_seconds: 1, intermission_seconds: 2)"#;
/// One blow from anywhere ends a round.
pub const SHORT_FIGHTS: &str = r#"(
    hotbar: ["Smite"],
    abilities: {"Smite": (range: 50000, cooldown: 1, effects: (damage: 100))},
    settings: {"elimination.pause_seconds": 0.5},
)"#;

pub fn sign_up(site: &Site, browser: &Browser, name: &str) {
    browser.open(&text(&site.invite()["link"]));
    browser.type_in("#name", name);
    browser.click("#sign-up-go");
    browser.sees("#sign-in-link", "#sign-in=");
    browser.click("#new-member-close");
}

/// As the member's page does, by the sign-in that the browser holds.
pub fn member_of(site: &Site, browser: &Browser) -> Member {
    browser.sees("#member-name", "Signed in");
    site.signed_in(&text(&browser.eval("localStorage.secret")))
}

fn join_party(leader: &Browser, other: &Browser) {
    leader.click("#party-invite");
    other.open(&leader.sees("#party-link", "#party="));
    leader.sees("#ready-count", "0/2 ready");
}

#[test]
#[ignore = "needs Chromium"]
fn two_people_go_from_an_invitation_through_a_match_and_find_its_result_after_a_restart() {
    let home = Home::new();
    home.write("furyd.ron", DUEL).write("data/combat.ron", SHORT_FIGHTS);
    let site = Site::start_in(home, &["--lobby", "127.0.0.1:0"]);
    let (wren, other) = (Browser::start(), Browser::start());
    other.become_phone();
    let both = [&wren, &other];
    let look = |step: &str| {
        wren.screenshot(&format!("{step}-desktop"));
        other.screenshot(&format!("{step}-phone"));
        assert_eq!(other.eval("document.documentElement.scrollWidth"), 360, "{step}");
    };
    sign_up(&site, &wren, "Wren");
    sign_up(&site, &other, MARKUP);
    join_party(&wren, &other);
    wren.sees("#party-members li", MARKUP);
    wren.click("#opponents option[value=party]");
    other.until("document.getElementById('opponents').value === 'party'");

    other.click("#ready");
    wren.sees("#ready-count", "1/2 ready");
    look("party");
    wren.click("#ready");
    other.click("#line-box summary");
    let lines = both.map(|it| it.sees("#line", "?SessionKey="));
    assert_ne!(lines[0], lines[1]);
    wren.sees("#ready-count", "0/2 ready");
    look("seat");

    both.iter().for_each(|it| it.click("#play-here"));
    both.iter().for_each(|it| drop(it.sees("#party-state[data-state=live]", "")));
    look("match");
    eventually("the end of the match", || {
        wren.press('1');
        (wren.eval("document.getElementById('party-state').dataset.state") != "live").then_some(())
    });
    for (browser, outcome) in [(&wren, "Won"), (&other, "Lost")] {
        browser.sees("#party-state[data-state=no_server]", "");
        browser.sees("#last-result .pill", outcome);
    }
    look("back");

    let _site = site.kill_and_restart();
    for browser in both {
        browser.command("refresh", json!({})).unwrap();
        browser.sees("#ready-count", "0/2 ready");
        browser.click("#tab-results");
        browser.sees("#results li", "Wren won");
        browser.sees("#results li", "not rated");
        assert_eq!(browser.eval("document.querySelectorAll('main img').length"), 0);
    }
    look("results");
    both.iter().for_each(|it| it.click("#tab-characters"));
    look("characters");
    both.iter().for_each(|it| it.click("#tab-account"));
    look("account");
}

#[test]
#[ignore = "needs Chromium"]
fn a_member_makes_dresses_chooses_and_deletes_characters() {
    let home = Home::new();
    let avatars = r#"(everyone: (bag: [("Potion", 5), ("Cleaver", 1)]), looks: {"Plain": (pawn: {"Weapon": "UAR"})})"#;
    home.write("data/avatars.ron", avatars);
    let (site, browser) = (Site::start_in(home, &["--lobby", "127.0.0.1:0"]), Browser::start());
    sign_up(&site, &browser, "Wren");
    let member = member_of(&site, &browser);
    let saved = |revision: u32| {
        member.until("a change", "/api/characters", |it| {
            (it[1]["revision"] == revision).then_some(())
        });
    };
    browser.click("#tab-characters");
    browser.type_in("#character-name", "Old Wren\n");
    browser.sees("#bag-title", "Old Wren");

    browser.click("#bag [data-slot='1']");
    browser.eval("document.getElementById('bag-count').value = 2");
    browser.click("#bag [data-slot='5']");
    browser.sees("#bag [data-slot='5']", "×2");
    browser.click("#bag [data-slot='2']");
    browser.click("#bag-equip");
    browser.sees("#equipment li", "Cleaver");
    browser.click("#look option[value=Plain]");
    saved(4);
    browser.click("#abilities [data-ability=Chill] button");
    saved(5);
    browser.click("#characters li:last-child .choose");
    browser.click("#characters li:first-child .danger");
    browser.click("#confirm-yes");
    browser.sees("#character-count", "1 of 8");
    let character = member.character();
    let expected = json!(["Old Wren", "Plain", "Chill", 3, "Cleaver"]);
    let found = ["/name", "/look", "/hotbar/0", "/bag/1/count", "/equipment/weapon"]
        .map(|it| character.pointer(it));
    assert_eq!(json!(found), expected);

    browser.click("#tab-account");
    browser.click("#play-link-get");
    browser.sees("#play-link", "furyd play \"http");
    browser.sees("#sign-ins li", "furyd play");
    browser.click("#sign-ins li:last-child button");
    browser.click("#confirm-yes");
    browser.until("document.querySelectorAll('#sign-ins li').length === 2");
    assert_eq!(browser.command("se/log", json!({ "type": "browser" })), Ok(json!([])));
}
