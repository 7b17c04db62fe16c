//! Members, invitations and bans on the admin page.

use serde_json::{Value, json};

use super::site::{DUEL, Site, secret_of};
use crate::page::open;
use crate::page_hosting::press;
use crate::player::Player;

#[test]
#[ignore = "needs Chromium"]
fn a_browser_player_is_banned_alone_and_then_let_back_renamed_and_removed() {
    let site = Site::start(DUEL);
    let browser = open(&site.server);
    let [wren, pike] = site.live_opponents();
    pike.post("/api/characters", json!({ "name": "Perch" })).expect(201);
    browser.sees("#connections li:last-child", "Pike");
    browser.click("#connections li:last-child .find-member");
    browser.until("document.querySelectorAll('#members li').length === 1");
    browser.sees("#members li", "Perch");
    press(&browser, "Ban Pike at 127.0.0.1");
    browser.sees("#confirm-text", "The member is out");
    browser.click("#terms-span [value='86400']");
    browser.look_at("admin-ban", "#community");
    browser.type_in("#terms-reason", "spam\n");
    assert!(browser.sees("#members li", "Suspended until").contains(": spam"));
    pike.send("GET", "/api/state", Value::Null).refused(403, "suspended");
    assert_eq!(site.server.get("/api/bans"), json!([]));
    wren.until("the win", "/api/leaderboard", |board| (board["own"]["won"] == 1).then_some(()));

    browser.type_in("#invite-note", "For the guild\n");
    browser.click("#share-close");
    browser.sees("#invitations li", "For the guild");
    browser.look_at("admin-members", "#community");
    browser.look_at("admin-records", ".records");
    press(&browser, "Revoke For the guild");
    browser.until("document.querySelectorAll('#invitations li').length === 0");

    press(&browser, "Let back in Pike");
    press(&browser, "Suspend Pike");
    browser.click("#confirm-no");
    press(&browser, "New link for Pike");
    let again = site.signed_in(secret_of(&browser.sees("#share-text", "#sign-in=")));
    browser.click("#share-close");
    press(&browser, "Rename Pike");
    browser.type_in("#prompt-name", "r\n");
    browser.said("Pike is now Piker.");
    assert_eq!(again.get("/api/state")["name"], "Piker");
    press(&browser, "Remove Piker");
    browser.click("#confirm-yes");
    browser.said("Removed Piker.");
    assert_eq!(site.server.list("/api/members").len(), 1);
}

#[test]
#[ignore = "needs Chromium"]
fn someone_who_has_just_left_is_banned_by_a_name_with_a_dot() {
    let site = Site::start("");
    let browser = open(&site.server);
    let _player = Player::join(site.server.game, "?Name=Ace.1");
    browser.click("#connections .kick");
    browser.sees("#departures li", "Ace.1");
    assert_eq!(browser.eval("document.activeElement.id"), "connections");
    browser.type_in("#ban-address", "Ace.1\n");
    browser.click("#confirm-yes");
    browser.sees("#bans li", "Ace.1 127.0.0.1");
}

#[test]
#[ignore = "needs Chromium"]
fn a_seated_member_is_unmuted_after_a_rename() {
    let site = Site::start(DUEL);
    let _members = site.live_opponents();
    site.server.home.ok(&["mute", "Pike"]);
    site.server.home.ok(&["members", "rename", "Pike", "Monk"]);
    let browser = open(&site.server);
    browser.sees("#mutes li", "Monk");
    press(&browser, "Unmute Pike");
    browser.said("Unmuted Pike.");
    assert_eq!(site.server.get("/api/mutes"), json!([]));
}
