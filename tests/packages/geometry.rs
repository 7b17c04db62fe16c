//! Reads maps' geometry through `furyd geometry`, and the commands that report on it.

use serde_json::{Value, json};

use crate::install::{Install, ROOT};
use crate::support::Home;
use crate::writer::*;

const MAP: &str = "EL1_Mortem";

fn lines(home: &Home, args: &[&str], lines: &[[Point; 2]]) -> Value {
    let lines: Vec<_> = lines.iter().map(|[from, to]| json!({"from": from, "to": to})).collect();
    home.write("lines.json", json!(lines).to_string());
    serde_json::from_str(
        &home.ok(&[&["geometry", "--lines", "lines.json", "--json"], args].concat()),
    )
    .unwrap()
}

/// Where sight and a move along the X axis are stopped, from each of these places on.
fn stops(home: &Home, args: &[&str], starts: &[f32]) -> Vec<[Option<i64>; 2]> {
    let along: Vec<_> = starts.iter().map(|&x| [[x, 0.0, 50.0], [x + 70.0, 0.0, 50.0]]).collect();
    let hits = lines(home, args, &along)["lines"].as_array().unwrap().clone();
    hits.iter()
        .map(|hit| ["sight", "move"].map(|kind| hit[kind][0].as_f64().map(|x| x.round() as i64)))
        .collect()
}

/// The practice game as an install, whose duel map has only what `build` gives it, and two starts.
fn install(build: impl FnOnce(&mut Writer, &mut Install)) -> Install {
    let mut install = Install::new();
    let mut map = Writer::new(MAP);
    for (start, x) in [("Start_0", -500.0), ("Start_1", 700.0)] {
        map.place(start, "GOGame.GOPlayerStart", vec![location([x, 0.0, 50.0])]);
    }
    build(&mut map, &mut install);
    *install.file(MAP) = map;
    install
}

const IN_GAME: [&str; 3] = [MAP, "--game", ROOT];

fn fence(package: &mut Writer) -> String {
    package.mesh(
        "Fence",
        panel(40.0),
        vec![bool_tag("UseSimpleLineCollision", false), bool_tag("UseSimpleBoxCollision", false)],
        None,
    )
}

#[test]
fn every_kind_of_solid_is_read_in_both_layouts_and_survives_an_import() {
    for map in [Writer::new(MAP), Writer::versioned(MAP, 512, 0)] {
        let home = install(|own, _| *own = map.with_every_solid()).write();
        home.ok(&["import", "--game", ROOT, "--out", "game.ron"]);
        for args in [IN_GAME, [MAP, "--game", "game.ron"]] {
            let due =
                [[Some(100); 2], [Some(200); 2], [Some(300); 2], [None, Some(400)], [None; 2]];
            assert_eq!(stops(&home, &args, &[50.0, 150.0, 250.0, 350.0, 450.0]), due);
            let report = lines(
                &home,
                &args,
                &[
                    [[0.0, 1000.0, 500.0], [0.0, 1000.0, -500.0]],
                    [[0.0, 0.0, 9.0], [0.0, 0.0, -9.0]],
                ],
            );
            assert_eq!(
                [0, 1].map(|line| report["lines"][line]["move"][2].as_f64().unwrap().round()),
                [128.0, 0.0]
            );
            assert_eq!(report["passes"], true);
        }
    }
}

#[test]
fn a_mesh_comes_from_another_package_also_by_a_prefabs_archetype_and_from_a_streamed_level() {
    let mut props = Writer::new("Props");
    let mesh = fence(&mut props);
    props.object(
        "Props.Shed",
        "Engine.StaticMeshComponent",
        vec![object_tag("StaticMesh", &mesh)],
        vec![],
    );
    let mut annex = Writer::new("Annex");
    annex.place_mesh("Mesh_0", &mesh, vec![location([300.0, 0.0, 50.0])]);
    annex.finish_level(10.0, &[]);
    let home = install(|map, _| {
        map.place_mesh("Mesh_0", &mesh, vec![location([100.0, 0.0, 50.0])]);
        let component = ("StaticMeshComponent", vec![]);
        map.place_with(
            "Mesh_1",
            "Engine.StaticMeshActor",
            vec![location([200.0, 0.0, 50.0])],
            component,
        )
        .archetype = "Props.Shed".into();
        map.finish_level(2000.0, &[]);
        map.object(
            &format!("{MAP}.TheWorld.Stream"),
            "Engine.LevelStreamingPersistent",
            vec![tag("PackageName", "NameProperty", vec![name("Annex")])],
            vec![],
        );
    })
    .write();
    assert!(home.ok(&["check", "--game", ROOT]).contains(
        "without geometry, so no wall stops a move or a blow: EL1_Mortem streams Annex in"
    ));
    home.write(&format!("{ROOT}/GOGame/Content/Annex.fmap"), annex.bytes());
    let report = lines(&home, &IN_GAME, &[]);
    assert_eq!(
        json!([report["passes"], report["actors_without_mesh"], report["missing_meshes"]]),
        json!([true, 3, ["Props.Fence", "Props.Shed"]])
    );

    home.write(&format!("{ROOT}/GOGame/Content/props.txt"), "a note");
    home.write(&format!("{ROOT}/GOGame/Content/Deep/PROPS.fpk"), props.bytes());
    assert_eq!(
        stops(&home, &IN_GAME, &[50.0, 150.0, 250.0]),
        [100, 200, 300].map(|x| [Some(x); 2])
    );
}

#[test]
fn the_installs_class_defaults_go_before_the_usual_ones_and_movers_are_left_out() {
    let home = install(|map, install| {
        let engine = install.file("Engine");
        engine.class(
            "StaticMeshActor",
            "Engine.Actor",
            vec![],
            vec![bool_tag("bBlockActors", false)],
        );
        engine.class(
            "Statue",
            "Engine.Actor",
            vec![],
            ["bStatic", "bCollideActors", "bBlockActors"].map(|flag| bool_tag(flag, true)).into(),
        );
        let mesh = fence(map);
        for (number, class) in ["StaticMeshActor", "Statue", "InterpActor"].iter().enumerate() {
            let component = ("StaticMeshComponent", vec![object_tag("StaticMesh", &mesh)]);
            map.place_with(
                class,
                &format!("Engine.{class}"),
                vec![location([100.0 * (number + 1) as f32, 0.0, 50.0])],
                component,
            );
        }
        map.finish_level(2000.0, &[]);
    })
    .write();
    assert_eq!(
        stops(&home, &IN_GAME, &[50.0, 150.0, 250.0]),
        [[None; 2], [Some(200); 2], [None; 2]]
    );
    assert_eq!(lines(&home, &IN_GAME, &[])["moving_actors"], 1);
}

#[test]
fn a_missing_floor_fails_a_map_unless_a_missing_mesh_may_be_that_floor() {
    for has_missing_mesh in [false, true] {
        let home = install(|map, _| {
            if has_missing_mesh {
                map.place_mesh("Mesh_0", "Absent.Floor", vec![location([700.0, 0.0, 0.0])]);
            }
            map.finish_level(600.0, &[]);
        })
        .write();
        let cause = "only 1 of 2 markers rest on a floor";
        for command in ["check", "doctor", "maps"] {
            let said = String::from_utf8(
                home.command(&[command, "--game", ROOT]).output().unwrap().stdout,
            )
            .unwrap();
            assert_eq!(said.contains(cause), !has_missing_mesh, "{said}");
        }
    }
}

#[test]
fn a_map_that_fails_is_warned_of_and_one_with_nothing_to_check_is_noted() {
    let failing = install(|map, _| map.finish_level(600.0, &[]));
    for (game, kind) in [(failing, "warning"), (install(|_, _| ()), "note")] {
        let said = game.write().ok(&["check", "--game", ROOT]);
        assert!(said.contains(&format!("{kind}: {MAP} is played without geometry")), "{said}");
    }
}

#[test]
fn meshes_that_are_not_where_the_editor_noted_them_fail_a_map() {
    for (shift, passes) in [(1.0, true), (30.0, false)] {
        let home = install(|map, _| {
            let mesh = fence(map);
            let places: Vec<_> =
                (0..20).map(|number| [100.0 * number as f32, 500.0, 50.0]).collect();
            for (number, place) in places.iter().enumerate() {
                map.place_mesh(
                    &format!("Mesh_{number}"),
                    &mesh,
                    vec![location([place[0] + shift, place[1], place[2]])],
                );
            }
            map.finish_level(2000.0, &places);
        })
        .write();
        assert_eq!(lines(&home, &IN_GAME, &[])["passes"], passes);
    }
}

#[test]
fn no_damaged_byte_of_a_map_makes_the_reader_panic() {
    let written = Writer::new("Map").with_every_solid().write();
    let mut failures = 0;
    for offset in (written.objects[0].start..written.bytes.len() - 4).step_by(23) {
        let mut bytes = written.bytes.clone();
        set_word(&mut bytes, offset, [-1, i32::MAX, 0x7F80_0000][offset % 3]);
        failures +=
            usize::from(!furyd::harness::fuzz::geometry(&bytes).unwrap().failures.is_empty());
    }
    assert!(failures > 10, "{failures}");
}

#[test]
fn a_file_alone_gives_a_picture_and_a_model_and_bad_lines_name_their_cause() {
    let home = Home::new();
    home.write("Lone.fmap", Writer::new("Lone").with_every_solid().bytes());
    let said = home.ok(&["geometry", "Lone.fmap", "--png", "plan.png", "--obj", "plan.obj"]);
    assert!(
        said.contains("2 of 2 markers rest on a floor") && said.contains("8 of terrain"),
        "{said}"
    );
    assert!(std::fs::read(home.path("plan.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(home.read("plan.obj").contains("v 100 40 10\n"));

    home.write(
        "lines.json",
        "\u{feff}[{\"from\": [50, 0, 50], \"to\": [120, 0, 50], \"note\": 1}]\r\n",
    );
    assert!(
        home.ok(&["geometry", "Lone.fmap", "--lines", "lines.json"])
            .contains("line 1: sight stopped at [100.0, 0.0, 50.0]")
    );
    for (text, cause) in [
        (r#"[{"from": [1, 2], "to": [1, 2, 3]}]"#, "line 1"),
        (r#"[{"from": [1e39, 0, 0], "to": [1, 2, 3]}]"#, "too large"),
    ] {
        let said = home.write("lines.json", text).fails(&[
            "geometry",
            "Lone.fmap",
            "--lines",
            "lines.json",
        ]);
        assert!(said.contains("lines.json") && said.contains(cause), "{said}");
    }
    assert!(home.fails(&["geometry", "Practice_Arnea"]).contains("did you mean Practice_Arena"));
}

#[test]
fn placed_actors_keep_their_own_properties() {
    let home = install(|map, _| {
        let reward = struct_tag(
            "Reward",
            "Prize",
            [tag("Points", "IntProperty", vec![int(5)]), vec![name("None")]].concat(),
        );
        map.place_with(
            "Door_0",
            "GOGame.PracticeDoor",
            vec![bool_tag("bOpen", true), reward],
            ("LightComponent", vec![]),
        );
    })
    .write();
    let file = format!("{ROOT}/GOGame/Content/Deep/Maps/{MAP}.FMAP");
    let inspected: Value = serde_json::from_str(&home.ok(&["inspect", &file, "--json"])).unwrap();
    assert_eq!(
        inspected["placed"][2]["properties"],
        json!({"bOpen": true, "Reward": {"Points": 5}})
    );
    home.ok(&["import", "--game", ROOT, "--out", "game.ron"]);
    assert!(home.read("game.ron").contains(r#""bOpen": true"#));
}

#[test]
fn init_writes_a_rotation_of_the_maps_whose_modes_are_known() {
    let home = Install::new().write();
    let mut map = Writer::new("BB_Ring");
    map.place("Start_0", "GOGame.GOPlayerStart", vec![]);
    home.write(&format!("{ROOT}/GOGame/Content/BB_Ring.fmap"), map.bytes());
    let listed: Value =
        serde_json::from_str(&home.ok(&["maps", "--game", ROOT, "--json"])).unwrap();
    assert_eq!(
        json!(["map", "seats", "mode", "plays"].map(|key| &listed[0][key])),
        json!(["BB_Ring", 1, "GOGame.PracticeBloodbath", "bloodbath"])
    );

    home.ok(&["init", "--game", ROOT]);
    assert!(home.read("furyd.ron").contains(r#"// (map: "Practice_Yard""#));
    let hosted: Vec<_> = home
        .ok(&["check"])
        .lines()
        .filter_map(|line| line.strip_prefix("would host "))
        .map(String::from)
        .collect();
    assert_eq!(hosted.len(), 2);
    assert!(
        hosted[0].starts_with(MAP)
            && hosted[1].starts_with("BB_Ring")
            && hosted[1].ends_with("playing bloodbath"),
        "{hosted:?}"
    );
    let as_duel = ["check", "--map", "BB_Ring", "--mode", "GOCombatGameEL1"];
    assert!(home.ok(&as_duel).contains("BB_Ring is a map for Bloodbath, and its mode"));
}

#[test]
fn a_map_with_more_jump_pads_than_the_limit_is_played_without_walls() {
    for (pads, passes) in [(256, true), (257, false)] {
        let home = install(|map, _| {
            for pad in 0..pads {
                let velocity = vector_tag("JumpVelocity", [0.0, 0.0, 900.0]);
                let tags = vec![location([0.0, pad as f32, 50.0]), velocity];
                map.place(&format!("Pad_{pad}"), "Engine.JumpPad", tags);
            }
            map.finish_level(2000.0, &[]);
        })
        .write();
        let report = home.ok(&["check", "--game", ROOT]);
        let fault = "so no wall stops a move or a blow: EL1_Mortem has more than 256 teleporters or jump pads";
        assert_eq!(report.contains(fault), !passes, "{report}");
    }
}
