//! From HELLO to a walking pawn, and each way of being turned down.

use furyd::harness::{Stage, practice_game};

use crate::support::*;

const RESERVED: &str = r#"walk_ins: false, reservations: [
    (avatar_id: 4291, team: 1, spawn_point: "Start_4", session_key: "a3f9c1"),
]"#;

#[test]
fn a_client_is_told_everything_in_the_known_order() {
    let mut net = host("");
    let peer = net.walker("?Name=Wren");
    net.wait(0.5);
    let told = net[peer].events().map(|event| match event {
        ClientEvent::Line(line) => line.replace(&"0".repeat(39), ""),
        ClientEvent::Opened { channel, class } => format!("{channel} {class}"),
        ClientEvent::Call { function, .. } => function,
        other => panic!("{other:?}"),
    });
    let due = [
        "CHALLENGE NONCE=0",
        "USES VERSIONID=1 PKG=Core FLAGS=1 GEN=1",
        "USES VERSIONID=2 PKG=Engine FLAGS=1 GEN=1",
        "USES VERSIONID=3 PKG=GOGame FLAGS=1 GEN=1",
        "WELCOME LEVEL=Practice_Yard GAME=GOGame.PracticeGame",
        "1 Engine.GameReplicationInfo",
        "2 GOGame.PracticeInfo",
        "3 GOGame.PracticeController",
        "4 GOGame.PracticePawn",
        "ClientRestart",
        "ClientSetHUD",
        "ClientNotificationOfAvailableCacheEntries",
        "OnSendDataToClientComplete",
        "ClientSetServerTime",
        "ClientSetRotation",
    ];
    assert_eq!(told.collect::<Vec<_>>(), due);
    let roles = |at| ["Role", "RemoteRole"].map(|it| number(actor(&net, peer, at), it).unwrap());
    assert_eq!([1, 2, 3, 4].map(roles), [[1.0, 3.0], [1.0, 3.0], [2.0, 3.0], [2.0, 3.0]]);
    let own = pawn(&net, peer, "Wren").unwrap();
    assert_eq!((own.opened_at, number(own, "Physics")), (Vec3::new(1000.0, 0.0, 0.0), Some(1.0)));
    assert_eq!(["Location", "Rotation", "Velocity"].map(|it| own.get(it)), [None; 3]);
    assert_eq!(net.server.status().connections[0].stage, Stage::Walking);
}

#[test]
fn the_calls_keep_their_order_on_a_bad_link() {
    let calls = |conditions, seed| {
        let mut net = Network::new(Sources::default(), seed).unwrap();
        net.conditions = conditions;
        let peer = net.walker("");
        net.wait(8.0);
        net.calls(peer)[..6].to_vec()
    };
    let due = calls(LinkConditions::PERFECT, 0);
    (0..20)
        .for_each(|seed| assert_eq!(calls(LinkConditions::lossy(0.3), seed), due, "seed {seed}"));
}

#[test]
fn the_clock_is_set_at_once_and_every_fifteen_seconds() {
    let mut net = host("");
    let peer = net.stander("");
    net.wait(46.0);
    let times = net[peer].events().filter_map(|event| match event {
        ClientEvent::Call { function, arguments, .. } if function == "ClientSetServerTime" => {
            Some(arguments[0].number() as u32)
        }
        _ => None,
    });
    assert_eq!(times.collect::<Vec<_>>(), [0, 15, 30, 45]);
}

#[test]
fn another_version_is_told_both_numbers_and_closed() {
    let mut net = host("");
    let mut client = LineClient::new(&mut net);
    client.say(&mut net, "HELLO P=1 REVISION=0 MINVER=3000 VER=3100");
    assert_eq!(
        client.received,
        ["FAILURE VERSION: the server is 2797, the client takes 3000 to 3100"]
    );
    assert!(client.is_closed && !net.server.has_connections());
}

#[test]
fn a_line_out_of_turn_skips_nothing() {
    let mut net = host("");
    let mut client = LineClient::new(&mut net);
    for line in [HELLO, "JOIN", "NONSENSE", "HAVE VERSIONID=1", "LOGIN URL=entry?Practice"] {
        client.say(&mut net, line);
    }
    assert_eq!((net.server.counters().lines_out_of_turn, net.server.counters().joins), (3, 0));
    assert_eq!(net.seats()[0].control, "arriving");
}

#[test]
fn a_reserved_pawn_waits_and_its_key_takes_that_same_pawn() {
    let mut net = host(RESERVED);
    let before = net.seat("Kestrel");
    assert_eq!((before.control, before.team), ("placeholder", 1));
    let peer = net.stander("?SessionKey=a3f9c1?Name=Other");
    let after = net.seat("Kestrel");
    assert_eq!((after.id, after.control, net.seats().len()), (before.id, "player", 1));
    assert_eq!(actor(&net, peer, PAWN).opened_at, Vec3::new(0.0, 1000.0, 0.0));
}

#[test]
fn an_unknown_or_missing_key_gets_wrongsid() {
    let mut net = host(RESERVED);
    for url in ["", "?SessionKey=a3f9c", "?SessionKey=a3f9c1x", "?SessionKey="] {
        assert_eq!(net.refusal(url), "WRONGSID", "{url}");
    }
    assert_eq!(host("").refusal("?SessionKey=x"), "WRONGSID");
    assert_eq!((net.seats().len(), net.server.counters().refusals), (1, 4));
    assert!(!format!("{:?}", net.events).contains("a3f9c"));
}

#[test]
fn without_game_files_a_retail_client_gets_as_far_as_join() {
    let mut net = host("");
    let mut client = LineClient::login(&mut net, "");
    assert_eq!(client.received[1..], ["WELCOME LEVEL=EL1_Mortem GAME=GOGame.GOCombatGameEL1"]);
    client.say(&mut net, r"CRC File=..\GOGame\ScriptFinalRelease\Rare.u Checksum=-7");
    client.say(&mut net, "JOIN");
    assert!(matches!(
        net.events.last(),
        Some(Event::Connection(ConnectionEvent::NeedsGame { .. }))
    ));
    assert_eq!(net.server.persistent_state().checksums.known("Rare.u"), Some(-7));
    assert!(net.seats().is_empty());
}

#[test]
fn a_server_with_game_files_turns_practice_clients_down() {
    let config = ron(r#"(map: "Practice_Duel", mode: "PracticeGame")"#);
    let sources = Sources { config, game: Some(practice_game()), ..Sources::default() };
    let mut net = Network::new(sources, 1).unwrap();
    assert_eq!(net.refusal("?Practice"), DisconnectReason::NotPractice.to_string());
    net.walker("");
}

#[test]
fn a_client_may_be_silent_for_a_minute_while_it_loads() {
    let mut net = host("");
    let peer = net.start(Options { load_time: secs(60.0), ..Options::default() });
    net.wait(59.0);
    assert_eq!(net.seats()[0].control, "arriving");
    net.until_walking(peer);
    let ping = net.server.status().connections[0].ping_ms;
    assert!(ping < 100, "acks that waited out the loading made a ping of {ping} ms");
}
