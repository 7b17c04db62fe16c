//! Chat reaches the right people unchanged, or nobody.

use crate::support::*;

fn three_and_an_outsider() -> (Network, [SocketAddr; 4]) {
    let mut net = host("seats: 3");
    let peers = ["A", "B", "C", "D"].map(|name| net.stander(&format!("?Name={name}")));
    (net, peers)
}

#[test]
fn a_line_reaches_the_match_or_the_team() {
    let (mut net, peers) = three_and_an_outsider();
    assert!(net[peers[0]].say("all", false) && net[peers[0]].say("ours", true));
    net.wait(0.5);
    let received = peers.map(|peer| net.chat(peer).join(", "));
    assert_eq!(received, ["A: all, A: ours", "A: all", "A: all, A: ours", ""]);
}

#[test]
fn any_script_arrives_unchanged() {
    let (mut net, [speaker, listener, ..]) = three_and_an_outsider();
    let lines = [
        "çà et là ",
        "привет",
        "こんにちは🦉",
        "👩\u{200d}🚀 %s",
        &"x".repeat(480),
        &"あ".repeat(170),
    ];
    lines.iter().for_each(|line| assert!(net[speaker].say(line, false)));
    net.wait(1.0);
    assert_eq!(net.chat(listener), lines.map(|line| format!("A: {line}")));
}

#[test]
fn a_line_over_512_bytes_or_one_bunch_goes_to_nobody() {
    let (mut net, [speaker, listener, ..]) = three_and_an_outsider();
    // The second fits the client's call, but not the server's, which also names the speaker.
    for line in ["あ".repeat(171), "x".repeat(499)] {
        assert!(net[speaker].say(&line, false));
        net.wait(0.5);
        assert_eq!(net.chat(speaker), [": That line is too long to pass on."]);
    }
    assert!(net.chat(listener).is_empty());
}

#[test]
fn a_flood_is_cut_to_the_burst_and_the_speaker_stays() {
    let (mut net, [speaker, listener, ..]) = three_and_an_outsider();
    (0..100).for_each(|_| assert!(net[speaker].say("spam", false)));
    net.wait(2.0);
    assert_eq!(net.chat(listener).len(), 8);
    let heard = net.chat(speaker);
    assert_eq!(heard.iter().filter(|line| line.contains("too fast")).count(), 1, "{heard:?}");
    net[speaker].say("sorry", false);
    net.wait(0.5);
    assert_eq!(net.chat(listener), ["A: sorry"]);
}

#[test]
fn rejoining_earns_no_fresh_chat_budget_under_any_name() {
    let mut net = host("");
    let (listener, mut speaker) = (net.stander(""), net.stander("?Name=A"));
    let mut lines = 0;
    for next_name in ["A", "B", "C", "D"] {
        (0..20).for_each(|_| assert!(net[speaker].say("spam", false)));
        net.wait(0.1);
        net.quit(speaker);
        speaker = next_port(speaker);
        net.join_from(speaker, options(&format!("?Name={next_name}"), MoveMode::Standing));
        net.until_walking(speaker);
        lines += net.chat(listener).len();
    }
    // The burst, and one line for each second that all this took.
    assert!((8..=11).contains(&lines), "{lines}");
}

#[test]
fn a_match_full_of_talkers_neither_freezes_nor_drops_anyone() {
    let mut net = host("seats: 64");
    let (listener, walker) = (net.stander(""), net.walker("?Name=Wren"));
    let talkers = [(); 62].map(|()| net.start(options("", MoveMode::Standing)));
    net.wait(5.0);
    let (line, mut chat) = ("x".repeat(480), Vec::new());
    for _ in 0..40 {
        talkers.iter().for_each(|&talker| assert!(net[talker].say(&line, false)));
        for _ in 0..4 {
            net.wait(0.25);
            let seen = pawn(&net, listener, "Wren").unwrap().location(&net.assets.profile);
            // Half a second's walk.
            assert!(seen.distance(net[walker].movement.location.unwrap()) < 150.0);
            chat.extend(net.chat(listener));
        }
    }
    assert!(net.clients().all(|(_, client)| *client.state() == State::Joined));
    assert!(chat.len() > 600 && chat.iter().any(|it| it.ends_with("chat line(s) skipped.")));
}
