//! Putting a backup in place, and a database that has gone.

use std::fs;

use serde_json::json;

use super::site::{DUEL, Site, secret_of, text};
use crate::support::{Home, eventually};

const FILE: &str = "state/furyd.sqlite";
const SERVE: [&str; 3] = ["serve", "--bind", "127.0.0.1:0"];

/// `copy.sqlite` has Wren. The server was killed with Pike still in its `-wal` file.
fn killed_after_a_backup() -> Home {
    let site = Site::start("");
    site.sign_up("Wren");
    site.server.home.ok(&["backup", "copy.sqlite"]);
    site.sign_up("Pike");
    site.server.kill()
}

fn members(home: Home) -> (Home, Vec<String>) {
    let site = Site::start_in(home, &["--lobby", "127.0.0.1:0"]);
    let listed = site.server.home.ok(&["members"]);
    let names = ["Wren", "Pike"].into_iter().filter(|name| listed.contains(name));
    (site.server.kill(), names.map(String::from).collect())
}

fn sign_up_status(site: &Site, invitation: &serde_json::Value) -> u16 {
    site.try_sign_up(json!({ "name": "Finch", "invitation": invitation["code"] })).status
}

#[test]
fn a_restore_brings_the_backup_back_and_can_be_undone() {
    let home = killed_after_a_backup();
    let report = home.ok(&["restore", "copy.sqlite"]);
    let (home, restored) = members(home);
    assert_eq!(restored, ["Wren"]);
    let kept = report.split("kept as ").nth(1).unwrap().trim().trim_end_matches('.');
    home.ok(&["restore", kept]);
    assert_eq!(members(home).1, ["Wren", "Pike"]);
}

#[test]
fn a_restore_lets_nobody_back_in_who_was_shut_out_since() {
    let site = Site::start("");
    let [wren, pike, heron] = ["Wren", "Pike", "Heron"].map(|name| site.sign_up(name));
    let [revoked, open] = [(); 2].map(|()| site.invite());
    let home = &site.server.home;
    home.ok(&["backup", "copy.sqlite"]);
    home.ok(&["members", "revoke", "Wren"]);
    let new_link = site.server.post("/api/members/Wren/sign-ins", json!({})).expect(201);
    home.ok(&["members", "suspend", "Pike"]);
    let id = &site.server.list("/api/invitations")[0]["id"];
    site.server.send("DELETE", &format!("/api/invitations/{id}"), "").expect(204);

    let home = site.server.kill();
    assert!(home.ok(&["restore", "copy.sqlite"]).contains("stay revoked"));
    let site = Site::start_in(home, &["--lobby", "127.0.0.1:0"]);
    let status = |secret: &str| site.signed_in(secret).send("GET", "/api/state", json!({})).status;
    assert_eq!([&wren, &pike, &heron].map(|member| status(&member.secret)), [401, 403, 200]);
    assert_eq!(status(secret_of(&text(&new_link["link"]))), 200);
    assert_eq!([&revoked, &open].map(|invitation| sign_up_status(&site, invitation)), [403, 201]);
}

#[test]
fn a_restore_of_the_wrong_backup_and_then_of_the_right_one_lets_nobody_back_in() {
    let site = Site::start("");
    let home = &site.server.home;
    site.sign_up("Wren");
    home.ok(&["backup", "wrong.sqlite"]);
    let [pike, heron, crane] = ["Pike", "Heron", "Crane"].map(|name| site.sign_up(name));
    let [open, revoked] = [(); 2].map(|()| site.invite());
    home.ok(&["backup", "right.sqlite"]);
    home.ok(&["members", "revoke", "Pike"]);
    home.ok(&["members", "suspend", "Heron"]);
    let id = &site.server.list("/api/invitations")[1]["id"];
    site.server.send("DELETE", &format!("/api/invitations/{id}"), "").expect(204);

    let home = site.server.kill();
    for backup in ["wrong.sqlite", "right.sqlite"] {
        assert!(home.ok(&["restore", backup]).contains("stay revoked"));
    }
    let site = Site::start_in(home, &["--lobby", "127.0.0.1:0"]);
    let status = |secret: &str| site.signed_in(secret).send("GET", "/api/state", json!({})).status;
    assert_eq!([&pike, &heron, &crane].map(|member| status(&member.secret)), [401, 403, 200]);
    assert_eq!([&revoked, &open].map(|invitation| sign_up_status(&site, invitation)), [403, 201]);
}

#[test]
fn a_restore_brings_back_no_freed_seat_and_no_partys_old_link() {
    let site = Site::start("");
    let [wren, pike] = ["Wren", "Pike"].map(|name| site.sign_up(name));
    let link = text(&wren.post("/api/party/link", json!({})).expect(200)["party"]["link"]);
    let code = json!({ "code": secret_of(&link) });
    pike.post("/api/party/join", code.clone()).expect(200);
    for name in ["Freed", "Kept"] {
        site.server.post("/api/reservations", json!({ "name": name })).expect(201);
    }
    let stored = |name: &str| {
        let _ = fs::remove_file(site.server.home.path(name));
        site.server.home.ok(&["backup", name]);
        site.server.home.read(name)
    };
    eventually("the seats and the party in a backup", || {
        let backup = stored("copy.sqlite");
        (backup.contains("Kept") && backup.contains("[1,2]")).then_some(())
    });
    site.server.send("DELETE", "/api/matches/1/seats/1", "").expect(204);
    wren.post("/api/party/remove", json!({ "name": "Pike" })).expect(200);
    eventually("both changes in the database", || {
        let present = stored("present.sqlite");
        (!present.contains("Freed") && !present.contains("[1,2]")).then_some(())
    });

    let mut home = site.server.kill();
    for is_database_lost in [false, true] {
        if is_database_lost {
            lose_database(&home);
        }
        home.ok(&["restore", "copy.sqlite"]);
        let site = Site::start_in(home, &["--lobby", "127.0.0.1:0"]);
        let seats = json!(site.server.list("/api/matches")).to_string();
        assert!(!seats.contains("Freed"), "{seats}");
        assert_eq!(seats.contains("Kept"), !is_database_lost, "{seats}");
        let pike = site.signed_in(&pike.secret);
        let members = pike.get("/api/state")["party"]["members"].as_array().unwrap().len();
        assert_eq!(members, if is_database_lost { 2 } else { 1 });
        assert_eq!(pike.post("/api/party/join", code.clone()).status, 404);
        home = site.server.kill();
    }
}

fn lose_database(home: &Home) {
    for suffix in ["", "-wal", "-shm"] {
        fs::remove_file(home.path(&format!("{FILE}{suffix}"))).unwrap();
    }
}

#[test]
fn a_member_whom_the_backup_lacks_keeps_no_seat() {
    let site = Site::start(DUEL);
    site.sign_up("Heron");
    site.server.home.ok(&["backup", "copy.sqlite"]);
    let [wren, _] = site.opponents();
    wren.wait_for_seat();
    let seats = |site: &Site| json!(site.server.list("/api/matches")).to_string();
    eventually("the seats in the database", || {
        site.server.home.read("state/furyd.sqlite-wal").contains("avatar_id").then_some(())
    });
    let site = site.kill_and_restart();
    assert!(seats(&site).contains("Wren"));

    let home = site.server.kill();
    home.ok(&["restore", "copy.sqlite"]);
    assert_eq!(seats(&Site::start_in(home, &["--lobby", "127.0.0.1:0"])), "[]");
}

#[test]
fn a_server_without_members_gets_no_freed_seat_back() {
    let site = Site::start("");
    site.server.post("/api/reservations", json!({ "name": "Freed" })).expect(201);
    eventually("the seat in a backup", || {
        let _ = fs::remove_file(site.server.home.path("copy.sqlite"));
        site.server.home.ok(&["backup", "copy.sqlite"]);
        site.server.home.read("copy.sqlite").contains("Freed").then_some(())
    });
    site.server.send("DELETE", "/api/matches/1/seats/1", "").expect(204);

    let home = site.server.kill();
    home.ok(&["restore", "copy.sqlite"]);
    let site = Site::start_in(home, &["--lobby", "127.0.0.1:0"]);
    assert_eq!(json!(site.server.list("/api/matches")), json!([]));
}

#[test]
fn the_host_is_told_of_a_member_whom_no_database_has_and_of_one_who_was_deleted() {
    let site = Site::start("");
    let home = &site.server.home;
    site.sign_up("Wren");
    home.ok(&["backup", "wrong.sqlite"]);
    site.sign_up("Pike");
    home.ok(&["backup", "right.sqlite"]);
    home.ok(&["members", "remove", "Wren", "--yes"]);

    let home = site.server.kill();
    let report = home.ok(&["restore", "wrong.sqlite"]);
    assert!(report.contains("back without a sign-in: Wren."), "{report}");
    let kept = report.split("kept as ").nth(1).unwrap().trim().trim_end_matches('.');
    fs::remove_file(home.path(kept)).unwrap();
    assert!(home.ok(&["restore", "right.sqlite"]).contains("Do that again"));
}

#[test]
fn a_mute_stays_on_its_character_and_takes_the_name_that_a_restore_gives_that() {
    let site = Site::start("");
    let home = &site.server.home;
    let _members = ["Wren", "Pike"].map(|name| site.sign_up(name));
    home.ok(&["backup", "copy.sqlite"]);
    home.ok(&["mute", "Wren"]);
    home.ok(&["members", "rename", "Wren", "Monk"]);

    let home = site.server.kill();
    home.ok(&["restore", "copy.sqlite"]);
    let site = Site::start_in(home, &["--lobby", "127.0.0.1:0"]);
    let home = &site.server.home;
    home.ok(&["members", "rename", "Pike", "Monk"]);
    home.ok(&["mute", "Monk"]);
    assert_eq!(home.ok(&["mute"]), "0.0.0.0/0 (Wren)\n0.0.0.0/0 (Monk)\n2 muted\n");
}

#[test]
fn a_new_servers_database_revokes_nothing_and_the_host_is_told() {
    let site = Site::start("");
    let (wren, invitation) = (site.sign_up("Wren"), site.invite());
    site.server.home.ok(&["backup", "copy.sqlite"]);
    let home = Site::start("").server.kill();
    let report = home.ok(&["restore", site.server.home.path("copy.sqlite").to_str().unwrap()]);
    assert!(report.contains("Do that again"), "{report}");
    let site = Site::start_in(home, &["--lobby", "127.0.0.1:0"]);
    assert_eq!(site.signed_in(&wren.secret).character()["name"], "Wren");
    assert_eq!(sign_up_status(&site, &invitation), 201);
}

#[test]
fn a_restore_that_is_refused_changes_nothing() {
    let home = killed_after_a_backup();
    let backup = fs::read(home.path("copy.sqlite")).unwrap();
    home.write("cut", &backup[..backup.len() / 2])
        .write("text", "hello\n".repeat(999))
        .write("empty", "");
    for (file, words) in
        [("cut", "damaged"), ("text", "damaged"), ("empty", "empty"), ("none", "no file")]
    {
        let report = home.fails(&["restore", file]);
        assert!(report.contains(words), "{report}");
    }
    let (server, _) = home.serve(&[]);
    assert!(home.fails(&["restore", "copy.sqlite"]).contains("Stop it"));
    drop(server);
    assert_eq!(members(home).1, ["Wren", "Pike"]);
}

#[test]
fn a_backup_that_is_copied_in_beside_an_old_log_is_named() {
    let home = killed_after_a_backup();
    fs::copy(home.path("copy.sqlite"), home.path(FILE)).unwrap();
    for args in [&SERVE[..], &["check"]] {
        let report = home.fails(args);
        assert!(report.contains("-wal file") && report.contains("furyd restore"), "{report}");
    }
    home.ok(&["restore", "copy.sqlite"]);
    assert_eq!(members(home).1, ["Wren"]);
}

#[test]
fn a_missing_database_stops_the_start_and_its_advice_works() {
    let home = killed_after_a_backup();
    for suffix in ["", "-wal", "-shm"] {
        fs::remove_file(home.path(&format!("{FILE}{suffix}"))).unwrap();
        assert!(home.fails(&SERVE).contains("furyd.sqlite is missing"));
    }
    fs::remove_file(home.path("state/furyd.sqlite-expected")).unwrap();
    home.serve(&[]).0.wait_for("a new, empty database");
}

/// Only root can give a file away, so for anyone else the owners agree by themselves.
#[cfg(unix)]
#[test]
fn what_is_restored_belongs_to_the_owner_of_the_folder() {
    use std::os::unix::fs::{MetadataExt, chown};
    let home = killed_after_a_backup();
    fs::remove_dir_all(home.path("state")).unwrap();
    let _ = chown(home.path(""), Some(61234), Some(61234));
    home.ok(&["restore", "copy.sqlite"]);
    let owner = |name| fs::metadata(home.path(name)).unwrap().uid();
    assert_eq!(["state", "state/lock", FILE].map(owner), [owner(""); 3]);
}
