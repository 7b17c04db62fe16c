//! A server that is held up, as by a debugger or a suspended machine, blames no client for it.

use crate::support::*;

#[test]
fn after_a_pause_everyone_plays_on_and_nothing_is_logged() {
    for seconds in [2.0, 15.0, 40.0] {
        let mut net = host("limits: (silence_seconds: 10, load_seconds: 10)");
        // As many datagrams a second as the retail client sends.
        net.frame = secs(1.0 / 320.0);
        let [walker, other] = [(); 2].map(|()| net.walker(""));
        let loader = net.start(Options { load_time: secs(seconds + 5.0), ..Options::default() });
        net.wait(1.0);
        net.events.clear();
        net.pause_server(secs(seconds));
        net.wait(6.0);
        let is_blame = |it: &&Event| {
            matches!(
                it,
                Event::Connection(
                    ConnectionEvent::Closed { .. } | ConnectionEvent::Diagnosed { .. }
                )
            )
        };
        assert_eq!(net.events.iter().find(is_blame), None, "{seconds} s");
        for movement in [walker, other, loader].map(|peer| &net[peer].movement) {
            assert!(movement.newest - movement.acked.unwrap() < 0.1 && movement.corrections == 0);
        }
    }
}

#[test]
fn a_pause_uses_up_no_round_and_no_grace() {
    let mut net = host("time_limit_seconds: 20, grace_seconds: 10");
    let peers = [(); 3].map(|()| net.walker(""));
    net.wait(4.0);
    net.quit(peers[0]);
    net.pause_server(secs(30.0));
    net.wait(1.0);
    assert_eq!((net.phase(), net.seats().len()), ("live", 3));
}
