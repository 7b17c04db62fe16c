//! A real map's path graph, and bots on it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use furyd::harness::network::Network;
use furyd::harness::{RonText, Sources, Vec3, practice_game};
use pathfinding::prelude::{connected_components, dijkstra, strongly_connected_components};

use super::*;

#[test]
#[ignore = "needs the shared samples"]
fn the_map_gives_its_path_graph() {
    let read = json(&Home::new(), &["inspect", &shared("samples/CTF-GOAL-Test.ut3")]);
    assert_eq!(
        (read["placed"].as_array().unwrap().len(), &read["streamed_levels"], &read["problems"]),
        (116, &json!([]), &json!([]))
    );
    let paths = read["paths"].as_array().unwrap().iter();
    let edges: BTreeMap<_, _> = paths
        .map(|it| {
            (["from", "to"].map(|key| it[key].as_str().unwrap()), it["distance"].as_u64().unwrap())
        })
        .collect();
    let points: Vec<_> =
        edges.keys().flatten().copied().collect::<BTreeSet<_>>().into_iter().collect();
    let one_way = edges.keys().filter(|&&[from, to]| !edges.contains_key(&[to, from])).count();
    assert_eq!((edges.len(), one_way, points.len()), (258, 10, 77));

    let from = |point: &&str| -> Vec<_> {
        edges
            .iter()
            .filter(|(ends, _)| ends[0] == *point)
            .map(|(ends, length)| (ends[1], *length))
            .collect()
    };
    let either_way = |point: &&str| -> Vec<_> {
        edges.keys().filter(|ends| ends.contains(point)).flatten().copied().collect()
    };
    let sorted = |mut sizes: Vec<usize>| (sizes.sort(), sizes).1;
    assert_eq!(
        sorted(connected_components(&points, either_way).iter().map(|it| it.len()).collect()),
        [2, 2, 73]
    );
    let strong =
        strongly_connected_components(&points, |it| from(it).into_iter().map(|(to, _)| to));
    assert_eq!(sorted(strong.iter().map(Vec::len).collect()), [1, 1, 2, 2, 71]);
    for [start, goal] in [
        ["UTTeamPlayerStart_2", "UTTeamPlayerStart_8"],
        ["UTTeamPlayerStart_8", "UTTeamPlayerStart_2"],
    ] {
        assert_eq!(dijkstra(&start, from, |it| *it == goal).unwrap().1, 3825);
    }
}

#[test]
#[ignore = "needs the shared samples"]
fn bots_on_it_walk_only_along_its_edges_and_in_their_direction() {
    let mut game = practice_game();
    let (level, _) = game.describe_map(
        &package("CTF-GOAL-Test.ut3").unwrap(),
        &[],
        &Profile::embedded().install,
    );
    let edges: Vec<_> =
        level.walks().map(|(from, to, _)| [from, to].map(|it| it.at + Vec3::Z * 30.0)).collect();
    game.maps.insert("Real".into(), level);
    let config =
        RonText::new("config", r#"(map: "Real", mode: "PracticeGame", seats: 12, bots: 11)"#)
            .parse()
            .unwrap();
    let mut net =
        Network::new(Sources { config, game: Some(game), ..Sources::default() }, 1).unwrap();
    net.join("");
    net.run(Duration::from_secs(2));
    let places = |net: &Network| -> Vec<_> {
        net.server.status().matches[0]
            .seats
            .iter()
            .filter(|it| it.control == "bot")
            .map(|it| it.location)
            .collect()
    };
    let (mut before, mut walked, mut distances) = (places(&net), BTreeSet::new(), [0.0; 11]);
    for _ in 0..9000 {
        net.run(net.server.settings().config.tick());
        for (bot, (old, new)) in
            std::mem::replace(&mut before, places(&net)).into_iter().zip(places(&net)).enumerate()
        {
            let is_along = |[from, to]: &[Vec3; 2]| {
                from.distance(old) + old.distance(new) + new.distance(*to) - from.distance(*to)
                    < 0.05
            };
            walked.insert(
                edges.iter().position(is_along).unwrap_or_else(|| panic!("from {old} to {new}")),
            );
            distances[bot] += old.distance(new);
        }
    }
    assert!(
        walked.len() > 150 && distances.iter().all(|&it| it > 80_000.0),
        "{}, {distances:?}",
        walked.len()
    );
}
