//! The database under kills, damage and backups, and as format 1 has it.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use super::site::{DUEL, Site, text};
use crate::player::Player;
use crate::support::{Home, eventually};

const FILE: &str = "state/furyd.sqlite";
const LOBBY: [&str; 2] = ["--lobby", "127.0.0.1:0"];

#[test]
fn whatever_was_confirmed_outlasts_a_kill() {
    let mut site = Site::start(DUEL);
    let heron = site.sign_up("Heron");
    for revision in 1..=4 {
        let split = json!({ "action": "move", "from": 1, "to": revision + 1, "count": 1 });
        let confirmed = heron.change(revision, split).expect(200);
        site = site.kill_and_restart();
        assert_eq!(heron.character(), confirmed["character"]);
    }

    let [wren, _] = site.opponents();
    let line = wren.wait_for_seat();
    let reserved = site.server.post("/api/reservations", json!({ "name": "Crane" })).expect(201);
    site = site.kill_and_restart();
    assert_eq!(wren.wait_for_seat()["command"], line["command"]);
    let keys = [&line["key"], &reserved["seats"][0]["session_key"]];
    let _players =
        keys.map(|key| Player::join(site.server.game, &format!("?SessionKey={}", text(key))));
    let names: Vec<_> =
        site.server.list("/api/connections").iter().map(|it| text(&it["name"])).collect();
    assert_eq!(names, ["Wren", "Crane"]);
}

#[test]
fn a_backup_made_while_serving_takes_a_damaged_databases_place() {
    let site = Site::start("");
    let wren = site.sign_up("Wren");
    std::thread::scope(|scope| {
        scope.spawn(|| (0..30).for_each(|number| drop(site.sign_up(&format!("Guest {number}")))));
        site.server.home.ok(&["backup", "copy.sqlite"]);
    });
    assert!(site.server.home.fails(&["backup", "copy.sqlite"]).contains("is there already"));

    let home = site.server.kill();
    drop(
        Connection::open(home.path(FILE)).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"),
    );
    let mut damaged = fs::read(home.path(FILE)).unwrap();
    damaged[4096..12288].fill(0xA5);
    home.write(FILE, &damaged);
    for args in [&["serve", "--bind", "127.0.0.1:0"][..], &["backup"]] {
        let message = home.fails(args);
        assert!(message.contains("furyd.sqlite") && message.contains("is damaged"), "{message}");
    }
    assert!(fs::read(home.path(FILE)).unwrap() == damaged);

    home.ok(&["restore", "copy.sqlite"]);
    let site = Site::start_in(home, &LOBBY);
    assert_eq!(site.signed_in(&wren.secret).character()["name"], "Wren");
}

#[test]
fn damage_among_many_results_is_found_after_the_start_and_stops_the_next() {
    let home = Site::start("").server.kill();
    let database = Connection::open(home.path(FILE)).unwrap();
    let fill = "WITH RECURSIVE numbers (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM numbers WHERE n < 9000)
        INSERT INTO results (map, mode, seconds, reason) SELECT 'Yard', 'Duel', n, printf('%300s', '') FROM numbers";
    database.execute_batch(fill).unwrap();
    let page_of = |table: &str| -> usize {
        let sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
        database.query_row(sql, [table], |row| row.get::<_, u32>(0)).unwrap() as usize
    };
    let [results, ratings] = ["results", "ratings"].map(page_of);
    drop(database);
    let sound = fs::read(home.path(FILE)).unwrap();
    let damaged_in = |page: usize| {
        let mut bytes = sound.clone();
        bytes[(page - 1) * 4096..page * 4096].fill(0xA5);
        bytes
    };
    let serve = ["serve", "--bind", "127.0.0.1:0"];
    assert!(home.write(FILE, damaged_in(ratings)).fails(&serve).contains("is damaged"));

    home.write(FILE, damaged_in(results));
    let site = Site::start_in(home, &LOBBY);
    site.sign_up("Wren");
    site.server.until("the damage to show", |status| {
        status["faults"]["database"].as_str().is_some_and(|fault| fault.contains("is damaged"))
    });
    assert!(site.server.kill().fails(&serve).contains("is damaged"));
}

#[test]
fn a_database_that_is_later_empty_or_anothers_is_refused_and_left_alone() {
    let later =
        "PRAGMA application_id = 0x66757279; PRAGMA user_version = 99; CREATE TABLE new (a)";
    for (sql, words) in
        [(later, "format 99"), ("", "is empty"), ("CREATE TABLE recipes (a)", "another program")]
    {
        let home = Home::new();
        Connection::open(home.write(FILE, "").path(FILE)).unwrap().execute_batch(sql).unwrap();
        let before = home.read(FILE);
        assert!(home.fails(&["serve", "--bind", "127.0.0.1:0"]).contains(words));
        assert!(home.read(FILE) == before);
    }
}

#[test]
fn a_database_of_format_1_opens_whole() {
    let home = Home::new();
    let sql = [
        include_str!("../../../src/store/migrations/1.sql"),
        include_str!("../../data/database-1.sql"),
    ];
    Connection::open(home.write(FILE, "").path(FILE))
        .unwrap()
        .execute_batch(&sql.concat())
        .unwrap();
    home.write("furyd.ron", format!("({DUEL})"));
    let site = Site::start_in(home, &LOBBY);
    let wren = site.signed_in("abc");
    let character = json!({
        "id": 1_000_000, "name": "Wren", "revision": 7, "look": "Guard", "hotbar": ["Jab", "", "Chill"],
        "bag": { "3": { "item": "Potion", "count": 4 } }, "equipment": { "weapon": "Cleaver" },
    });
    assert_eq!(wren.character(), character);
    assert_eq!(wren.wait_for_seat()["key"], "0123456789abcdef");
    let party = wren.get("/api/state")["party"].take();
    assert_eq!(
        (&party["members"][1]["name"], &party["choice"]["opponents"]),
        (&json!("Pike"), &json!("party"))
    );
    assert_eq!(wren.get("/api/results?mine=true")[0]["players"][0]["kills"], 2);
    assert_eq!(wren.get("/api/leaderboard")["own"]["rank"], 1);
    assert_eq!(wren.get("/api/members/Wren")["ratings"][0]["rating"], 1105);
    site.sign_up("Heron").post("/api/party/join", json!({ "code": "c0de" })).expect(200);
    site.try_sign_up(json!({ "name": "PIKE", "invitation": "abc" })).refused(409, "taken");
}

#[test]
fn a_match_with_stored_characters_replays_without_the_database() {
    let site = Site::start(&format!(r#"{DUEL}, record: "recordings""#));
    let wren = site.sign_up("Wren");
    wren.change(1, json!({ "action": "look", "look": "Mystic" })).expect(200);
    wren.send("PUT", "/api/party/choice", json!({ "opponents": "bots" })).expect(200);
    wren.get_ready();
    let mut player = Player::join(
        site.server.game,
        &format!("?SessionKey={}", text(&wren.wait_for_seat()["key"])),
    );
    eventually("a potion to be used", || {
        player.until("a line to be sent", |client| client.say("/use 1", false).then_some(()));
        std::thread::sleep(std::time::Duration::from_millis(300));
        (wren.character()["revision"] != 2).then_some(())
    });
    site.server.post("/api/matches/1/end", json!({})).expect(204);
    assert!(player.refusal().contains("OVER"));

    let (server, elsewhere) = (&site.server, Home::new());
    eventually("the match to close", || server.list("/api/matches").is_empty().then_some(()));
    let recordings = server.list("/api/recordings");
    let name =
        recordings.iter().map(|it| text(&it["name"])).find(|it| it.contains("match")).unwrap();
    let decoded = eventually("the whole recording", || {
        elsewhere
            .write("copy.pcapng", server.send("GET", &format!("/api/recordings/{name}"), "").bytes);
        Some(elsewhere.ok(&["decode", "copy.pcapng"])).filter(|it| it.contains("OVER"))
    });
    assert!(decoded.contains("You use: Potion") && decoded.contains("Face=3"), "{decoded}");
    elsewhere.ok(&["replay", "copy.pcapng"]);
}

#[test]
fn a_seat_that_was_given_up_stays_so_after_a_kill() {
    let site = Site::start(DUEL);
    let [wren, pike] = ["Wren", "Pike"].map(|name| site.sign_up(name));
    let other = pike.post("/api/characters", json!({ "name": "Old Pike" })).expect(201);
    // Each has a match of their own, as a shared one would be called off a moment after one leaves.
    for member in [&pike, &wren] {
        member.send("PUT", "/api/party/choice", json!({ "opponents": "bots" })).expect(200);
        member.get_ready();
        member.wait_for_seat();
    }
    wren.post("/api/match/leave", json!({})).expect(200);
    let site = site.kill_and_restart();
    let matches = site.server.list("/api/matches");
    assert_eq!(matches.iter().map(|open| &open["id"]).collect::<Vec<_>>(), [1]);
    pike.post(&format!("/api/characters/{}/choose", other["id"]), json!({}))
        .refused(409, "in a match");
    site.server.home.ok(&["members", "revoke", "Pike"]);
    eventually("the match to close", || site.server.list("/api/matches").is_empty().then_some(()));
}
