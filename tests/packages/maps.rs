//! Player starts and path nodes.

use furyd::harness::{Description, Fault, Literal, MapEntry, Marker, Profile};

use crate::games::*;
use crate::writer::*;

fn game() -> Description {
    let mut game = Writer::new("Game");
    game.class("Gate", "Engine.PlayerStart", vec![], vec![]);
    game.class("FalsePlayerStart", ACTOR, vec![], vec![]);
    sound(&[&engine(), &game])
}

fn markers(mut game: Description, map: &Writer) -> MapEntry {
    let (markers, problems) = game.describe_map(&parse(map), &[], &Profile::embedded().install);
    let problems = problems.of_markers;
    assert_eq!(problems, []);
    game.maps.insert("Yard".into(), markers);
    game.map("yard.FMAP").unwrap().1.clone()
}

fn names(spots: &[Marker]) -> Vec<&str> {
    spots.iter().map(|spot| spot.name.as_str()).collect()
}

#[test]
fn starts_go_by_ancestry_and_by_name_only_where_that_is_unknown() {
    let mut map = Writer::new("Yard");
    map.place("Gate_0", "Game.Gate", vec![]);
    map.place("False_0", "Game.FalsePlayerStart", vec![]);
    map.place("Team_3", "Mod.TeamPlayerStart", vec![]);
    map.place("Node_0", "Engine.PathNode", vec![]);
    map.add("Yard.Template", "Game.Gate", vec![]);
    let known = markers(game(), &map);
    assert_eq!(names(&known.starts), ["Gate_0", "Team_3"]);
    assert_eq!(names(&known.path_nodes), ["Node_0"]);
    assert_eq!(names(&markers(Description::default(), &map).starts), ["False_0", "Team_3"]);
}

#[test]
fn a_start_has_its_place_and_facing_in_both_versions() {
    for mut map in [Writer::new("Yard"), Writer::versioned("Yard", 512, 0)] {
        let rotation = struct_tag("Rotation", "Rotator", [0, -16384, 0].map(int).into());
        let tags = vec![bool_tag("bEnabled", true), rotation, location([-6470.027, 3197.319, 0.5])];
        map.place("Gate_0", "Game.Gate", tags);
        let at = [-6470.027, 3197.319, 0.5].into();
        let class = "Game.Gate".into();
        let angles = Literal::List([0, -16384, 0].map(Literal::Int).into());
        let properties =
            [("Rotation".into(), angles), ("bEnabled".into(), Literal::Bool(true))].into();
        assert_eq!(
            markers(game(), &map).starts,
            [Marker { name: "Gate_0".into(), at, yaw: 49152, class, tag: None, properties }]
        );
    }
}

#[test]
fn a_start_that_cannot_be_placed_is_an_error_and_the_others_can_be_saved() {
    let wide = struct_tag("Location", "Vector", vec![zeros(16)]);
    for (tag, fault) in [
        (wide, Fault::StructSize { kind: "Vector", size: 16 }),
        (location([f32::NAN; 3]), Fault::OutOfRange { what: "a location", value: 0 }),
    ] {
        let mut map = Writer::new("Yard");
        map.place("Gate_0", "Game.Gate", vec![tag]);
        map.place("Gate_1", "Game.Gate", vec![]);
        map.place("Lamp_0", "Engine.Light", vec![vec![int(-1)]]);
        let (package, layout) = (parse(&map), &Profile::embedded().install);
        let (saved, problems) = game().describe_map(&package, &[], layout);
        let problems = problems.of_markers;
        assert_eq!(faults(&problems), [("Yard.TheWorld.PersistentLevel.Gate_0", fault)]);
        assert_eq!(names(&saved.starts), ["Gate_1"]);
    }
}
