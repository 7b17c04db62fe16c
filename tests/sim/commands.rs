//! What the host can tell a running server.

use crate::support::*;

fn reserve(net: &mut Network, party: &str) -> Result<Reply, CommandError> {
    net.tell(&format!("Reserve(party: [{party}], placement: (), standing: false)"))
}

#[test]
fn a_party_is_seated_in_one_match_or_not_at_all() {
    let mut net = host("seats: 2");
    net.walker("");
    for party in [
        r#"(session_key: "a"), (session_key: "a")"#,
        r#"(session_key: "a"), (session_key: "no spaces")"#,
        r#"(session_key: "a"), (session_key: "b", spawn_point: "Nowhere")"#,
        r#"(session_key: "a", spawn_point: 1), (session_key: "b", spawn_point: 1)"#,
        r#"(session_key: "a"), (session_key: "b"), (session_key: "c")"#,
        "",
    ] {
        assert!(reserve(&mut net, party).is_err(), "{party}");
        assert_eq!((net.seats().len(), net.server.status().matches.len()), (1, 1), "{party}");
    }
    let seats = reserve(&mut net, r#"(session_key: "a"), (session_key: "b", spawn_point: 0)"#);
    assert_eq!(
        seats.unwrap().seats.iter().map(|it| it.seat_ref.in_match.0).collect::<Vec<_>>(),
        [2, 2]
    );
    assert_ne!(net.seats()[1].location, net.seats()[2].location);
    assert!(matches!(reserve(&mut net, r#"(session_key: "b")"#), Err(CommandError::Conflict(_))));
}

#[test]
fn a_kick_tells_the_player_and_leaves_no_seat_to_return_to() {
    let mut net = host("");
    let (watcher, peer) = (net.stander(""), net.stander(""));
    let kick = format!("Kick(peer: \"{peer}\")");
    net.tell(&kick).unwrap();
    assert_eq!(net.told(peer), "KICKED by the host");
    assert_eq!((net.seats().len(), net[watcher].world.actors.len()), (1, 4));
    assert!(matches!(net.tell(&kick), Err(CommandError::NotFound(_))));
}

#[test]
fn a_ban_holds_for_the_whole_address_until_it_is_lifted() {
    let mut net = host("");
    let (other, peer) = (net.stander(""), net.stander(""));
    net.tell(&format!("Restrict(Ban, (address: \"::ffff:{}\"))", peer.ip())).unwrap();
    let again = (peer.ip(), 9).into();
    net.join_from(again, Options::default());
    net.wait(1.0);
    assert_eq!([net.told(peer), net.told(again)], ["BANNED by the host"; 2]);
    assert!(
        net.disconnects(other).is_empty()
            && net.server.persistent_state().bans.has_address(peer.ip())
    );
    net.command(AdminCommand::Unban { address: peer.ip().into(), name: None }).unwrap();
    net.join_from(again, Options::default());
    net.until_walking(again);
}

#[test]
fn a_field_can_be_set_on_a_live_actor() {
    let mut net = host("");
    let peers = [net.stander("?Name=Wren"), net.stander("")];
    let set = |net: &mut Network, field: &str, value: &str| {
        let target = "in_match: 1, target: (actor: Pawn, seat: 1)";
        net.tell(&format!("Set({target}, field: {field:?}, value: {value})"))
    };
    set(&mut net, "weapon", r#""UAR""#).unwrap();
    assert_eq!(peers.map(|it| number(pawn(&net, it, "Wren").unwrap(), "Weapon")), [Some(1.0); 2]);
    for (field, value) in [("Wepon", "1"), ("Weapon", "9"), ("playerInfo", r#""pawn""#)] {
        assert!(matches!(set(&mut net, field, value), Err(CommandError::Invalid(_))), "{field}");
    }
    set(&mut net, "playerInfo", r#""""#).unwrap();
    assert!(actor(&net, peers[0], PAWN).get("playerInfo").unwrap().is_zero());
    set(&mut net, "playerInfo", r#""player_info""#).unwrap();
    assert_eq!(number(info(&net, peers[1], "Wren"), "PlayerID"), Some(1.0));
}

#[test]
fn a_call_goes_to_the_one_player_and_only_towards_the_client() {
    let mut net = host("");
    let peers = [net.mute(""), net.mute("")];
    peers.into_iter().for_each(|peer| drop(net.calls(peer)));
    let call = |net: &mut Network, function: &str, arguments: &str| {
        let target = "in_match: 1, target: (actor: Controller, seat: 1)";
        net.tell(&format!("Call({target}, function: {function:?}, arguments: [{arguments}])"))
    };
    call(&mut net, "ClientRestart", r#""pawn""#).unwrap();
    assert!(call(&mut net, "ServerSay", "").is_err());
    assert!(call(&mut net, "ClientSetServerTime", "1, 2").is_err());
    assert!(call(&mut net, "TeamMessage", &format!("\"\", {:?}", "x".repeat(600))).is_err());
    assert_eq!(peers.map(|peer| net.calls(peer).join(" ")), ["ClientRestart", ""]);
}

#[test]
fn bots_come_and_go_by_command_but_a_reservation_from_the_config_stays() {
    let mut net = host(r#"seats: 2, reservations: [(session_key: "k")]"#);
    net.walker("?SessionKey=k");
    net.tell("AddBot(in_match: 1)").unwrap();
    assert!(matches!(net.tell("AddBot(in_match: 1)"), Err(CommandError::Conflict(_))));
    assert!(matches!(net.tell("AddBot(in_match: 9)"), Err(CommandError::NotFound(_))));
    net.tell("Release(in_match: 1, seat: 2)").unwrap();
    assert_eq!(net.seats().len(), 1);
    net.tell("Release(in_match: 1, seat: 1)").unwrap();
    assert!(matches!(net.tell("Release(in_match: 1, seat: 1)"), Err(CommandError::Conflict(_))));
}

#[test]
fn an_announcement_and_a_shutdown_reach_every_match() {
    let mut net = host("seats: 1");
    let peers = [net.mute(""), net.mute("")];
    net.tell(r#"Announce(text: "closing")"#).unwrap();
    net.tell("Shutdown").unwrap();
    for peer in peers {
        assert_eq!(net.chat(peer), [": closing"]);
        assert_eq!(net.told(peer), "the server is shutting down");
    }
    net.join("");
    net.wait(1.0);
    assert!(!net.server.has_connections());
}

#[test]
fn a_timed_ban_outlasts_a_clock_that_jumps_ahead_and_back() {
    let mut net = host("");
    let ban = r#"Restrict(Ban, (address: "192.0.2.1", until: 2000))"#;
    let bans_after = |net: &mut Network, command: &str| {
        net.tell(command).unwrap();
        net.server.persistent_state().bans.iter().count()
    };
    let steps = [
        (ban, 1),
        ("Expire(9000)", 0),
        ("Expire(1001)", 1),
        ("Expire(2000)", 0),
        ("Expire(1999)", 0),
    ];
    for (command, bans) in steps {
        assert_eq!(bans_after(&mut net, command), bans, "{command}");
    }
}
