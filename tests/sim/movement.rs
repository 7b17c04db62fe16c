//! Possible moves stand; others are corrected and shown to nobody.

use crate::fight_support::*;

fn shift(net: &mut Network, peer: SocketAddr, way: [f32; 3]) {
    net[peer].movement.location = net[peer].movement.location.map(|at| at + Vec3::from(way));
}

/// Moves a client at `velocity` for a while, and returns how often it was corrected.
fn travel(velocity: [f32; 3], seconds: u32, limits: &str) -> u64 {
    let mut net = host(&format!("movement: (side_margin: 100000, {limits})"));
    let peer = net.stander("");
    for _ in 0..seconds * 20 {
        shift(&mut net, peer, velocity.map(|part| part / 20.0));
        net.wait(0.05);
    }
    net[peer].movement.corrections
}

fn send_move(net: &mut Network, peer: SocketAddr, stamp: f32, x: i32) {
    let arguments = vec![Value::Float(stamp), Value::Zero, Value::Vector(IVec3::new(x, 0, 30))];
    assert!(net[peer].call_on_controller("ServerMove", |_| arguments));
    net.wait(0.1);
}

#[test]
fn a_teleport_is_corrected_and_shown_to_nobody() {
    let mut net = host("");
    let (cheat, watcher) = (net.stander("?Name=Cheat"), net.stander(""));
    // Standing still must save nothing up.
    net.wait(30.0);
    let home = net.seat("Cheat").location;
    for way in [[5000.0, 0.0, 0.0], [0.0, 0.0, 5000.0], [1e6, 1e6, -1e6]] {
        let before = net[cheat].movement.corrections;
        shift(&mut net, cheat, way);
        let is_seen_away = |net: &Network| {
            pawn(net, watcher, "Cheat").unwrap().location(&net.assets.profile) != home
        };
        assert!(!net.run_until(secs(1.0), is_seen_away));
        assert!(net[cheat].movement.corrections > before);
        assert_eq!(net[cheat].movement.location, Some(home));
    }
}

#[test]
fn speed_is_allowed_up_to_the_configured_multiple() {
    assert_eq!(travel([1250.0, 0.0, 0.0], 20, ""), 0);
    assert!(travel([2000.0, 0.0, 0.0], 5, "") > 0);
    assert_eq!(travel([2000.0, 0.0, 0.0], 5, "speed_multiple: 5"), 0);
}

#[test]
fn a_slow_lowers_the_speed_that_is_allowed_while_it_lasts() {
    let (mut net, [kestrel, _]) = scene("", "a:apply({ slow = 0.9, seconds = 4 })");
    let home = net.seat("Kestrel").location;
    // A burst is 440 × 3 × 1.5 = 1,980 units, and a tenth of that while slowed.
    // The slow ends before the third move.
    for (way, reached) in [(250.0, 0.0), (150.0, 150.0), (1500.0, 1650.0)] {
        shift(&mut net, kestrel, [0.0, way, 0.0]);
        net.wait(2.0);
        assert_eq!(net.seat("Kestrel").location, home + Vec3::Y * reached);
    }
}

#[test]
fn a_new_ground_speed_counts_for_a_move_that_comes_before_the_next_tick() {
    // Begin just after a tick, and leave time for a move before the next.
    let (mut net, [kestrel, _]) = two_players(&format!("{SPARRING}, tick_rate: 10"), "", "");
    net.run(net.server.next_tick().since(net.now()));
    let (home, tick) = (net.seat("Kestrel").location, net.server.next_tick());
    let set =
        r#"Set(in_match: 1, target: (actor: Pawn, seat: 1), field: "GroundSpeed", value: 4000)"#;
    net.command(ron(set)).unwrap();
    shift(&mut net, kestrel, [0.0, 5000.0, 0.0]);
    net.run(tick.since(net.now()));
    assert_eq!(net.seat("Kestrel").location, home + Vec3::Y * 5000.0);
}

#[test]
fn jumping_and_falling_are_possible() {
    assert_eq!([1000.0, -3500.0].map(|speed| travel([400.0, 0.0, speed], 1, "")), [0, 0]);
}

#[test]
fn a_fast_client_clock_buys_no_distance() {
    let mut net = host("");
    let peer = net.mute("?Name=Cheat");
    (1..=50).for_each(|step| send_move(&mut net, peer, step as f32 * 10.0, 1000 + step * 1000));
    assert!(net.seat("Cheat").location.x < 1000.0 + 1320.0 * 7.5);
    assert!(net[peer].movement.corrections > 0);
}

#[test]
fn a_pawn_that_falls_out_of_the_world_is_put_back_at_its_spawn() {
    let mut net = host("");
    let peer = net.stander("?Name=Wren");
    let home = net.seat("Wren").location;
    for _ in 0..100 {
        if net[peer].movement.corrections == 0 {
            shift(&mut net, peer, [20.0, 0.0, -100.0]);
        }
        net.wait(0.05);
    }
    assert!(net[peer].movement.corrections > 0);
    assert_eq!((net.seat("Wren").location, net[peer].movement.location), (home, Some(home)));
}

#[test]
fn stale_and_wild_stamps_move_nothing() {
    let mut net = host("");
    let peer = net.mute("?Name=Wren");
    send_move(&mut net, peer, 5.0, 1010);
    for stamp in [5.0, 4.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30, -1.0] {
        send_move(&mut net, peer, stamp, 1020);
    }
    assert_eq!((net.seat("Wren").location.x, net[peer].movement.acked), (1010.0, Some(5.0)));
    assert_eq!(net.server.counters().payloads_refused, 5);
    send_move(&mut net, peer, 6.0, 1030);
    assert_eq!((net.seat("Wren").location.x, net[peer].movement.acked), (1030.0, Some(6.0)));
}

#[test]
fn a_held_back_clock_saves_no_distance_up() {
    let mut net = host("");
    let peer = net.mute("?Name=Cheat");
    (0..600).for_each(|step| send_move(&mut net, peer, step as f32 * 1e-3, 1000));
    send_move(&mut net, peer, 60.0, 4000);
    assert_eq!((net.seat("Cheat").location.x, net[peer].movement.corrections), (1000.0, 1));
}

#[test]
fn a_stamp_that_goes_back_or_was_once_far_ahead_freezes_nobody() {
    for odd_stamp in [500.0, 9e7] {
        let mut net = host("");
        let peer = net.mute("?Name=Wren");
        send_move(&mut net, peer, odd_stamp, 1000);
        (1..=5).for_each(|step| send_move(&mut net, peer, step as f32 * 0.1, 1000 + step * 10));
        assert_eq!(net.seat("Wren").location.x, 1050.0);
    }
}

#[test]
fn moves_in_flight_do_not_drag_a_pawn_back_from_where_the_server_put_it() {
    // The first is near enough for a move from the old place to be possible.
    for (distance, seed) in [400.0, 9000.0].into_iter().cycle().zip(0..20) {
        let mut net = Network::new(Sources::default(), seed).unwrap();
        net.conditions = LinkConditions { latency: secs(0.2), ..LinkConditions::lossy(0.3) };
        let peer = net.stander("?Name=Wren");
        let location = net.seat("Wren").location + Vec3::X * distance;
        let teleport = format!(
            "Teleport(in_match: 1, target: (actor: Pawn, seat: 1), location: {location}, yaw: 256)"
        );
        net.command(ron(&teleport.replace('[', "(").replace(']', ")"))).unwrap();
        let is_elsewhere =
            |net: &Network| net.server.status().matches[0].seats[0].location != location;
        assert!(!net.run_until(secs(10.0), is_elsewhere), "seed {seed}");
        let movement = &net[peer].movement;
        assert_eq!((movement.location, movement.facing.yaw), (Some(location), 256));
        assert!(movement.newest - movement.acked.unwrap() < 2.0);
    }
}

#[test]
fn honest_clients_are_never_corrected_at_300_ms_with_bursts_of_loss() {
    // The clients walk straight on at their ground speed, with only a twentieth to spare.
    let mut net = host("movement: (speed_multiple: 1.05, side_margin: 100000)");
    net.conditions =
        LinkConditions { latency: secs(0.3), burst: 12.0, ..LinkConditions::lossy(0.2) };
    let peers = [(); 4].map(|()| net.walker(""));
    for peer in peers {
        net[peer].movement.mode = MoveMode::Steered;
        net[peer].movement.heading = Vec3::X;
    }
    for round in 1..=8 {
        net.stall(peers[0], secs(round.into()));
        net.cut(peers[1], secs(round.into()));
        net.wait(15.0);
    }
    assert_eq!(peers.map(|peer| net[peer].movement.corrections), [0; 4]);
    assert!(net.seats().iter().all(|seat| seat.location.x > 10_000.0));
}
