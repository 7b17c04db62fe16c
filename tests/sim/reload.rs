//! Replacing the settings of a running server.

use crate::support::*;

const TITLED: &str =
    r#"profile: (more_fields: [(on: PlayerInfo, name: "Title", value: Fixed("Sir"))])"#;

/// Returns the matches that keep their old settings, and the keys by when they take effect.
fn reload(net: &mut Network, sources: &str, at_once: bool) -> (Vec<u32>, [String; 4]) {
    let reloaded = net
        .tell(&format!("Reload(sources: ({sources}), at_once: {at_once})"))
        .unwrap()
        .reloaded
        .unwrap();
    let keys = &reloaded.changes;
    let keys =
        [&keys.now, &keys.next_connection, &keys.next_match, &keys.restart].map(|it| it.join(" "));
    (
        reloaded.matches_waiting.iter().chain(&reloaded.matches_retired).map(|it| it.0).collect(),
        keys,
    )
}

fn title(net: &Network, peer: SocketAddr, name: &str) -> Option<String> {
    info(net, peer, name).get("Title").map(|it| it.text().into())
}

#[test]
fn each_key_is_listed_by_when_it_takes_effect() {
    let mut net = host("");
    let peer = net.walker("");
    let config = r#"config: (server_name: "New", tick_rate: 10, bots: 2, limits: (max_netspeed: 9000, string_length: 99))"#;
    let profile = r#"profile: (wire: (channels: 64), handshake: (name_option: "Nick"))"#;
    let (waiting, keys) = reload(&mut net, &format!("{config}, {profile}"), false);
    let due = [
        "limits.string_length server_name",
        "limits.max_netspeed handshake.name_option",
        "bots",
        "tick_rate wire.channels",
    ];
    assert_eq!((waiting, keys), (vec![], due.map(String::from)));
    assert_eq!(actor(&net, peer, MATCH_STATE).get("ServerName").unwrap().text(), "New");
    assert_eq!(
        (net.server.settings().config.tick_rate, net.server.settings().profile.wire.channels),
        (30, 1023)
    );
    net.walker("?Nick=Wren");
    assert_eq!((net.seat("Wren").in_match, net.disconnects(peer)), (1, vec![]));
}

#[test]
fn bad_settings_change_nothing() {
    let mut net = host("");
    let error = net
        .tell(r#"Reload(sources: (config: (server_name: "New", seats: 0)), at_once: true)"#)
        .unwrap_err();
    assert!(error.to_string().contains("seats"), "{error}");
    assert_eq!(net.server.status().name, "furyd");
}

#[test]
fn a_match_with_a_walker_keeps_its_profile_until_it_is_empty() {
    let mut net = host("");
    let wren = net.walker("?Name=Wren");
    assert_eq!(reload(&mut net, TITLED, false).0, [1]);
    assert_eq!(
        (reload(&mut net, "", false).0, reload(&mut net, TITLED, false).0),
        (vec![], vec![1])
    );
    let pike = net.walker("?Name=Pike");
    assert_eq!((net.seat("Pike").in_match, title(&net, pike, "Pike")), (1, None));
    [wren, pike].into_iter().for_each(|peer| net.quit(peer));
    net.join_from(next_port(wren), options("?Name=Wren", MoveMode::Standing));
    net.until_walking(next_port(wren));
    assert_eq!(
        (net.seat("Wren").id, title(&net, next_port(wren), "Wren")),
        (1, Some("Sir".into()))
    );
}

#[test]
fn at_once_everyone_is_sent_afresh_where_they_stand_even_under_loss() {
    let mut net = host("bots: 1");
    let peers = [net.stander("?Name=Wren"), net.stander("?Name=Pike")];
    net.tell(
        "Teleport(in_match: 1, target: (actor: Pawn, seat: 1), location: (5, 6, 7), yaw: None)",
    )
    .unwrap();
    net.spawn(r#"class: "PracticeCrate""#);
    net.conditions = LinkConditions::lossy(0.3);
    for round in 0..12 {
        assert_eq!(reload(&mut net, if round % 2 == 0 { "" } else { TITLED }, true).0, [0; 0]);
    }
    net.wait(15.0);
    for peer in peers {
        assert!(
            net[peer].is_walking() && of_class(&net, peer, "PracticeCrate").is_none(),
            "{:?}",
            net[peer].state()
        );
        assert_eq!(
            (net[peer].world.actors.len(), title(&net, peer, "Wren")),
            (8, Some("Sir".into()))
        );
    }
    assert_eq!(net.seat("Wren").location, Vec3::new(5.0, 6.0, 7.0));
    assert_eq!(net.server.counters().joins, 2);
}

#[test]
fn a_match_whose_map_has_left_the_rotation_plays_on_without_newcomers() {
    let mut net = host("");
    let wren = net.walker("?Name=Wren");
    assert_eq!(reload(&mut net, r#"config: (map: "Practice_Duel")"#, true).0, [1]);
    net.walker("?Name=Pike");
    let maps: Vec<_> = net.server.status().matches.into_iter().map(|it| it.map).collect();
    assert_eq!(
        (maps, net.disconnects(wren)),
        (vec!["Practice_Yard".into(), "Practice_Duel".into()], vec![])
    );
}

#[test]
fn other_packages_and_placed_actors_wait_even_at_once() {
    let mut net = host("");
    let peer = net.walker("");
    assert_eq!(reload(&mut net, r#"profile: (packages: ["Engine", "GOGame"])"#, true).0, [1]);
    net.spawn(r#"placed: "Door_0""#);
    assert_eq!(reload(&mut net, TITLED, true).0, [1]);
    assert!(net[peer].is_walking() && of_class(&net, peer, "PracticeDoor").is_some());
}
