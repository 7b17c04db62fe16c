//! Invitations, sign-ins and characters, and what members can learn of each other.

use serde_json::{Value, json};

use super::site::{DUEL, Site, secret_of, text};
use crate::player::Player;
use crate::server::TestServer;

#[test]
fn the_lobby_is_off_until_the_host_turns_it_on() {
    let server = TestServer::start(&[]);
    assert_eq!(server.get("/api/status")["lobby"], Value::Null);
    assert!(server.home.fails(&["invite"]).contains("--lobby"));
}

#[test]
fn an_invitation_is_used_up_only_by_those_who_get_in() {
    let site = Site::start("");
    site.try_sign_up(json!({ "name": "Wren" })).refused(403, "invitation");
    let printed = site.server.home.ok(&["invite", "--uses", "2"]);
    let sign_up =
        |name: &str| site.try_sign_up(json!({ "name": name, "invitation": secret_of(&printed) }));
    sign_up("Wren").expect(201);
    for alike in ["wren", " WREN ", "Wr\u{435}n", "Bot 7", "Nobody", "Admin", "ash", "Prowler"] {
        assert_eq!(sign_up(alike).status, 409, "{alike}");
    }
    for bad in ["", "W", "Wr\u{202e}en", "a\u{7}b", &"x".repeat(25)] {
        assert_eq!(sign_up(bad).status, 400, "{bad}");
    }
    let pike = site.signed_in(&text(&sign_up("Pike").expect(201)["secret"]));
    pike.post("/api/characters", json!({ "name": "Briar" })).refused(409, "a bot");
    sign_up("Heron").refused(403, "used up");

    let open = site.invite();
    site.server.home.ok(&["invite", "--revoke-all"]);
    site.try_sign_up(json!({ "name": "Heron", "invitation": open["code"] }))
        .refused(403, "invitation");
    assert!(site.server.home.ok(&["members"]).ends_with("2 member(s)\n"));
    assert!(Player::connect(site.server.game, "?Name=WREN").refusal().contains("NAME"));
}

#[test]
fn sign_ins_are_revoked_by_the_member_or_the_host_and_stored_only_as_hashes() {
    let site = Site::start("");
    let (wren, pike, unused) = (site.sign_up("Wren Müller"), site.sign_up("Pike"), site.invite());
    let first = format!("/api/sign-ins/{}", wren.get("/api/sign-ins")[0]["id"]);
    wren.send("DELETE", &first, Value::Null).refused(409, "last sign-in");
    pike.send("DELETE", &first, Value::Null).refused(404, "no such sign-in");
    let phone = site.signed_in(&text(
        &wren.post("/api/sign-ins", json!({ "kind": "browser" })).expect(201)["secret"],
    ));
    phone.send("DELETE", &first, Value::Null).expect(204);
    wren.send("GET", "/api/state", Value::Null).refused(401, "revoked");

    let player = site.signed_in(secret_of(&phone.play_link()));
    assert_eq!(player.get("/api/seat")["members"], 1);
    player.post("/api/sign-ins", json!({ "kind": "browser" })).refused(403, "only your seat");

    let home = &site.server.home;
    home.ok(&["members", "revoke", "wren müller"]);
    for revoked in [&phone, &player] {
        revoked.send("GET", "/api/seat", Value::Null).refused(401, "revoked");
    }
    (0..10).for_each(|_| drop(home.ok(&["members", "link", "Wren Müller"])));
    let again = site.signed_in(secret_of(&home.ok(&["members", "link", "Wren Müller"])));
    assert_eq!(again.get("/api/state")["name"], "Wren Müller");
    assert!(home.fails(&["members", "link", "../status"]).contains("no such member"));

    let stored = ["state/furyd.sqlite", "state/furyd.sqlite-wal", "state/furyd.log"]
        .map(|it| home.read(it))
        .concat();
    assert!(stored.contains("Wren Müller"));
    for secret in [again.secret, pike.secret, text(&unused["code"])] {
        assert!(!stored.contains(&secret));
    }
}

#[test]
fn a_stale_or_repeated_change_is_answered_with_the_character_as_it_is() {
    let site = Site::start("");
    let wren = site.sign_up("Wren");
    let split = json!({ "action": "move", "from": 1, "to": 4, "count": 2 });
    let done = wren.change(1, split.clone()).expect(200);
    let bag =
        json!({ "1": { "item": "Potion", "count": 3 }, "4": { "item": "Potion", "count": 2 } });
    assert_eq!(done["character"]["bag"], bag);
    let again = wren.change(1, split).expect(409);
    assert_eq!((&again["result"], &again["character"]), (&json!("stale"), &done["character"]));

    wren.change(2, json!({ "action": "give", "item": "Potion", "count": 9 })).refused(400, "give");
    wren.change(2, json!({ "action": "hotbar", "slots": ["Stomp"] }))
        .refused(400, "cannot be chosen");
    wren.change(2, json!({ "action": "look", "look": "Ghost" })).refused(400, "Scout");
    wren.change(2, json!({ "action": "hotbar", "slots": ["Chill", "", "Jab"] })).expect(200);
}

#[test]
fn no_member_reaches_anothers_character_key_or_address() {
    let site = Site::start(DUEL);
    let [wren, pike] = site.opponents();
    let (key, own) = (text(&wren.wait_for_seat()["key"]), text(&pike.wait_for_seat()["key"]));
    let _playing = Player::join(site.server.game, &format!("?SessionKey={key}"));
    let address = text(&site.server.get("/api/connections")[0]["address"]);

    let heron = site.sign_up("Heron");
    let path = format!("/api/characters/{}", wren.character()["id"]);
    let discard = json!({ "revision": 1, "change": { "action": "discard", "slot": 1 } });
    heron.post(&format!("{path}/changes"), discard.clone()).refused(404, "no such character");
    heron.post(&format!("{path}/choose"), json!({})).refused(404, "no such character");
    heron.send("DELETE", &path, Value::Null).refused(404, "no such character");
    wren.post(&format!("{path}/changes"), discard).refused(409, "in a match");

    pike.post("/api/play", json!({})).expect(201);
    let frame = pike.post("/api/play/input", json!({})).expect(200);
    let paths = ["state", "seat", "catalog", "characters", "results", "leaderboard", "sign-ins"];
    let seen = json!([frame, paths.map(|it| pike.get(&format!("/api/{it}")))]).to_string();
    assert!(seen.contains(&own) && seen.contains("Wren"));
    for private in [key, address, wren.secret] {
        assert!(!seen.contains(&private), "{private} in {seen}");
    }
}
