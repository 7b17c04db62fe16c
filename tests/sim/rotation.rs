//! Seats that move on to the next map.

use crate::lobby_support::*;

const ROTATION: &str = r#"rotation: [
    (map: "Practice_Arena", mode: "PracticeElimination", seats: 2),
    (map: "Practice_Yard", mode: "PracticeGame", seats: 1),
    (map: "Practice_Arena", mode: "PracticeBloodbath", seats: 4),
], time_limit_seconds: 2, intermission_seconds: 1"#;

fn modes(net: &Network) -> Vec<(u32, String, u32)> {
    net.server.status().matches.into_iter().map(|it| (it.id.0, it.mode, it.round)).collect()
}

#[test]
fn by_default_nobody_moves() {
    let (mut net, _) = two_players(ROTATION, "", "");
    net.wait(10.0);
    assert_eq!(modes(&net), [(1, "GOGame.PracticeElimination".into(), 4)]);
}

#[test]
fn keys_and_walk_ins_find_their_seats_on_the_next_map_that_has_room() {
    let config = format!(
        r#"{ROTATION}, rounds_per_map: 2, reservations: [(name: "Kestrel", session_key: "k", spawn_point: 1)]"#
    );
    let mut net = Network::new(sources(&config, "", ""), 1).unwrap();
    let (kestrel, wren) = (net.stander("?SessionKey=k"), net.stander("?Name=Wren"));
    net.wait(5.0);
    assert_eq!(modes(&net), [(1, "GOGame.PracticeElimination".into(), 2)]);
    net.wait(2.0);
    assert_eq!(modes(&net), [(2, "GOGame.PracticeBloodbath".into(), 1)]);
    assert!([kestrel, wren].iter().all(|&it| net.told(it).starts_with("MOVED")));

    net.stander("?SessionKey=k");
    net.join_from(next_port(wren), options("?Name=Wren", MoveMode::Standing));
    net.wait(1.0);
    let seats: Vec<_> =
        net.seats().into_iter().map(|it| (it.in_match, it.name, it.control)).collect();
    assert_eq!(seats, [(2, "Kestrel".into(), "player"), (2, "Wren".into(), "player")]);
    net.wait(7.0);
    assert_eq!(modes(&net), [(3, "GOGame.PracticeElimination".into(), 1)]);
}

#[test]
fn the_lobby_takes_those_who_stay_there() {
    let mut all = community(&format!("{ROTATION}, rounds_per_map: 1"));
    let [kestrel, wren] = all.party(["Kestrel", "Wren"], Opponents::Party);
    let leaver = all.go_live([kestrel, wren], MoveMode::Standing)[1];
    all.net.quit(leaver);
    let before = all.sees(kestrel).seat.unwrap();
    all.until(5.0, |it| {
        it.sees(kestrel).seat.expect("the seat is never gone").launch != before.launch
    });
    let after = all.sees(kestrel).seat.unwrap();
    assert_eq!(
        (&*after.mode, after.presence, all.state(kestrel)),
        ("GOGame.PracticeBloodbath", "expected", "starting")
    );
    assert_eq!(all.sees(wren).seat.unwrap().presence, "dropped");
    all.enter(kestrel, MoveMode::Standing);
    all.until(5.0, |it| it.state(kestrel) == "live");
    all.until(5.0, |it| it.sees(wren).seat.is_none());
}

#[test]
fn a_party_stays_on_one_team_and_bots_fill_each_map() {
    let entry =
        |mode, seats| format!(r#"(map: "Practice_Arena", mode: "Practice{mode}", seats: {seats})"#);
    let entries =
        [entry("Bloodbath", 4), entry("Elimination", 4), entry("Elimination", 8)].join(",");
    let mut all = community(&format!(
        "rotation: [{entries}], rounds_per_map: 1, time_limit_seconds: 2, intermission_seconds: 1"
    ));
    let party = all.party(["Kestrel", "Wren", "Pike"], Opponents::Bots);
    all.go_live(party, MoveMode::Standing);
    all.until(5.0, |it| it.state(party[0]) == "starting");
    party.iter().for_each(|&it| _ = all.enter(it, MoveMode::Standing));
    all.wait(0.3);
    assert_eq!(all.teams(), ["Kestrel Wren Pike *", "* * * *"]);
}
