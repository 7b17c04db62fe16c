//! A first run from the probe to the report, with real processes.

use std::io::Read;

use crate::support::Home;

fn unzip(home: &Home) -> Vec<(String, Vec<u8>)> {
    let mut zip =
        zip::ZipArchive::new(std::fs::File::open(home.path("furyd-report.zip")).unwrap()).unwrap();
    let count = zip.len();
    let read = |position| {
        let (mut file, mut bytes) = (zip.by_index(position).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (file.name().unwrap().to_string(), bytes)
    };
    (0..count).map(read).collect()
}

#[test]
#[cfg(unix)]
fn what_the_probe_finds_lets_the_client_in_and_the_report_of_it_replays() {
    let home = Home::new();
    home.write("wrong.ron", "(numbering: (open_with_default_object: false))");
    home.write("furyd.ron", r#"(stall_seconds: 1.5, public_address: "fury.example", reservations: [(session_key: "SecretOfWren")])"#);
    let (mut server, address) =
        home.serve(&["--probe", "--record", "recordings", "--admin", "off"]);
    let client = [
        "client",
        &address.to_string(),
        "--silent",
        "--profile",
        "wrong.ron",
        "--key",
        "SecretOfWren",
        "--seconds",
        "60",
    ];
    let _client = home.spawn(&client, "client.log");
    server.wait_for("probe: the client walks with (numbering: (open_with_default_object: false))");
    home.fails(&["client", &address.to_string(), "--key", "SecretOfNobody"]);
    server.signal("TERM");
    assert_eq!(server.output().matches("WARN").count(), 1, "{}", server.output());

    home.write(
        "data/fury.ron",
        format!("// {} 203.0.113.9 SecretOfWren\n()", home.read("state/admin-token")),
    );
    home.ok(&["report"]);
    assert!(home.fails(&["report"]).contains("exists already"));
    let (files, elsewhere) = (unzip(&home), Home::new());
    let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(
        names,
        [
            "recording.pcapng",
            "recording-2.pcapng",
            "doctor.txt",
            "evidence.txt",
            "furyd.log",
            "profile.ron",
            "probed.ron"
        ]
    );
    files.iter().for_each(|(name, bytes)| _ = elsewhere.write(name, bytes));
    let texts: String = names
        .iter()
        .map(|name| elsewhere.read(name))
        .chain(names[..2].iter().map(|it| elsewhere.ok(&["decode", it])))
        .collect();
    for secret in ["SecretOf", "203.0.113.9", "fury.example", home.read("state/admin-token").trim()]
    {
        assert!(!texts.contains(secret), "{secret}");
    }
    assert!(
        texts.contains("?SessionKey=000000000000") && texts.contains("\n0 confirmed, 0 refuted"),
        "{}",
        elsewhere.read("evidence.txt")
    );
    elsewhere.ok(&["replay", "recording.pcapng"]);
    elsewhere.ok(&["replay", "--exact", "recording.pcapng"]);

    let (_server, address) = elsewhere.serve(&["--profile", "probed.ron"]);
    home.ok(&["client", &address.to_string(), "--profile", "wrong.ron", "--seconds", "0.2"]);
}

#[test]
fn a_report_is_made_even_when_nothing_loads() {
    let home = Home::new();
    home.write("data/fury.ron", "(wire: oops)");
    let output = home.ok(&["report", "--game", "nowhere"]);
    assert!(output.contains("Left out: a recording"), "{output}");
    let files = unzip(&home);
    assert!(
        String::from_utf8_lossy(&files[0].1).contains("fury.ron:1:")
            && files[1].1 == b"(wire: oops)"
    );

    let home = Home::new();
    home.write("furyd.ron", r#"(reservations: [(session_key: "SecretOfWren", nam: "Wren")])"#)
        .ok(&["report"]);
    let doctor = String::from_utf8(unzip(&home).remove(0).1).unwrap();
    assert!(doctor.contains("furyd.ron:1:") && !doctor.contains("Secret"), "{doctor}");
}
