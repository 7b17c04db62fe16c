//! What a user can mend without a compiler, and `--minimal`.

use std::cell::RefCell;
use std::rc::Rc;

use furyd::harness::audit::disagreement;
use furyd::harness::{ObjectIndex, Opening, Profile, Reference, read_body, read_handle};

use crate::support::*;

/// A bunch on an actor channel, as the server sent it.
struct Sent {
    channel: u16,
    opening: Option<Reference>,
    fields: Vec<(u16, String)>,
}

/// Joins a client, and decodes every actor bunch that it is sent.
fn join_and_decode(net: &mut Network) -> (SocketAddr, Vec<Sent>) {
    let seen = Rc::new(RefCell::new(Vec::new()));
    let shared = seen.clone();
    net.set_tap(move |_, observation| {
        if let Observation::Datagram { direction: Direction::ToClient, bytes, .. } = observation {
            shared.borrow_mut().push(bytes.to_vec());
        }
    });
    let peer = net.walker("?Name=Wren");
    net.wait(5.0);
    let (settings, seen) = (net.server.settings(), seen.take());
    let wire = &settings.profile.wire;
    let bunches = seen.iter().flat_map(|it| Datagram::parse(it, wire).unwrap().bunches());
    let sent = bunches.filter(|it| it.header.channel.0 > 0).map(|mut bunch| {
        let (channel, bits, mut fields) = (bunch.header.channel.0, &mut bunch.payload, Vec::new());
        let opening =
            bunch.header.open.then(|| Opening::read(bits, Some(&settings.packages), wire));
        while !bits.is_empty() {
            let (handle, field) = read_handle(&actor(net, peer, channel).class, bits).unwrap();
            read_body(field, bits, wire, &mut Vec::new()).unwrap();
            fields.push((handle.0, field.name().into()));
        }
        Sent { channel, opening: opening.map(|it| it.unwrap().reference), fields }
    });
    (peer, sent.collect())
}

fn names(sent: &[Sent]) -> Vec<&str> {
    let mut names: Vec<_> = sent.iter().flat_map(|it| &it.fields).map(|it| &*it.1).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn with_profile(keys: &str) -> Network {
    host_with(&format!("profile: ({keys})"))
}

#[test]
fn minimal_sends_only_what_the_retail_client_is_known_to_take() {
    let (_, sent) = join_and_decode(&mut host("minimal: true, bots: 1"));
    let due = "ClientAckGoodMove ClientNotificationOfAvailableCacheEntries ClientRestart \
        ClientSetHUD ClientSetServerTime Controller OnSendDataToClientComplete Pawn Physics \
        PlayerReplicationInfo RemoteRole Role playerInfo";
    assert_eq!(names(&sent).join(" "), due);
    assert_eq!(sent.iter().filter(|it| it.opening.is_some()).count(), 4);
}

#[test]
fn in_each_bunch_confirmed_values_go_first_and_a_rotator_last() {
    let (_, sent) = join_and_decode(&mut host("bots: 1"));
    let rules = &Profile::embedded().fields;
    let is_confirmed = |name| rules.iter().any(|it| it.confirmed && it.name.as_ref() == Some(name));
    assert!(names(&sent).contains(&"Rotation"));
    for Sent { fields, .. } in &sent {
        let ranks = fields.iter().map(|(_, name)| (!is_confirmed(name), name == "Rotation"));
        assert!(ranks.is_sorted(), "{fields:?}");
    }
}

#[test]
fn the_package_order_decides_uses_and_every_index() {
    let mut net = with_profile(
        r#"packages: ["Core", "GOGame", "Engine"], uses_line: "USES PKG={name} VERSIONID={id}""#,
    );
    let (peer, sent) = join_and_decode(&mut net);
    assert_eq!(net.lines(peer)[2], format!("USES PKG=GOGame VERSIONID={:040}", 3));
    assert_eq!(sent[0].opening, Some(Reference::Static(ObjectIndex(2 + 34 + 7))));
}

#[test]
fn a_class_and_the_roles_can_be_replaced() {
    let mut net = with_profile(
        r#"classes: {PlayerInfo: Named("Engine.PlayerReplicationInfo")},
        roles: {MatchState: (owner: (3, 1), others: (3, 1))}"#,
    );
    let peer = net.walker("");
    assert_eq!(actor(&net, peer, INFO).class.path, "Engine.PlayerReplicationInfo");
    let role = |channel| number(actor(&net, peer, channel), "Role");
    assert_eq!([MATCH_STATE, CONTROLLER].map(role), [Some(3.0), Some(2.0)]);
}

#[test]
fn a_classes_handles_can_be_replaced() {
    let handles = r#"handles: {"Engine.Actor": ["?", "Physics", "RemoteRole", "Role"]}"#;
    let (_, sent) = join_and_decode(&mut with_profile(handles));
    let first = sent.iter().find(|it| it.channel == PAWN).unwrap();
    assert_eq!(
        first.fields[..3],
        [(3, "Role".into()), (2, "RemoteRole".into()), (1, "Physics".into())]
    );
}

#[test]
fn one_handle_can_be_inserted_or_removed() {
    let handle_of_role = |edits: &str| {
        let (_, sent) = join_and_decode(&mut with_profile(&format!("handle_edits: [{edits}]")));
        sent[0].fields.iter().find(|(_, name)| name == "Role").unwrap().0
    };
    let before = handle_of_role("");
    assert_eq!(handle_of_role(r#"Insert(class: "Engine.Actor", before: "Role")"#), before + 1);
    assert_eq!(handle_of_role(r#"Remove(class: "Engine.Actor", name: "bHidden")"#), before - 1);
}

#[test]
fn one_key_at_any_depth_is_a_whole_profile() {
    let mut net = with_profile("wire: (vector_bound: 24), roles: {Pawn: (others: (3, 1))}");
    assert_eq!(net.server.settings().profile.wire, WireFormat { vector_bound: 24, ..fury() });
    let (peer, _) = (net.walker(""), net.walker("?Name=Wren"));
    net.wait(0.5);
    let pawns = [actor(&net, peer, PAWN), pawn(&net, peer, "Wren").unwrap()];
    assert_eq!(pawns.map(|it| number(it, "Role")), [Some(2.0), Some(3.0)]);
}

#[test]
fn any_field_or_call_can_be_switched_off() {
    let off = ["ClientSetHUD", "Physics", "bNetOwner"];
    let ((_, all), (_, rest)) = (
        join_and_decode(&mut host("")),
        join_and_decode(&mut with_profile(&format!("off: {off:?}"))),
    );
    let missing = names(&all).into_iter().filter(|name| !names(&rest).contains(name));
    assert_eq!(missing.collect::<Vec<_>>(), off);
}

#[test]
fn fields_and_calls_can_be_added() {
    let mut net = with_profile(
        r#"more_fields: [(on: PlayerInfo, name: "Title", value: Fact(Name))],
        more_calls: [(when: Loaded, name: "ClientSetRotation")]"#,
    );
    let (peer, _) = join_and_decode(&mut net);
    assert_eq!(actor(&net, peer, INFO).get("Title"), Some(&Value::Text("Wren".into())));
    assert_eq!(net.calls(peer).iter().filter(|it| *it == "ClientSetRotation").count(), 2);
}

#[test]
fn a_mistake_stops_the_start_and_says_what_was_meant() {
    for (profile, due) in [
        (r#"packages: ["Cor"]"#, "did you mean Core"),
        (r#"classes: {Pawn: Named("Engine.Pawn")}"#, "abstract"),
        (r#"handles: {"Engine.Actor": ["Rol"]}"#, "did you mean Role"),
        (r#"more_calls: [(when: Joined, name: "ClientRestar", required: true)]"#, "ClientRestart"),
    ] {
        let error = setup_error(&format!("profile: ({profile})"));
        assert!(error.contains(due), "{error}");
    }
}

#[test]
fn the_other_reading_of_each_unconfirmed_rule_plays_too() {
    let mut net = host_with(
        "config: (grace_seconds: 0),
        profile: (
            numbering: (open_with_default_object: false, fixed_width_handles: true),
            wire: (
                channels: 16,
                max_datagram: 256,
                sequence_carries_on: false,
                control_open_flag: true,
                none_reference: IndexZero,
                array_presence: EachElement,
            ),
        )",
    );
    net.conditions = LinkConditions::lossy(0.25);
    let watcher = net.stander("");
    for _ in 0..100 {
        let visitor = net.stander("");
        net.quit(visitor);
    }
    let agrees = net.run_until(secs(60.0), |net| disagreement(net).is_none());
    assert!(agrees, "{:?}", disagreement(&net));
    assert_eq!(*net[watcher].state(), State::Joined);
}

#[test]
fn the_docs_example_changes_nothing_that_is_sent() {
    let example = include_str!("../../docs/profile.md")
        .split("```ron")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let sent = |profile: &str| {
        let mut net = host_with(&format!("profile: {profile}"));
        let bytes = std::rc::Rc::new(std::cell::RefCell::new(Vec::new()));
        let kept = bytes.clone();
        net.set_tap(move |_, seen| {
            if let Observation::Datagram { bytes, .. } = seen {
                kept.borrow_mut().push(bytes.to_vec());
            }
        });
        net.walker("");
        net.wait(20.0);
        bytes.take()
    };
    assert!(sent(example) == sent("()"));
}
