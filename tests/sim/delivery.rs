//! What the profile sends reaches each player once, whenever they join and whatever it is put on.

use furyd::harness::write_call;

use crate::support::*;

fn count_calls(net: &mut Network, peer: SocketAddr, function: &str) -> usize {
    net.calls(peer).iter().filter(|it| *it == function).count()
}

#[test]
fn a_doubled_datagram_runs_its_unreliable_calls_once() {
    let mut net = host("");
    let peer = net.mute("");
    let (class, mut call) = (&actor(&net, peer, CONTROLLER).class, BitWriter::default());
    let (handle, _) = class.function("ServerSetSpectatorLocation").unwrap();
    write_call(class, handle, [Value::Zero].iter(), &fury(), &mut call);
    // The second is late but new, and the last repeats one that is no longer the newest.
    for id in [501, 501, 500, 500, 502, 501] {
        net.inject(peer, &datagram(id, BunchHeader::on(ChannelId(CONTROLLER)), &call));
    }
    net.wait(0.1);
    assert_eq!(net.server.counters().calls_unhandled["ServerSetSpectatorLocation"], 3);
}

#[test]
fn a_call_too_large_for_a_bunch_stops_the_start() {
    let text = "x".repeat(600);
    let call =
        format!(r#"(when: Joined, name: "TeamMessage", with: [Fixed(""), Fixed("{text}")])"#);
    let error = setup_error(&format!("profile: (more_calls: [{call}])"));
    assert!(error.contains("TeamMessage") && error.contains("too large for one bunch"), "{error}");
}

#[test]
fn a_call_that_a_players_name_makes_too_large_is_dropped_alone() {
    let name = "🦉".repeat(64);
    let mut net = host_with(&format!(
        r#"config: (reservations: [(name: "{name}", session_key: "k")]),
        profile: (wire: (max_datagram: 256), more_calls: [
            (when: Loaded, name: "TeamMessage", with: [Fixed(""), Fact(Name)]),
            (when: Loaded, name: "ClientSetRotation"),
        ])"#
    ));
    let peer = net.walker("?SessionKey=k");
    net.wait(1.0);
    let is_dropped = |it: &Event| {
        matches!(
            it,
            Event::Match {
                event: MatchEvent::Notice(furyd::harness::Notice::CallDropped { .. }),
                ..
            }
        )
    };
    assert!(net.events.iter().any(is_dropped));
    assert_eq!(count_calls(&mut net, peer, "ClientSetRotation"), 2);
}

#[test]
fn a_late_joiner_gets_the_calls_of_the_present_phase_once() {
    for (when, command) in [("Live", "Start"), ("Over", "End")] {
        let call = format!(r#"(when: {when}, name: "TeamMessage")"#);
        let mut net = host_with(&format!("profile: (more_calls: [{call}])"));
        let early = net.walker("?Group=7");
        net.tell(&format!("{command}(in_match: 1)")).unwrap();
        let late = net.walker("?Group=7");
        net.wait(1.0);
        assert_eq!([early, late].map(|peer| count_calls(&mut net, peer, "TeamMessage")), [1, 1]);
    }
}

#[test]
fn a_fact_is_kept_up_to_date_on_whichever_actor_shows_it() {
    let mut net = host_with(
        r#"config: (bots: 1), profile: (more_fields: [
            (on: Pawn, name: "bHidden", value: Fact(HasBegun)),
            (on: Pawn, name: "RemoteViewPitch", value: Fact(Elapsed), to: Owner),
            (on: Controller, name: "bHidden", value: Fact(IsReady)),
            (on: Controller, name: "Location", value: Fact(Location)),
            (on: PlayerInfo, name: "Location", value: Fact(Location)),
        ])"#,
    );
    let peer = net.walker("?Name=Wren");
    net.wait(10.0);
    net[peer].movement.mode = MoveMode::Standing;
    net.wait(0.5);
    let shown = [(PAWN, "bHidden"), (PAWN, "RemoteViewPitch"), (CONTROLLER, "bHidden")];
    let shown = shown.map(|(channel, field)| number(actor(&net, peer, channel), field));
    assert_eq!(shown, [Some(1.0), Some(7.0), Some(1.0)]);
    let location = Value::Vector(whole_units(net.seat("Wren").location));
    let shown = [INFO, CONTROLLER].map(|channel| actor(&net, peer, channel).get("Location"));
    assert_eq!(shown, [Some(&location); 2]);
}
