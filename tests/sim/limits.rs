//! What strangers and misbehaving clients can do to the server, and what they cannot.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;

use furyd::harness::audit::{BudgetAudit, disagreement};

use crate::support::*;

/// How a client that `act`s is ended, while a bystander plays on.
fn disconnects_of(limits: &str, act: impl Fn(&mut Network, SocketAddr)) -> Vec<DisconnectReason> {
    let mut net = host(&format!("limits: ({limits})"));
    let (bystander, peer) = (net.walker(""), net.walker(""));
    act(&mut net, peer);
    net.wait(1.0);
    assert!(net[bystander].movement.newest - net[bystander].movement.acked.unwrap() < 0.1);
    net.disconnects(peer)
}

fn early(channel: u16, sequence: u16) -> Vec<u8> {
    let header = BunchHeader { sequence: Some(sequence), ..BunchHeader::on(ChannelId(channel)) };
    datagram(sequence + 2000, header, &BitWriter::default())
}

#[test]
fn garbage_gets_no_reply_and_no_state() {
    let (mut net, mut rng) = (host(""), Rng::with_seed(1));
    let peer = net.fresh_address();
    for _ in 0..20_000 {
        let size = rng.usize(..600) >> rng.u32(..8);
        net.inject(peer, &std::iter::repeat_with(|| rng.u8(..)).take(size).collect::<Vec<_>>());
    }
    for framed in [vec![0, 0x40], line_datagram(0, 1, "JOIN"), line_datagram(0, 2, HELLO)] {
        net.inject(peer, &framed);
    }
    net.wait(1.0);
    let counters = net.server.counters();
    assert_eq!((counters.datagrams_dropped, counters.datagrams_out), (20_003, 0));
    assert!(net.events.is_empty() && !net.server.has_connections());
}

#[test]
fn mutated_datagrams_from_a_player_disturb_nobody_else() {
    let (mut net, mut rng) = (host("limits: (datagrams_a_second: 100000)"), Rng::with_seed(1));
    let bystander = net.stander("");
    let seen = Rc::new(RefCell::new(Vec::new()));
    for _ in 0..50 {
        let shared = seen.clone();
        net.set_tap(move |_, observation| {
            if let Observation::Datagram { direction: Direction::ToServer, bytes, .. } = observation
            {
                shared.borrow_mut().push(bytes.to_vec());
            }
        });
        let peer = net.walker("");
        net[peer].say("hello", false);
        net.wait(0.1);
        net.vanish(peer);
        let honest = seen.take();
        for round in 0..1000 {
            let mut bytes = rng.choice(&honest).unwrap().clone();
            for _ in 0..rng.u8(1..4) {
                let at = rng.usize(..bytes.len());
                bytes[at] ^= 1 << rng.u8(..8);
            }
            net.inject(peer, &bytes);
            net.wait(if round % 100 == 0 { 0.04 } else { 0.0 });
        }
        seen.take();
    }
    net.wait(2.0);
    assert_eq!((net[bystander].state(), disagreement(&net)), (&State::Joined, None));
    assert!(net.server.counters().payloads_refused > 0);
}

#[test]
fn an_address_that_never_acks_gets_no_seat_and_at_most_three_times_its_bytes() {
    for hello in [HELLO, "HELLO MINVER=1 VER=9999", "HELLO MINVER=1 VER=1"] {
        let mut net = host("");
        let (audit, peer) = (BudgetAudit::attach(&mut net), net.fresh_address());
        net.inject(peer, &line_datagram(0, 1, hello));
        net.inject(peer, &line_datagram(1, 2, "LOGIN URL=x?Practice"));
        for id in 2..100 {
            net.inject(peer, &[id, 0x40]);
            net.wait(0.1);
        }
        assert!(net.seats().is_empty());
        net.wait(30.0);
        let counters = net.server.counters();
        assert!((1..=3 * counters.bytes_in).contains(&counters.bytes_out), "{hello}");
        assert_eq!((&audit.borrow().breach, net.server.has_connections()), (&None, false));
    }
}

#[test]
fn three_times_its_bytes_holds_with_the_headers_counted_too() {
    for padding in [0, 100, 400] {
        let mut net = host("");
        let peer = net.fresh_address();
        net.inject(peer, &line_datagram(0, 1, &format!("{HELLO} X={}", "x".repeat(padding))));
        net.wait(35.0);
        let counters = net.server.counters();
        // None, IPv4's and IPv6's.
        for headers in [0, 28, 48] {
            let sent = counters.bytes_out + headers * counters.datagrams_out;
            assert!((1..=3 * (counters.bytes_in + headers)).contains(&sent), "{padding}: {sent}");
        }
    }
}

/// Each answer is a chance for a client on a lossy link to ack something before its time is up.
#[test]
fn an_address_that_has_yet_to_ack_has_every_keep_alive_answered() {
    let mut net = host("");
    let peer = net.fresh_address();
    net.inject(peer, &line_datagram(0, 1, HELLO));
    net.wait(5.0);
    for id in 1..100 {
        let before = net.server.counters().datagrams_out;
        net.inject(peer, &[id, 0x40]);
        net.wait(0.2);
        assert!(net.server.counters().datagrams_out > before, "keep-alive {id}");
    }
}

#[test]
fn a_flood_of_hellos_locks_nobody_out() {
    let mut net = host("limits: (handshakes: 100)");
    let (player, hello) = (net.walker(""), line_datagram(0, 1, HELLO));
    let newcomer = net.join("");
    for _ in 0..1000 {
        for _ in 0..3 {
            let forged = net.fresh_address();
            net.inject(forged, &hello);
        }
        net.wait(0.001);
    }
    assert!(net[newcomer].is_walking() && net.disconnects(player).is_empty());
    assert_eq!((net.server.status().handshakes, net.seats().len()), (100, 2));
    net.wait(36.0);
    assert_eq!(net.server.status().handshakes, 0);
}

#[test]
fn a_stranger_can_make_the_server_hold_only_a_few_bunches() {
    let mut net = host("");
    let peer = net.fresh_address();
    net.inject(peer, &line_datagram(0, 1, HELLO));
    (10..30).for_each(|sequence| net.inject(peer, &early(0, sequence)));
    assert_eq!(net.disconnects(peer), [DisconnectReason::TooManyEarly]);
}

#[test]
fn connections_are_limited_but_a_key_still_takes_its_own_seat_over() {
    let mut net = host(r#"limits: (connections: 2), reservations: [(session_key: "k")]"#);
    let (first, _) = (net.walker(""), net.walker("?SessionKey=k"));
    assert_eq!(net.refusal(""), "FULL: the server is full");
    net.walker("?SessionKey=k");
    net.quit(first);
    net.walker("");
}

#[test]
fn a_key_gets_in_when_walk_ins_have_filled_the_server() {
    let mut net = host(r#"limits: (connections: 2), reservations: [(session_key: "k")]"#);
    (0..2).for_each(|_| _ = net.walker(""));
    assert_eq!(net.refusal(""), "FULL: the server is full");
    assert_eq!(net.refusal("?SessionKey=guess"), "WRONGSID");
    net.walker("?SessionKey=k");
}

#[test]
fn one_address_gets_only_so_many_seats_unless_it_is_the_hosts_own() {
    for (addresses, due) in [
        (["192.0.2.1"; 2], 128),
        (["2001:db8::1", "2001:db8::2"], 128),
        (["127.0.0.2"; 2], 128),
        (["127.0.0.1", "::ffff:127.0.0.1"], 140),
        (["::1"; 2], 140),
    ] {
        let mut net = host("seats: 2");
        for port in 0..140 {
            let peer = SocketAddr::new(addresses[usize::from(port % 2)].parse().unwrap(), port);
            net.join_from(peer, options(&format!("?Name={port}"), MoveMode::NoCalls));
        }
        net.wait(1.0);
        assert_eq!(net.seats().len(), due, "{addresses:?}");
        net.walker("");
    }
}

#[test]
fn seats_that_are_kept_for_an_address_count_against_it_and_a_ban_frees_them() {
    let mut net = host("limits: (seats_per_address: 2)");
    let (_, mut peer) = (net.walker(""), net.fresh_address());
    for name in ["A", "B"] {
        net.join_from(peer, options(&format!("?Name={name}"), MoveMode::Standing));
        net.until_walking(peer);
        net.quit(peer);
        peer = next_port(peer);
    }
    net.join_from(peer, options("?Name=C", MoveMode::Standing));
    net.wait(1.0);
    assert!(net.told(peer).contains("limits.seats_per_address"));
    net.command(ron(&format!(r#"Restrict(Ban, (address: "{}"))"#, peer.ip()))).unwrap();
    assert_eq!(net.seats().len(), 1);
}

#[test]
fn each_handshake_step_has_its_time() {
    let mut net = host("limits: (login_seconds: 2, load_seconds: 4)");
    let (mut greeting, mut loading) =
        (LineClient::new(&mut net), LineClient::loading(&mut net, "?Practice"));
    greeting.say(&mut net, HELLO);
    greeting.listen(&mut net, 2.2);
    assert_eq!((greeting.last(), net.seats().len()), ("FAILURE no LOGIN came in time", 1));
    loading.listen(&mut net, 2.0);
    assert_eq!((loading.last(), net.seats().len()), ("FAILURE no JOIN came in time", 0));
}

#[test]
fn too_many_datagrams() {
    let flood = |net: &mut Network, peer| (0..5000).for_each(|_| net.inject(peer, &[0, 0x40]));
    assert_eq!(disconnects_of("", flood), [DisconnectReason::Limit("datagrams a second")]);
}

#[test]
fn too_many_early_bunches() {
    let flood = |net: &mut Network, peer| (2..300).for_each(|it| net.inject(peer, &early(3, it)));
    assert_eq!(disconnects_of("", flood), [DisconnectReason::TooManyEarly]);
}

#[test]
fn too_many_unacked_bunches() {
    let disconnects = disconnects_of("unacked_bunches: 20", |net, peer| {
        net.vanish(peer);
        let call = r#"Call(in_match: 1, target: (actor: Controller), function: "TeamMessage", arguments: [])"#;
        (0..25).for_each(|_| drop(net.tell(call).unwrap()));
    });
    assert_eq!(disconnects, [DisconnectReason::TooManyUnacked]);
}

#[test]
fn a_client_that_is_dropped_for_its_backlog_is_still_told_why() {
    let mut net = host("");
    let peer = net.start(Options { netspeed: 2500, ..Options::default() });
    net.until_walking(peer);
    let text = "x".repeat(400);
    let call = format!(
        r#"Call(in_match: 1, target: (actor: Controller), function: "TeamMessage", arguments: ["", "{text}"])"#
    );
    (0..1100).for_each(|_| drop(net.command(ron(&call)).unwrap()));
    net.wait(1.0);
    assert_eq!(net.told(peer), "LIMIT: too many bunches stayed unacked");
}

#[test]
fn too_long_a_string() {
    let ramble = |net: &mut Network, peer| assert!(net[peer].say(&"x".repeat(101), false));
    assert_eq!(
        disconnects_of("string_length: 100", ramble),
        [DisconnectReason::Limit("letters in a string")]
    );
}

#[test]
fn too_many_lines_or_checksums() {
    let mut net = host("limits: (control_lines: 20, checksums: 4)");
    for (verb, due) in [("NETSPEED ", "control lines"), ("CRC File=A.u Checksum=", "checksums")] {
        let mut client = LineClient::loading(&mut net, "?Practice");
        (0..20).for_each(|number| client.say(&mut net, &format!("{verb}{number}")));
        assert_eq!(client.last(), format!("FAILURE LIMIT: too many {due}"));
    }
    assert_eq!(net.server.persistent_state().checksums.files["A.u"].len(), 4);
}

#[test]
fn control_lines_are_limited_by_the_minute_and_not_for_life() {
    let mut net = host("limits: (control_lines: 20)");
    let peer = net.walker("");
    for _ in 0..100 {
        furyd::harness::send_line(&mut net[peer].link, &fury(), "NETSPEED 15000", false);
        net.wait(4.0);
    }
    assert_eq!(net.disconnects(peer), []);
}

#[test]
fn wrong_keys_are_throttled_by_address_for_a_while() {
    let mut net = host(r#"limits: (wrong_keys_a_minute: 3), reservations: [(session_key: "k")]"#);
    let attempt = |net: &mut Network, host: u16, key: &str| {
        let peer = SocketAddr::from(([0x2001, 0xdb8, 0, 0, 0, 0, 0, host], 7));
        net.join_from(peer, options(&format!("?SessionKey={key}"), MoveMode::Standing));
        net.wait(0.5);
        peer
    };
    let guesses =
        [(1, "a"), (2, "b"), (3, "c"), (4, "k")].map(|(at, key)| attempt(&mut net, at, key));
    assert_eq!(net.told(guesses[2]), "WRONGSID");
    assert_eq!(net.disconnects(guesses[3]), [DisconnectReason::Throttled]);
    net.walker("?SessionKey=k");
    net.wait(25.0);
    let patient = attempt(&mut net, 5, "k");
    assert!(net[patient].is_walking());
}

#[test]
fn a_client_cannot_open_write_or_call_what_is_not_its_own() {
    let mut net = host("");
    let (peer, other) = (net.stander("?Name=Cheat"), net.stander("?Name=Wren"));
    let mut write = handle_of(&net, peer, PAWN, "Health");
    write.bits(999, 32);
    let mut say = handle_of(&net, peer, CONTROLLER, "ServerSay");
    say.bit(true);
    furyd::harness::write_text("forged", &fury(), &mut say);
    let restart = handle_of(&net, peer, CONTROLLER, "ClientRestart");
    net[peer].link.send(BunchHeader { open: true, ..BunchHeader::on(ChannelId(40)) }, &say);
    let others_pawn = 6;
    for (channel, bits) in [
        (PAWN, &write),
        (CONTROLLER, &restart),
        (others_pawn, &say),
        (MATCH_STATE, &say),
        (41, &say),
    ] {
        net.forge(peer, channel, bits.clone());
    }
    assert_eq!((net.server.counters().payloads_refused, net.chat(other)), (6, vec![]));
    assert_eq!(number(pawn(&net, other, "Cheat").unwrap(), "Health"), Some(100.0));
    net.forge(peer, CONTROLLER, say);
    assert_eq!(net.chat(other), ["Cheat: forged"]);
}
