//! Each stall gets its own diagnosis, and the same one from the server and from the capture.

use furyd::harness::{
    BitWriter, BunchHeader, ChannelId, Client, ClientAssets, ConnectionEvent, Event, MoveMode,
    Options, Value, practice_game,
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
                Some(diagnosis.to_string())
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
        client.link.send(BunchHeader::on(channel), payload);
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
                    BitWriter::default(),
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
