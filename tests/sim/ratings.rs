//! What is rated, how the queue uses ratings, and whether they find out who is best.

use std::collections::HashMap;

use fastrand::Rng;
use furyd::harness::{AvatarId, MatchRecord, Moment, PlayerRecord, Side};

use crate::lobby_support::*;

fn player(avatar: AvatarId, side: i32, winner: i32) -> PlayerRecord {
    PlayerRecord {
        avatar: Some(avatar),
        group: None,
        name: "Someone".into(),
        side: Side(side),
        is_bot: false,
        has_won: side == winner,
        has_left: false,
        score: 0,
        kills: 0,
        deaths: 0,
    }
}

fn add_result(all: &Community, players: Vec<PlayerRecord>, winner: i32) {
    let record = MatchRecord {
        map: "Practice_Arena".into(),
        mode: "elimination".into(),
        seconds: 60,
        winner: Some(Side(winner)),
        reason: String::new(),
        is_rated: true,
        players,
    };
    all.store.add_result(&record, 0).unwrap();
}

/// The first of the two has beaten the second so many times.
fn pair_apart(all: &mut Community, names: [&str; 2], wins: usize) -> [MemberId; 2] {
    let members = names.map(|name| all.sign_up(name).unwrap());
    let [winner, loser] = members.map(|member| all.store.profile(member).unwrap().avatar);
    for _ in 0..wins {
        add_result(all, vec![player(winner, 0, 0), player(loser, 1, 0)], 0);
    }
    all.wait(0.1);
    members
}

fn end_fight_for(all: &mut Community, winner: MemberId, others: &[MemberId]) {
    let before = all.results(Some(winner)).len();
    all.ready(&[&[winner], others].concat());
    all.enter(winner, MoveMode::Fighting);
    for &other in others {
        all.enter(other, MoveMode::Standing);
    }
    all.until(200.0, |all| all.results(Some(winner)).len() > before);
    all.until(30.0, |all| all.state(winner) == "no_server");
}

#[test]
fn only_a_queued_match_between_people_raises_a_rank() {
    let combat =
        r#"health: 15, reaction_seconds: 30, settings: {"elimination.pause_seconds": 0.5}"#;
    let config = format!("{DUEL}, intermission_seconds: 1, lobby: (bot_seconds: 1)");
    let mut all = Community::new(sources(&config, combat, ""), 1).unwrap();
    let [honest, loser] = ["Honest", "Loser"].map(|name| all.sign_up(name).unwrap());
    let [farmer, friend] = all.party(["Farmer", "Friend"], Opponents::Party);
    end_fight_for(&mut all, farmer, &[friend]);
    end_fight_for(&mut all, farmer, &[friend]);
    all.ask(farmer, PartyRequest::Leave).unwrap();
    end_fight_for(&mut all, farmer, &[]);
    end_fight_for(&mut all, honest, &[loser]);

    let rated = all.store.mode_leaderboard("elimination", farmer).unwrap();
    let ratings: Vec<_> = rated.top.iter().map(|row| (&*row.name, row.rating.unwrap())).collect();
    assert_eq!((ratings, rated.own.is_none()), (vec![("Honest", 1105), ("Loser", 895)], true));
    let overall = all.store.leaderboard(farmer).unwrap();
    let own = overall.own.unwrap();
    assert_eq!((&*overall.top[0].name, own.rank, own.played), ("Honest", Some(2), 3));
    assert!(own.won >= 2);
}

#[test]
fn the_queue_prefers_equals_and_looks_further_as_it_waits() {
    let mut all = community(&format!("{DUEL}, lobby: (bots: false)"));
    let [strong, weak] = pair_apart(&mut all, ["Strong", "Weak"], 5);
    let [able, feeble] = pair_apart(&mut all, ["Able", "Feeble"], 4);
    all.ready(&[strong, weak]);
    all.wait(5.0);
    assert_eq!(all.teams(), [""; 0]);
    all.ready(&[able]);
    all.wait(0.2);
    assert_eq!(all.teams(), ["Able", "Strong"]);
    all.ready(&[feeble]);
    all.wait(0.2);
    assert_eq!(all.teams().len(), 4);

    let far_apart = pair_apart(&mut all, ["Best", "Worst"], 5);
    all.ready(&far_apart);
    all.until(30.0, |all| all.teams().len() == 6);
}

#[test]
fn teams_are_made_even_by_rating() {
    let mut all = community(&format!("{TWO_A_SIDE}, lobby: (bot_seconds: 1)"));
    let [strong, weak] = pair_apart(&mut all, ["Strong", "Weak"], 5);
    let [able, feeble] = pair_apart(&mut all, ["Able", "Feeble"], 2);
    for member in [strong, able, weak, feeble] {
        all.ready(&[member]);
        all.wait(0.1);
    }
    all.wait(1.0);
    let mut teams = all.teams();
    teams.sort();
    assert_eq!(teams, ["Able Feeble", "Strong Weak"]);
}

/// The real queue pairs the members, and the real store rates them. Who wins is drawn by Elo's
/// formula from strengths that lie evenly over 1,000 points.
fn rank_correlation(config: &str, games_each: usize, seed: u64) -> f64 {
    const MEMBERS: usize = 200;
    let mut all = community(&format!("{config}, lobby: (bots: false)"));
    let mut rng = Rng::with_seed(seed);
    let mut members: Vec<_> =
        (0..MEMBERS).map(|number| all.sign_up(&format!("Member {number}")).unwrap()).collect();
    rng.shuffle(&mut members);
    let avatar_of = |member| all.store.profile(member).unwrap().avatar;
    let true_rank: HashMap<_, _> =
        members.iter().map(|&member| avatar_of(member)).zip(0..).collect();
    let mut now = Moment::START;
    let mut seats_played = 0;
    while seats_played < MEMBERS * games_each {
        now = now + secs(1.0);
        for _ in 0..MEMBERS / 10 {
            let member = members[rng.usize(..MEMBERS)];
            all.lobby.visit(all.store.profile(member).unwrap(), now);
            let _ = all.lobby.handle_request(member, PartyRequest::SetReady(true), now);
        }
        for command in all.lobby.step(all.net.server.occupancy(), now) {
            let AdminCommand::Place(plan) = &command else { panic!("{command:?}") };
            let seats = plan.guests.iter().map(|guest| &guest.reservation);
            let seats: Vec<_> = seats
                .map(|seat| (seat.avatar_id.unwrap(), i32::from(seat.team.unwrap().0)))
                .collect();
            let ahead = seats.iter().map(|(avatar, team)| true_rank[avatar] * (2 * team - 1));
            let lead = f64::from(ahead.sum::<i32>()) * 1000.0 / MEMBERS as f64;
            let winner = i32::from(rng.f64() > 1.0 / (1.0 + 10f64.powf(-lead / 400.0)));
            let players = seats.iter().map(|&(avatar, team)| player(avatar, team, winner));
            add_result(&all, players.collect(), winner);
            seats_played += seats.len();
            // That frees the members without a fight.
            all.lobby.handle_failure(&command, "it is played already");
        }
    }
    let error = |(due, &member): (i64, &MemberId)| {
        let own = all.store.mode_leaderboard("elimination", member).unwrap().own.unwrap();
        (own.rank.unwrap() - due).pow(2)
    };
    let squares: i64 = (1..).zip(&members).map(error).sum();
    1.0 - 6.0 * squares as f64 / (MEMBERS * (MEMBERS * MEMBERS - 1)) as f64
}

#[test]
fn ratings_find_the_order_of_200_members() {
    for (config, games_each) in [(DUEL, 30), (TWO_A_SIDE, 50)] {
        let correlation = rank_correlation(config, games_each, 1);
        println!("{config}, {games_each} games each: {correlation:.3}");
        assert!(correlation > 0.9, "{config}: {correlation}");
    }
}
