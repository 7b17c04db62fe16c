//! Each stall gets its own diagnosis, and the same one from the server and from the capture.

use furyd::harness::{
    BitWriter, BunchHeader, ChannelId, Client, ClientAssets, ConnectionEvent, Event, MoveMode,
    Options, Profile, Value, practice_game,
};

use super::*;

/// `each_frame` acts for a client that makes no call by itself.
fn expect_diagnosis(
    expected: &str,
    prepare: impl FnOnce(&mut Network),
    mut each_frame: impl FnMut(&mut Client, usize),
) {
    let mut diagnoses = Vec::new();
    let home = record("", 1, |network| {
        prepare(network);
        let peer = network.fresh_address();
        network.join_from(peer, Options { mode: MoveMode::NoCalls, ..Options::default() });
        for frame in 0..600 {
            network.run(network.frame);
            each_frame(&mut network[peer], frame);
        }
        diagnoses.extend(network.events.iter().filter_map(|event| match event {
            Event::Connection(ConnectionEvent::Diagnosed { diagnosis, .. }) => {
                Some(diagnosis.finding())
            }
            _ => None,
        }));
    });
    assert!(diagnoses.len() == 1 && diagnoses[0].contains(expected), "{diagnoses:?}");
    let report = home.ok(&["decode", "--diagnose", "0.pcapng"]);
    assert!(report.contains(&diagnoses[0]) && report.contains("; 1 stall(s)"), "{report}");
}

/// Sends a bare handle on the controller's channel, once.
fn send_handle_of(name: &str) -> impl FnMut(&mut Client, usize) {
    move |client, frame| {
        let Some((channel, controller)) = client.world.controller().filter(|_| frame == 60) else {
            return;
        };
        let mut payload = BitWriter::default();
        controller.class.write_handle(controller.class.function(name).unwrap().0, &mut payload);
        client.link.send(BunchHeader::on(channel), &payload);
    }
}

#[test]
fn hanging_up_after_a_uses_line() {
    let with_another_engine = |network: &mut Network| {
        let (mut game, profile) = (practice_game(), network.assets.profile.clone());
        game.packages[1].id = "F".repeat(40);
        network.assets = ClientAssets::new(profile.clone(), profile.catalog(game));
    };
    expect_diagnosis("hung up after the USES line for Engine", with_another_engine, |_, _| ());
}

#[test]
fn hanging_up_before_welcome_is_sent_is_no_missing_login() {
    let mut game = practice_game();
    for number in 0..60 {
        game.packages.push(game.packages[0].clone());
        let package = game.packages.last_mut().unwrap();
        (package.name, package.id) = (format!("More{number}"), format!("A{number:039}"));
        game.order.push(package.name.clone());
    }
    let sources = Sources {
        game: Some(game.clone()),
        ..ron(r#"(config: (map: "Practice_Yard", mode: "PracticeGame"))"#)
    };
    let home = record_with(sources, 1, |network| {
        game.packages[0].id = "F".repeat(40);
        let profile = network.assets.profile.clone();
        network.assets = ClientAssets::new(profile.clone(), profile.catalog(game));
        network.join("");
        network.run(seconds(1.0));
    });
    assert!(!home.ok(&["decode", "0.pcapng"]).contains("WELCOME"));
    let report = home.ok(&["decode", "--diagnose", "0.pcapng"]);
    assert!(
        report.contains("answered no USES line") && report.contains("; 1 stall(s)"),
        "{report}"
    );
}

#[test]
fn join_without_a_call() {
    expect_diagnosis("no call on the controller's channel", |_| (), |_, _| ());
}

#[test]
fn closing_an_actor_channel() {
    expect_diagnosis(
        "closed the actor channel of GOGame.PracticePawn",
        |_| (),
        |client, frame| {
            if frame == 60 {
                client.link.send(
                    BunchHeader { close: true, ..BunchHeader::on(ChannelId(4)) },
                    &BitWriter::default(),
                );
            }
        },
    );
}

#[test]
fn spectating_after_client_restart() {
    expect_diagnosis(
        "still sends spectator calls",
        |_| (),
        |client, _| {
            client.call_on_controller("ServerSetSpectatorLocation", |_| Vec::new());
        },
    );
}

#[test]
fn only_dual_moves() {
    expect_diagnosis(
        "only dual moves",
        |_| (),
        |client, frame| {
            client.call_on_controller("DualServerMove", |_| {
                [vec![Value::Zero; 4], vec![Value::Float(frame as f32)]].concat()
            });
        },
    );
}

#[test]
fn a_server_to_client_function() {
    expect_diagnosis(
        "the server-to-client function ClientRestart",
        |_| (),
        send_handle_of("ClientRestart"),
    );
}

#[test]
fn a_bunch_that_ends_mid_field() {
    expect_diagnosis("ends mid-field, in ServerMove", |_| (), send_handle_of("ServerMove"));
}

#[test]
fn a_walking_client_has_no_stall() {
    assert!(
        plain_join()
            .ok(&["decode", "--diagnose", "0.pcapng"])
            .contains("got as far as: walking; no stall")
    );
}

/// The diagnosis of a silent client with this profile, and whether the last lines to paste let it walk.
fn with_wrong_guess(profile: &str) -> (String, bool) {
    let theirs = Profile::with(&ron(profile));
    let play = |network: &mut Network| {
        network.assets = ClientAssets::new(theirs.clone(), theirs.catalog(practice_game()));
        let peer = network.fresh_address();
        network.join_from(peer, Options { is_silent: true, ..Options::default() });
        network.run(seconds(7.0));
        network[peer].is_walking()
    };
    let report =
        record("", 1, |network| assert!(!play(network))).ok(&["decode", "--diagnose", "0.pcapng"]);
    let mut to_paste = report.lines().filter(|line| line.starts_with("    ("));
    let helps = to_paste.any(|line| {
        play(&mut Network::new(Sources { profile: ron(line), ..Sources::default() }, 1).unwrap())
    });
    (report, helps)
}

#[test]
fn the_clients_own_bits_give_the_lines_to_paste() {
    let (report, helps) = with_wrong_guess(
        r#"(handle_edits: [Insert(class: "Engine.PlayerController", before: "Pawn")])"#,
    );
    assert!(helps && report.contains("with one handle inserted before Pawn, all 4"), "{report}");
    let later = r#"(handle_edits: [Insert(class: "Engine.PlayerController", before: "ClientAckGoodMove")])"#;
    for profile in
        [later, "(wire: (vector_bound: 30))", "(numbering: (open_with_default_object: false))"]
    {
        let (report, helps) = with_wrong_guess(profile);
        assert!(helps && report.contains(profile), "{report}");
    }
}

#[test]
fn a_client_that_never_moves_does_not_end_without_a_stall() {
    let home = record("", 1, |network| {
        let peer = network.fresh_address();
        network.join_from(peer, Options { mode: MoveMode::NoCalls, ..Options::default() });
        network.run(seconds(3.0));
    });
    let report = home.ok(&["decode", "--diagnose", "0.pcapng"]);
    assert!(report.contains("got as far as: joined; the capture has no move"), "{report}");
}

#[test]
fn a_late_capture_is_read_by_the_class_that_is_named_and_wrong_ways_are_marked() {
    let mut call = String::new();
    record("", 1, |network| {
        let peer = network.join("");
        network.run(seconds(1.0));
        let now = network.now();
        network[peer].frame(now, |bytes| call = hex::encode(bytes));
    });
    let home = Home::new();
    home.write("late.hex", format!("C>S {call}\nS>C {call}"));
    assert!(!home.ok(&["decode", "late.hex"]).contains("ServerMove"));
    let named = home.ok(&["decode", "late.hex", "--class", "3=PracticeController"]);
    assert_eq!(
        (
            named.matches("ServerMove(").count(),
            named.matches("warning: this never travels").count()
        ),
        (2, 1),
        "{named}"
    );
    assert!(
        home.fails(&["decode", "late.hex", "--class", "3=PracticeControler"])
            .contains("did you mean")
    );
}
