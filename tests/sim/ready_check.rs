//! Each step of a party's state machine, and each of its time-outs.

use crate::lobby_support::*;

fn pair(config: &str) -> (Community, [MemberId; 2]) {
    let mut all = community(&format!("{DUEL}, {config}"));
    let members = all.party(["Kestrel", "Wren"], Opponents::Party);
    (all, members)
}

fn names(all: &mut Community, member: MemberId) -> Vec<String> {
    all.sees(member).party.members.into_iter().map(|it| it.name).collect()
}

#[test]
fn a_party_goes_through_every_state_and_back() {
    let (mut all, [kestrel, wren]) = pair("intermission_seconds: 2");
    all.ready(&[kestrel]);
    all.wait(60.0);
    assert_eq!(
        (all.state(wren), all.sees(wren).party.ready, all.net.seats().len()),
        ("no_server", 1, 0)
    );

    all.ready(&[wren]);
    all.wait(0.1);
    assert_eq!((all.state(wren), all.sees(wren).party.ready), ("starting", 0));
    assert_eq!(all.teams(), ["Kestrel", "Wren"]);
    assert_eq!(
        all.ask(wren, PartyRequest::SetReady(true)),
        Err(LobbyError::Conflict("the party is in a match"))
    );
    all.wait(0.2);
    assert_eq!(
        [kestrel, wren].map(|it| all.sees(it).seat.is_some()),
        [true, false],
        "lines come a moment apart"
    );
    all.wait(0.4);
    let keys = [kestrel, wren].map(|it| all.sees(it).seat.unwrap().key);
    assert_ne!(keys[0], keys[1]);
    assert!(!serde_json::to_string(&all.sees(kestrel)).unwrap().contains(keys[1].reveal()));

    let first = all.enter(kestrel, MoveMode::Fighting);
    all.wait(5.0);
    assert_eq!(all.state(wren), "starting");
    all.enter(wren, MoveMode::Standing);
    all.until(2.0, |it| it.state(wren) == "live");
    all.until(60.0, |it| it.state(wren) == "shutting_down");
    all.until(3.0, |it| it.state(wren) == "no_server");
    assert_eq!(all.net.told(first), "OVER: the match is over");
    assert_eq!((all.net.phase(), names(&mut all, wren).len()), ("closed", 2));
    assert_eq!(all.net.refusal(&format!("?SessionKey={}", keys[0].reveal())), "WRONGSID");

    let stored = all.results(Some(wren));
    let players: Vec<_> = stored[0].iter().map(|it| (&*it.name, it.has_won, it.kills)).collect();
    assert_eq!((stored.len(), players), (1, vec![("Kestrel", true, 2), ("Wren", false, 0)]));
    all.go_live([kestrel, wren], MoveMode::Standing);
}

#[test]
fn a_start_that_never_goes_live_is_called_off() {
    let (mut all, [kestrel, wren]) = pair("lobby: (start_seconds: 20)");
    all.ready(&[kestrel, wren]);
    all.enter(kestrel, MoveMode::Standing);
    all.wait(18.5);
    assert_eq!(all.state(kestrel), "starting");
    all.until(2.0, |it| it.state(kestrel) == "shutting_down");
    all.until(1.0, |it| it.state(kestrel) == "no_server");
    let notice = all.sees(kestrel).party.notice.unwrap();
    assert_eq!(notice, "The start was called off: Wren did not get into the game in time.");
    assert_eq!(all.net.phase(), "closed");
    all.ready(&[wren]);
    assert_eq!(all.sees(kestrel).party.notice, None);
}

#[test]
fn a_start_that_the_server_refuses_says_why() {
    let (mut all, members) = pair("");
    let avatar = all.store.profile(members[0]).unwrap().avatar;
    let party = vec![ron(&format!(r#"(avatar_id: {}, session_key: "a")"#, avatar.0))];
    let placement = Default::default();
    all.net.command(AdminCommand::Reserve { party, placement, is_permanent: false }).unwrap();
    all.ready(&members);
    all.wait(0.5);
    let party = all.sees(members[0]).party;
    assert_eq!((party.state, party.ready), ("no_server", 0));
    assert!(party.notice.unwrap().contains("taken by another reservation"));
}

#[test]
fn one_leaves_alone_or_the_leader_with_all() {
    let mut all = community(TWO_A_SIDE);
    let [kestrel, wren, pike] = all.party(["Kestrel", "Wren", "Pike"], Opponents::Party);
    all.go_live([kestrel, wren, pike], MoveMode::Standing);
    assert_eq!(all.teams(), ["Kestrel Pike", "Wren *"]);
    assert_eq!(
        all.ask(pike, PartyRequest::LeaveMatch { with_party: true }),
        Err(LobbyError::NotLeader)
    );
    assert!(all.ask(pike, PartyRequest::Leave).is_err());

    all.ask(pike, PartyRequest::LeaveMatch { with_party: false }).unwrap();
    all.wait(1.0);
    assert_eq!((all.state(pike), all.sees(pike).seat.is_none()), ("live", true));
    assert_eq!(all.teams(), ["Kestrel *", "Wren *"]);

    all.ask(kestrel, PartyRequest::LeaveMatch { with_party: true }).unwrap();
    all.wait(1.0);
    assert_eq!(all.teams(), ["* *", "Wren *"], "the leader's opponent fights on");
    assert!(all.ask(kestrel, PartyRequest::LeaveMatch { with_party: true }).is_err());
    all.ask(wren, PartyRequest::LeaveMatch { with_party: false }).unwrap();
    all.wait(0.5);
    assert_eq!((all.state(wren), all.net.phase()), ("no_server", "closed"));
    assert_eq!(names(&mut all, pike), ["Kestrel", "Wren", "Pike"]);
    let players = all.results(Some(pike)).remove(0);
    assert_eq!(
        players.iter().filter(|it| it.has_left && !it.has_won).count(),
        3,
        "leaving spares no loss"
    );
}

#[test]
fn whoever_drops_out_is_offered_the_way_back_until_the_seat_is_given_up() {
    let mut all = community(&format!("{SPARRING}, seats: 2, claim_seconds: 100"));
    let [kestrel, wren] = all.party(["Kestrel", "Wren"], Opponents::Party);
    let peer = all.go_live([kestrel, wren], MoveMode::Standing)[1];
    let before = all.sees(wren).seat.unwrap();
    all.net.vanish(peer);
    all.wait(2.0);
    assert_eq!(all.sees(kestrel).party.members[1].presence, Some("dropped"));
    all.wait(120.0);
    all.ask(wren, PartyRequest::Rejoin).unwrap();
    let after = all.sees(wren).seat.unwrap();
    assert_eq!((after.presence, &after.command), ("dropped", &before.command));
    assert_ne!(after.launch, before.launch);

    let peer = all.enter(wren, MoveMode::Standing);
    all.until(1.0, |it| it.sees(wren).seat.unwrap().presence == "playing");
    all.net.quit(peer);
    all.wait(99.0);
    assert!(all.sees(wren).seat.is_some());
    all.wait(2.0);
    assert_eq!((all.sees(wren).seat.is_none(), all.state(wren)), (true, "shutting_down"));
    assert!(all.results(Some(kestrel))[0][0].has_won);
    assert!(all.ask(wren, PartyRequest::Rejoin).is_err());
}

#[test]
fn a_leader_who_leaves_is_replaced_by_the_longest_member() {
    let mut all = community(DUEL);
    let [kestrel, wren, pike] = all.party(["Kestrel", "Wren", "Pike"], Opponents::Queue);
    assert_eq!(all.ask(wren, PartyRequest::Choose(Choice::default())), Err(LobbyError::NotLeader));
    all.ask(kestrel, PartyRequest::Leave).unwrap();
    assert_eq!(
        (names(&mut all, pike), names(&mut all, kestrel).len()),
        (vec!["Wren".into(), "Pike".into()], 1)
    );
    assert!(all.sees(pike).party.members[0].is_leader);

    let code = all.code(pike);
    assert_eq!(
        all.ask(pike, PartyRequest::Remove { name: "Wren".into() }),
        Err(LobbyError::NotLeader)
    );
    all.ask(wren, PartyRequest::Remove { name: "pike".into() }).unwrap();
    assert!(matches!(all.ask(pike, PartyRequest::Join { code }), Err(LobbyError::NotFound(_))));
}

#[test]
fn whoever_closes_the_page_goes_offline_and_later_leaves_the_party() {
    let (mut all, [kestrel, wren]) = pair("");
    all.ready(&[kestrel]);
    all.visitors.retain(|it| *it != kestrel);
    all.wait(89.0);
    assert_eq!((all.sees(wren).party.ready, all.sees(wren).online.count), (1, 2));
    all.wait(2.0);
    assert_eq!((all.sees(wren).party.ready, all.sees(wren).online.count), (0, 1));
    assert_eq!(names(&mut all, wren), ["Wren", "Kestrel"], "the lead has passed on");
    all.wait(1700.0);
    assert_eq!(names(&mut all, wren).len(), 2);
    all.wait(10.0);
    assert_eq!(names(&mut all, wren), ["Wren"]);
    assert!(all.view(kestrel).is_none());
}

#[test]
fn playing_keeps_a_member_online_without_the_page() {
    let mut all = community(&format!("{SPARRING}, seats: 2"));
    let members = all.party(["Kestrel", "Wren"], Opponents::Party);
    all.go_live(members, MoveMode::Standing);
    all.visitors.clear();
    all.wait(100.0);
    assert_eq!(all.sees(members[0]).online.count, 2);
}

#[test]
fn a_new_choice_or_a_new_member_holds_the_start_up() {
    let mut all = community(&format!("{TWO_A_SIDE}, lobby: (bot_seconds: 5)"));
    let [kestrel] = all.party(["Kestrel"], Opponents::Queue);
    all.ready(&[kestrel]);
    all.wait(3.5);
    assert_eq!(all.sees(kestrel).party.queued_seconds, Some(3));
    let (wren, code) = (all.sign_up("Wren").unwrap(), all.code(kestrel));
    all.ask(wren, PartyRequest::Join { code }).unwrap();
    all.wait(10.0);
    assert_eq!((all.sees(wren).party.queued_seconds, all.sees(wren).party.ready), (None, 1));
    all.ask(kestrel, PartyRequest::Choose(Choice::default())).unwrap();
    assert_eq!(all.sees(wren).party.ready, 0);
}

#[test]
fn parties_and_lines_outlast_a_kill() {
    let (mut all, [kestrel, wren]) = pair("");
    all.go_live([kestrel, wren], MoveMode::Standing);
    let before = all.sees(wren);
    let code = all.code(wren);
    let mut all = all.kill_and_restart().unwrap();
    all.wait(0.2);
    let after = all.sees(wren);
    assert_eq!((after.party.state, &after.party.choice), ("starting", &before.party.choice));
    assert_eq!(after.party.link, None, "only the hash of its code is stored");
    let pike = all.sign_up("Pike").unwrap();
    all.ask(pike, PartyRequest::Join { code }).unwrap();
    let (old, new) = (before.seat.unwrap(), after.seat.unwrap());
    assert_eq!((new.command, new.launch == old.launch), (old.command, false));
    all.enter(kestrel, MoveMode::Fighting);
    all.enter(wren, MoveMode::Standing);
    all.until(60.0, |it| it.state(wren) == "shutting_down");

    let mut all = all.kill_and_restart().unwrap();
    all.wait(0.2);
    assert_eq!(
        (all.state(wren), all.net.phase()),
        ("no_server", "closed"),
        "a match that was decided stays so"
    );
    assert_eq!(all.results(None).len(), 1);
}

#[test]
fn with_rematches_the_party_stays_in_its_match() {
    let (mut all, members) = pair("intermission_seconds: 1, lobby: (rematches: true)");
    all.go_live(members, MoveMode::Fighting);
    all.until(120.0, |it| {
        assert_eq!(it.state(members[0]), "live");
        it.results(None).len() == 2
    });
}
