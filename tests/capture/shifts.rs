//! A match's recording replays alone, whenever in the period it ticked and read its inbox.

use furyd::harness::{Event, Failure, MatchEvent, MatchId, State};

use crate::{record, ron, seconds};

#[test]
fn a_match_of_a_later_shift_replays_byte_for_byte() {
    let home = record("seats: 1", 1, |network| {
        let peers: Vec<_> = (0..70).map(|_| network.join("")).collect();
        network.run(seconds(1.5));
        let offsets = [1, 33, 65].map(|id| network.server.tick_offset(MatchId(id)).unwrap());
        assert!(offsets[0].is_zero() && offsets[0] < offsets[1] && offsets[1] < offsets[2]);

        // The process stands still between two shifts of one period.
        network.run(network.server.next_tick().since(network.now()));
        network.pause_server(seconds(2.0));
        network.command(ron(r#"Restrict(Mute, (address: "10.0.0.0/8"))"#)).unwrap();
        for &peer in &peers {
            network[peer].say("unheard", false);
        }
        network.run(seconds(1.0));
        assert!(peers.iter().all(|&peer| network[peer].is_walking()));
    });
    for (file, is_shifted) in [("0.pcapng", false), ("40.pcapng", true), ("69.pcapng", true)] {
        assert_eq!(home.read(file).contains("tick_offset"), is_shifted, "{file}");
        assert!(home.ok(&["decode", file]).contains("has muted you"), "{file}");
        home.ok(&["replay", "--exact", file]);
    }
}

#[test]
fn a_flood_within_one_tick_costs_only_its_sender() {
    let home = record("seats: 2", 1, |network| {
        let [pike, wren] = ["?Name=Pike", "?Name=Wren"].map(|options| network.join(options));
        network.run(seconds(1.5));
        network[wren].say("still here", false);
        for _ in 0..3 {
            for _ in 0..3000 {
                network.inject(pike, &[0xff, 0x7f]);
            }
            network.run(seconds(0.01));
        }
        network.run(seconds(1.0));
        assert!(matches!(network[pike].state(), State::Failed(Failure::Refused(_))));
        assert!(network[wren].is_walking());
        assert_eq!(network[wren].movement.corrections, 0);
        assert!(network.events.iter().any(|event| matches!(
            event,
            Event::Match { event: MatchEvent::Chat { text, .. }, .. } if text == "still here"
        )));
    });
    home.ok(&["replay", "--exact", "0.pcapng"]);
}

/// Its recording lacks the pause, in which the server's two clocks have come apart.
#[cfg(unix)]
#[test]
fn a_match_that_opens_just_after_a_pause_replays_byte_for_byte() {
    use crate::files_in;
    use crate::support::Home;

    let home = Home::new();
    let (mut server, address) = home.serve(&["--record", "rec", "--seats", "1"]);
    let join = ["client", &address.to_string(), "--seconds", "3"];
    let mut clients = Vec::new();
    for round in 1..=4 {
        server.send_signal("STOP");
        std::thread::sleep(seconds(0.6));
        clients.push(home.spawn(&join, &format!("client-{round}.log")));
        std::thread::sleep(seconds(0.3));
        server.send_signal("CONT");
        server.wait_for(&format!("joined match {round}"));
    }
    assert!(clients.iter_mut().all(|client| client.wait().success()));
    assert!(server.signal("TERM").success());
    let files = files_in(home.path("rec"));
    assert_eq!(files.len(), 4, "{files:?}");
    for file in &files {
        Home::new().ok(&["replay", "--exact", file]);
    }
}
