//! Players see each other, and end at the true values whatever was lost.

use std::collections::BTreeMap;

use furyd::harness::audit::{BudgetAudit, disagreement};

use crate::support::*;

#[track_caller]
fn halt_and_converge(net: &mut Network, seconds: f64) {
    let peers: Vec<_> = net.clients().map(|(peer, _)| peer).collect();
    peers.into_iter().for_each(|peer| net[peer].movement.mode = MoveMode::Standing);
    let end = net.now() + secs(seconds);
    while let Some(difference) = disagreement(net) {
        assert!(net.now() < end, "{difference}");
        net.wait(0.5);
    }
}

#[test]
fn another_player_is_a_simulated_proxy_without_a_controller() {
    let mut net = host("");
    let (watcher, _) = (net.stander("?Name=Wren"), net.walker("?Name=Kestrel"));
    net.wait(2.5);
    let truth = net.seat("Kestrel").location;
    let (other, info) = (pawn(&net, watcher, "Kestrel").unwrap(), info(&net, watcher, "Kestrel"));
    assert!((other.location(&net.assets.profile) - truth).length() < 30.0);
    let speed = other.get("Velocity").unwrap().vector().as_vec3().length();
    assert!((420.0..460.0).contains(&speed), "{speed}");
    let fields = ["Role", "RemoteRole", "Health", "Controller"].map(|it| number(other, it));
    assert_eq!(fields, [Some(1.0), Some(3.0), Some(100.0), None]);
    assert_eq!((number(info, "Score"), number(info, "bBot")), (Some(0.0), Some(0.0)));
    assert!((2.0..10.0).contains(&number(info, "Ping").unwrap()));
    assert_eq!(net[watcher].world.actors.len(), 6);
}

#[test]
fn a_reserved_pawn_is_seen_before_its_player_arrives() {
    let mut net = host(r#"reservations: [(name: "Late", session_key: "k")]"#);
    let (watcher, truth) = (net.stander(""), net.seat("Late").location);
    assert_eq!(pawn(&net, watcher, "Late").unwrap().opened_at, truth);
}

#[test]
fn only_changes_are_sent() {
    let mut net = host("");
    let peers = [(); 8].map(|()| net.mute(""));
    net.wait(5.0);
    let before = net.server.counters().clone();
    net.wait(5.0);
    let after = net.server.counters();
    let mean = (after.bytes_out - before.bytes_out) / (after.datagrams_out - before.datagrams_out);
    assert!(mean <= 5, "{mean} bytes a datagram, where an ack takes 4");
    assert_eq!(net[peers[0]].world.actors.len(), 18);
}

#[test]
fn sixty_four_players_converge_under_25_percent_loss() {
    let mut net = host("seats: 64");
    let audit = BudgetAudit::attach(&mut net);
    net.conditions = LinkConditions::lossy(0.25);
    let peers = [(); 64].map(|()| net.join(""));
    audit.borrow_mut().netspeeds.extend(peers.map(|peer| (peer, 15_000)));
    net.wait(10.0);
    assert!(disagreement(&net).is_some(), "walking players are never quite where they are seen");
    halt_and_converge(&mut net, 10.0);
    assert!(
        net.clients().all(|(_, it)| it.world.actors.len() == 130 && it.movement.corrections == 0)
    );
    assert_eq!(audit.borrow().breach, None);
}

#[test]
fn a_watcher_stays_true_while_two_thousand_come_and_go() {
    let mut net = host("seats: 64, grace_seconds: 0");
    net.conditions = LinkConditions { loss: 0.05, jitter: secs(0.02), ..LinkConditions::PERFECT };
    let watcher = net.stander("");
    let mut openings = BTreeMap::<u16, u32>::new();
    for _ in 0..250 {
        let visitors = [(); 8].map(|()| net.join(""));
        for peer in visitors {
            net.until_walking(peer);
            net[peer].leave();
        }
        assert!(net.run_until(secs(5.0), |net| net[watcher].world.actors.len() == 4));
        visitors.into_iter().for_each(|peer| drop(net.vanish(peer)));
        for event in net[watcher].events() {
            if let ClientEvent::Opened { channel, .. } = event {
                *openings.entry(channel.0).or_default() += 1;
            }
        }
    }
    assert_eq!((openings.values().sum::<u32>(), openings.len()), (4 + 2 * 2000, 1021));
    assert_eq!(openings.get(&511), None);
    net.walker("");
    halt_and_converge(&mut net, 3.0);
    assert_eq!(*net[watcher].state(), State::Joined);
}

#[test]
fn a_late_joiner_gets_into_a_full_busy_match_quickly() {
    let mut net = host("seats: 64");
    let crowd = [(); 63].map(|()| net.join(""));
    net.wait(4.0);
    assert_eq!(net.phase(), "live");
    net.conditions = LinkConditions::lossy(0.05);
    let late = net.join("");
    crowd.into_iter().for_each(|peer| assert!(net[peer].say("hello", false)));
    assert!(net.run_until(secs(2.0), |net| net[late].is_walking()));
    assert!(
        net.run_until(secs(3.0), |net| net[late].world.players(&net.assets.profile).count() == 64)
    );
    assert_eq!(number(actor(&net, late, MATCH_STATE), "bMatchHasBegun"), Some(1.0));
    halt_and_converge(&mut net, 5.0);
}
