//! `find`, and what `fields` shows beyond the handles.

use serde_json::{Value, json};

use crate::commands::assert_has;
use crate::install::{Install, ROOT, SCRIPTS};
use crate::program::variable;
use crate::support::Home;
use crate::writer::*;

fn found(home: &Home, game: &str, args: &[&str]) -> Vec<String> {
    let entries: Vec<Value> =
        serde_json::from_str(&home.ok(&[&["find", "--json", "--game", game], args].concat()))
            .unwrap();
    entries
        .iter()
        .map(|it| format!("{} {}", it["kind"].as_str().unwrap(), it["path"].as_str().unwrap()))
        .collect()
}

#[test]
fn every_kind_of_name_is_found_and_each_filter_narrows() {
    let mut install = Install::new();
    let fields = vec![
        enumeration("EZapKind", &["Zapped", "E_MAX"]),
        structure("ZapInfo", vec![variable("ZapCount", 0)]),
        variable("LocalZaps", 0),
        net_int("Zaps").times(24),
        function(
            "ServerZap",
            TO_SERVER,
            vec![property("ZapTarget", "ObjectProperty", PARAMETER, &["Engine.Pawn"])],
        ),
        function("ClientZap", TO_CLIENT, vec![]),
        state("Zapping", vec![]),
    ];
    install.file("GOGame").class("Zapper", "Engine.Actor", fields, vec![]);
    let home = install.write();
    home.write(
        &format!("{ROOT}/GOGame/content/export/client/ZapInfos.BIN"),
        table(&[8], &[&[&[1, 0, 0, 0]]]),
    );
    home.write(&format!("{SCRIPTS}/Broken.u"), "junk");
    let kinds: Vec<_> = found(&home, ROOT, &["ZAP"])
        .iter()
        .map(|it| it.split(' ').next().unwrap().to_owned())
        .collect();
    assert_eq!(
        kinds.join(" "),
        "class field field function function parameter state enum entry struct member table column"
    );

    home.ok(&["import", "--game", ROOT, "--out", "game.ron"]);
    for game in [ROOT, "game.ron"] {
        assert_eq!(
            found(&home, game, &["zap", "--to-server"]),
            ["function GOGame.Zapper.ServerZap", "parameter GOGame.Zapper.ServerZap.ZapTarget"]
        );
        assert_eq!(
            found(&home, game, &["zap", "--to-client"]),
            ["field GOGame.Zapper.Zaps", "function GOGame.Zapper.ClientZap"]
        );
        assert_eq!(
            found(&home, game, &["--type", "[24]", "--replicated"]),
            [
                "field GOGame.Zapper.Zaps",
                "function GOGame.PracticeFightController.ClientHotbar",
                "parameter GOGame.PracticeFightController.ClientHotbar.Abilities"
            ]
        );
        assert_eq!(
            found(&home, game, &["zapper.", "--type", "pawn", "--kind", "function"]),
            ["function GOGame.Zapper.ServerZap"]
        );
    }
}

#[test]
fn defaults_are_merged_down_the_lineage_with_their_structs_and_arrays() {
    let mut install = Install::new();
    let number = |name, value| tag(name, "IntProperty", vec![int(value)]);
    let members = |tags: &[Tag]| [tags.concat(), vec![name("None")]].concat();
    let element =
        |position, value| [&number("Slots", 0)[..3], &[int(position), int(value)]].concat();
    let fields = vec![
        structure("Range", vec![variable("Low", 0), variable("High", 0)]),
        structure("Point", vec![variable("X", 0), variable("Y", 0)]),
        property("Damage", "StructProperty", 0, &["GOGame.Base.Range"]),
        variable("Slots", 0).times(3),
        property("Route", "ArrayProperty", 0, &["GOGame.Base.Route.Route"]),
    ];
    let game = install.file("GOGame");
    game.class(
        "Base",
        "Engine.Actor",
        fields,
        vec![
            struct_tag("Damage", "Range", members(&[number("Low", 1), number("High", 2)])),
            element(0, 7),
            element(2, 8),
        ],
    );
    let inner = game.export("GOGame.Base.Damage").data.clone();
    game.add(
        "GOGame.Base.Route.Route",
        "Core.StructProperty",
        [&inner[..8], &[reference("GOGame.Base.Point")]].concat(),
    );
    game.export("GOGame.Base.Point").data[9] = int(0x20);
    let route = tag("Route", "ArrayProperty", [2, 3, 4, 5, 6].map(int).into());
    game.class(
        "Heir",
        "GOGame.Base",
        vec![],
        vec![struct_tag("Damage", "Range", members(&[number("High", 9)])), element(2, 0), route],
    );
    let home = install.write();

    let report: Value =
        serde_json::from_str(&home.ok(&["fields", "Heir", "--json", "--game", ROOT])).unwrap();
    let defaults: Vec<_> = report["defaults"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["name"], it["value"]]))
        .collect();
    let due = json!([["Damage", {"Low": 1, "High": 9}], ["Route", [{"X": 3, "Y": 4}, {"X": 5, "Y": 6}]], ["Slots[0]", 7], ["Slots[2]", 0]]);
    assert_eq!((json!(defaults), &report["ancestors"][0]), (due, &json!("GOGame.Base")));
    assert_has(
        &home.ok(&["fields", "Base", "--game", ROOT]),
        &["heirs: GOGame.Heir", "var array<Point> Route", "var int Slots[3]"],
    );
}

#[test]
fn all_but_the_handles_is_shown_of_a_class_whose_ancestor_is_lost() {
    let home = Install::new().write();
    let output = home.write(&format!("{SCRIPTS}/Engine.u"), "junk").fails(&[
        "fields",
        "PracticeCrate",
        "--game",
        ROOT,
    ]);
    assert_has(&output, &["Weight = 20", "Engine.Actor", "Engine.u"]);
}
