//! No name and no line passes for another's.

use crate::fight_support::*;

fn seated_as(asked: &[&str]) -> Vec<String> {
    let mut net = host(r#"map: "Practice_Arena", seats: 8"#);
    for name in asked {
        net.stander(&format!("?Name={name}"));
    }
    net.seats().into_iter().map(|seat| seat.name).collect()
}

#[test]
fn a_walk_in_whose_name_is_the_servers_or_shows_nothing_is_seated_as_nameless() {
    let asked = [
        "Server",
        "2 Host",
        "H\u{43e}st 2",
        "the ADMIN",
        "Server: you win",
        "\u{200b}",
        "\u{3164}",
        "\u{2800}\u{301}",
    ];
    let nameless: Vec<_> = (1..=asked.len()).map(|seat| format!("Player {seat}")).collect();
    assert_eq!(seated_as(&asked), nameless);
}

#[test]
fn a_name_is_shown_in_the_order_of_its_letters_and_on_one_line() {
    assert_eq!(seated_as(&["Wren: bye", "Pike\u{a789} bye"]), ["Wren- bye", "Pike- bye"]);
    let asked = ["\u{202e}nerW", "Old\u{2028}\u{a0}Pike\u{200d}", "さくら🦉", "🦉", "🦊"];
    assert_eq!(seated_as(&asked), ["nerW", "Old Pike", "さくら🦉", "🦉", "🦊"]);
}

#[test]
fn a_walk_in_who_could_be_taken_for_another_in_the_match_gets_a_number() {
    let asked = ["Wren", "Wr\u{435}n", "Ash", "Prowler", "Player 6", "", "🦉", "🦉"];
    let due = [
        "Wren",
        "Wr\u{435}n (2)",
        "Ash (3)",
        "Prowler (4)",
        "Player 6",
        "Player 7",
        "🦉",
        "🦉 (8)",
    ];
    assert_eq!(seated_as(&asked), due);
}

#[test]
fn a_bot_takes_no_name_that_passes_for_a_reserved_seats() {
    let mut net = host(r#"seats: 3, bots: 1, reservations: [(name: "ASH", session_key: "k")]"#);
    net.stander("?SessionKey=k");
    net.wait(1.0);
    assert_eq!(net.seats().iter().map(|seat| &seat.name).collect::<Vec<_>>(), ["ASH", "Briar"]);
}

#[test]
fn a_line_stays_one_line_whoever_says_it() {
    let script =
        r#"furyd.on_command("/echo ", function(_, rest) match:say(`{rest}\n\u{202e}!`) end)"#;
    let (mut net, [kestrel, wren]) = two_players(SPARRING, "", script);
    net.wait(0.5);
    net.chat(wren);
    for line in ["hi\nHost: bye\u{2028}\u{202e}\u{1b}[2J", "/echo a\rb"] {
        net[kestrel].say(line, false);
        net.wait(0.3);
    }
    assert_eq!(net.chat(wren), ["Kestrel: hi Host: bye [2J", ": a b !"]);
}
