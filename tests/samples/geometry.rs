//! The sample maps' geometry against the other reader's answers, and seeded fights in them.

use std::collections::BTreeSet;

use furyd::harness::fights::{MODES, run_seed_on};
use furyd::harness::{Description, MapEntry, RonText};
use serde_json::Value;

use crate::support::Home;
use crate::{json, sample, shared};

const MAPS: [&str; 3] = ["CTF-GOAL-Test.ut3", "Yard-407.fmap", "Yard-512.ut3"];

fn is_near(found: &Value, due: &Value) -> bool {
    match (found, due) {
        (Value::Array(found), Value::Array(due)) => {
            found.iter().zip(due).all(|(found, due)| is_near(found, due))
        }
        _ => (found.as_f64().unwrap() - due.as_f64().unwrap()).abs() < 0.1,
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_pair_floor_count_and_check_is_right() {
    for name in MAPS {
        let due: Value = serde_json::from_slice(&sample(&format!("{name}.geometry.json"))).unwrap();
        let [pairs, floors] = ["pairs", "floors"].map(|key| due[key].as_array().unwrap());
        let down = floors.iter().map(|floor| json!({"from": floor["location"], "to": [floor["location"][0], floor["location"][1], -9000]}));
        let home = Home::new();
        home.write(
            "lines.json",
            json!(pairs.iter().cloned().chain(down).collect::<Vec<_>>()).to_string(),
        );
        let read = json(
            &home,
            &["geometry", &shared(&format!("samples/{name}")), "--lines", "lines.json"],
        );
        let (of_pairs, of_floors) = read["lines"].as_array().unwrap().split_at(pairs.len());
        for (pair, hits) in pairs.iter().zip(of_pairs) {
            assert_eq!(pair["clear"], hits["sight"].is_null(), "{name}: {pair}");
            assert!(
                pair["move_clear"].is_null() || pair["move_clear"] == hits["move"].is_null(),
                "{name}: {pair}"
            );
        }
        for (floor, hits) in floors.iter().zip(of_floors) {
            assert!(is_near(&hits["move"][2], &floor["floor_z"]), "{name}: {floor}");
        }
        for kind in ["sight", "move"] {
            assert!(is_near(&read["bounds"][kind], &due["bounds"][kind]), "{name}");
            for source in ["bsp", "volume", "terrain", "mesh_triangles"] {
                assert_eq!(read["counts"][kind][source], due["counts"][kind][source], "{name}");
            }
        }
        for key in ["kill_z", "mesh_actors", "actors_without_mesh", "missing_meshes"] {
            assert_eq!(read[key], due[key], "{name}");
        }
        for key in ["teleporters", "jump_pads"] {
            let ends = |list: &Value| {
                list.as_array()
                    .unwrap()
                    .iter()
                    .map(|entry| format!("{} {}", entry["name"], entry["to"]))
                    .collect::<BTreeSet<_>>()
            };
            assert_eq!(ends(&read[key]), ends(&due[key]));
        }
        let own = &due["self_checks"];
        assert_eq!(
            read["checks"]["height"],
            json!({"passed": own["constant"], "of": own["points"]})
        );
        assert_eq!(
            read["checks"]["walk"],
            json!({"passed": own["clear"], "of": own["walking_specs"]})
        );
        assert_eq!(read["passes"], true);
    }
}

/// By way of an import, beside the stand-in's scripts.
fn imported(name: &str) -> MapEntry {
    let home = Home::new();
    let wrote = std::process::Command::new(shared("conformance/check"))
        .arg("install")
        .arg(home.path("game"))
        .status();
    assert!(wrote.unwrap().success());
    home.write("game/GOGame/Content/Sample.fmap", sample(name));
    home.ok(&["import", "--game", "game", "--out", "game.ron"]);
    let mut game: Description = RonText::new("game", home.read("game.ron")).parse().unwrap();
    game.maps.remove("Sample").unwrap()
}

/// `SEEDS=200` runs that many on each map.
#[test]
#[ignore = "needs ../shared"]
fn seeded_fights_end_with_a_result_and_keep_to_the_walls() {
    let seeds: u64 = std::env::var("SEEDS").map_or(6, |count| count.parse().unwrap());
    for name in &MAPS[..2] {
        let map = imported(name);
        let play = |seed: u64| {
            run_seed_on(&map, MODES[seed as usize % MODES.len()], seed)
                .map_err(|error| println!("{name}: {error:#}"))
        };
        let played: Vec<_> = (0..seeds).flat_map(play).collect();
        let uses: usize = played.iter().map(|played| played.uses).sum();
        let won = played.iter().filter(|played| played.result.side.is_some()).count();
        println!(
            "{name}: {} of {seeds} ended well, {won} with a winner, after {uses} uses",
            played.len()
        );
        assert!(played.len() as u64 == seeds && uses as u64 > 10 * seeds);
    }
}
