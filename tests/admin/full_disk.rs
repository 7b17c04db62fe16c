//! A server whose disk has no room. A limit of no bytes on the size of files stands in for that.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::lobby::site::{DUEL, Site};
use crate::server::TestServer;
use crate::support::{Home, Running};

/// The limit holds for a file that takes the output too, so that goes through a pipe.
fn serve_without_room(home: Home, args: &[&str]) -> TestServer {
    let mut command = home.command_after("trap '' XFSZ; ulimit -S -f 0; exec 2>&1", args);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let log = home.path("full.log");
    let mut file = File::create(&log).unwrap();
    let mut output = child.stdout.take().unwrap();
    std::thread::spawn(move || std::io::copy(&mut output, &mut file));
    let server = Running { child, log };
    let game = server.game_address();
    TestServer::of(home, server, game)
}

/// Stops a server that has one member, and starts it again on the same ports without room.
fn restarted_without_room() -> TestServer {
    let mut site = Site::start(DUEL);
    site.sign_up("Wren");
    assert!(site.server.process.signal("TERM").success());
    let TestServer { home, admin, .. } = site.server;
    serve_without_room(
        home,
        &["serve", "--bind", "127.0.0.1:0", "--admin", &admin, "--lobby", "127.0.0.1:0"],
    )
}

fn end_a_fight(server: &TestServer) {
    let clients = [server.walker(&[]), server.walker(&[])];
    server.until("a fight", |status| status["matches"][0]["phase"] == "live");
    server.post("/api/matches/1/end", json!({})).expect(204);
    server.until("the fault", |status| status["faults"]["database"].is_string());
    drop(clients);
}

#[test]
fn it_starts_and_says_at_its_stop_what_is_lost() {
    let mut server = restarted_without_room();
    assert!(server.home.ok(&["members"]).contains("Wren"));
    end_a_fight(&server);
    assert!(server.home.fails(&["ban", "192.0.2.1"]).contains("bans.ron"));
    assert_eq!(server.process.signal("TERM").code(), Some(1));
    server.process.wait_for("1 result(s) could not be saved");
    server.process.wait_for("changes to bans, mutes or checksums could not be saved");
}

#[test]
fn it_starts_on_another_admin_port_and_leaves_no_stale_address() {
    let mut server = TestServer::start(&[]);
    assert!(server.process.signal("TERM").success());
    server.home.write("state/admin-address", "127.0.0.1:1");
    let mut server = serve_without_room(
        server.home,
        &["serve", "--bind", "127.0.0.1:0", "--admin", "127.0.0.1:0"],
    );
    server.process.wait_for("need --admin 127.0.0.1:");
    assert_eq!(server.admin, "");
    assert!(server.process.signal("TERM").success());
}

#[test]
fn a_result_that_has_waited_for_room_has_the_time_of_its_end() {
    let server = restarted_without_room();
    end_a_fight(&server);
    let ended_by = jiff::Timestamp::now().as_second();
    std::thread::sleep(std::time::Duration::from_secs(2));
    let lift =
        ["--fsize=unlimited", "--pid", &server.process.child.id().to_string()].map(String::from);
    assert!(Command::new("prlimit").args(lift).status().unwrap().success());
    server.process.wait_for("can be written again");
    let home = server.kill();
    let database = rusqlite::Connection::open(home.path("state/furyd.sqlite")).unwrap();
    let ended: i64 = database.query_row("SELECT ended FROM results", (), |row| row.get(0)).unwrap();
    assert!((ended_by - 60..=ended_by).contains(&ended), "{ended} against {ended_by}");
}

/// The copy needs room while the database has none, so this one takes a real disk of 1 MiB.
#[test]
#[ignore = "needs the right to mount a tmpfs in a namespace of its own"]
fn a_stopped_servers_database_is_backed_up_from_a_full_disk() {
    let mut site = Site::start("");
    site.sign_up("Wren");
    assert!(site.server.process.signal("TERM").success());
    let home = site.server.home;
    fs::rename(home.path("state"), home.path("kept")).unwrap();
    let script = r#"mkdir state && mount -t tmpfs -o size=1m none state && cp kept/* state &&
        ! cat /dev/zero >state/filler && "$0" backup copy.sqlite"#;
    let args = ["--map-root-user", "--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_furyd")];
    let run = Command::new("unshare").args(args).current_dir(home.path("")).output().unwrap();
    assert!(run.status.success() && home.read("copy.sqlite").contains("Wren"), "{run:?}");
}
