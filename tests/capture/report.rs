//! What a report leaves of a recording.

use furyd::harness::{
    AdminCommand, BitWriter, BunchHeader, Options, Sources, Value, practice_game,
};

use super::*;

#[test]
fn keys_and_addresses_are_replaced_and_reloads_and_bans_still_replay() {
    let config =
        r#"(config: (map: "Practice_Yard", mode: "PracticeGame", bind: "192.168.7.7:7777"))"#;
    let sources = Sources { game: Some(practice_game()), ..ron(config) };
    let home = record_with(sources.clone(), 1, |net| {
        net.command(ron(r#"Reserve(party: [(session_key: "AlphaKey"), (session_key: "BravoKey")], placement: (), standing: false)"#)).unwrap();
        let peers = ["10.9.8.7:5", "[2a02:1:2:3::4]:5", "[::ffff:10.9.8.6]:5"]
            .map(|it| it.parse().unwrap());
        for (peer, url_options) in
            peers.into_iter().zip(["?sessionkey=AlphaKey", "?SessionKey=BravoKey?Name=B", ""])
        {
            net.join_from(peer, Options { url_options: url_options.into(), ..Options::default() });
        }
        net.run(seconds(1.0));
        net.command(ron(r#"Spawn(in_match: 1, request: (class: "PracticeCrate"))"#)).unwrap();
        net.run(seconds(1.0));
        let sources = Box::new(Sources { profile: ron(r#"(off: ["Ping"])"#), ..sources });
        net.command(AdminCommand::Reload { sources, at_once: true }).unwrap();
        net.run(seconds(1.0));
        net.command(ron(r#"Spawn(in_match: 1, request: (class: "PracticeCrate"))"#)).unwrap();
        net.run(seconds(1.0));
        net.command(AdminCommand::Kick { peer: peers[1] }).unwrap();
        net.command(ron(r#"Restrict(Ban, (address: "10.9.8.6"))"#)).unwrap();
        net.run(seconds(1.0));
    });
    home.write(
        "state/furyd.log",
        "12:30:45 Wren (10.9.8.7:5) joined; [2a02:1:2:3::4]:5 left; 10.9.8.6 is banned. AlphaKey 2a02:7:: and 2a02:1:2:3::4: gone",
    );
    home.ok(&["report", "0.pcapng"]);
    zip::ZipArchive::new(std::fs::File::open(home.path("furyd-report.zip")).unwrap())
        .unwrap()
        .extract(home.path("sent"))
        .unwrap();

    let shown = |file| home.ok(&["decode", "--json", file]) + &home.read(file);
    let (before, after) =
        (shown("0.pcapng"), shown("sent/recording.pcapng") + &home.read("sent/furyd.log"));
    for secret in ["AlphaKey", "BravoKey", "10.9.8.7", "10.9.8.6", "2a02:", "192.168.7.7"] {
        assert!(before.contains(secret) && !after.contains(secret), "{secret}");
    }
    assert_eq!(
        home.read("sent/furyd.log"),
        "12:30:45 Wren (198.18.0.2:5) joined; [2001:db8::4]:5 left; 198.18.0.3 is banned. 00000000 2001:db8:0:1::5 and 2001:db8::4: gone"
    );
    let [original, sent] =
        ["0.pcapng", "sent/recording.pcapng"].map(|file| home.ok(&["replay", file]));
    assert_eq!(original.split_once(": ").unwrap().1, sent.split_once(": ").unwrap().1);
}

fn saying(line: &'static str) -> Home {
    record_with(Sources::default(), 1, |net| {
        let peer = net.join("?Name=Wren");
        net.run(seconds(2.0));
        assert!(net[peer].say(line, false));
        net.run(seconds(0.5));
    })
}

#[test]
fn others_chat_goes_into_a_report_only_if_its_recording_is_named() {
    let (home, without_chat) = (saying("a secret"), saying("!1"));
    let own_folder = std::env::home_dir().unwrap().join("Fury");
    let kept = "furyd 1 T  INFO match 1 chat, the rules: Wren wins\n";
    let log = format!(
        "furyd 1 T  INFO match 1 team chat, Wren: a secret\n{kept}https://fury.example:8443/ {}",
        own_folder.display()
    );
    home.write("state/furyd.log", log)
        .write("furyd.ron", r#"(lobby: (url: "https://fury.example:8443"))"#)
        .write("recordings/match.pcapng", std::fs::read(home.path("0.pcapng")).unwrap());
    let unzip = |file: &str| {
        let mut zip = zip::ZipArchive::new(std::fs::File::open(home.path(file)).unwrap()).unwrap();
        zip.extract(home.path(&format!("{file}-sent"))).unwrap();
        home.path(&format!("{file}-sent/recording.pcapng")).exists()
    };

    assert!(home.ok(&["report", "--out", "a"]).contains("may hold chat"));
    assert!(!unzip("a"));
    let separator = std::path::MAIN_SEPARATOR;
    assert_eq!(
        home.read("a-sent/furyd.log"),
        format!("{kept}https://LOBBY_ADDRESS/ ~{separator}Fury")
    );
    home.ok(&["report", "recordings/match.pcapng", "--out", "b"]);
    assert!(unzip("b"));
    home.write("recordings/match.pcapng", std::fs::read(without_chat.path("0.pcapng")).unwrap());
    home.ok(&["report", "--out", "c"]);
    assert!(unzip("c"));
}

#[test]
fn only_a_slots_command_is_known_to_be_no_chat() {
    for line in ["!!! a secret", "!1 a secret", "!5551234"] {
        let home = saying(line);
        home.write("recordings/match.pcapng", std::fs::read(home.path("0.pcapng")).unwrap());
        assert!(home.ok(&["report"]).contains("may hold chat"), "{line}");
    }
}

#[test]
fn text_in_a_call_that_is_not_known_as_chat_may_be_chat() {
    let home = record_with(ron(r#"(profile: (off: ["ServerSay"]))"#), 1, |net| {
        let peer = net.join("?Name=Wren");
        net.run(seconds(2.0));
        assert!(
            net[peer].call_on_controller("ServerSay", |_| vec![Value::Text("a secret".into())])
        );
        net.run(seconds(0.5));
    });
    home.write("recordings/match.pcapng", std::fs::read(home.path("0.pcapng")).unwrap());
    assert!(home.ok(&["report"]).contains("may hold chat"));
}

#[test]
fn a_call_that_cannot_be_read_may_be_chat() {
    let home = record_with(Sources::default(), 1, |net| {
        let peer = net.join("?Name=Wren");
        net.run(seconds(2.0));
        let controller = net[peer].world.controller().unwrap().0;
        let mut unreadable = BitWriter::default();
        unreadable.bit(true);
        net[peer].link.send(BunchHeader::on(controller), &unreadable);
        net.run(seconds(0.5));
    });
    home.write("recordings/match.pcapng", std::fs::read(home.path("0.pcapng")).unwrap());
    assert!(home.ok(&["report"]).contains("may hold chat"));
}
