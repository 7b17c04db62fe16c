//! What one player or the host does must not use up what is another's.

use crate::fight_support::*;

const LONG_KEY: &str = "0123456789abcdef0123456789abcdef";

fn reserve(net: &mut Network, party: &str) {
    let reserve = AdminCommand::Reserve {
        party: ron(party),
        placement: Default::default(),
        is_permanent: false,
    };
    net.command(reserve).unwrap();
}

#[test]
fn wrong_keys_from_an_address_shut_out_only_keys_that_could_be_guessed() {
    let mut net = host("limits: (wrong_keys_a_minute: 1)");
    reserve(&mut net, &format!(r#"[(session_key: "short"), (session_key: "{LONG_KEY}")]"#));
    let first = net.fresh_address();
    let peers = [first, next_port(first), next_port(next_port(first))];
    for (peer, key) in peers.into_iter().zip(["wrong", "short", LONG_KEY]) {
        net.join_from(peer, options(&format!("?SessionKey={key}"), MoveMode::Standing));
        net.wait(2.0);
    }
    assert_eq!(peers.map(|peer| net[peer].is_walking()), [false, false, true]);
}

#[test]
fn announcements_to_many_matches_push_no_other_line_out() {
    let mut net = host("seats: 1");
    let peers: Vec<_> = (0..20).map(|_| net.stander("")).collect();
    net[peers[0]].say("remember me", false);
    net.wait(0.5);
    for number in 0..8 {
        net.command(AdminCommand::Announce { in_match: None, text: format!("news {number}") })
            .unwrap();
    }
    let mut lines: Vec<_> = net.server.status().chat.into_iter().map(|line| line.text).collect();
    lines.dedup();
    assert_eq!((&*lines[0], lines.len()), ("remember me", 9));
}

#[test]
fn a_party_on_one_team_is_not_put_into_a_duel() {
    let mut net =
        host(r#"rotation: [(map: "Practice_Duel", seats: 2), (map: "Practice_Arena", seats: 4)]"#);
    reserve(&mut net, r#"[(session_key: "a", group: 7), (session_key: "b", group: 7)]"#);
    let opened = net.server.status().matches.remove(0);
    assert_eq!((opened.capacity, opened.seats[0].team), (4, opened.seats[1].team));
}

#[test]
fn a_drain_lets_nobody_start_a_fight() {
    let mut net = host("");
    net.stander("");
    let in_match = net.server.status().matches[0].id;
    net.command(AdminCommand::Drain { is_on: true }).unwrap();
    assert!(
        net.command(AdminCommand::Start { in_match }).unwrap_err().to_string().contains("draining")
    );
}

#[test]
fn the_feed_and_the_caption_are_the_present_fights() {
    let body = r#"match:set_caption("Wave 2 comes", 5) b:apply({ damage = 1000 }, a) wait(1)"#;
    let (mut net, _) = scene_in(&format!("{SPARRING}, intermission_seconds: 1"), "", body);
    let status = |net: &Network| net.server.status().matches.remove(0);
    let fight = status(&net).fight.unwrap();
    let caption = fight.caption.unwrap();
    assert_eq!((fight.feed.kills.len(), &*caption.text), (1, "Wave 2 comes"));
    assert!((3.0..4.0).contains(&caption.seconds_left.unwrap()));
    net.command(AdminCommand::End { in_match: status(&net).id }).unwrap();
    net.wait(2.0);
    let fight = status(&net).fight.unwrap();
    assert!(fight.feed.kills.is_empty() && fight.caption.is_none());
}
