//! Addresses as people type them, and as sockets use them.

use std::net::{SocketAddr, UdpSocket};

use crate::support::Home;

fn free_port() -> u16 {
    UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

#[test]
fn a_flag_and_the_config_read_an_address_alike() {
    for form in ["PORT", ":PORT", "localhost:PORT", " 127.0.0.1:PORT ", "udp://localhost:PORT/"] {
        let port = free_port();
        let (typed, meant) =
            (form.replace("PORT", &port.to_string()), SocketAddr::from(([127, 0, 0, 1], port)));
        let home = Home::new();
        let (_server, address) = home.serve(&["--bind", &typed, "--admin", "localhost:0"]);
        assert_eq!(address, meant);
        home.ok(&["client", &typed, "--seconds", "0"]);
        let checked = home.write("furyd.ron", format!("(bind: {typed:?})")).ok(&["check"]);
        assert!(checked.contains(&format!("listening on {meant}")), "{checked}");
    }
}

#[test]
fn the_join_line_has_a_host_and_a_port_and_no_more() {
    for (public, line) in [
        ("https://fury.example.org/", "fury.example.org:PORT"),
        ("http://fury.example.org:9000/play?x=1", "fury.example.org:9000"),
        (" 2001:db8::7 ", "[2001:db8::7]:PORT"),
        ("9000", "127.0.0.1:9000"),
        ("0.0.0.0:0", "127.0.0.1:PORT"),
        ("", "127.0.0.1:PORT"),
    ] {
        let home = Home::new();
        let (server, address) =
            home.write("furyd.ron", format!("(public_address: {public:?})")).serve(&[]);
        let line = line.replace("PORT", &address.port().to_string());
        let shown = server.wait_for("`Fury.exe ");
        assert!(shown.contains(&format!("`Fury.exe {line}`")), "{shown}");
    }
}

#[test]
fn a_slip_in_an_address_is_named() {
    for (config, words) in [
        (r#"bind: "192.168.1:7777""#, "four numbers"),
        (r#"public_address: "my house""#, "no address"),
        (r#"admin: "0""#, "such as 127.0.0.1:8080"),
        (r#"lobby: (bind: "localhost")"#, "needs a port"),
    ] {
        let report = Home::new().write("furyd.ron", format!("({config})")).fails(&["check"]);
        assert!(report.contains(words) && report.contains("furyd.ron:1"), "{report}");
    }
}

/// The client's socket is connected, so it takes no reply from another address. Only a wildcard
/// shows the fault, and every datagram here stays on loopback.
#[cfg(target_os = "linux")]
#[test]
fn replies_leave_from_the_address_that_was_called() {
    for (bind, called) in
        [("0.0.0.0:0", ["127.0.0.2", "127.0.0.3"]), ("[::]:0", ["127.0.0.2", "127.0.0.1"])]
    {
        let home = Home::new();
        let (server, address) = home.serve(&["--bind", bind]);
        for ip in called {
            home.ok(&["client", &format!("{ip}:{}", address.port()), "--seconds", "0.2"]);
        }
        assert!(server.wait_for("joined").contains("(127.0.0.1:"));
    }
}
