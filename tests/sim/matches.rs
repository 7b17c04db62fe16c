//! Many matches on one port: who sits where, on which map and in which team.

use crate::support::*;

const ROTATION: &str = r#"seats: 2, rotation: [(map: "Practice_Yard"), (map: "Practice_Duel")]"#;

fn maps(net: &Network) -> Vec<String> {
    net.server.status().matches.into_iter().map(|game| game.map).collect()
}

#[test]
fn walk_ins_fill_matches_in_turn_until_the_server_is_full() {
    let mut net = host("seats: 2, max_matches: 2");
    let peers = ["A", "B", "C", "D"].map(|name| net.walker(&format!("?Name={name}")));
    assert_eq!(["A", "B", "C", "D"].map(|name| net.seat(name).in_match), [1, 1, 2, 2]);
    assert_eq!(net.refusal(""), "FULL: the server is full");
    assert_eq!(["B", "C"].map(|name| pawn(&net, peers[0], name).is_some()), [true, false]);
}

#[test]
fn a_walk_in_takes_the_oldest_free_seat_in_a_match_that_is_not_over() {
    let mut net = host("seats: 2, grace_seconds: 0");
    let peers = [(); 3].map(|()| net.walker(""));
    net.wait(4.0);
    net.quit(peers[0]);
    let late = net.walker("?Name=Late");
    assert_eq!((net.seat("Late").in_match, net.phase()), (1, "live"));
    net.quit(late);
    net.command(AdminCommand::End { in_match: FIRST }).unwrap();
    net.walker("?Name=Later");
    assert_eq!(net.seat("Later").in_match, 2);
}

#[test]
fn new_matches_take_the_rotation_in_turn() {
    let mut net = host(ROTATION);
    (0..5).for_each(|_| _ = net.walker(""));
    assert_eq!(maps(&net), ["Practice_Yard", "Practice_Duel", "Practice_Yard"]);
}

#[test]
fn a_client_can_ask_for_a_map() {
    let mut net = host(ROTATION);
    net.walker("");
    net.walker("?Map=practice_duel?Mode=PracticeGame");
    assert_eq!(maps(&net), ["Practice_Yard", "Practice_Duel"]);
    let reason = net.refusal("?Map=Elsewhere");
    assert!(reason.starts_with("NOMAP") && reason.contains("Practice_Duel"), "{reason}");
}

#[test]
fn teams_are_balanced_and_a_group_stays_together() {
    let mut net = host("");
    for url in ["?Group=owls", "", "?Group=owls", "?Group=owls", "", "", "", ""] {
        net.walker(url);
    }
    let teams: Vec<_> = net.seats().iter().map(|seat| seat.team).collect();
    assert_eq!(teams, [0, 1, 0, 0, 1, 1, 0, 1]);
}

#[test]
fn a_friend_joins_the_groups_match_and_not_the_oldest() {
    let mut net = host("seats: 2, grace_seconds: 0");
    let (first, _, _) = (net.walker(""), net.walker(""), net.walker("?Group=7"));
    net.quit(first);
    net.walker("?Name=Friend?Group=7");
    assert_eq!(net.seat("Friend").in_match, 2);
}

#[test]
fn with_more_players_than_starts_no_spot_is_used_twice() {
    let mut net = host("seats: 64");
    for _ in 0..64 {
        net.start(options("", MoveMode::NoCalls));
    }
    net.wait(0.3);
    let mut spots: Vec<_> =
        net.seats().iter().map(|seat| whole_units(seat.location).to_array()).collect();
    spots.sort_unstable();
    spots.dedup();
    assert_eq!(spots.len(), 64);
    assert!(setup_error(r#"config: (map: "Practice_Duel", seats: 12)"#).contains("1 to 11 seats"));
}

#[test]
fn pawns_can_spawn_on_path_nodes() {
    let mut net = host("spawn: PathNodes");
    net.stander("?Name=Wren");
    assert_eq!(net.seat("Wren").location, Vec3::new(-800.0, -1600.0, 30.0));
}
