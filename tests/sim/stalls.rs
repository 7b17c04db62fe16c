//! Each way of getting stuck gets its own diagnosis, once.

use furyd::harness::{Diagnosis, Stage};

use crate::support::*;

const CLASS: &str = "GOGame.PracticeController";

fn diagnoses(net: &Network) -> Vec<Diagnosis> {
    let diagnoses = net.events.iter().filter_map(|event| match event {
        Event::Connection(ConnectionEvent::Diagnosed { diagnosis, .. }) => Some(diagnosis.clone()),
        _ => None,
    });
    diagnoses.collect()
}

/// The diagnoses of a client that `act`s twice and otherwise plays well.
fn after(sources: &str, act: impl Fn(&mut Network, SocketAddr)) -> Vec<Diagnosis> {
    let mut net = host_with(sources);
    let peer = net.walker("");
    (0..2).for_each(|_| act(&mut net, peer));
    net.wait(30.0);
    assert_eq!(net.disconnects(peer), []);
    diagnoses(&net)
}

#[test]
fn a_healthy_client_gets_none_even_on_a_bad_link() {
    assert_eq!(after("", |net, _| net.conditions = LinkConditions::lossy(0.3)), []);
}

#[test]
fn hanging_up_after_uses_names_the_package() {
    let mut net = host("");
    let mut client = LineClient::login(&mut net, "?Practice");
    client.say(&mut net, &format!("HAVE VERSIONID={:040} GEN=1", 1));
    net.wait(200.0);
    assert_eq!(
        diagnoses(&net),
        [Diagnosis::HungUpOnUses {
            package: "Engine".into(),
            others: vec!["Core".into(), "GOGame".into()]
        }]
    );
}

#[test]
fn a_join_with_a_have_missing_is_reported_at_once_and_goes_on() {
    let mut net = host("");
    let mut client = LineClient::login(&mut net, "?Practice");
    [1, 3].iter().for_each(|id| client.say(&mut net, &format!("HAVE VERSIONID={id:040} GEN=1")));
    client.say(&mut net, "JOIN");
    let [diagnosis] = &diagnoses(&net)[..] else { panic!("{:?}", diagnoses(&net)) };
    assert!(diagnosis.to_string().ends_with(r#"(packages: ["Core", "GOGame"])"#), "{diagnosis}");
    assert_eq!(net.server.counters().joins, 1);
}

#[test]
fn silence_while_loading_is_no_fault_before_have_or_after_join() {
    let mut net = host("");
    let mut client = LineClient::login(&mut net, "?Practice");
    net.wait(30.0);
    assert_eq!(net.server.status().connections[0].stage, Stage::Hello);
    (1..=3).for_each(|id| client.say(&mut net, &format!("HAVE VERSIONID={id:040} GEN=1")));
    net.wait(30.0);
    assert_eq!(net.server.status().connections[0].stage, Stage::Loading);
    client.say(&mut net, "JOIN");
    net.wait(30.0);
    client.listen(&mut net, 2.0);
    assert_eq!(
        (diagnoses(&net), net.server.status().connections[0].stage),
        (vec![], Stage::Joined)
    );
}

#[test]
fn acks_but_no_login() {
    let mut net = host("");
    let mut client = LineClient::new(&mut net);
    client.say(&mut net, HELLO);
    client.listen(&mut net, 1.0);
    for id in 100..140 {
        net.inject(client.peer, &(id | 1u16 << 14).to_le_bytes());
        net.wait(0.2);
    }
    assert_eq!(diagnoses(&net), [Diagnosis::NoLogin]);
}

#[test]
fn moves_that_stop_until_they_come_again() {
    let mut net = host("");
    let peer = net.walker("");
    net[peer].movement.mode = MoveMode::NoCalls;
    net.wait(30.0);
    assert_eq!(diagnoses(&net), [Diagnosis::StoppedMoving]);
    net[peer].movement.mode = MoveMode::Standing;
    net.wait(1.0);
    assert_eq!(net.server.status().connections[0].diagnosis, None);
}

#[test]
fn leaving_before_the_first_move() {
    let mut net = host("");
    let peer = net.mute("");
    net.quit(peer);
    assert_eq!(diagnoses(&net), [Diagnosis::LeftBeforeMoving]);
}

#[test]
fn leaving_while_loading() {
    let mut net = host("");
    let peer = net.start(Options { load_time: secs(60.0), ..Options::default() });
    net.wait(10.0);
    net.quit(peer);
    assert_eq!(diagnoses(&net), [Diagnosis::NeverJoined]);
}

#[test]
fn join_but_no_call() {
    let mut net = host("");
    net.mute("");
    net.wait(60.0);
    assert_eq!(diagnoses(&net), [Diagnosis::NoControllerCall]);
}

#[test]
fn spectator_calls_after_client_restart() {
    let mut net = host("");
    let peer = net.mute("");
    for _ in 0..60 {
        net[peer].call_on_controller("ServerSetSpectatorLocation", |_| vec![]);
        net.wait(0.5);
    }
    assert_eq!(diagnoses(&net), [Diagnosis::StillSpectating]);
    assert_eq!(net.server.status().connections[0].stage, Stage::Joined);
    assert_eq!(net.server.counters().calls_unhandled["ServerSetSpectatorLocation"], 60);
}

#[test]
fn a_call_but_no_moves_until_they_come() {
    let mut net = host("");
    let peer = net.mute("");
    net[peer].call_on_controller("ServerShortTimeout", |_| vec![]);
    net.wait(30.0);
    assert_eq!(diagnoses(&net), [Diagnosis::NoMoves]);
    assert_eq!(net.server.status().connections[0].stage, Stage::Possessed);
    net[peer].movement.mode = MoveMode::Standing;
    net.until_walking(peer);
    assert_eq!(net.server.status().connections[0].diagnosis, None);
}

#[test]
fn only_dual_moves() {
    let mut net = host_with(r#"profile: (off: ["ClientAckGoodMove"])"#);
    net.join("");
    net.wait(30.0);
    assert_eq!(diagnoses(&net), [Diagnosis::OnlyDualMoves]);
}

#[test]
fn closing_an_actor_channel_names_the_class() {
    let close = BunchHeader { close: true, ..BunchHeader::on(ChannelId(INFO)) };
    let given = after("", |net, peer| _ = net[peer].link.send(close, &BitWriter::default()));
    assert_eq!(given, [Diagnosis::ClosedChannel { class: "GOGame.PracticeInfo".into() }]);
}

#[test]
fn sending_but_never_acking() {
    for is_from_the_start in [true, false] {
        let mut net = host("");
        let peer = if is_from_the_start { net.join("") } else { net.walker("") };
        net.cut_one_way(peer, Direction::ToClient, secs(60.0));
        net.wait(9.0);
        assert_eq!(diagnoses(&net).last(), Some(&Diagnosis::NeverAcks), "{is_from_the_start}");
    }
}

#[test]
fn a_change_of_port() {
    let mut net = host("");
    let peer = net.walker("");
    net.move_client(peer, next_port(peer));
    net.wait(60.0);
    assert_eq!(diagnoses(&net), [Diagnosis::PortChanged { to: next_port(peer) }]);
}

#[test]
fn a_change_of_address_is_reported_as_a_stray() {
    let mut net = host("");
    let (peer, to) = (net.walker(""), net.fresh_address());
    net.move_client(peer, to);
    net.wait(20.0);
    assert_eq!(net.events.iter().filter(|it| **it == Event::Stray { peer: to }).count(), 1);
}

#[test]
fn a_server_to_client_handle() {
    let given =
        after("", |net, peer| assert!(net[peer].call_on_controller("ClientRestart", |_| vec![])));
    let what = "the server-to-client function ClientRestart".into();
    assert_eq!(given, [Diagnosis::WrongHandle { class: CLASS.into(), handle: 10, what }]);
}

#[test]
fn a_handle_out_of_range() {
    let numbering = r#"profile: (numbering: (indexes_by_net_objects: false,
        open_with_default_object: true, overrides_take_handles: false, spare_handles: 0,
        fixed_width_handles: true, initial_rotation: "bNetInitialRotation"))"#;
    let mut bits = BitWriter::default();
    bits.bits(31, 5);
    let given = after(numbering, |net, peer| net.forge(peer, CONTROLLER, bits.clone()));
    let what = "out of range".into();
    assert_eq!(given, [Diagnosis::WrongHandle { class: CLASS.into(), handle: 31, what }]);
}

#[test]
fn a_bunch_that_ends_mid_field() {
    let given = after("", |net, peer| {
        let mut bits = handle_of(net, peer, CONTROLLER, "ServerMove");
        bits.bits(1, 9);
        net.forge(peer, CONTROLLER, bits);
    });
    assert_eq!(
        given,
        [Diagnosis::EndsMidField { class: CLASS.into(), field: "ServerMove".into() }]
    );
}

#[test]
fn a_call_with_a_name_in_it_is_counted_and_is_no_stall() {
    let given = after("", |net, peer| {
        let mut bits = handle_of(net, peer, CONTROLLER, "ServerCamera");
        let before = net.server.counters().payloads_unreadable;
        bits.bits(0x1235, 20);
        net.forge(peer, CONTROLLER, bits);
        assert_eq!(
            (net.server.counters().payloads_unreadable - before, net[peer].link.unacked()),
            (1, 0)
        );
    });
    assert_eq!(given, []);
}
