//! What the host does about members, by the API and by the commands.

use serde_json::{Value, json};

use super::site::{DUEL, Site};
use crate::player::Player;

#[test]
fn a_ban_on_a_browser_player_falls_on_the_member_and_on_nobody_else() {
    for by_command in [true, false] {
        let site =
            Site::start(&DUEL.replace("intermission_seconds: 1", "intermission_seconds: 60"));
        let [wren, pike] = site.live_opponents();
        if by_command {
            site.server.home.ok(&["ban", "pike", "--for", "1h", "--reason", "spam"]);
        } else {
            let ban = json!({ "address": "127.0.0.1", "name": "Pike", "seconds": 3600, "reason": "spam" });
            site.server.post("/api/bans", ban).expect(204);
        }
        assert_eq!(site.server.get("/api/bans"), json!([]));
        let refusal = pike.send("GET", "/api/state", Value::Null);
        refusal.refused(403, "suspended your account until");
        assert!(!refusal.text().contains("spam"));
        assert_eq!(wren.post("/api/play/input", json!({})).expect(200)["state"], "playing");
        wren.until("the win", "/api/leaderboard", |board| (board["own"]["won"] == 1).then_some(()));

        let home = &site.server.home;
        assert!(home.ok(&["ban"]).contains("the member Pike, until"));
        assert!(home.ok(&["unban", "Pike"]).contains("Lifted for the member Pike"));
        assert_eq!(pike.get("/api/state")["seat"], Value::Null);
    }
}

#[test]
fn a_suspension_ends_by_itself_and_takes_the_member_out_of_party_and_queue() {
    let site = Site::start(DUEL);
    let [wren, pike] = ["Wren", "Pike"].map(|name| site.sign_up(name));
    let link = wren.post("/api/party/link", json!({})).expect(200)["party"]["link"].take();
    pike.post("/api/party/join", json!({ "code": super::site::secret_of(link.as_str().unwrap()) }))
        .expect(200);
    site.server.send("PUT", "/api/members/Pike/suspension", r#"{"seconds": 1}"#).expect(204);
    assert_eq!(wren.get("/api/state")["party"]["members"].as_array().unwrap().len(), 1);
    crate::support::eventually("its end", || {
        std::thread::sleep(std::time::Duration::from_millis(100));
        (pike.send("GET", "/api/state", Value::Null).status == 200).then_some(())
    });

    wren.get_ready();
    site.server.home.ok(&["members", "revoke", "Wren"]);
    assert_eq!(
        pike.get("/api/state")["online"]["members"],
        json!([{ "name": "Pike", "activity": "lobby" }])
    );
}

#[test]
fn someone_who_has_just_left_can_be_banned_by_name() {
    let site = Site::start("");
    let mut player = Player::join(site.server.game, "?Name=Ace.1");
    site.server.home.ok(&["kick", "Ace.1"]);
    assert!(player.refusal().contains("KICKED"));
    assert_eq!(site.server.home.ok(&["ban", "ace.1"]), "Now banned: 127.0.0.1 (Ace.1)\n");
}

#[test]
fn a_characters_name_leads_to_its_member_who_is_renamed_and_removed() {
    let site = Site::start("");
    let wren = site.sign_up("Wren");
    let rude = wren.post("/api/characters", json!({ "name": "Rude Word" })).expect(201);
    site.sign_up("Pike");
    assert_eq!(site.server.get("/api/players?name=rude%20word")[0]["member"], "Wren");
    assert_eq!(site.server.list("/api/members?find=UDE").len(), 1);
    let path = format!("/api/members/Wren/characters/{}/name", rude["id"]);
    site.server.send("PUT", &path, r#"{"name": "Pike"}"#).refused(409, "taken");
    site.server.send("PUT", &path, r#"{"name": "Polite"}"#).expect(200);

    let home = &site.server.home;
    home.ok(&["members", "rename", "wren", "Heron"]);
    assert!(home.ok(&["members"]).contains("plays as Heron, Polite"));
    assert!(home.fails(&["members", "remove", "Heron"]).contains("--yes"));
    home.ok(&["members", "remove", "Heron", "--yes"]);
    wren.send("GET", "/api/state", Value::Null).refused(401, "revoked");
    assert!(home.ok(&["members"]).ends_with("1 member(s)\n"));
}

#[test]
fn a_mute_follows_a_rename_and_a_deleted_accounts_ban_hits_nobody() {
    let site = Site::start(DUEL);
    let [wren, pike] = site.live_opponents();
    pike.post("/api/match/leave", json!({})).expect(200);
    pike.until("the seat to go", "/api/state", |state| {
        (state["party"]["state"] == "no_server").then_some(())
    });
    pike.send("PUT", "/api/account/name", json!({ "name": "1337" })).refused(400, "one letter");
    pike.send("PUT", "/api/account/name", json!({ "name": "Saint" })).expect(200);
    let home = &site.server.home;
    assert_eq!(home.ok(&["mute", "Pike"]), "Now muted: 0.0.0.0/0 (Saint)\n");
    pike.send("PUT", "/api/account/name", json!({ "name": "Sinner" })).refused(403, "muted");
    site.server.send("PUT", "/api/members/Saint/name", r#"{"name": "Monk"}"#).expect(200);
    assert_eq!(home.ok(&["mute"]), "0.0.0.0/0 (Monk)\n1 muted\n");
    site.server.send("PUT", "/api/members/Monk/name", r#"{"name": "Saint"}"#).expect(200);
    home.ok(&["unmute", "Saint"]);

    home.ok(&["members", "suspend", "Saint"]);
    home.ok(&["members", "unsuspend", "Saint"]);
    pike.post("/api/account/delete", json!({ "name": "Saint" })).expect(204);
    assert!(home.fails(&["ban", "Pike"]).contains("deleted already"));
    wren.get("/api/state");
}

#[test]
fn a_member_is_unmuted_by_the_name_that_they_were_muted_by() {
    let site = Site::start("");
    let wren = site.sign_up("Wren");
    let other = wren.post("/api/characters", json!({ "name": "Old Bird" })).expect(201);
    wren.post(&format!("/api/characters/{}/choose", other["id"]), json!({})).expect(204);
    let home = &site.server.home;
    assert_eq!(home.ok(&["mute", "Wren"]), "Now muted: 0.0.0.0/0 (Old Bird)\n");
    assert_eq!(home.ok(&["unmute", "Wren"]), "Lifted for 0.0.0.0/0 (Old Bird).\n");
}

#[test]
fn a_seated_member_stays_muted_through_a_rename_until_the_new_name_is_unmuted() {
    let site = Site::start(DUEL);
    let _members = site.live_opponents();
    let home = &site.server.home;
    let muted = || {
        let all = site.server.list("/api/connections");
        all.iter().filter(|connection| connection["is_muted"] == true).count()
    };
    home.ok(&["mute", "Pike"]);
    home.ok(&["members", "rename", "Pike", "Monk"]);
    assert_eq!(home.ok(&["mute"]), "0.0.0.0/0 (Monk)\n1 muted\n");
    assert_eq!(muted(), 1);
    home.ok(&["unmute", "Monk"]);
    assert_eq!(muted(), 0);
    home.ok(&["mute", "Monk"]);
    assert_eq!(muted(), 1);
}
