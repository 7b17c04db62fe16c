//! Where the teams spawn, and what else an entry of the rotation can choose.

use furyd::harness::{BoundSettings, Description, practice_game};

use crate::fight_support::*;

/// Four starts on a platform high above an arena of 7 by 5 path nodes, and two flags.
fn game() -> Description {
    let start = |number: i32| {
        let team = if number % 2 == 1 { r#"properties: {"TeamNumber": 1}"# } else { "" };
        format!(
            r#"(name: "Start_{number}", class: "GOGame.GOPlayerStart", tag: "School", at: ({}, 0, 4000), {team})"#,
            200 * number
        )
    };
    let node = |number: i32| {
        format!(
            r#"(name: "Node_{number}", at: ({}, {}, 0))"#,
            500 * (number % 7),
            500 * (number / 7)
        )
    };
    let starts: Vec<_> = (0..4).map(start).collect();
    let nodes: Vec<_> = (0..35).map(node).collect();
    let flags = r#"(name: "Flag_0", class: "GOGame.PracticeDoor", export: 0, at: (0, 900, 0), tag: "Red", properties: {"Points": 5}),
        (name: "Flag_1", class: "GOGame.PracticeDoor", export: 1, at: (3000, 900, 0), yaw: 32768, tag: "Blue")"#;
    let mut game = practice_game();
    let map = ron(&format!(
        "(starts: [{}], path_nodes: [{}], placed: [{flags}])",
        starts.join(","),
        nodes.join(",")
    ));
    game.maps.insert("Pit".into(), map);
    game.maps.insert("BB_Pit".into(), game.maps["Pit"].clone());
    game
}

fn with_game(sources: &str) -> Sources {
    Sources { game: Some(game()), ..ron(sources) }
}

fn in_pit(keys: &str) -> Sources {
    with_game(&format!(
        r#"(config: (rotation: [(map: "Pit", mode: "PracticeElimination", {keys})]))"#
    ))
}

/// Each of so many players' team and place.
fn spawns(sources: Sources, players: usize) -> Vec<(u8, Vec3)> {
    let mut net = Network::new(sources, 1).unwrap();
    for _ in 0..players {
        net.stander("");
    }
    net.seats().iter().map(|seat| (seat.team, seat.location)).collect()
}

#[track_caller]
fn assert_teams_face_each_other(spawns: &[(u8, Vec3)]) {
    for (team, place) in spawns {
        assert!(place.z < 100.0, "{spawns:?}");
        for (other, there) in spawns {
            assert!(
                if team == other {
                    place.distance(*there) < 750.0
                } else {
                    place.distance(*there) > 2500.0
                },
                "{spawns:?}"
            );
        }
    }
}

#[test]
fn starts_that_lie_apart_give_way_to_the_arena_with_each_team_together() {
    for keys in ["seats: 6", "seats: 6, spawn: PathNodes", "seats: 6, spawn: Starts"] {
        assert_teams_face_each_other(&spawns(in_pit(keys), 6));
    }
    let on_platform = spawns(in_pit("seats: 4, spawn: Starts"), 4);
    assert!(on_platform.iter().all(|(_, place)| place.z > 4000.0));
}

#[test]
fn players_who_each_fight_alone_are_spread_out() {
    let places = spawns(in_pit(r#"seats: 5, plays: "bloodbath""#), 5);
    let nearest = |place: Vec3| {
        places
            .iter()
            .map(|(_, other)| other.distance(place))
            .filter(|&gap| gap > 0.0)
            .fold(f32::MAX, f32::min)
    };
    assert!(places.iter().all(|(_, place)| nearest(*place) > 1400.0), "{places:?}");
}

#[test]
fn a_player_who_changes_team_begins_the_fight_beside_the_new_one() {
    let mut sources = in_pit("seats: 6");
    sources.config.grace_seconds = ron("0");
    sources.config.countdown_seconds = ron("20");
    let mut net = Network::new(sources, 1).unwrap();
    let peers = [(); 6].map(|()| net.stander(""));
    net.quit(peers[1]);
    net.quit(peers[3]);
    net.wait(25.0);
    let seats: Vec<_> = net.seats().iter().map(|seat| (seat.team, seat.location)).collect();
    assert_eq!((net.phase(), seats.iter().filter(|(team, _)| *team == 1).count()), ("live", 2));
    assert_teams_face_each_other(&seats);
}

#[test]
fn spawns_go_by_class_tag_property_name_or_coordinates() {
    let cases = [
        (
            r#"(team: 0, tag: "red"), (team: 1, class: "PracticeDoor", tag: "Blue")"#,
            [[0.0, 900.0], [3000.0, 900.0]],
        ),
        (
            r#"(team: 0, properties: {"TeamNumber": 1}), (team: 1, class: "PlayerStart", properties: {"teamnumber": 0})"#,
            [[200.0, 0.0], [0.0, 0.0]],
        ),
        (
            r#"(team: 1, name: "Node_8"), (team: 0, at: (10, 20, 0))"#,
            [[10.0, 20.0], [500.0, 500.0]],
        ),
        (r#"(class: "PracticeDoor")"#, [[0.0, 900.0], [3000.0, 900.0]]),
    ];
    for (rules, due) in cases {
        let in_file = format!(
            r#"(config: (map: "Pit", mode: "PracticeElimination"), maps: {{"Pit": (seats: 2, spawns: [{rules}])}})"#
        );
        for sources in [in_pit(&format!("seats: 2, spawns: [{rules}]")), with_game(&in_file)] {
            let places: Vec<_> =
                spawns(sources, 2).iter().map(|(_, place)| [place.x, place.y]).collect();
            assert_eq!(places, due, "{rules}");
        }
    }
}

#[test]
fn spawns_that_cannot_be_meant_are_refused_with_their_cause() {
    let cases = [
        (r#"spawns: [(tag: "Bleu")]"#, "entry 1 of `spawns` fits no actor with the tag Bleu"),
        (r#"spawns: [(properties: {"TeamNumbr": 0})]"#, "did you mean TeamNumber"),
        (r#"spawns: [(properties: {"TeamNumber": 7})]"#, "the map has 1"),
        (r#"spawns: [(team: 2, tag: "Red")]"#, "is for team 2, and the teams are 0 to 1"),
        (r#"spawns: [(team: 0)]"#, "needs a class"),
        (r#"spawns: [(at: (1e9, 0, 0))]"#, "outside any map"),
        (
            r#"seats: 4, spawns: [(team: 0, tag: "School"), (team: 1, tag: "Blue")]"#,
            "gives team 1 1 spot(s), and 4 seats need 2",
        ),
        (r#"spawns: [(team: 0, tag: "Red"), (team: 1, name: "Flag_0")]"#, "which another team has"),
        (r#"spawns: [(class: "PlayerStrat")]"#, "did you mean GOPlayerStart?"),
        ("seats: 40", "takes 1 to 35 seats, not 40"),
        (r#"plays: "blodbath""#, "did you mean bloodbath"),
    ];
    for (keys, cause) in cases {
        let error = BoundSettings::bind(in_pit(keys)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn each_entry_has_its_own_script_teams_time_limit_and_settings() {
    let first = r#"(map: "Pit", mode: "PracticeElimination", seats: 3, teams: 3, time_limit_seconds: 5, settings: {"hunt.distance": 7})"#;
    let second = r#"(map: "Pit", mode: "PracticeElimination", seats: 3, plays: "bloodbath")"#;
    let mut sources =
        with_game(&format!("(config: (rotation: [{first}, {second}], countdown_seconds: 0))"));
    sources
        .rules
        .scripts
        .insert("test.luau".into(), r#"print(furyd.setting("hunt.distance"))"#.into());
    let mut net = Network::new(sources.clone(), 1).unwrap();
    for _ in 0..6 {
        net.stander("");
    }
    net.command(AdminCommand::Reload { sources: Box::new(sources), at_once: false }).unwrap();
    net.wait(6.0);
    let matches: Vec<_> = net
        .server
        .status()
        .matches
        .into_iter()
        .map(|open| (open.fight.unwrap().mode, &*open.phase.into_owned().leak()))
        .collect();
    assert_eq!(matches, [("elimination".into(), "over"), ("bloodbath".into(), "live")]);
    assert_eq!(net.seats()[..3].iter().map(|seat| seat.team).collect::<Vec<_>>(), [0, 1, 2]);
    assert_eq!(prints(&net), ["7", "800"]);
}

#[test]
fn a_bloodbath_map_takes_a_bloodbath_class_or_is_refused() {
    let settings = BoundSettings::bind(with_game(r#"(config: (map: "BB_Pit"))"#)).unwrap();
    assert_eq!(settings.arenas[0].mode.path, "GOGame.PracticeBloodbath");

    let mut sources = with_game(r#"(config: (map: "BB_Pit"))"#);
    sources.game.as_mut().unwrap().classes.remove("GOGame.PracticeBloodbath");
    let error = BoundSettings::bind(sources).unwrap_err().to_string();
    assert!(
        error.contains("BB_Pit is a map for Bloodbath") && error.contains(r#"plays: "bloodbath""#),
        "{error}"
    );
}

#[test]
fn a_script_reads_a_placed_actors_properties_without_replicating_it() {
    let mut sources = in_pit("");
    let script = r#"print(match:markers("Red")[1].properties.Points, #match:markers("School"), #match:find("PracticeDoor"))"#;
    sources.rules.scripts.insert("test.luau".into(), script.into());
    let mut net = Network::new(sources, 1).unwrap();
    net.stander("");
    assert_eq!(prints(&net)[0].split_whitespace().collect::<Vec<_>>(), ["5", "4", "0"]);
}
