//! Listings, uses and replication conditions.

use furyd::harness::to_text;
use serde_json::{Value, json};

use crate::commands::assert_has;
use crate::install::{Install, ROOT};
use crate::program::*;
use crate::support::Home;
use crate::writer::*;

fn home_with(change: impl FnOnce(&mut Writer)) -> Home {
    let (home, mut package) = (Home::new(), core());
    add_shapes(&mut package);
    change(&mut package);
    home.write("Core.u", package.bytes());
    home
}

fn on_one_line(home: &Home, name: &str) -> String {
    home.ok(&["script", "Core.u", name])
        .lines()
        .skip(1)
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_shape_is_restored() {
    let home = home_with(|_| ());
    for (name, _, due) in SHAPES {
        assert_eq!(
            on_one_line(&home, &format!("shapes.{name}")),
            format!("function {name}() {{ {due} }}")
        );
    }
    assert_eq!(
        on_one_line(&home, "Optional"),
        "function int Optional(optional int First, optional int Second = 5) { local int Spare; return A; }"
    );
    assert_eq!(
        on_one_line(&home, "Waiting"),
        "state Waiting { Begin: for (I = 0; I < B; I++) { F(); } goto 'Begin'; }"
    );
    assert_has(
        &on_one_line(&home, "Shapes"),
        &[
            "class Shapes;",
            "enum EMode { Idle, Busy };",
            "struct Pair { var int X; }",
            "var EMode Mode;",
            "state Waiting",
        ],
    );
    assert_has(&home.fails(&["script", "Core.u", "Shapes.Chian"]), &["did you mean Shapes.Chain"]);
}

#[test]
fn a_script_that_cannot_be_walked_fails_alone_with_its_opcode_and_offset() {
    let deep = format!("{} 25 53", "2D ".repeat(5000));
    let cases = [
        ("25 0F 25 5F 53", "opcode 0x5f at offset 3: it is unknown"),
        ("06 0200 04 0B 53", "opcode 0x06 at offset 0: it jumps to 2"),
        ("53 25", "opcode 0x53 at offset 0"),
        ("25 1D 01 53", "opcode 0x1d at offset 1: 2 bytes are missing"),
        ("20 FFFFFF7F 53", "opcode 0x20 at offset 0: a reference is"),
        (&deep, "nested deeper than the limit"),
        (&format!("{}53", "25".repeat(70_000)), "longer than the limit"),
    ];
    for (script, due) in cases {
        let home = home_with(|package| {
            package.class("Broken", "", vec![function("Bad", 0, vec![])], vec![]).set_script("53");
            package.export("Core.Broken.Bad").set_script(script);
        });
        let summary: Value =
            serde_json::from_str(&home.ok(&["script", "Core.u", "--json"])).unwrap();
        let [failed] = &summary["failed"].as_array().unwrap()[..] else { panic!("{summary}") };
        assert!(
            failed["name"] == "Broken.Bad" && failed["error"].as_str().unwrap().contains(due),
            "{failed}"
        );
        assert_has(&home.ok(&["script", "Core.u"]), &[due, "switch (Mode)"]);
    }
}

#[test]
fn deep_blocks_become_jumps_and_a_struct_member_may_have_one_flag() {
    let nested = format!("{} 04 0B e: 04 0B 53", "07 >e 27 ".repeat(10_000));
    let (home, mut package) = (Home::new(), core());
    package
        .class("Old", "", vec![function("Deep", 0, vec![]), function("Member", 0, vec![])], vec![])
        .set_script("53");
    package.export("Core.Old.Deep").set_script(&nested);
    package
        .export("Core.Old.Member")
        .set_script("04 35 @Other.Pair.X @Other.Pair 00 01 @Other.Class.Y 53");
    assert_has(
        &home.write("Core.u", package.bytes()).ok(&["script", "Core.u"]),
        &["if (!(true)) goto L40002;", "return Y.X;"],
    );
}

#[test]
fn a_call_of_an_ancestors_function_says_whose_and_an_out_argument_is_assigned() {
    let home = home_with(|package| {
        let methods = || {
            vec![
                function("Tick", 0, vec![variable("Left", PARAMETER | 0x100)]),
                function("Other", 0, vec![]),
            ]
        };
        for (class, parent) in [("Root", ""), ("Middle", "Core.Root"), ("Leaf", "Core.Middle")] {
            package.class(class, parent, methods(), vec![]).set_script("53");
        }
        package.export("Core.Leaf.Other").set_script(&expand(
            "1C @Core.Middle.Tick B 16 1C @Core.Root.Tick B 16 1B 'Tick A 16 04 0B 53",
        ));
    });
    assert_eq!(
        on_one_line(&home, "Leaf.Other"),
        "function Other() { super.Tick(B); super(Root).Tick(B); Tick(A); }"
    );
    assert_has(
        &home.ok(&["script", "Core.u", "Leaf", "--uses", "A"]),
        &["assigns  Leaf.Other: Tick(A)"],
    );
    assert_has(&home.ok(&["script", "Core.u", "Client", "--uses", "G"]), &["G()  // switched off"]);
}

#[test]
fn uses_tell_calls_from_reads_assignments_and_spawns() {
    let home = home_with(|package| {
        let defaults = vec![tag("Next", "ObjectProperty", vec![reference("Core.Shapes")])];
        package.class("Maker", "", vec![function("Make", 0, vec![])], defaults).set_script("53");
        package
            .export("Core.Maker.Make")
            .set_script("1C @Engine.Actor.Spawn 20 @Core.Shapes 16 04 0B 53");
    });
    let uses = |args: &[&str]| home.ok(&[&["script", "Core.u"], args].concat());
    assert_has(
        &uses(&["--uses", "Shapes"]),
        &[
            "spawns   Maker.Make: Spawn(Class'Core.Shapes')",
            "names    Maker: default.Next = Core.Shapes",
        ],
    );
    assert_eq!(
        uses(&["Listed", "--uses", "Shapes.I"]),
        "assigns  Shapes.Listed: I += B\n1 use(s) of Shapes.I\n"
    );
    assert_has(&uses(&["Values", "--uses", "A"]), &["assigns  Shapes.Values", "1 use(s)"]);
    assert_has(&uses(&["Values", "--uses", "I"]), &["reads    Shapes.Values", "1 use(s)"]);
    assert_has(&uses(&["--uses", "allactors"]), &["calls    Shapes.Each"]);
    let row = |name, text| json!([{ "kind": name, "name": "Shapes.Server", "text": text, "switched_off": true }]);
    for (name, due) in [("F", row("calls", "F()")), ("B", row("assigns", "B = 1"))] {
        assert_eq!(
            serde_json::from_str::<Value>(&uses(&["Server", "--uses", name, "--json"])).unwrap(),
            due
        );
    }
}

#[test]
fn conditions_are_shown_and_kept_and_only_plain_ones_limit_anybody() {
    let [owner, initial, dirty] =
        ["bNetOwner", "bNetInitial", "bNetDirty"].map(|name| format!("2D 01 @Engine.Actor.{name}"));
    let cases = [
        (
            "PlayerName",
            format!("82 {dirty} 18 0000 {owner} 16"),
            "if (bNetDirty && bNetOwner): to the owner",
        ),
        (
            "PlayerID",
            format!("82 81 {owner} 16 18 0000 {initial} 16"),
            "if (!bNetOwner && bNetInitial): to all but the owner, only at first",
        ),
        (
            "Score",
            format!("84 {owner} 18 0000 {initial} 16"),
            "if (bNetOwner || bNetInitial): to everyone",
        ),
        (
            "Deaths",
            format!("19 01 @Engine.Actor.Base 0000 00 {owner}"),
            "if (Base.bNetOwner): to everyone",
        ),
        ("Ping", format!("81 {initial} 16"), "if (!bNetInitial): to everyone"),
    ];
    let (mut install, class, mut offset) = (Install::new(), "Engine.PlayerReplicationInfo", 0);
    for (name, script, _) in &cases {
        install.file("Engine").export(&format!("{class}.{name}")).set_condition(offset);
        offset += script
            .split(' ')
            .map(|word| if word.starts_with('@') { 4 } else { word.len() as u16 / 2 })
            .sum::<u16>();
    }
    install
        .file("Engine")
        .export(class)
        .set_script(&format!("{} 53", cases.each_ref().map(|it| it.1.as_str()).join(" ")));
    let home = install.write();
    home.ok(&["import", "--game", ROOT, "--out", "game.ron"]);
    for game in [ROOT, "game.ron"] {
        let fields = home.ok(&["fields", "PracticeInfo", "--game", game]);
        assert_has(&fields, &cases.each_ref().map(|it| it.2));
        assert_eq!(fields.matches("if (").count(), cases.len());
    }
    assert_has(&home.fails(&["script", "Pawn", "--game", "game.ron"]), &["only in an install"]);
}

/// The page's commands, on an install that has its made-up names.
#[test]
fn the_walk_in_the_docs_prints_what_they_show() {
    let mut install = Install::new();
    add_operators(install.file("Core"));
    let game = install.file("GOGame");
    let (slot, target) = (
        || variable("Slot", PARAMETER),
        || property("Target", "ObjectProperty", PARAMETER, &["Engine.Actor"]),
    );
    let functions = vec![
        property("Selected", "ObjectProperty", 0, &["Engine.Actor"]),
        function("HotKey", 0x200, vec![slot()]),
        function("ServerActivate", TO_SERVER | RELIABLE, vec![slot(), target()]),
    ];
    game.class("MyCommands", "Engine.Actor", functions, vec![]).set_script("53");
    game.class("MyLogin", "Engine.Actor", vec![function("SetUp", 0, vec![])], vec![])
        .set_script("53");
    let at = "@GOGame.MyCommands";
    game.export("GOGame.MyCommands.HotKey").set_script(&format!("07 >e E1 00 {at}.HotKey.Slot 2C 18 16 1B 'ServerActivate 00 {at}.HotKey.Slot 01 {at}.Selected 16 e: 04 0B 53"));
    game.export("GOGame.MyCommands.ServerActivate").set_script(&format!("07 >e 28 1B 'StartAbility 00 {at}.ServerActivate.Slot 00 {at}.ServerActivate.Target 16 e: 04 0B 53"));
    game.export("GOGame.MyLogin.SetUp").set_script(&format!(
        "07 >e 28 0F 01 @GOGame.MyLogin.Commands 1C @Engine.Actor.Spawn 20 {at} 17 16 e: 04 0B 53"
    ));
    let home = install.write();
    home.write("furyd.ron", format!("(game: {})", to_text(&ROOT, 0)));
    let blocks = include_str!("../../docs/finding-names.md")
        .split("```console\n")
        .skip(1)
        .map(|it| it.split("```").next().unwrap());
    let runs: Vec<_> = blocks.flat_map(|block| block.split("$ furyd ").skip(1)).collect();
    assert!(runs.len() >= 5);
    for run in runs {
        let (command, shown) = run.split_once('\n').unwrap();
        assert_has(
            &home.ok(&command.split(' ').collect::<Vec<_>>()),
            &shown.split("…\n").collect::<Vec<_>>(),
        );
    }
}
