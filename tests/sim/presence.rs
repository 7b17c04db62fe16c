//! Who counts as present, and what follows from that for countdowns, seats and teams.

use crate::support::*;

fn teams_of_players(net: &mut Network) -> Vec<u8> {
    net.seats().iter().filter(|seat| seat.control == "player").map(|seat| seat.team).collect()
}

#[test]
fn a_duel_does_not_go_live_when_one_of_the_two_has_gone() {
    for quits in [true, false] {
        let mut net = host("seats: 2");
        let (_, second) = (net.walker(""), net.walker(""));
        assert_eq!(net.phase(), "countdown");
        if quits {
            net.quit(second)
        } else {
            drop(net.vanish(second))
        }
        net.wait(10.0);
        assert_eq!((net.phase(), net.seats().len()), ("waiting", 2), "quits: {quits}");
    }
}

#[test]
fn a_leavers_seat_holds_no_countdown_up() {
    let mut net = host("seats: 4");
    let leaver = net.walker("");
    net.quit(leaver);
    (0..2).for_each(|_| _ = net.walker(""));
    net.wait(3.5);
    assert_eq!((net.phase(), net.seats().len()), ("live", 3));
}

#[test]
fn a_newcomer_takes_a_leavers_seat_rather_than_wait_in_a_second_match() {
    for seconds_played in [0.0, 10.0] {
        let mut net = host("seats: 2");
        let (_, leaver) = (net.walker("?Name=Wren"), net.walker(""));
        net.wait(seconds_played);
        net.quit(leaver);
        net.walker("?Name=Pike");
        net.wait(3.5);
        assert_eq!((net.seat("Pike").in_match, net.phase()), (1, "live"));
        assert_eq!(teams_of_players(&mut net), [0, 1]);
    }
}

#[test]
fn a_leavers_seat_is_kept_while_the_fight_goes_on_or_if_it_has_a_key() {
    let mut net = host("seats: 3");
    let peers = [(); 3].map(|()| net.walker(""));
    net.wait(4.0);
    net.quit(peers[2]);
    net.walker("?Name=Pike");
    assert_eq!(net.seat("Pike").in_match, 2);

    let mut net = host(r#"seats: 2, reservations: [(session_key: "k")]"#);
    let (_, keyed) = (net.walker(""), net.walker("?SessionKey=k"));
    net.quit(keyed);
    net.walker("?Name=Pike");
    assert_eq!(net.seat("Pike").in_match, 2);
}

#[test]
fn a_lone_player_gets_company_before_an_older_match_does() {
    let mut net = host("seats: 3, grace_seconds: 0");
    let peers = [(); 4].map(|()| net.walker(""));
    net.quit(peers[0]);
    net.walker("?Name=Pike");
    assert_eq!(net.seat("Pike").in_match, 2);
}

#[test]
fn lopsided_teams_are_evened_out_for_the_next_round() {
    let mut net = host("intermission_seconds: 1");
    let peers = [(); 6].map(|()| net.walker(""));
    net.wait(4.0);
    [1, 3].into_iter().for_each(|position| net.quit(peers[position]));
    assert_eq!(teams_of_players(&mut net), [0, 0, 0, 1]);
    net.tell("End(in_match: 1)").unwrap();
    net.wait(5.0);
    assert_eq!((net.phase(), teams_of_players(&mut net)), ("live", vec![0, 0, 1, 1]));
}

#[test]
fn one_group_waits_for_an_opponent() {
    let mut net = host("");
    (0..2).for_each(|_| _ = net.walker("?Group=owls"));
    net.wait(200.0);
    assert_eq!(net.phase(), "waiting");
    net.walker("");
    net.wait(3.5);
    assert_eq!((net.phase(), teams_of_players(&mut net)), ("live", vec![0, 0, 1]));
}

#[test]
fn a_group_that_fills_the_match_plays_against_itself() {
    let mut net = host("seats: 2");
    (0..2).for_each(|_| _ = net.walker("?Group=owls"));
    net.wait(3.5);
    assert_eq!((net.phase(), teams_of_players(&mut net)), ("live", vec![0, 1]));
}

#[test]
fn a_freeze_does_not_cost_a_nameless_player_the_seat() {
    let mut net = host("");
    let first = net.walker("");
    net.stall(first, secs(10.0));
    net.wait(2.0);
    net.join_from(next_port(first), Options::default());
    net.wait(10.0);
    assert_eq!((net.disconnects(first), teams_of_players(&mut net).len()), (vec![], 2));
}
