//! Coming back to a seat, and telling a restarted client from a repeated HELLO.

use crate::support::*;

#[track_caller]
fn stand_at(net: &mut Network, peer: SocketAddr, url_options: &str) -> SocketAddr {
    net.join_from(peer, options(url_options, MoveMode::Standing));
    net.until_walking(peer)
}

#[test]
fn the_pawn_stays_where_it_stood_and_is_taken_up_there() {
    let mut net = host("");
    let (watcher, peer) = (net.stander(""), net.walker("?Name=Wren"));
    net.wait(2.0);
    net.quit(peer);
    net.wait(50.0);
    let left = net.seat("Wren");
    let seen = pawn(&net, watcher, "Wren").unwrap();
    assert_eq!((left.control, seen.location(&net.assets.profile)), ("placeholder", left.location));
    assert_eq!(seen.get("Velocity"), Some(&Value::Vector(IVec3::ZERO)));
    let back = stand_at(&mut net, next_port(peer), "?Name=Wren");
    assert_eq!((net.seat("Wren").id, actor(&net, back, PAWN).opened_at), (left.id, left.location));
    assert!(net[watcher].events().all(|it| !matches!(it, ClientEvent::Closed { .. })));
}

#[test]
fn a_pawn_does_not_rise_with_each_rejoin() {
    let mut net = host("");
    let mut peer = net.stander("?Name=Wren");
    for _ in 0..3 {
        net.quit(peer);
        peer = stand_at(&mut net, next_port(peer), "?Name=Wren");
        assert_eq!(net.seat("Wren").location, Vec3::new(1000.0, 0.0, 30.0));
    }
}

#[test]
fn after_the_grace_period_the_seat_is_gone() {
    let mut net = host("grace_seconds: 5");
    let (watcher, peer) = (net.stander(""), net.stander("?Name=Wren"));
    net.vanish(peer);
    net.wait(49.5);
    assert_eq!(
        (net.disconnects(peer), net[watcher].world.actors.len()),
        (vec![DisconnectReason::Silent], 6)
    );
    net.wait(1.0);
    assert_eq!((net.seats().len(), net[watcher].world.actors.len()), (1, 4));
}

#[test]
fn the_key_takes_the_seat_over_at_once() {
    let mut net = host(r#"reservations: [(name: "Wren", session_key: "k")]"#);
    let (old, new) = (net.walker("?SessionKey=k"), net.walker("?SessionKey=k"));
    assert_eq!(net.told(old), DisconnectReason::TakenOver.to_string());
    net.wait(10.0);
    assert_eq!((net.seats().len(), net.seat("Wren").control), (1, "player"));
    assert!(net[new].movement.acked.unwrap() > 9.0 && net[new].movement.corrections == 0);
}

#[test]
fn a_walk_in_gets_its_seat_back_from_a_silent_connection() {
    let mut net = host("");
    let peer = net.walker("?Name=Wren");
    net.vanish(peer);
    net.wait(1.1);
    stand_at(&mut net, next_port(peer), "?Name=Wren");
    assert_eq!((net.seats().len(), net.disconnects(peer)), (1, vec![DisconnectReason::TakenOver]));
}

#[test]
fn neither_a_live_nor_a_loading_namesake_is_displaced() {
    for load_time in [0.0, 30.0].map(secs) {
        let mut net = host("");
        let first = net.start(Options { load_time, ..options("?Name=Wren", MoveMode::Standing) });
        net.wait(3.0);
        stand_at(&mut net, next_port(first), "?Name=Wren");
        assert_eq!((net.seats().len(), net.disconnects(first)), (2, vec![]));
    }
}

#[test]
fn another_name_or_address_gets_another_seat() {
    let mut net = host("");
    let peer = net.walker("?Name=Wren");
    net.quit(peer);
    stand_at(&mut net, next_port(peer), "?Name=Kestrel");
    net.walker("?Name=Wren");
    let controls: Vec<_> = net.seats().iter().map(|seat| seat.control).collect();
    assert_eq!(controls, ["placeholder", "player", "player"]);
}

/// Its keep-alives reach the old connection, and must not pass for signs of that one's life.
#[test]
fn a_client_that_restarts_on_the_same_port_is_back_within_two_seconds() {
    // The old packet ids have gone a little way, past half, and all the way round.
    for (packets, seed) in [300.0, 10_000.0, 16_384.0 + 300.0].into_iter().zip(1..) {
        let mut net = Network::new(ron("(config: (bots: 1))"), seed).unwrap();
        net.frame = secs(0.004);
        let peer = net.walker("?Name=Wren");
        net.wait(packets * 0.004);
        net.join_from(peer, options("?Name=Wren", MoveMode::Standing));
        assert!(net.run_until(secs(2.0), |net| net[peer].is_walking()), "after {packets} packets");
        assert_eq!(
            (net.disconnects(peer), net.seats().len()),
            (vec![DisconnectReason::Restarted], 2)
        );
    }
}

#[test]
fn a_late_hello_leaves_a_live_connection_alone() {
    let mut net = host("");
    let peer = net.walker("");
    for _ in 0..10 {
        net.inject(peer, &line_datagram(0, 1, HELLO));
        net.wait(0.5);
    }
    assert_eq!((net.disconnects(peer), net.server.counters().joins), (vec![], 1));
    assert!(net[peer].movement.acked.unwrap() > 5.0);
}

#[test]
fn a_resent_hello_stays_in_its_connection() {
    let mut net = host("");
    let peer = net.fresh_address();
    for id in [0, 0, 1, 2] {
        net.inject(peer, &line_datagram(id, 1, HELLO));
        net.wait(1.5);
    }
    assert_eq!(net.events, [Event::Connection(ConnectionEvent::Opened { peer })]);
}
