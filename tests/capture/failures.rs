//! A panic ends one match, and leaves what is needed to mend it.

use std::time::Duration;

use furyd::harness::{Event, Failure, MatchEvent, MatchId, State};

use crate::{record, seconds};

#[test]
fn a_panic_ends_its_match_alone_tells_the_players_and_keeps_the_recording() {
    let home = record(r#"mode: "PracticeElimination", seats: 2"#, 1, |network| {
        let peers = ["Kestrel", "Wren", "Pike", "Finch"].map(|name| {
            let peer = network.join(&format!("?Name={name}"));
            network.run(seconds(1.0));
            peer
        });
        let until_tick = network.server.next_tick().since(network.now());
        network.run(until_tick - Duration::from_micros(1));
        let mut has_struck = false;
        network.server.tick(|peer, _| {
            if peer == peers[0] && !std::mem::replace(&mut has_struck, true) {
                panic!("the bug");
            }
        });
        network.run(seconds(3.0));

        for &peer in &peers[..2] {
            let state = network[peer].state();
            assert!(
                matches!(state, State::Failed(Failure::Refused(line)) if line.starts_with("FAULT")),
                "{state:?}"
            );
        }
        assert!(peers[2..].iter().all(|&peer| network[peer].is_walking()));
        let open: Vec<_> = network.server.status().matches.iter().map(|open| open.id).collect();
        assert_eq!(open, [MatchId(2)]);
        assert!(network.events.iter().any(|event| matches!(
            event,
            Event::Match { id: MatchId(1), event: MatchEvent::Failed(text) } if text.contains("the bug")
        )));

        let again = network.join("?Name=Kestrel");
        network.run(seconds(1.0));
        assert!(network[again].is_walking());
    });
    let decoded = home.ok(&["decode", "0.pcapng"]);
    assert!(decoded.contains("Kestrel") && decoded.contains("FAILURE FAULT"), "{decoded}");
}
