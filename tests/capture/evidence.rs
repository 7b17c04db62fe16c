//! What a recording is taken to show.

use furyd::harness::{
    BitWriter, ChannelId, Client, Datagram, Name, Options, PACKET_ID_BITS, Record, Value,
    WireFormat, practice_game, read_lines, write_ack, write_text,
};

use super::*;

/// The datagram, with the headless client's mark taken out of its CRC lines.
fn unmarked(bytes: &[u8], wire: &WireFormat) -> Vec<u8> {
    let (datagram, mut out) = (Datagram::parse(bytes, wire).unwrap(), BitWriter::default());
    out.bits(datagram.packet_id.into(), PACKET_ID_BITS);
    for record in datagram.records() {
        match record {
            Record::Ack(id) => write_ack(id, &mut out),
            Record::Bunch(bunch) => {
                let mut payload = BitWriter::from(bunch.payload);
                if bunch.header.channel == ChannelId::CONTROL {
                    payload.clear();
                    read_lines(bunch.payload).for_each(|it| {
                        write_text(&it.unwrap().replace("furyd-", "Script"), wire, &mut payload)
                    });
                }
                bunch.header.write(payload.len(), wire, &mut out);
                out.append(&payload);
            }
        }
    }
    out.bit(true);
    out.to_bytes()
}

/// The evidence of three seconds' play by a client that cannot be told from a real one.
fn evidence(profile: &str, mut at_two_seconds: impl FnMut(&mut Network, &mut Client)) -> String {
    let mut game = practice_game();
    game.packages[1].net_objects -= 1;
    let sources = ron(&format!(
        r#"(config: (map: "Practice_Yard", mode: "PracticeGame"), profile: ({profile}))"#
    ));
    let home = record_with(Sources { game: Some(game), ..sources }, 1, |net| {
        let (peer, wire) = (net.fresh_address(), net.assets.profile.wire);
        let mut client = Client::new(
            net.assets.clone(),
            Options { url_options: "?Name=Wren".into(), is_silent: true, ..Options::default() },
            net.now(),
        );
        for frame in 0..180 {
            net.collect(peer).iter().for_each(|bytes| client.handle_datagram(net.now(), bytes));
            client.frame(net.now(), |bytes| net.inject(peer, &unmarked(bytes, &wire)));
            net.run(net.frame);
            if frame == 120 {
                at_two_seconds(net, &mut client);
            }
        }
    });
    home.ok(&["decode", "--evidence", "0.pcapng"])
}

fn rules<'a>(evidence: &'a str, verdict: &str) -> Vec<&'a str> {
    evidence
        .lines()
        .filter_map(|line| line.strip_prefix(verdict)?.trim().split(':').next())
        .collect()
}

#[test]
fn a_walk_confirms_what_it_needs_and_is_silent_on_the_rest() {
    let evidence = evidence("", |_, _| ());
    let due = "control-open-flag skipped-ids vector-bound rotator handle-bound package-indexes opening-object uses-packages uses-flags \
               login-options own-roles hud-call cache-parameters facing-call move-parameters vector-parts";
    assert_eq!(
        (rules(&evidence, "confirmed").join(" "), rules(&evidence, "REFUTED")),
        (due.into(), vec![]),
        "{evidence}"
    );
    assert!(
        evidence.contains("for: connection 1, the client's packet 1: LOGIN has ?Name="),
        "{evidence}"
    );
    let notes = std::fs::read_to_string(in_project("NOTES.md")).unwrap();
    let tables = notes
        .split("## Unconfirmed")
        .nth(1)
        .unwrap()
        .lines()
        .filter(|it| it.starts_with("| ") && !it.starts_with("| Id"));
    assert_eq!(rules(&evidence, "silent").len() + due.split(' ').count(), tables.count());
}

#[test]
fn a_correction_chat_and_a_name_confirm_their_own_rules() {
    let evidence = evidence("", |net, client| {
        net.command(ron("Teleport(in_match: 1, target: (actor: Pawn, seat: 1), location: (-900, 0, 30), yaw: None)")).unwrap();
        assert!(client.say("привет", false));
        let name = Value::Name(Name::parse("Free"));
        assert!(client.call_on_controller("ServerCamera", |_| vec![name]));
    });
    for rule in ["correction-call", "reliable-correction", "chat-requests", "wide-strings", "names"]
    {
        assert!(rules(&evidence, "confirmed").contains(&rule), "{rule}: {evidence}");
    }
}

#[test]
fn a_walk_with_changed_settings_refutes_only_what_can_work_in_one_way() {
    let numbering = "numbering: (open_with_default_object: false, indexes_by_net_objects: true, fixed_width_handles: true)";
    let evidence = evidence(&format!("{numbering}, wire: (control_open_flag: true)"), |_, _| ());
    assert_eq!(
        rules(&evidence, "REFUTED"),
        ["handle-bound", "package-indexes", "opening-object"],
        "{evidence}"
    );
    assert!(rules(&evidence, "silent").contains(&"control-open-flag"));
}

#[test]
fn nothing_is_claimed_for_the_headless_client() {
    let evidence = plain_join().ok(&["decode", "--evidence", "0.pcapng"]);
    assert!(
        evidence.contains("is furyd's own headless client")
            && evidence.contains("\n0 confirmed, 0 refuted"),
        "{evidence}"
    );
    let late = Home::new().ok(&["decode", "--evidence", &in_project("tests/data/fury-retail.hex")]);
    assert!(
        late.contains("sent no CRC line") && late.contains("\n0 confirmed, 0 refuted"),
        "{late}"
    );
}
