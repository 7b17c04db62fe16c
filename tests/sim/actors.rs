//! Actors that the host spawns: who sees them, what can be set on them, and calls in both directions.

use furyd::harness::{Reference, ReportedCalls};
use serde_json::{Value as Json, json};

use crate::support::*;

fn two_players() -> (Network, [SocketAddr; 2]) {
    let mut net = host("");
    let peers = ["?Name=Wren", "?Name=Pike"].map(|name| net.stander(name));
    net.wait(0.3);
    (net, peers)
}

fn set(net: &mut Network, target: &str, field: &str, value: &str) -> Result<Reply, CommandError> {
    net.tell(&format!("Set(in_match: 1, target: ({target}), field: {field:?}, value: {value})"))
}

fn client_calls(net: &Network) -> Vec<Json> {
    let calls = net.events.iter().filter_map(|event| match event {
        Event::Match { event: MatchEvent::ClientCall(call), .. } => {
            Some(json!([call.name, call.function, call.arguments]))
        }
        _ => None,
    });
    calls.collect()
}

#[test]
fn who_sees_an_actor_can_change_at_any_time() {
    let (mut net, peers) = two_players();
    let id = net.spawn(r#"class: "PracticeCrate", owner: 1, visible_to: owner"#);
    let is_seen = |net: &Network| peers.map(|peer| of_class(net, peer, "PracticeCrate").is_some());
    assert_eq!(is_seen(&net), [true, false]);
    for (visible_to, due) in [
        ("team(1)", [false, true]),
        ("seats([])", [false; 2]),
        ("everyone", [true; 2]),
        ("seats([1])", [true, false]),
    ] {
        net.tell(&format!("Show(in_match: 1, target: (id: {id}), visible_to: {visible_to})"))
            .unwrap();
        assert_eq!(is_seen(&net), due, "{visible_to}");
    }
}

#[test]
fn an_actor_can_be_held_back_from_each_player_until_that_one_has_loaded() {
    let (mut net, _) = two_players();
    net.spawn(r#"class: "PracticeCrate", visible_to: loaded"#);
    let peer = net.mute("");
    assert!(of_class(&net, peer, "PracticeCrate").is_none());
    net[peer].movement.mode = MoveMode::Standing;
    net.wait(0.3);
    assert!(of_class(&net, peer, "PracticeCrate").is_some());
}

#[test]
fn a_pawn_without_a_seat_walks() {
    let (mut net, [peer, _]) = two_players();
    net.spawn(r#"class: "PracticePawn", location: (400, 400, 30), walks: true"#);
    net.wait(0.5);
    let walker = net[peer].world.actors.values().last().unwrap();
    assert!(walker.location(&net.assets.profile).distance(walker.opened_at) > 150.0);
    assert_eq!(net.seats().len(), 2);
}

#[test]
fn what_a_seat_owns_goes_with_it() {
    let (mut net, peers) = two_players();
    net.spawn(r#"class: "PracticeCrate", owner: 2"#);
    assert!(of_class(&net, peers[0], "PracticeCrate").is_some());
    net.tell("Release(in_match: 1, seat: 2)").unwrap();
    assert_eq!((net[peers[0]].world.actors.len(), net.server.actors(FIRST).unwrap().len()), (4, 4));
}

#[test]
fn a_spawn_that_is_refused_leaves_nothing_behind() {
    let (mut net, _) = two_players();
    for (request, due) in [
        (r#"class: "PracticeCrat""#, "did you mean"),
        (r#"class: "Engine.Pawn""#, "abstract"),
        (r#"class: "PracticeCrate", owner: 9"#, "no seat 9"),
        (r#"class: "PracticeCrate", location: (1e9, 0, 0)"#, "further out"),
        (
            r#"class: "PracticeCrate", properties: {"Weight": 1, "Wieght": 2}"#,
            "did you mean Weight",
        ),
        (r#"class: "PracticeCrate", properties: {"Neighbours": [99]}"#, "no actor 99"),
        (r#"class: "PracticeConsole""#, "needs an `owner`"),
        (r#"class: "PracticeCrate", visible_to: owner"#, "needs an `owner`"),
        (r#"class: "PracticeCrate", visible_to: team(2)"#, "no team 2"),
        (r#"class: "PracticeCrate", visible_to: seats([1, 9])"#, "no seat 9"),
        (r#"class: "PracticeCrate", placed: "Door_0""#, "either"),
    ] {
        let error = net.tell(&format!("Spawn(in_match: 1, request: ({request}))")).unwrap_err();
        assert!(error.to_string().contains(due), "{error}");
    }
    assert_eq!(net.server.actors(FIRST).unwrap().len(), 7);
}

#[test]
fn setting_a_pawns_location_moves_it_for_its_player_too() {
    let (mut net, [owner, other]) = two_players();
    set(&mut net, "actor: Pawn, seat: 1", "Location", "(5000, 0, 30)").unwrap();
    let seen = pawn(&net, other, "Wren").unwrap().location(&net.assets.profile);
    let everywhere = [net.seat("Wren").location, net[owner].movement.location.unwrap(), seen];
    assert_eq!(everywhere, [Vec3::new(5000.0, 0.0, 30.0); 3]);
    for (field, value) in [
        ("Velocity", "(9, 0, 0)"),
        ("RemoteViewPitch", "9"),
        ("Rotation", "(256, 0, 0)"),
        ("Location", "(5e6, 0, 0)"),
    ] {
        assert!(set(&mut net, "actor: Pawn, seat: 1", field, value).is_err(), "{field}");
    }
}

#[test]
fn a_seat_beside_an_actors_number_does_not_change_whose_pawn_moves() {
    let (mut net, _) = two_players();
    set(&mut net, "id: 3, seat: 2", "Location", "(111, 0, 30)").unwrap();
    assert_eq!(["Wren", "Pike"].map(|name| net.seat(name).location.x), [111.0, -1000.0]);
}

#[test]
fn an_actor_that_lives_for_less_than_a_tick_always_delivers_its_call() {
    let (mut net, [peer, _]) = two_players();
    let mut calls = 0;
    for _ in 0..200 {
        let spawned = net.command(ron(r#"Spawn(in_match: 1, request: (class: "PracticeCrate"))"#));
        let target = format!("in_match: 1, target: (id: {})", spawned.unwrap().actor.unwrap());
        net.command(ron(&format!(r#"Call({target}, function: "ClientBreak", arguments: [])"#)))
            .unwrap();
        net.command(ron(&format!("Destroy({target})"))).unwrap();
        net.wait(1.0 / 30.0);
        calls += net.calls(peer).iter().filter(|it| *it == "ClientBreak").count();
    }
    net.wait(1.0);
    assert_eq!(calls + net.calls(peer).len(), 200);
}

#[test]
fn a_burst_of_spawns_waits_for_a_client_that_has_frozen() {
    let mut net = host("");
    let peer = net.start(Options { netspeed: 100_000, ..Options::default() });
    net.until_walking(peer);
    net.stall(peer, secs(5.0));
    (0..900).for_each(|_| {
        drop(net.command(ron(r#"Spawn(in_match: 1, request: (class: "PracticeCrate"))"#)).unwrap())
    });
    net.wait(10.0);
    assert_eq!((net.disconnects(peer), net[peer].world.actors.len()), (vec![], 904));
}

#[test]
fn a_field_that_the_server_drives_keeps_the_hosts_value_until_it_is_handed_back() {
    let (mut net, [peer, _]) = two_players();
    let elapsed = |net: &Network| number(actor(net, peer, MATCH_STATE), "ElapsedTime");
    set(&mut net, "actor: MatchState", "ElapsedTime", "500").unwrap();
    net.wait(10.0);
    assert_eq!(elapsed(&net), Some(500.0));
    set(&mut net, "actor: MatchState", "ElapsedTime", "()").unwrap();
    assert_eq!(elapsed(&net), Some(7.0));
}

#[test]
fn a_call_without_a_seat_goes_to_each_player_on_their_own_actors() {
    let (mut net, peers) = two_players();
    peers.into_iter().for_each(|peer| drop(net.calls(peer)));
    let call = r#"function: "ClientRestart", arguments: ["pawn"]"#;
    net.tell(&format!("Call(in_match: 1, target: (actor: Controller), {call})")).unwrap();
    let (channel, arguments) = (ChannelId(CONTROLLER), vec![Value::of_actor(ChannelId(PAWN))]);
    let due = [ClientEvent::Call { channel, function: "ClientRestart".into(), arguments }];
    peers.into_iter().for_each(|peer| assert_eq!(net[peer].events().collect::<Vec<_>>(), due));
}

#[test]
fn a_call_on_any_other_actor_goes_to_all_who_see_it_or_to_one() {
    let (mut net, [wren, pike]) = two_players();
    let blind = net.stander("");
    let id = net.spawn(r#"class: "PracticeCrate", visible_to: seats([1, 2])"#);
    [wren, pike, blind].into_iter().for_each(|peer| drop(net.calls(peer)));
    for (seat, function) in [("", "ClientBreak"), ("seat: 2", "ClientRattle")] {
        let target = format!("target: (id: {id}, {seat})");
        net.tell(&format!("Call(in_match: 1, {target}, function: {function:?}, arguments: [])"))
            .unwrap();
    }
    let calls = [wren, pike, blind].map(|peer| net.calls(peer).join(" "));
    assert_eq!(calls, ["ClientBreak", "ClientBreak ClientRattle", ""]);
}

#[test]
fn a_client_calls_on_what_it_owns_and_its_references_arrive_as_actors() {
    let (mut net, [peer, _]) = two_players();
    net.server.report_calls(ReportedCalls::AllButMoves);
    net.spawn(r#"class: "PracticeConsole", owner: 1"#);
    let target = net.spawn(r#"class: "PracticeCrate""#);
    let [console, held] =
        ["PracticeConsole", "PracticeCrate"].map(|it| of_class(&net, peer, it).unwrap().0);
    net[peer].call(console, "ServerUse", |_| vec![Value::Int(3), Value::of_actor(held)]);
    // A crate is no pawn, and channel 99 is not open.
    net[peer].call(console, "ServerPoint", |_| vec![Value::of_actor(held)]);
    net[peer]
        .call(console, "ServerPoint", |_| vec![Value::Object(Reference::Actor(ChannelId(99)))]);
    net.wait(0.2);
    let none = json!(["Wren", "ServerPoint", { "At": "" }]);
    let used = json!(["Wren", "ServerUse", { "Slot": 3, "Target": target }]);
    assert_eq!(client_calls(&net), [used, none.clone(), none]);
}

#[test]
fn a_name_travels_both_ways_unless_the_profile_switches_names_off() {
    for has_names in [true, false] {
        let mut net = host_with(&format!("profile: (wire: (names: {has_names}))"));
        let peer = net.stander("?Name=Wren");
        net.server.report_calls(ReportedCalls::AllButMoves);
        let id = net.spawn(r#"class: "PracticeCrate""#);
        assert_eq!(set(&mut net, &format!("id: {id}"), "Label", r#""Box_7""#).is_ok(), has_names);
        let label = of_class(&net, peer, "PracticeCrate").unwrap().1.get("Label").cloned();
        assert_eq!(label.is_some(), has_names);
        net[peer].call_on_controller("ServerCamera", |_| label.into_iter().collect());
        net.wait(0.2);
        let mode = if has_names { json!("Box_7") } else { Json::Null };
        assert_eq!(client_calls(&net), [json!(["Wren", "ServerCamera", { "Mode": mode }])]);
    }
}
