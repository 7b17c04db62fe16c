//! Bots keep a player company and give way to people.

use crate::support::*;

fn bots(net: &mut Network) -> usize {
    net.seats().iter().filter(|seat| seat.control == "bot").count()
}

#[test]
fn bots_are_flagged_count_as_loaded_and_come_only_with_a_person() {
    let mut net = host(r#"bots: 2, reservations: [(session_key: "k")]"#);
    net.wait(1.0);
    assert_eq!(bots(&mut net), 0);
    let peer = net.stander("?SessionKey=k");
    net.wait(4.0);
    assert_eq!((bots(&mut net), net.phase()), (2, "live"));
    assert_eq!(number(info(&net, peer, "Ash"), "bBot"), Some(1.0));
}

#[test]
fn bots_walk_short_level_hops() {
    let mut net = host("bots: 7");
    let peer = net.stander("");
    net.wait(1.0);
    let place = |net: &Network| pawn(net, peer, "Ash").unwrap().location(&net.assets.profile);
    let (mut before, mut walked) = (place(&net), 0.0);
    for _ in 0..600 {
        net.wait(0.1);
        // One node of the yard stands 200 above the rest.
        assert!(net.seats().iter().all(|seat| seat.location.z == 30.0));
        let step = (place(&net) - std::mem::replace(&mut before, place(&net))).length();
        assert!(step < 44.0, "faster than its ground speed: {step}");
        walked += step;
    }
    assert!(walked > 15_000.0, "{walked}");
}

#[test]
fn a_bot_gives_way_to_a_person_and_returns_afterwards() {
    let mut net = host("seats: 2, bots: 3, grace_seconds: 0");
    net.walker("");
    assert_eq!(bots(&mut net), 1);
    let second = net.walker("?Name=Wren");
    assert_eq!((bots(&mut net), net.seat("Wren").in_match), (0, 1));
    net.quit(second);
    assert_eq!(bots(&mut net), 1);
}

#[test]
fn bots_follow_the_paths_where_there_are_any_and_keep_out_of_dead_ends() {
    let mut game = furyd::harness::practice_game();
    // A one-way triangle with long sides and a slope, and a way out of it from which none leads back.
    let points = "[(at: (0, 0, 0)), (at: (3000, 0, 500)), (at: (0, 3000, 0)), (at: (-300, 0, 0))]";
    let paths = [(0, 1), (1, 2), (2, 0), (0, 3), (0, 99)]
        .map(|(from, to)| format!("(from: {from}, to: {to}, distance: 1)"));
    let level = format!(
        "(starts: [(at: (-900, 0, 0))], path_nodes: {points}, path_points: {points}, paths: [{}])",
        paths.join(",")
    );
    game.maps.insert("Triangle".into(), ron(&level));
    let config = ron(r#"(map: "Triangle", mode: "PracticeGame", seats: 2, bots: 1)"#);
    let mut net =
        Network::new(Sources { config, game: Some(game), ..Sources::default() }, 1).unwrap();
    net.stander("");
    let mut sides = Vec::new();
    for _ in 0..700 {
        net.wait(0.1);
        let at = net.seat("Ash").location;
        let side =
            [at.y.abs() < 0.1 && at.x >= 0.0, (at.x + at.y - 3000.0).abs() < 0.1, at.x.abs() < 0.1]
                .iter()
                .position(|&it| it);
        sides.push(side.unwrap_or_else(|| panic!("{at}")));
    }
    sides.dedup();
    assert_eq!(sides[..6], [0, 1, 2, 0, 1, 2].map(|turn| (sides[0] + turn) % 3));
}
