//! `serve --record`, over real sockets.

use std::net::{SocketAddr, UdpSocket};
use std::time::Instant;

use furyd::harness::{
    AdminCommand, Client, ClientAssets, ClientEvent, Moment, Options, Profile, practice_game,
};

use super::support::eventually;
use super::*;

#[test]
fn a_killed_server_leaves_one_readable_file_a_match_and_one_for_the_refused() {
    let home = Home::new();
    let (server, address) = home.serve(&["--record", "rec", "--seats", "2"]);
    let address = address.to_string();
    home.fails(&["client", &address, "--key", "wrong"]);
    home.ok(&["client", &address, "--count", "3", "--seconds", "1"]);
    eventually("three files", || (files_in(home.path("rec")).len() == 3).then_some(()));
    drop(server);
    let files = files_in(home.path("rec"));
    assert!(
        files[0].ends_with("match-0001.pcapng") && files[2].ends_with("unseated.pcapng"),
        "{files:?}"
    );
    assert!(home.ok(&["decode", &files[2]]).contains("FAILURE WRONGSID"));
    for file in &files {
        Home::new().ok(&["replay", file]);
        Home::new().ok(&["replay", "--exact", file]);
    }
}

fn is_recording(home: &Home) -> bool {
    serde_json::from_str::<serde_json::Value>(&home.ok(&["status", "--json"])).unwrap()["recording"]
        == true
}

fn file_that_says(home: &Home, words: &str) -> Option<String> {
    let has_words = |file: &String| {
        String::from_utf8_lossy(&home.command(&["decode", file]).output().unwrap().stdout)
            .contains(words)
    };
    files_in(home.path("rec")).into_iter().find(has_words)
}

#[test]
fn a_folder_that_cannot_be_written_is_said_once_and_nothing_is_lost_when_it_is_back() {
    let home = Home::new();
    let (server, address) = home.serve(&["--record", "rec", "--admin", "127.0.0.1:0"]);
    std::fs::remove_dir(home.path("rec")).unwrap();
    home.write("rec", "now a file");
    for name in ["First", "Second"] {
        home.ok(&["client", &address.to_string(), "--name", name, "--seconds", "0.5"]);
        server.wait_for("recording has stopped");
    }
    assert!(!is_recording(&home));
    std::fs::remove_file(home.path("rec")).unwrap();
    server.wait_for("recording works again");
    assert!(is_recording(&home) && server.output().matches("recording has stopped").count() == 1);
    home.ok(&["replay", "--exact", &file_that_says(&home, "Name=First").unwrap()]);
}

#[cfg(unix)]
#[test]
fn recording_resumes_after_too_many_open_files() {
    let home = Home::new();
    let args = ["serve", "--bind", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--record", "rec"];
    let server = home.start(home.command_after("ulimit -n 64", &args), "server.log");
    let _client = home
        .spawn(&["client", &server.game_address().to_string(), "--seconds", "100"], "client.log");
    server.wait_for("joined");
    let connect = |_| std::net::TcpStream::connect(home.read("state/admin-address")).unwrap();
    let idle: Vec<_> = (0..64).map(connect).collect();
    assert!(server.wait_for("recording has stopped").contains("Too many open files"));
    drop(idle);
    server.wait_for("recording works again");
    home.ok(&["replay", "--exact", &files_in(home.path("rec"))[0]]);
}

#[test]
fn a_file_that_is_renamed_in_mid_match_is_followed_by_a_new_part() {
    let home = Home::new();
    let (_server, address) = home.serve(&["--record", "rec"]);
    let _client = home.spawn(&["client", &address.to_string(), "--seconds", "100"], "client.log");
    let first = eventually("a recording", || file_that_says(&home, "ServerMove"));
    std::fs::rename(first, home.path("kept.pcapng")).unwrap();
    assert!(
        eventually("a new part", || file_that_says(&home, "ServerMove"))
            .ends_with("-part-0002.pcapng")
    );
}

#[test]
fn neither_a_long_match_nor_strangers_evict_other_recordings() {
    let (home, earlier) = (Home::new(), "rec/furyd-20260101-000000000-match-0001.pcapng");
    home.write(earlier, [0; 50_000]).write(
        "furyd.ron",
        r#"(record: "rec", record_megabytes: 1, map: "Practice_Arena", seats: 8)"#,
    );
    let (_server, address) = home.serve(&[]);
    let address = address.to_string();
    let has_part = |kind: &str, least: u32| {
        let number =
            |file: &String| file.split_once(kind)?.1.strip_suffix(".pcapng")?.parse::<u32>().ok();
        (files_in(home.path("rec")).iter().filter_map(number).max() >= Some(least)).then_some(())
    };
    eventually("twice the cap from strangers", || {
        home.fails(&["client", &address, "--count", "300", "--key", "wrong"]);
        has_part("unseated-part-", 128)
    });
    let clients =
        home.spawn(&["client", &address, "--count", "8", "--seconds", "100"], "client.log");
    eventually("twice the cap from one match", || has_part("match-0001-part-", 32));
    drop((clients, _server));
    let files = files_in(home.path("rec"));
    let bytes: u64 = files.iter().map(|it| std::fs::metadata(it).unwrap().len()).sum();
    assert!(bytes <= 1 << 20 && home.path(earlier).exists(), "{bytes} in {files:?}");
    assert!(files.iter().filter(|it| it.contains("unseated")).count() <= 4);
}

#[cfg(unix)]
#[test]
fn logins_that_never_join_evict_no_played_match_in_this_run_or_a_later_one() {
    let home = Home::new();
    let config = r#"(record: "rec", record_megabytes: 4, seats: 2, countdown_seconds: 0)"#;
    home.write("furyd.ron", config).write("data/rules/long.luau", "-- a comment\n".repeat(19_000));
    let (mut server, address) = home.serve(&[]);
    home.ok(&[
        "client",
        &address.to_string(),
        "--count",
        "2",
        "--name",
        "Played",
        "--seconds",
        "1",
    ]);
    assert!(server.signal("TERM").success());
    for logins in [60, 20, 20] {
        let (mut server, address) = home.serve(&[]);
        let _silent: Vec<_> = (0..logins).map(|_| log_in_and_fall_silent(address)).collect();
        assert!(server.signal("TERM").success());
    }
    let bytes = |file: &String| std::fs::metadata(file).unwrap().len();
    assert!(files_in(home.path("rec")).iter().map(bytes).sum::<u64>() <= 4 << 20);
    assert!(file_that_says(&home, "Name=Played").is_some());
}

/// Takes a headless client as far as its seat.
fn log_in_and_fall_silent(server: SocketAddr) -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(server).unwrap();
    socket.set_nonblocking(true).unwrap();
    let profile = Profile::embedded();
    let assets = ClientAssets::new(profile.clone(), profile.catalog(practice_game()));
    let options = Options { url_options: "?Practice".into(), ..Options::default() };
    let mut client = Client::new(assets, options, Moment::START);
    let began = Instant::now();
    eventually("USES", || {
        let now = Moment::START + began.elapsed();
        let mut buffer = [0; 2048];
        while let Ok(length) = socket.recv(&mut buffer) {
            client.handle_datagram(now, &buffer[..length]);
        }
        if client
            .events()
            .any(|event| matches!(event, ClientEvent::Line(line) if line.starts_with("USES")))
        {
            return Some(());
        }
        client.frame(now, |bytes| drop(socket.send(bytes)));
        None
    });
    socket
}

#[test]
fn a_recording_reads_with_as_many_scripts_and_as_deep_a_setting_as_can_be_loaded() {
    let mut sources: Sources = (1..128)
        .rev()
        .find_map(|depth| {
            let deep = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
            let combat = RonText::new("test", format!(r#"(settings: {{"deep": {deep}}})"#));
            let mut sources = Sources::default();
            sources.rules.combat = combat.parse().ok()?;
            Some(sources)
        })
        .unwrap();
    let script = |index| (format!("{index}.luau"), "-- a comment\n".repeat(20_000));
    sources.rules.scripts.extend((0..36).map(script));
    let home = record_with(sources.clone(), 1, |network| {
        network.join("?Name=Wren");
        network.run(seconds(0.5));
        network
            .command(AdminCommand::Reload { sources: Box::new(sources), at_once: false })
            .unwrap();
        network.run(seconds(0.5));
    });
    assert!(home.ok(&["decode", "0.pcapng"]).contains("Name=Wren"));
    home.ok(&["replay", "0.pcapng"]);
}
