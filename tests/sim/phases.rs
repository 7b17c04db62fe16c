//! Each change of phase, and each time-out that leads to one.

use furyd::harness::MatchEvent;

use crate::support::*;

fn reserve(net: &mut Network) {
    net.command(ron(
        r#"Reserve(party: [(name: "Late", session_key: "k")], placement: (), standing: false)"#,
    ))
    .unwrap();
}

/// The phase holds until `seconds` from now, and then turns into the next.
#[track_caller]
fn turns(net: &mut Network, from: &str, seconds: f64, to: &str) {
    net.wait(seconds - 0.5);
    assert_eq!(net.phase(), from);
    net.wait(1.0);
    assert_eq!(net.phase(), to);
}

#[test]
fn a_match_runs_through_every_phase_and_round_again_on_the_same_connections() {
    let mut net = host("time_limit_seconds: 20, intermission_seconds: 5");
    let (first, _) = (net.walker(""), net.walker(""));
    let state = |net: &Network| {
        ["bMatchHasBegun", "bMatchIsOver", "ElapsedTime", "RemainingTime"]
            .map(|field| number(actor(net, first, MATCH_STATE), field).unwrap() as u32)
    };
    assert_eq!(state(&net), [0, 0, 0, 20]);
    turns(&mut net, "countdown", 3.0, "live");
    net.wait(7.0);
    assert_eq!(state(&net), [1, 0, 7, 13]);
    turns(&mut net, "live", 12.5, "over");
    assert_eq!(state(&net), [1, 1, 20, 0]);
    turns(&mut net, "over", 4.5, "countdown");
    assert_eq!(state(&net), [0, 0, 0, 20]);
    turns(&mut net, "countdown", 2.6, "live");
    assert_eq!((net.server.status().matches[0].round, net.server.counters().joins), (2, 2));
}

#[test]
fn a_lone_player_may_stay_and_walk() {
    let mut net = host("");
    let peer = net.walker("");
    net.wait(1000.0);
    assert_eq!((net.phase(), net[peer].state()), ("waiting", &State::Joined));
    assert!(net[peer].movement.acked.unwrap() > 999.0);
}

#[test]
fn a_slow_loader_holds_the_countdown_up_only_so_long() {
    for slow in
        [options("", MoveMode::NoCalls), Options { load_time: secs(99.0), ..Options::default() }]
    {
        let mut net = host("wait_seconds: 10");
        net.walker("");
        net.start(slow);
        turns(&mut net, "waiting", 10.0, "countdown");
    }
}

#[test]
fn a_call_that_the_profile_names_replaces_the_first_move_as_loaded() {
    let mut net = host_with(
        r#"config: (bots: 1), profile: (more_requests: [(name: "ServerShortTimeout", means: Loaded)])"#,
    );
    // This client has the usual profile, so it makes no such call by itself.
    let peer = net.fresh_address();
    net.assets = furyd::harness::ClientAssets::new(
        furyd::harness::Profile::embedded().clone(),
        net.assets.catalog.clone(),
    );
    net.join_from(peer, options("", MoveMode::Circling));
    net.until_walking(peer);
    net.wait(5.0);
    assert_eq!(net.phase(), "waiting");
    net[peer].call_on_controller("ServerShortTimeout", |_| vec![]);
    net.wait(0.2);
    assert_eq!(net.phase(), "countdown");
}

#[test]
fn an_unclaimed_reservation_is_released_and_the_match_goes_on() {
    let mut net = host("claim_seconds: 10");
    reserve(&mut net);
    let (watcher, _) = (net.walker(""), net.walker(""));
    turns(&mut net, "waiting", 9.7, "countdown");
    let released = Event::Match { id: FIRST, event: MatchEvent::Released { name: "Late".into() } };
    assert!(net.events.contains(&released) && pawn(&net, watcher, "Late").is_none());
    assert_eq!(net.refusal("?SessionKey=k"), "WRONGSID");
}

#[test]
fn a_reservation_from_the_config_never_expires() {
    let mut net = host(r#"claim_seconds: 1, wait_seconds: 10, reservations: [(session_key: "k")]"#);
    net.wait(1000.0);
    (0..2).for_each(|_| _ = net.walker(""));
    turns(&mut net, "waiting", 9.8, "countdown");
    net.walker("?SessionKey=k");
}

#[test]
fn a_countdown_stops_when_one_player_is_left() {
    let mut net = host("grace_seconds: 0");
    let (_, second) = (net.walker(""), net.walker(""));
    assert_eq!(net.phase(), "countdown");
    net.quit(second);
    net.wait(5.0);
    assert_eq!(net.phase(), "waiting");
}

#[test]
fn a_match_closes_with_its_last_person_or_reservation() {
    let mut net = host("grace_seconds: 10, claim_seconds: 5, bots: 2");
    reserve(&mut net);
    turns(&mut net, "waiting", 5.0, "closed");
    let peer = net.walker("");
    net.wait(4.0);
    net.quit(peer);
    turns(&mut net, "live", 10.0, "closed");
}

#[test]
fn the_combat_state_waits_for_an_appearance_and_a_weapon() {
    for (pawn, due) in [
        (r#""Outfit": (Face: 1)"#, None),
        (r#""Weapon": "UAR""#, None),
        (r#""Outfit": (Face: 1), "Weapon": "UAR""#, Some(1.0)),
    ] {
        let mut net = host_with(&format!("avatars: (everyone: (pawn: {{{pawn}}}))"));
        let peer = net.walker("?Name=Wren");
        net.command(AdminCommand::Start { in_match: FIRST }).unwrap();
        net.wait(0.2);
        assert_eq!(number(info(&net, peer, "Wren"), "Stance"), due, "{pawn}");
    }
}

#[test]
fn the_combat_state_is_set_while_the_match_is_live() {
    let mut net =
        host_with(r#"avatars: (everyone: (pawn: {"Outfit": (Face: 1), "Weapon": "UAR"}))"#);
    let peer = net.walker("?Name=Wren");
    let mut stances = vec![number(info(&net, peer, "Wren"), "Stance")];
    net.command(AdminCommand::Start { in_match: FIRST }).unwrap();
    net.walker("?Name=Late");
    net.wait(1.0);
    stances.extend(["Wren", "Late"].map(|name| number(info(&net, peer, name), "Stance")));
    net.command(AdminCommand::End { in_match: FIRST }).unwrap();
    net.wait(0.2);
    stances.push(number(info(&net, peer, "Wren"), "Stance"));
    assert_eq!(stances, [None, Some(1.0), Some(1.0), Some(0.0)]);
}
