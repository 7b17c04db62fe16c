//! Starting, stopping, and the `state/` folder.

use std::fs;

use crate::support::{Home, eventually};

#[test]
fn an_error_at_the_start_is_in_the_log_file_without_the_line_that_it_quotes() {
    for (config, words) in [
        (r#"(reservations: [(session_key: "s3cret", nmae: "Wren")])"#, "unknown key `nmae`"),
        (r#"(game: "nowhere")"#, "nowhere"),
    ] {
        let home = Home::new();
        home.write("furyd.ron", config).fails(&["serve", "--bind", "127.0.0.1:0"]);
        let log = home.read("state/furyd.log");
        assert!(log.contains("ERROR") && log.contains(words) && !log.contains("s3cret"), "{log}");
    }
}

#[test]
fn a_second_server_keeps_out_of_the_folder_until_the_first_is_dead() {
    let home = Home::new();
    let (first, _) = home.serve(&[]);
    first.wait_for("admin page");
    let address = home.read("state/admin-address");
    let mut second = home.spawn(&["serve", "--bind", "127.0.0.1:0"], "second.log");
    assert!(!second.wait().success() && second.output().contains("another furyd is using"));
    assert_eq!(home.read("state/admin-address"), address);
    drop(first);
    home.serve(&[]);
}

#[cfg(unix)]
#[test]
fn under_nohup_a_hangup_changes_nothing() {
    let home = Home::new();
    let server =
        home.start(home.command_after("trap '' HUP", &["serve", "--bind", "127.0.0.1:0"]), "log");
    let address = server.game_address();
    server.send_signal("HUP");
    home.ok(&["client", &address.to_string(), "--seconds", "0.2"]);
}

#[test]
fn an_emptied_file_is_begun_anew() {
    for blank in ["", " \r\n", "\0\0\0\0"] {
        let home = Home::new();
        let files = ["checksums.ron", "admin-token", "metrics-token"];
        files.iter().for_each(|name| _ = home.write(&format!("state/{name}"), blank));
        let (server, _) = home.serve(&["--admin", "127.0.0.1:0"]);
        server.wait_for("checksums.ron is empty");
        home.ok(&["status"]);
    }
}

#[test]
fn the_last_good_bans_are_kept_when_their_file_is_emptied_or_lost() {
    let home = Home::new();
    let bans_at_next_start = || {
        let (server, _) = home.serve(&["--admin", "127.0.0.1:0"]);
        server.wait_for("admin page");
        // The answer to a change comes after the files have been brought up to date.
        home.ok(&["mute", "192.0.2.9"]);
        home.ok(&["ban"])
    };
    home.write("state/bans.ron", r#"(bans: [(address: "192.0.2.1")])"#);
    assert!(bans_at_next_start().contains("192.0.2.1"));
    for blank in [Some(""), Some("\0\0\0\0"), None] {
        fs::remove_file(home.path("state/bans.ron")).unwrap();
        if let Some(blank) = blank {
            home.write("state/bans.ron", blank);
        }
        assert!(bans_at_next_start().contains("192.0.2.1"));
        assert!(home.read("server.log").contains("the last good bans"));
        assert!(home.read("state/bans.ron").contains("192.0.2.1"));
    }
    home.write("state/bans.ron", "()");
    assert!(!bans_at_next_start().contains("192.0.2.1"));
}

#[test]
fn emptied_bans_without_a_good_copy_stop_the_start() {
    let report = Home::new().write("state/bans.ron", "").fails(&["serve", "--bind", "127.0.0.1:0"]);
    assert!(report.contains("bans.ron is empty"), "{report}");
}

#[test]
fn a_ban_that_the_clock_has_jumped_past_stays_in_the_file() {
    let home = Home::new();
    home.write("state/bans.ron", r#"(bans: [(address: "192.0.2.1", until: 1000)])"#);
    let (server, _) = home.serve(&["--admin", "127.0.0.1:0"]);
    server.wait_for("192.0.2.1");
    home.ok(&["ban", "192.0.2.2"]);
    assert!(!home.ok(&["ban"]).contains("192.0.2.1"));
    assert!(home.read("state/bans.ron").contains("192.0.2.1"));
}

#[test]
fn a_damaged_file_is_kept_and_its_advice_works() {
    let (home, damaged) = (Home::new(), "(format: 1, addresses: [\"192.0.2.1\"");
    let report = home.write("state/bans.ron", damaged).fails(&["serve", "--bind", "127.0.0.1:0"]);
    assert!(report.contains("delete it to start with no bans"), "{report}");
    assert_eq!(home.read("state/bans.ron"), damaged);
    fs::remove_file(home.path("state/bans.ron")).unwrap();
    home.serve(&[]);
}

#[test]
fn the_log_goes_on_when_a_file_of_it_is_deleted() {
    let home = Home::new();
    home.write("state/furyd.log.1", "older\n");
    home.write("state/furyd.log", "\n".repeat((4 << 20) - 2000));
    let (server, address) = home.serve(&[]);
    server.wait_for("admin page");
    for (name, deleted) in [("First", "furyd.log.1"), ("Second", "furyd.log")] {
        fs::remove_file(home.path("state").join(deleted)).unwrap();
        home.ok(&[
            "client",
            &address.to_string(),
            "--count",
            "12",
            "--name",
            "P",
            "--seconds",
            "0",
        ]);
        home.ok(&["client", &address.to_string(), "--name", name, "--seconds", "0"]);
        eventually("the line", || home.read("state/furyd.log").contains(name).then_some(()));
    }
    assert!(home.read("state/furyd.log.1").contains("listening"));
}
