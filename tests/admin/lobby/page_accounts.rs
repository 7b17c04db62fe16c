//! Accounts and sign-ins on the lobby's page.

use serde_json::{Value, json};

use super::page::member_of;
use super::site::{Site, text};
use crate::webdriver::Browser;

#[test]
#[ignore = "needs Chromium"]
fn two_devices_come_by_one_link_and_one_signs_out_in_every_tab() {
    let site = Site::start("");
    let link = format!("{}/#sign-in={}", site.url, site.sign_up("Wren").secret);
    let [desk, phone] = [Browser::start(), Browser::start()];
    let devices = [&desk, &phone].map(|browser| {
        browser.open(&link);
        member_of(&site, browser)
    });
    assert_ne!(devices[0].secret, devices[1].secret);
    desk.click("#tab-account");
    desk.until("document.querySelectorAll('#sign-ins li').length === 3");
    assert!(desk.sees("#sign-ins li", "this browser").starts_with("Chrome on "));
    desk.sees("#sign-ins li:last-child", "last used");
    desk.look_at("account", "#tabs");

    phone.click("#tab-characters");
    devices[0].post("/api/characters", json!({ "name": "From Afar" })).expect(201);
    phone.sees("#characters", "From Afar");
    phone.command("refresh", json!({})).unwrap();
    phone.sees("#characters", "From Afar");

    let first_tab = phone.open_tab(&site.url);
    phone.click("#tab-account");
    phone.click("#sign-out");
    phone.click("#confirm-yes");
    phone.sees("#welcome", "Been here before?");
    phone.switch_to(&first_tab);
    phone.sees("#welcome", "Been here before?");
    devices[1].send("GET", "/api/state", Value::Null).refused(401, "revoked");
    desk.until("document.querySelectorAll('#sign-ins li').length === 2");
    phone.open(&link);
    phone.sees("#member-name", "Wren");
}

#[test]
#[ignore = "needs Chromium"]
fn a_member_follows_links_in_two_tabs_renames_and_deletes_the_account() {
    let site = Site::start("");
    let used = site.invite();
    let reply = site.try_sign_up(json!({ "name": "Pike", "invitation": used["code"] }));
    let pike = site.signed_in(&text(&reply.expect(201)["secret"]));
    let browser = Browser::start();
    browser.open(&text(&used["link"]));
    browser.sees("#welcome-reason", "used up");
    assert_eq!(browser.eval("document.getElementById('sign-up').hidden"), true);

    browser.open(&text(&pike.post("/api/party/link", json!({})).expect(200)["party"]["link"]));
    browser.sees("#welcome-party", "invited to a party");
    browser.open_tab(&text(&site.invite()["link"]));
    browser.sees("#welcome-party", "invited to a party");
    browser.look_at("welcome", "body");
    browser.type_in("#name", "Wren\n");
    browser.sees("#party-members", "Pike");
    browser.until("localStorage.party === undefined");
    pike.post("/api/party/remove", json!({ "name": "Wren" })).expect(200);
    browser.sees("#notice", "Pike has removed you");

    browser.click("#tab-account");
    browser.type_in("#new-name", "Heron\n");
    browser.sees("#member-name", "Signed in as Heron");
    browser.type_in("#delete-name", "Heron\n");
    browser.click("#confirm-yes");
    browser.sees("#welcome-reason", "Your account is deleted.");
    assert_eq!(site.server.list("/api/members").len(), 1);
}
