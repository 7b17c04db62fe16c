use std::net::UdpSocket;

use crate::support::{Home, eventually};

#[test]
fn the_banner_says_how_to_join_and_the_logs_hold_no_secret() {
    let home = Home::new();
    home.write("furyd.ron", r#"(public_address: "fury.example.org", reservations: [(name: "Wren", session_key: "s3cret")])"#);
    let (server, address) = home.serve(&[]);
    server.wait_for(&format!("Fury.exe fury.example.org:{}", address.port()));
    server.wait_for(&format!("--bind 0.0.0.0:{0} and forward UDP port {0}", address.port()));
    home.ok(&["client", &address.to_string(), "--key", "s3cret", "--seconds", "0"]);
    home.fails(&["client", &address.to_string(), "--key", "s3cret-not"]);
    let lines = ["joined match 1", "left: the client quit", "was refused: WRONGSID"];
    eventually("the log file", || {
        lines.iter().all(|line| home.read("state/furyd.log").contains(line)).then_some(())
    });
    server.wait_for(lines[2]);
    for log in [server.output(), home.read("state/furyd.log")] {
        assert!(!log.contains("s3cret") && !log.contains(&home.read("state/admin-token")), "{log}");
    }
    assert!(
        home.read("state/furyd.log")
            .lines()
            .all(|line| line.starts_with(concat!("furyd ", env!("CARGO_PKG_VERSION"))))
    );
}

#[test]
fn json_logs_are_json_throughout() {
    let home = Home::new();
    let (server, _) = home.serve(&["--log-format", "json"]);
    server.wait_for("admin page");
    assert!(server.output().lines().all(|line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["message"].is_string()
    }));
}

#[test]
fn a_flood_of_refusals_does_not_flood_the_log_or_hide_a_join() {
    let home = Home::new();
    let (server, address) = home.write("furyd.ron", "(limits: (log_lines_a_second: 1))").serve(&[]);
    home.fails(&["client", &address.to_string(), "--count", "200", "--key", "wrong"]);
    home.ok(&["client", &address.to_string(), "--seconds", "0"]);
    server.wait_for("joined match 1");
    assert!((10..100).contains(&server.output().matches("was refused").count()));
}

#[test]
fn a_port_in_use_is_said_in_plain_words() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let report = Home::new().fails(&["serve", "--bind", &taken.local_addr().unwrap().to_string()]);
    assert!(report.contains("is already in use"), "{report}");
}

#[cfg(unix)]
#[test]
fn a_signal_tells_the_clients_finishes_the_recording_and_exits_0() {
    for signal in ["INT", "TERM", "HUP"] {
        let home = Home::new();
        let (mut server, address) = home.serve(&["--record", "rec"]);
        let mut client =
            home.spawn(&["client", &address.to_string(), "--seconds", "50"], "client.log");
        server.wait_for("joined");
        assert!(server.signal(signal).success());
        assert!(!client.wait().success() && client.output().contains("shutting down"));
        assert!(home.read("state/furyd.log").contains(&format!("(SIG{signal})")));
        let file = home.path("rec").read_dir().unwrap().next().unwrap().unwrap().path();
        assert!(
            home.ok(&["decode", file.to_str().unwrap()])
                .contains("FAILURE the server is shutting down")
        );
        assert!(home.read("state/checksums.ron").contains("GOGame.u"));
    }
}

#[cfg(unix)]
#[test]
fn a_blocked_console_stalls_neither_the_game_nor_the_exit() {
    use std::io::Write;
    use std::os::fd::OwnedFd;

    let (mut console, _never_read) = std::os::unix::net::UnixStream::pair().unwrap();
    console.set_nonblocking(true).unwrap();
    while console.write(&[0; 4096]).is_ok() {}
    console.set_nonblocking(false).unwrap();
    let home = Home::new();
    let mut command = home.command(&["serve", "--bind", "127.0.0.1:0"]);
    command
        .env("RUST_LOG", "debug")
        .stderr(OwnedFd::from(console.try_clone().unwrap()))
        .stdout(OwnedFd::from(console));
    let mut server = crate::support::Running {
        child: command.spawn().unwrap(),
        log: home.write("state/furyd.log", "").path("state/furyd.log"),
    };
    let line = server.wait_for("listening on UDP ");
    home.ok(&["client", line.rsplit(' ').next().unwrap(), "--count", "4", "--seconds", "0.3"]);
    server.wait_for("said HELLO");
    assert!(server.signal("TERM").success());
}

#[test]
fn a_kill_at_any_moment_leaves_the_state_readable() {
    let (home, mut rng) = (Home::new(), fastrand::Rng::with_seed(1));
    for _ in 0..12 {
        let (server, address) = home.serve(&[]);
        let _clients =
            home.spawn(&["client", &address.to_string(), "--count", "300"], "client.log");
        server.wait_for("joined");
        std::thread::sleep(std::time::Duration::from_millis(rng.u64(..300)));
        drop(server);
        home.ok(&["check"]);
    }
    assert!(home.read("state/checksums.ron").contains("GOGame.u"));
}
