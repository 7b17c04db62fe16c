//! `furyd first-run`, with a script in the place of the game.
#![cfg(unix)]

use crate::install::Install;

/// `Fury.exe` is a script that runs a silent client, and says in its log whether it was asked to close.
#[test]
fn one_command_goes_from_an_install_to_a_profile_and_a_report_and_overwrites_nothing() {
    let home = Install::new().write();
    let furyd = env!("CARGO_BIN_EXE_furyd");
    let game = format!(
        "cd ../../..; trap 'echo closed >> game.log' TERM; echo started >> game.log; \
        {furyd} client \"$1\" --silent --game Games/Fury --profile theirs.ron --seconds 100 > /dev/null 2>&1 & wait"
    );
    home.write("Games/Fury/Binaries/Fury.exe", game).write("furyd.ron", "(stall_seconds: 1.5)");
    home.write("theirs.ron", "(wire: (control_open_flag: true), play: (zero_health: true))");
    home.write("data/fury.ron", "(play: (clock_seconds: 10))")
        .write("state/probed.ron", "// earlier");
    home.write("furyd-report.zip", "earlier");
    let run = home
        .spawn(&["first-run", "--game", "Games/Fury", "--with", "sh", "--port", "0"], "run.log");
    for words in ["the client walks with", "gets through a death", "Wrote furyd-report-2.zip"] {
        run.wait_for(words);
    }
    assert!(run.output().contains("serve with --profile data/fury-2.ron"), "{}", run.output());
    let found = home.read("data/fury-2.ron");
    assert!(
        ["control_open_flag: true", "zero_health: true", "clock_seconds"]
            .iter()
            .all(|key| found.contains(key)),
        "{found}"
    );
    assert_eq!(home.read("game.log"), "started\nclosed\nstarted\nclosed\n");
    assert_eq!(home.read("data/fury.ron"), "(play: (clock_seconds: 10))");
    assert_eq!(
        [home.read("state/probed-2.ron"), home.read("furyd-report.zip")],
        ["// earlier", "earlier"]
    );
}

#[test]
fn a_game_that_never_connects_ends_the_first_run_with_a_report() {
    let home = Install::new().write();
    home.write("Games/Fury/Binaries/Fury.exe", "exit 1");
    let output = home.fails(&["first-run", "--game", "Games/Fury", "--with", "sh", "--port", "0"]);
    assert!(
        output.contains("keeps ending before it reaches") && home.path("furyd-report.zip").exists(),
        "{output}"
    );
}

#[test]
fn a_first_run_lets_in_this_machine_alone_and_packs_no_chat_of_an_earlier_run() {
    let home = Install::new().write();
    let (mut server, address) = home.serve(&["--record", "recordings"]);
    home.ok(&["client", &address.to_string(), "--say", "a secret", "--seconds", "2"]);
    server.signal("TERM");
    home.write("Games/Fury/Binaries/Fury.exe", "exit 1")
        .write("furyd.ron", r#"(bind: "127.0.0.2:0")"#);
    let output = home.fails(&["first-run", "--game", "Games/Fury", "--with", "sh"]);
    assert!(output.contains("before it reaches 127.0.0.1:"), "{output}");
    assert!(output.contains("may hold chat"), "{output}");
}
