//! `serve --record`, over real sockets.

use super::support::eventually;
use super::*;

#[test]
fn a_killed_server_leaves_one_readable_file_a_match_and_one_for_the_refused() {
    let home = Home::new();
    let (server, address) = home.serve(&["--record", "rec", "--seats", "2"]);
    let address = address.to_string();
    home.fails(&["client", &address, "--key", "wrong"]);
    home.ok(&["client", &address, "--count", "3", "--seconds", "1"]);
    eventually("three files", || (files_in(home.path("rec")).len() == 3).then_some(()));
    drop(server);
    let files = files_in(home.path("rec"));
    assert!(
        files[0].ends_with("match-0001.pcapng") && files[2].ends_with("unseated.pcapng"),
        "{files:?}"
    );
    assert!(home.ok(&["decode", &files[2]]).contains("FAILURE WRONGSID"));
    for file in &files {
        Home::new().ok(&["replay", file]);
        Home::new().ok(&["replay", "--exact", file]);
    }
}

#[test]
fn a_folder_that_cannot_be_written_stops_the_recording_once_and_not_the_match() {
    let home = Home::new();
    let (server, address) = home.serve(&["--record", "rec"]);
    std::fs::remove_dir(home.path("rec")).unwrap();
    home.write("rec", "now a file");
    for _ in 0..2 {
        home.ok(&["client", &address.to_string(), "--seconds", "0.5"]);
        server.wait_for("recording has stopped");
    }
    assert_eq!(server.output().matches("recording has stopped").count(), 1);
}
