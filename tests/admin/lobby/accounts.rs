//! Renaming and deleting an account, and the sign-ins of its devices.

use serde_json::{Value, json};

use super::site::{DUEL, Member, Site, secret_of, text};
use crate::player::Player;

fn add_device(site: &Site, link: &Member, label: &str) -> Member {
    let reply = link.post("/api/sign-ins", json!({ "kind": "device", "label": label }));
    site.signed_in(&text(&reply.expect(201)["secret"]))
}

fn is_signed_in(member: &Member) -> bool {
    member.send("GET", "/api/state", Value::Null).status == 200
}

#[test]
fn a_new_name_frees_the_old_one_and_is_kept_from_walk_ins() {
    let site = Site::start("");
    let wren = site.sign_up("Wren");
    site.sign_up("Pike").post("/api/characters", json!({ "name": "Perch" })).expect(201);
    let rename = |name: &str| wren.send("PUT", "/api/account/name", json!({ "name": name }));
    for taken in ["PIKE", "Perch", "Admin", "A former member"] {
        assert_eq!(rename(taken).status, 409, "{taken}");
    }
    rename("WREN").expect(200);
    rename(" Heron ").expect(200);
    assert_eq!([&wren.get("/api/state")["name"], &wren.character()["name"]], ["Heron"; 2]);
    assert!(Player::connect(site.server.game, "?Name=Heron").refusal().contains("NAME"));
    Player::join(site.server.game, "?Name=Wren");

    site.server.post("/api/mutes", json!({ "address": "127.0.0.1", "name": "Heron" })).expect(204);
    crate::support::eventually("the mute to hold the name", || {
        (rename("Heron").status == 403).then_some(())
    });
}

#[test]
fn a_deleted_account_leaves_no_name_behind_and_its_opponent_wins() {
    let site = Site::start(DUEL);
    let [wren, pike] = site.live_opponents();
    pike.post("/api/account/delete", json!({ "name": "Wren" })).refused(400, "not your name");
    pike.post("/api/account/delete", json!({ "name": "pike" })).expect(204);
    assert!(!is_signed_in(&pike));
    let result =
        wren.until("the result", "/api/results", |mut all| all.get_mut(0).map(Value::take));
    let shown = |player: &Value| json!([player["name"], player["member"], player["rating_change"]]);
    let players: Vec<_> = result["players"].as_array().unwrap().iter().map(shown).collect();
    assert!(players.contains(&json!(["Wren", "Wren", 105])), "{result}");
    assert!(players.contains(&json!(["A former member", null, -105])), "{result}");
    assert_eq!(site.server.get("/api/results?after=0"), json!([result]));
    let seen = ["state", "leaderboard", "leaderboard?mode=elimination", "members/Wren"]
        .map(|path| wren.get(&format!("/api/{path}")).to_string());
    assert!(!seen.concat().contains("Pike"), "{seen:?}");
    assert_eq!(site.sign_up("Pike").get("/api/results?mine=true"), json!([]));
}

#[test]
fn devices_are_signed_out_alone_or_with_the_link_that_they_came_by() {
    let site = Site::start("");
    let link = site.sign_up("Wren");
    let [phone, tablet, desk] =
        ["Phone", "Tablet", "Desk"].map(|label| add_device(&site, &link, label));
    phone.send("DELETE", "/api/sign-ins/current", Value::Null).expect(204);
    assert_eq!([&link, &phone, &tablet].map(is_signed_in), [true, false, true]);
    let listed = link
        .until("a last use", "/api/sign-ins", |all| all[1]["last_used"].is_i64().then_some(all));
    assert_eq!(json!([listed[1]["label"], listed[2]["last_used"]]), json!(["Tablet", null]));

    desk.post("/api/sign-ins", json!({ "kind": "browser" })).expect(201);
    desk.send("DELETE", &format!("/api/sign-ins/{}", listed[0]["id"]), Value::Null).expect(204);
    assert_eq!([&link, &tablet, &desk].map(is_signed_in), [false, false, true]);
}

#[test]
fn a_partys_code_is_not_stored() {
    let site = Site::start("");
    let link =
        text(&site.sign_up("Wren").post("/api/party/link", json!({})).expect(200)["party"]["link"]);
    let stored =
        ["state/furyd.sqlite", "state/furyd.sqlite-wal"].map(|file| site.server.home.read(file));
    assert!(stored.concat().contains("code_hash") && !stored.concat().contains(secret_of(&link)));
}

#[test]
fn nobody_at_a_members_address_can_use_up_the_members_requests() {
    let site = Site::start("lobby: (requests_a_second: 2)");
    let [wren, pike] = ["Wren", "Pike"].map(|name| site.sign_up(name));
    assert!(is_signed_in(&wren) && is_signed_in(&pike));
    let refusal =
        (0..50).map(|_| site.raw("GET", "/api/about", &[], "")).find(|reply| reply.status != 200);
    refusal.unwrap().refused(429, "the limit is 2 a second");
    let refusal = (0..5000)
        .map(|_| pike.send("GET", "/api/seat", Value::Null))
        .find(|reply| reply.status != 200);
    refusal.unwrap().refused(429, "the limit is 30 a second");
    assert!((0..20).all(|_| is_signed_in(&wren)));
}
