//! Actors that stand in the map, and the USES line that they need.

use crate::support::*;

const DOOR: &str = r#"placed: "Door_0", properties: {"bOpen": true}"#;

/// The packages that USES has named since the client's events were last taken.
fn packages(net: &mut Network, peer: SocketAddr) -> String {
    let lines = net.lines(peer);
    let names = lines.iter().filter_map(|line| line.split("PKG=").nth(1)?.split(' ').next());
    names.collect::<Vec<_>>().join(" ")
}

fn is_door_open(net: &Network, peer: SocketAddr) -> Option<f64> {
    number(of_class(net, peer, "PracticeDoor")?.1, "bOpen")
}

#[test]
fn the_map_joins_uses_last_and_only_in_a_match_that_uses_one_of_its_actors() {
    let mut net = host("seats: 2");
    let early = net.stander("");
    assert_eq!(packages(&mut net, early), "Core Engine GOGame");
    net.spawn(DOOR);
    let (late, elsewhere) = (net.stander(""), net.stander(""));
    assert_eq!(
        [early, late, elsewhere].map(|peer| packages(&mut net, peer)),
        ["Practice_Yard", "Core Engine GOGame Practice_Yard", "Core Engine GOGame"]
    );
    assert_eq!(
        [early, late, elsewhere].map(|peer| is_door_open(&net, peer)),
        [Some(1.0), Some(1.0), None]
    );
    let (_, door) = of_class(&net, late, "PracticeDoor").unwrap();
    assert_eq!((door.opened_at, door.get("Location")), (Vec3::new(0.0, 1800.0, 0.0), None));
}

#[test]
fn without_uses_after_join_only_later_players_get_it() {
    let mut net = host_with("profile: (handshake: (uses_after_join: false))");
    let early = net.stander("");
    net.spawn(DOOR);
    let late = net.stander("");
    net.wait(0.3);
    assert_eq!([early, late].map(|peer| is_door_open(&net, peer)), [None, Some(1.0)]);
}

#[test]
fn hiding_one_keeps_its_channel_and_holds_its_values_back() {
    let mut net = host("");
    let peer = net.stander("");
    let target = format!("in_match: 1, target: (id: {})", net.spawn(DOOR));
    net.tell(&format!("Show({target}, visible_to: seats([]))")).unwrap();
    net.tell(&format!(r#"Set({target}, field: "bOpen", value: false)"#)).unwrap();
    assert_eq!(is_door_open(&net, peer), Some(1.0));
    net.tell(&format!("Show({target}, visible_to: everyone)")).unwrap();
    assert_eq!(is_door_open(&net, peer), Some(0.0));
}

#[test]
fn one_that_was_destroyed_is_taken_out_of_a_later_players_map_too() {
    let mut net = host("");
    net.stander("");
    let id = net.spawn(DOOR);
    net.tell(&format!("Destroy(in_match: 1, target: (id: {id}))")).unwrap();
    let late = net.stander("");
    net.wait(3.0);
    let events: Vec<_> = net[late].events().collect();
    let opened = events.iter().filter_map(|event| match event {
        ClientEvent::Opened { channel, class } if class.ends_with("Door") => Some(*channel),
        _ => None,
    });
    let [channel] = opened.collect::<Vec<_>>()[..] else { panic!("{events:?}") };
    assert!(events.contains(&ClientEvent::Closed { channel }));
    let again = net.tell(&format!("Spawn(in_match: 1, request: ({DOOR}))"));
    assert!(matches!(again, Err(CommandError::Conflict(_))));
}

#[test]
fn a_call_waits_for_the_client_to_take_the_map() {
    let mut net = host("");
    let peer = net.stander("");
    let crate_id = net.spawn(r#"class: "PracticeCrate""#);
    let door =
        net.command(ron(&format!("Spawn(in_match: 1, request: ({DOOR}))"))).unwrap().actor.unwrap();
    net.tell(&format!(r#"Call(in_match: 1, target: (id: {crate_id}), function: "ClientBreak", arguments: [{door}])"#)).unwrap();
    let due = Value::of_actor(of_class(&net, peer, "PracticeDoor").unwrap().0);
    let names_door =
        |it| matches!(it, ClientEvent::Call { arguments, .. } if arguments.first() == Some(&due));
    assert!(net[peer].events().any(names_door));
}

#[test]
fn one_outlasts_its_owner() {
    let mut net = host("");
    let (peer, _) = (net.stander(""), net.stander(""));
    net.spawn(&format!("{DOOR}, owner: 2"));
    net.tell("Release(in_match: 1, seat: 2)").unwrap();
    let door = net.server.actors(FIRST).unwrap().pop().unwrap();
    assert_eq!((door.owner, is_door_open(&net, peer)), (None, Some(1.0)));
}
