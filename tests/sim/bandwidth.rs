//! NETSPEED, and who goes first when not everything fits.

use std::cell::Cell;
use std::rc::Rc;

use crate::support::*;

/// A client that stands among 63 bots, once it has been sent all of them.
fn among_bots(netspeed: u32, limits: &str) -> (Network, SocketAddr) {
    let mut net = host(&format!("seats: 64, bots: 63, limits: ({limits})"));
    let peer = net.start(Options { netspeed, ..options("?Name=Wren", MoveMode::Standing) });
    let has_all = |net: &Network| net[peer].world.players(&net.assets.profile).count() == 64;
    assert!(net.run_until(secs(20.0), has_all));
    (net, peer)
}

#[test]
fn netspeed_is_clamped_filled_and_never_exceeded() {
    for (asked, due) in [(0, 2500), (6000, 6000), (u32::MAX, 9000)] {
        let (mut net, _) = among_bots(asked, "max_netspeed: 9000");
        let total = Rc::new(Cell::new(0));
        let shared = total.clone();
        net.set_tap(move |_, observation| {
            if let Observation::Datagram { direction: Direction::ToClient, bytes, .. } = observation
            {
                shared.set(shared.get() + bytes.len() + 28);
            }
        });
        net.wait(10.0);
        assert!((due * 9..=due * 10 + 600).contains(&total.get()), "{asked}: {total:?}");
    }
}

#[test]
fn near_pawns_go_first_and_none_starves() {
    let (mut net, peer) = among_bots(2500, "");
    let places = |net: &Network| -> Vec<Vec3> {
        let others = net[peer].world.players(&net.assets.profile).filter(|it| it.0 != "Wren");
        others.map(|it| it.2.location(&net.assets.profile)).collect()
    };
    let (here, mut before) = (net.seat("Wren").location, places(&net));
    // For near and far pawns: the samples, and those in which an update had come.
    let (mut tallies, mut updates) = ([[0.0; 2]; 2], [0; 63]);
    for _ in 0..200 {
        net.wait(0.1);
        let now = places(&net);
        for (bot, (now, before)) in now.iter().zip(&before).enumerate() {
            let tally = &mut tallies[usize::from((*now - here).length() > 1300.0)];
            *tally = [tally[0] + 1.0, tally[1] + f32::from(now != before)];
            updates[bot] += u32::from(now != before);
        }
        before = now;
        assert!(
            net[peer].movement.newest - net[peer].movement.acked.unwrap() < 0.3,
            "move acks starve"
        );
    }
    let [near, far] = tallies.map(|[samples, updated]| updated / samples);
    assert!(near > far * 1.2, "{near} {far}");
    assert!(updates.iter().all(|&count| count >= 10), "{updates:?}");
}

#[test]
fn a_client_at_the_retail_frame_rate_plays_on_the_slowest_link() {
    let (mut net, peer) = among_bots(2500, "");
    net.frame = secs(1.0 / 320.0);
    net[peer].say(&"long ".repeat(90), false);
    net.wait(5.0);
    assert_eq!(net.chat(peer).len(), 1);
    assert!(net[peer].link.loss() < 0.01 && net.disconnects(peer).is_empty());
}
