//! Recordings as others' programs see them, and others' clients as recordings see them.

use std::process::Command;

use super::*;

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs tshark"]
fn tshark_reads_a_recording_and_finds_its_checksums_good() {
    let home = Home::new();
    home.ok(&["demo", "--record", "rec"]);
    let file = &files_in(home.path("rec"))[0];
    let checks = ["-o", "ip.check_checksum:TRUE", "-o", "udp.check_checksum:TRUE"];
    let fields = ["-T", "fields", "-e", "ip.checksum.status", "-e", "udp.checksum.status"];
    let seen = output_of(Command::new("tshark").args(["-n", "-r", file]).args(checks).args(fields));
    assert!(seen.lines().all(|line| line == "1\t1"), "{seen}");
    assert_eq!(seen.lines().count(), home.ok(&["decode", "--json", file]).lines().count());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the shared conformance client"]
fn shared_conformance_client_decodes_whole_and_replays_without_its_install() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    let (furyd, folder) = (env!("CARGO_BIN_EXE_furyd"), home.path("rec"));
    home.write(
        "recording-furyd",
        format!("#!/bin/sh\nexec '{furyd}' \"$@\" --record '{}'\n", folder.display()),
    );
    std::fs::set_permissions(home.path("recording-furyd"), PermissionsExt::from_mode(0o700))
        .unwrap();
    let scenarios =
        ["join", "no-install", "reserved", "rejoin", "chat", "teleport", "lossy", "tampered"];
    output_of(
        Command::new(in_project("../shared/conformance/check"))
            .arg("run")
            .arg(home.path("recording-furyd"))
            .args(scenarios),
    );
    let files = files_in(folder);
    assert!(files.len() >= scenarios.len());
    for file in &files {
        assert!(home.ok(&["decode", "--summary", file]).contains(" 0 unread bits"), "{file}");
        home.ok(&["replay", file]);
        home.ok(&["replay", "--exact", file]);
    }
}
