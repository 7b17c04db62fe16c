use serde_json::{Value, json};

use crate::support::Home;

#[test]
fn the_demo_shows_every_step_and_leaves_nothing_behind() {
    let home = Home::new();
    let output = home.ok(&["demo"]);
    for step in [
        "CHALLENGE",
        "WELCOME",
        "ClientRestart",
        "sees Wren at",
        "sees Kestrel at",
        "the bot",
        "Kestrel hears Wren",
        "finds it at",
        "damage",
        "wins the match",
    ] {
        assert!(output.contains(step), "{step} is not in {output}");
    }
    assert!(!output.contains("Nobody wins the match"), "{output}");
    assert_eq!(home.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn headless_clients_walk_and_see_each_other() {
    let home = Home::new();
    let (_server, address) = home.serve(&[]);
    let output = home.ok(&[
        "client",
        &address.to_string(),
        "--count",
        "2",
        "--name",
        "P",
        "--seconds",
        "1",
        "--json",
    ]);
    let clients: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((&clients[0]["sees"], &clients[1]["sees"]), (&json!(["P2"]), &json!(["P1"])));
    assert!(clients.iter().all(|it| it["possessed"] == true
        && it["corrections"] == 0
        && it["walked"].as_u64() > Some(0)));
}

#[test]
fn a_client_without_a_pawn_says_why() {
    let home = Home::new();
    let (_server, address) = home.write("furyd.ron", "(walk_ins: false)").serve(&[]);
    assert!(home.fails(&["client", &address.to_string()]).contains("FAILURE WRONGSID"));
    assert!(home.fails(&["client", "127.0.0.1:99999"]).contains("is no port"));
}
