//! Which parties the lobby puts into one match.

use crate::lobby_support::*;

fn queue<const N: usize>(all: &mut Community, names: [&str; N]) -> [MemberId; N] {
    let members = all.party(names, Opponents::Queue);
    all.ready(&members);
    all.wait(0.2);
    members
}

fn sorted_teams(all: &mut Community) -> Vec<String> {
    let mut teams = all.teams();
    teams.sort();
    teams
}

#[test]
fn teams_are_full_and_even_and_no_party_is_split() {
    let mut all = community(r#"mode: "PracticeElimination", seats: 7, lobby: (bots: false)"#);
    queue(&mut all, ["Ada", "Abe"]);
    queue(&mut all, ["Bea", "Bob"]);
    let [waiting, _] = queue(&mut all, ["Cat", "Cal"]);
    queue(&mut all, ["Dan"]);
    all.wait(100.0);
    assert_eq!(all.teams(), [""; 0], "seven people, but no two teams of three");
    queue(&mut all, ["Eve"]);
    assert_eq!(sorted_teams(&mut all), ["Ada Abe Dan", "Bea Bob Eve"]);
    assert_eq!(all.sees(waiting).party.queued_seconds, Some(100));
}

#[test]
fn thirty_regulars_share_a_four_seat_map() {
    let mut all = community(&format!("{TWO_A_SIDE}, lobby: (bots: false)"));
    let members: Vec<_> =
        (0..30).map(|number| all.sign_up(&format!("Regular {number}")).unwrap()).collect();
    all.ready(&members);
    all.wait(1.0);
    assert_eq!((all.teams().len(), all.net.seats().len()), (14, 28));
    assert_eq!(
        members.iter().filter(|&&it| all.sees(it).party.queued_seconds.is_some()).count(),
        2
    );
}

#[test]
fn bots_fill_up_after_the_wait() {
    let mut all = community(&format!("{TWO_A_SIDE}, lobby: (bot_seconds: 10)"));
    let ([kestrel, wren], [pike]) =
        (queue(&mut all, ["Kestrel", "Wren"]), queue(&mut all, ["Pike"]));
    all.wait(9.5);
    assert_eq!(all.teams(), [""; 0]);
    for member in [kestrel, wren, pike] {
        all.enter(member, MoveMode::Standing);
    }
    all.until(2.0, |it| it.state(pike) == "live");
    assert_eq!(all.teams(), ["Kestrel Wren", "Pike *"]);
}

#[test]
fn a_party_can_play_bots_at_once_and_no_walk_in_gets_their_seats() {
    let mut all = community(TWO_A_SIDE);
    let members = all.party(["Kestrel", "Wren"], Opponents::Bots);
    all.go_live(members, MoveMode::Standing);
    all.net.stander("?Name=Stranger");
    assert_eq!(all.teams(), ["Kestrel Wren", "* *", "Stranger"]);
}

#[test]
fn parties_meet_only_on_a_map_that_both_take() {
    let rotation = r#"rotation: [
        (map: "Practice_Arena", mode: "PracticeElimination", seats: 2),
        (map: "Practice_Arena", mode: "PracticeElimination", seats: 4),
        (map: "Practice_Arena", mode: "PracticeHunt", seats: 3),
        (map: "Practice_Arena", mode: "PracticeBloodbath", seats: 3),
    ], lobby: (bots: false)"#;
    let mut all = community(rotation);
    let offers: Vec<_> =
        all.lobby.catalog.offers.iter().map(|it| (it.id.clone(), it.teams, it.team_size)).collect();
    assert_eq!(
        offers.iter().map(|it| (it.1, it.2)).collect::<Vec<_>>(),
        [(2, 1), (2, 2), (1, 3), (1, 3)]
    );
    for (name, offer) in [("Ada", 0), ("Bea", 1), ("Cat", 2)] {
        let member = all.sign_up(name).unwrap();
        let choice = Choice { arena: Some(offers[offer].0.clone()), ..Choice::default() };
        all.ask(member, PartyRequest::Choose(choice)).unwrap();
        all.ready(&[member]);
    }
    all.wait(1.0);
    assert_eq!(all.teams(), [""; 0]);
    queue(&mut all, ["Dan", "Dot"]);
    assert_eq!(all.teams(), ["Dan Dot Cat"]);
    queue(&mut all, ["Eve"]);
    let capacities: Vec<_> = all.net.server.status().matches.iter().map(|it| it.capacity).collect();
    assert_eq!((capacities, all.teams().len()), (vec![3, 2], 3));
}

#[test]
fn a_party_that_cannot_play_is_told_why() {
    let mut all = community(&format!("{TWO_A_SIDE}, lobby: (bots: false)"));
    let [leader, ..] = all.party(["Ada", "Bea", "Cat"], Opponents::Queue);
    let [alone] = all.party(["Dan"], Opponents::Bots);
    let mut refusal = |member, opponents| {
        all.ask(member, PartyRequest::Choose(Choice { opponents, ..Choice::default() })).unwrap();
        all.ask(member, PartyRequest::SetReady(true)).unwrap_err().to_string()
    };
    assert!(refusal(leader, Opponents::Queue).contains("larger than a team"));
    assert!(refusal(leader, Opponents::Party).contains("even teams"));
    assert!(refusal(alone, Opponents::Bots).contains("no bots"));
    let nowhere = Choice { arena: Some("Nowhere".into()), ..Choice::default() };
    assert!(matches!(all.ask(alone, PartyRequest::Choose(nowhere)), Err(LobbyError::NotFound(_))));
}

#[test]
fn a_reload_that_takes_the_map_away_ends_the_wait() {
    let mut all = community(TWO_A_SIDE);
    let (member, arena) =
        (all.sign_up("Ada").unwrap(), Some(all.lobby.catalog.offers[0].id.clone()));
    all.ask(member, PartyRequest::Choose(Choice { arena, ..Choice::default() })).unwrap();
    all.ready(&[member]);
    all.wait(1.0);
    all.net
        .command(AdminCommand::Reload { sources: Box::new(sources(DUEL, "", "")), at_once: false })
        .unwrap();
    all.wait(0.2);
    let party = all.sees(member).party;
    assert_eq!((party.ready, party.queued_seconds), (0, None));
    assert!(party.notice.unwrap().contains("not hosted any more"));
}

#[test]
fn a_walk_in_cannot_take_a_members_name() {
    let mut all = community(DUEL);
    all.sign_up("Wren").unwrap();
    for _ in 0..2 {
        for name in ["Wren", "wren", "W_r_e_n", "Wr\u{435}n"] {
            assert!(all.net.refusal(&format!("?Name={name}")).starts_with("NAME"), "{name}");
        }
        all.net.stander("?Name=Wrenna");
        all = all.kill_and_restart().unwrap();
    }
}
