//! Nobody gains by leaving, and nobody else pays for it.

use crate::lobby_support::*;

const LEAVE: PartyRequest = PartyRequest::LeaveMatch { with_party: false };

fn strangers<const N: usize>(config: &str, names: [&str; N]) -> (Community, [MemberId; N]) {
    let mut all = community(config);
    let members = names.map(|name| all.sign_up(name).unwrap());
    (all, members)
}

fn outcomes(all: &mut Community) -> Vec<String> {
    let describe = |player: &furyd::harness::PlayerRecord| match (player.has_won, player.has_left) {
        (true, _) => format!("{} won", player.name),
        (_, true) => format!("{} left", player.name),
        _ => format!("{} lost", player.name),
    };
    let mut lines: Vec<_> =
        all.results(None).concat().iter().filter(|player| !player.is_bot).map(describe).collect();
    lines.sort();
    lines
}

#[test]
fn a_loss_outlives_the_character_and_the_account() {
    let config = r#"mode: "PracticeBloodbath", seats: 3"#;
    let (mut all, [ada, bea, cat]) = strangers(config, ["Ada", "Bea", "Cat"]);
    all.go_live([ada, bea, cat], MoveMode::Standing);
    all.ask(ada, LEAVE).unwrap();
    all.delete_account(bea).unwrap();
    all.is_store_held = true;
    all.wait(0.3);
    all.replace_character(ada, "Spotless").unwrap();
    all.is_store_held = false;
    all.wait(0.1);
    let board = all.store.mode_leaderboard("bloodbath", ada).unwrap();
    let ratings: Vec<_> = board.top.iter().map(|row| (&*row.name, row.rating.unwrap())).collect();
    assert_eq!(ratings, [("Cat", 1105), ("Ada", 895)]);
    assert_eq!(outcomes(&mut all), ["A former member left", "Ada left", "Cat won"]);
}

#[test]
fn a_leader_who_leaves_with_the_party_hands_the_opponent_the_win() {
    let mut all = community(DUEL);
    let [kestrel, wren] = all.party(["Kestrel", "Wren"], Opponents::Party);
    all.go_live([kestrel, wren], MoveMode::Standing);
    all.ask(kestrel, PartyRequest::LeaveMatch { with_party: true }).unwrap();
    all.wait(1.0);
    assert_eq!(outcomes(&mut all), ["Kestrel left", "Wren won"]);
    assert!(
        all.store.profile(wren).unwrap().ratings.is_empty(),
        "a party's own match is not rated"
    );
}

#[test]
fn a_member_who_never_comes_to_a_fight_that_begins_has_left_it() {
    let mut all = community(&format!("{TWO_A_SIDE}, time_limit_seconds: 3"));
    let [kestrel, wren] = all.party(["Kestrel", "Wren"], Opponents::Bots);
    all.ready(&[kestrel, wren]);
    all.enter(kestrel, MoveMode::Standing);
    let in_match = all.net.server.status().matches[0].id;
    all.net.command(AdminCommand::Start { in_match }).unwrap();
    all.until(20.0, |all| !all.results(None).is_empty());
    assert_eq!(outcomes(&mut all)[1], "Wren left");
}

#[test]
fn whoever_leaves_at_the_start_waits_ever_longer_and_the_others_go_first() {
    let (mut all, [spoiler, ada, bea, cat]) = strangers(
        &format!("{DUEL}, max_matches: 1, lobby: (bot_seconds: 1000)"),
        ["Spoiler", "Ada", "Bea", "Cat"],
    );
    all.ready(&[spoiler, ada]);
    all.enter(ada, MoveMode::Standing);
    all.ready(&[bea]);
    all.wait(0.2);
    all.ready(&[cat]);
    all.wait(40.0);
    assert!(all.sees(cat).party.is_server_full && all.sees(cat).party.queued_seconds >= Some(39));
    all.ask(spoiler, LEAVE).unwrap();
    all.wait(1.0);
    assert_eq!(all.teams(), ["Bea", "Ada"]);
    assert_eq!(all.ask(spoiler, PartyRequest::SetReady(true)), Err(LobbyError::HeldBack(60)));
    assert_eq!(outcomes(&mut all), [""; 0]);

    all.ask(bea, LEAVE).unwrap();
    all.ask(cat, PartyRequest::SetReady(false)).unwrap();
    all.wait(60.0);
    assert!(all.sees(ada).party.notice.unwrap().contains("front of the queue"));
    all.ready(&[spoiler]);
    all.wait(0.5);
    all.ask(spoiler, LEAVE).unwrap();
    all.wait(0.5);
    assert_eq!(all.ask(spoiler, PartyRequest::SetReady(true)), Err(LobbyError::HeldBack(120)));
    let bots = Choice { opponents: Opponents::Bots, ..Choice::default() };
    all.ask(spoiler, PartyRequest::Choose(bots)).unwrap();
    all.ready(&[spoiler]);
}

#[test]
fn whoever_never_comes_is_held_back_whichever_limit_ends_the_wait() {
    for limit in ["lobby: (start_seconds: 20)", "claim_seconds: 20"] {
        let names = ["Ada", "Bea", "Cat", "Absent"];
        let (mut all, members) =
            strangers(&format!("{TWO_A_SIDE}, wait_seconds: 1, {limit}"), names);
        all.ready(&members);
        for &member in &members[..3] {
            all.enter(member, MoveMode::Standing);
        }
        all.until(21.0, |all| members.iter().all(|&member| all.state(member) == "no_server"));
        let queued = members.map(|member| all.sees(member).party.queued_seconds.is_some());
        assert_eq!(queued, [true, true, true, false], "{limit}");
        let absent = all.sees(members[3]).party;
        assert!(absent.members[0].held_back_seconds.is_some());
        assert!(absent.notice.unwrap().contains("Absent did not get into the game"));
    }
}

#[test]
fn a_member_who_is_shut_out_holds_nobody_up() {
    let (mut all, [ada, bea]) = strangers(DUEL, ["Ada", "Bea"]);
    all.ready(&[ada, bea]);
    all.enter(ada, MoveMode::Standing);
    all.delete_account(bea).unwrap();
    all.wait(0.5);
    assert_eq!((all.sees(ada).party.queued_seconds, all.sees(ada).online.count), (Some(0), 1));
}

#[test]
fn a_full_or_draining_server_keeps_parties_waiting() {
    let (mut all, [ada, bea]) = strangers(DUEL, ["Ada", "Bea"]);
    all.net.command(AdminCommand::Drain { is_on: true }).unwrap();
    all.ready(&[ada, bea]);
    all.wait(60.0);
    assert_eq!((all.sees(ada).party.ready, all.sees(ada).party.notice), (1, None));
    all.net.command(AdminCommand::Drain { is_on: false }).unwrap();
    all.wait(0.2);
    assert_eq!(all.teams(), ["Bea", "Ada"]);
}

#[test]
fn after_a_restart_a_seated_member_cannot_join_another_party() {
    let (mut all, [ada, bea, cat]) = strangers(DUEL, ["Ada", "Bea", "Cat"]);
    all.go_live([ada, bea], MoveMode::Standing);
    let code = all.code(cat);
    all.wait(0.2);
    let mut all = all.kill_and_restart().unwrap();
    all.lobby.visit(all.store.profile(ada).unwrap(), all.net.now());
    let refusal = all.ask(ada, PartyRequest::Join { code }).unwrap_err();
    assert_eq!(refusal.to_string(), "you have a seat; leave the match first");
}

#[test]
fn a_removed_member_is_told_by_whom() {
    let mut all = community(DUEL);
    let [kestrel, wren] = all.party(["Kestrel", "Wren"], Opponents::Queue);
    all.ask(kestrel, PartyRequest::Remove { name: "Wren".into() }).unwrap();
    all.wait(0.5);
    assert_eq!(all.sees(wren).party.notice.unwrap(), "Kestrel has removed you from the party.");
}

#[test]
fn whoever_gives_up_on_an_absent_opponent_does_not_send_them_to_the_next() {
    for (seconds, held_back) in [(30.0, [true, false]), (61.0, [false, true])] {
        let (mut all, [honest, absent]) = strangers(DUEL, ["Honest", "Absent"]);
        all.ready(&[honest, absent]);
        all.enter(honest, MoveMode::Standing);
        all.wait(seconds);
        all.ask(honest, LEAVE).unwrap();
        all.wait(1.0);
        let parties = [honest, absent].map(|member| all.sees(member).party);
        assert_eq!(parties[1].queued_seconds, None);
        assert_eq!(parties.map(|party| party.members[0].held_back_seconds.is_some()), held_back);
    }
}

#[test]
fn closing_the_game_at_the_start_is_leaving_unless_the_player_comes_back() {
    for comes_back in [false, true] {
        let config = format!("{DUEL}, time_limit_seconds: 10, intermission_seconds: 1");
        let (mut all, [ada, bea]) = strangers(&config, ["Ada", "Bea"]);
        let [peer, _] = all.go_live([ada, bea], MoveMode::Standing);
        all.net.quit(peer);
        all.wait(3.0);
        if comes_back {
            all.enter(ada, MoveMode::Standing);
        }
        all.until(20.0, |all| all.state(ada) == "no_server");
        let wait = all.sees(ada).party.members[0].held_back_seconds;
        assert_eq!(wait.is_some_and(|seconds| seconds <= 60), !comes_back, "{wait:?}");
    }
}

#[test]
fn a_leader_cannot_take_a_teammates_rating_along() {
    let mut all = community(TWO_A_SIDE);
    let [leader, mate] = all.party(["Leader", "Mate"], Opponents::Queue);
    let [ada, bea] = all.party(["Ada", "Bea"], Opponents::Queue);
    all.go_live([leader, mate, ada, bea], MoveMode::Standing);
    all.ask(leader, PartyRequest::LeaveMatch { with_party: true }).unwrap();
    all.wait(1.0);
    assert_eq!([leader, mate].map(|member| all.sees(member).seat.is_some()), [false, true]);
}

#[test]
fn a_rematch_is_not_rated() {
    let config =
        format!("{DUEL}, intermission_seconds: 1, time_limit_seconds: 2, lobby: (rematches: true)");
    let (mut all, members) = strangers(&config, ["Ada", "Bea"]);
    all.go_live(members, MoveMode::Standing);
    all.until(30.0, |all| all.results(None).len() == 3);
    assert_eq!(
        all.store.mode_leaderboard("elimination", members[0]).unwrap().own.unwrap().played,
        1
    );
}

fn is_held_back(all: &mut Community, member: MemberId) -> bool {
    let name = all.store.profile(member).unwrap().name;
    let party = all.sees(member).party;
    party.members.iter().find(|own| own.name == name).unwrap().held_back_seconds.is_some()
}

#[test]
fn a_hiccup_as_the_opponent_leaves_is_no_leaving() {
    let (mut all, [ada, bea]) = strangers(DUEL, ["Ada", "Bea"]);
    let [peer, _] = all.go_live([ada, bea], MoveMode::Standing);
    all.net.stall(peer, secs(2.5));
    all.wait(1.7);
    all.ask(bea, LEAVE).unwrap();
    all.wait(15.0);
    assert_eq!([ada, bea].map(|member| is_held_back(&mut all, member)), [false, true]);
}

#[test]
fn closing_the_game_just_before_leaving_is_still_leaving() {
    let (mut all, [ada, bea]) = strangers(DUEL, ["Ada", "Bea"]);
    let [peer, _] = all.go_live([ada, bea], MoveMode::Standing);
    all.net.quit(peer);
    all.wait(1.0);
    all.ask(ada, LEAVE).unwrap();
    all.wait(1.0);
    let wait = all.sees(ada).party.members[0].held_back_seconds;
    assert!(wait.is_some_and(|seconds| seconds <= 60), "{wait:?}");
}

#[test]
fn an_absent_member_is_held_back_whatever_they_or_their_party_ask_for() {
    let (mut all, [honest, absent]) = strangers(DUEL, ["Honest", "Absent"]);
    all.ready(&[honest, absent]);
    all.enter(honest, MoveMode::Standing);
    all.ask(absent, PartyRequest::Choose(Choice::default())).unwrap();
    all.wait(61.0);
    all.ask(honest, LEAVE).unwrap();
    all.wait(1.0);
    assert_eq!([honest, absent].map(|member| is_held_back(&mut all, member)), [false, true]);

    let mut all = community(TWO_A_SIDE);
    let [leader, absent] = all.party(["Leader", "Absent"], Opponents::Queue);
    let [ada, bea] = all.party(["Ada", "Bea"], Opponents::Queue);
    all.ready(&[leader, absent, ada, bea]);
    for member in [leader, ada, bea] {
        all.enter(member, MoveMode::Standing);
    }
    all.wait(61.0);
    all.ask(leader, LEAVE).unwrap();
    all.wait(1.0);
    let held_back = [leader, absent, ada, bea].map(|member| is_held_back(&mut all, member));
    assert_eq!(held_back, [false, true, false, false]);
}

#[test]
fn whoever_has_held_a_start_up_cannot_call_it_off_for_free() {
    let (mut all, [honest, late]) = strangers(DUEL, ["Honest", "Late"]);
    all.ready(&[honest, late]);
    all.enter(honest, MoveMode::Standing);
    all.wait(61.0);
    all.enter(late, MoveMode::Standing);
    all.ask(late, LEAVE).unwrap();
    all.wait(1.0);
    assert_eq!([honest, late].map(|member| is_held_back(&mut all, member)), [false, true]);
}

#[test]
fn a_hiccup_during_the_wait_is_no_absence() {
    let (mut all, members) = strangers(TWO_A_SIDE, ["Ada", "Bea", "Cat", "Absent"]);
    all.ready(&members);
    let peers = [0, 1, 2].map(|at| all.enter(members[at], MoveMode::Standing));
    all.wait(61.0);
    all.net.stall(peers[1], secs(3.0));
    all.wait(1.7);
    all.ask(members[0], LEAVE).unwrap();
    all.wait(1.0);
    assert_eq!(members.map(|member| is_held_back(&mut all, member)), [false, false, false, true]);
}
