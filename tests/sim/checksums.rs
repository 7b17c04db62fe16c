//! What each policy does with the checksums that clients report.

use crate::support::*;

const RETAIL: [(&str, i32); 3] =
    [("Core.u", -1268279994), ("Engine.u", -930819108), ("GOGame.u", 1682201980)];
const TAMPERED: [(&str, i32); 3] = [RETAIL[0], ("Engine.u", 5), RETAIL[2]];

/// The server's last line.
fn report(net: &mut Network, files: &[(&str, i32)]) -> String {
    let mut client = LineClient::loading(net, "?Practice");
    for (file, checksum) in files {
        client.say(net, &format!(r"CRC File=..\GOGame\Script\{file} Checksum={checksum}"));
    }
    client.say(net, "JOIN");
    client.last().into()
}

fn warnings(net: &Network) -> Vec<(&str, i32, i32)> {
    let warnings = net.events.iter().filter_map(|event| match event {
        Event::Connection(ConnectionEvent::ChecksumDiffers { file, known, reported, .. }) => {
            Some((&**file, *known, *reported))
        }
        _ => None,
    });
    warnings.collect()
}

#[test]
fn record_counts_each_distinct_value_and_lets_everyone_in() {
    let mut net = host("");
    for files in [RETAIL, TAMPERED, RETAIL] {
        report(&mut net, &files);
    }
    let seen = net.server.persistent_state().checksums.files["Engine.u"].iter();
    assert_eq!(
        seen.map(|it| (it.checksum, it.count)).collect::<Vec<_>>(),
        [(RETAIL[1].1, 2), (5, 1)]
    );
    assert_eq!((net.server.counters().joins, warnings(&net)), (3, vec![]));
}

#[test]
fn warn_names_the_file_and_lets_the_client_in() {
    let mut net = host("checksums: Warn");
    report(&mut net, &RETAIL);
    report(&mut net, &TAMPERED);
    assert_eq!(warnings(&net), [("Engine.u", RETAIL[1].1, 5)]);
    assert_eq!(net.server.counters().joins, 2);
}

#[test]
fn enforce_refuses_a_different_or_missing_checksum() {
    let mut net = host("checksums: Enforce");
    assert_eq!(report(&mut net, &TAMPERED), "FAILURE CHECKSUM: Engine.u is not the known file");
    assert_eq!(report(&mut net, &RETAIL[..2]), "FAILURE CHECKSUM: GOGame.u was not reported");
    assert!(net.seats().is_empty());
    assert!(report(&mut net, &RETAIL).starts_with("WELCOME"));
    net.walker("");
    assert_eq!(net.server.counters().joins, 2);
}

#[test]
fn for_an_unpublished_file_the_first_value_is_the_known_one() {
    let mut net = host("checksums: Enforce");
    let with = |checksum| [&RETAIL[..], &[("Rare.u", checksum)]].concat();
    assert!(report(&mut net, &with(1)).starts_with("WELCOME"));
    assert_eq!(report(&mut net, &with(2)), "FAILURE CHECKSUM: Rare.u is not the known file");
}

#[test]
fn other_packages_than_uses_named_are_reported() {
    let mut net = host("");
    report(&mut net, &[RETAIL[0], RETAIL[1], ("Rare.u", 1)]);
    assert!(net.events.iter().any(|event| matches!(event,
        Event::Connection(ConnectionEvent::PackagesDiffer { only_ours, only_theirs, .. })
            if *only_ours == ["GOGame.u"] && *only_theirs == ["Rare.u"])));
}
