//! Path graphs, within a level and across streamed ones.

use furyd::harness::{Description, RonText};

use crate::commands::assert_has;
use crate::install::{Install, ROOT};
use crate::writer::*;

fn guid(number: u8) -> Piece {
    Piece::Bytes(vec![number; 20])
}

fn add_node(map: &mut Writer, number: u8) {
    let tags = vec![
        location([100.0 * f32::from(number), 0.0, 0.0]),
        struct_tag("NavGuid", "Guid", vec![guid(number)]),
    ];
    map.place(&format!("Node_{number}"), "Engine.PathNode", tags);
}

fn add_spec(map: &mut Writer, class: &str, flags: i32, from: u8, end: Vec<Piece>) {
    let start = tag("Start", "ObjectProperty", vec![node(map, from)]);
    let tags = [
        start,
        struct_tag("End", "NavReference", end),
        tag("reachFlags", "IntProperty", vec![int(flags)]),
        tag("Distance", "IntProperty", vec![int(100)]),
    ];
    let path = format!("{}.Spec_{}", map.name, map.exports.len());
    map.add(&path, class, [vec![int(-1)], tags.concat(), vec![name("None")]].concat());
}

fn node(map: &Writer, number: u8) -> Piece {
    reference(&format!("{}.TheWorld.PersistentLevel.Node_{number}", map.name))
}

#[test]
fn walking_edges_are_read_as_tags_or_bare_and_joined_across_streamed_levels() {
    let (mut install, mut annex) = (Install::new(), Writer::new("EL1_Annex"));
    let map = install.file("EL1_Mortem");
    [1, 2].into_iter().for_each(|number| add_node(map, number));
    let tagged = [tag("Nav", "ObjectProperty", vec![node(map, 2)]), vec![name("None")]].concat();
    add_spec(map, "Engine.ReachSpec", 1, 1, tagged.clone());
    add_spec(map, "Engine.ReachSpec", 9, 1, tagged.clone());
    add_spec(map, "Engine.LadderReachSpec", 1, 1, tagged);
    add_spec(map, "Engine.ReachSpec", 1, 2, vec![node(map, 1), guid(0)]);
    add_spec(map, "Engine.ReachSpec", 1, 2, vec![reference(""), guid(3)]);
    add_spec(map, "Engine.ReachSpec", 1, 2, vec![reference(""), guid(99)]);
    add_spec(map, "Engine.ReachSpec", 1, 2, vec![zeros(3)]);
    for level in ["EL1_Annex", "EL1_Absent"] {
        let tags = [
            vec![int(-1)],
            tag("PackageName", "NameProperty", vec![name(level)]),
            vec![name("None")],
        ];
        map.add(
            &format!("EL1_Mortem.TheWorld.Stream{level}"),
            "Engine.LevelStreamingKismet",
            tags.concat(),
        );
    }
    add_node(&mut annex, 3);
    add_spec(
        &mut annex,
        "Engine.ReachSpec",
        1,
        3,
        [struct_tag("Guid", "Guid", vec![guid(2)]), vec![name("None")]].concat(),
    );
    let home = install.write();
    home.write(&format!("{ROOT}/GOGame/el1_annex.fmap"), annex.bytes())
        .ok(&["import", "--game", ROOT, "--out", "game.ron"]);

    let text = home.read("game.ron");
    assert_has(&text, &["streams EL1_Absent in, which is left out", "EL1_Mortem.Spec_"]);
    let game: Description = RonText::new("game", text).parse().unwrap();
    let level = game.map("EL1_Mortem").unwrap().1;
    let edges: Vec<_> =
        level.walks().map(|(from, to, _)| format!("{}>{}", from.name, to.name)).collect();
    assert_eq!(
        (edges.join(" "), level.path_nodes.len()),
        ("Node_1>Node_2 Node_2>Node_1 Node_2>Node_3 Node_3>Node_2".into(), 3)
    );
}
