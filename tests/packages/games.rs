//! The packages that the tests start from, and short ways to read them.

use furyd::harness::{Description, Fault, Package, PackageError, Profile, SchemaError};

use crate::writer::*;

pub const ACTOR: &str = "Engine.Actor";
pub const ACTOR_HANDLES: [&str; 5] = ["Scale", "Role", "Look", "ServerPoke", "ClientTell"];

/// A class with one field of every sort, and a few below it.
pub fn fill(mut engine: Writer) -> Writer {
    let parameters = vec![
        property("Where", "StructProperty", PARAMETER, &["Core.Object.Vector"]),
        property("bHard", "BoolProperty", PARAMETER, &[]),
        property("ReturnValue", "IntProperty", RETURN, &[]),
        property("Local", "IntProperty", 0, &[]),
    ];
    let members = vec![
        property("Face", "IntProperty", 0, &[]),
        constant("Inner"),
        property("Parts", "ByteProperty", 0, &[""]).times(3),
    ];
    let fields = vec![
        constant("Pi"),
        enumeration("ERole", &["None", "Simulated", "Autonomous", "Authority", "ROLE_MAX"]),
        structure("Base", vec![property("Id", "AvatarIDProperty", 0, &[])]),
        structure("Outfit", members).over("Engine.Actor.Base"),
        property("Scale", "FloatProperty", NET, &[]),
        property("Private", "IntProperty", 0, &[]),
        property("OnTouch", "DelegateProperty", 0, &["Engine.Actor.Tick", ""]),
        property("Role", "ByteProperty", NET, &["Engine.Actor.ERole"]),
        property("Look", "StructProperty", NET, &["Engine.Actor.Outfit"]),
        function("Tick", 0, vec![property("Delta", "FloatProperty", PARAMETER, &[])]),
        function("ServerPoke", TO_SERVER, parameters),
        state("Idle", vec![function("ServerInState", TO_SERVER, vec![])]),
        function("ClientTell", TO_CLIENT | RELIABLE, vec![]),
    ];
    let defaults =
        vec![bool_tag("bSolid", true), tag("Speed", "FloatProperty", vec![float(600.5)])];
    engine.class("Actor", "Core.Object", fields, defaults).make_abstract();
    let fields = vec![
        net_int("Health"),
        function("ClientTell", TO_CLIENT, vec![]).over("Engine.Actor.ClientTell"),
        function("ClientHurt", TO_CLIENT, vec![]),
    ];
    engine.class("Pawn", ACTOR, fields, vec![bool_tag("bSolid", false)]);
    engine.class("PlayerStart", ACTOR, vec![], vec![]);
    engine.class("PathNode", ACTOR, vec![], vec![]);
    engine
}

pub fn engine() -> Writer {
    fill(Writer::new("Engine"))
}

pub fn parse(writer: &Writer) -> Package {
    furyd::harness::parse_package(&format!("{}.u", writer.name), writer.bytes()).unwrap()
}

pub fn refusal(bytes: Vec<u8>) -> PackageError {
    furyd::harness::parse_package("Engine.u", bytes).map(drop).unwrap_err()
}

pub fn describe(writers: &[&Writer]) -> (Description, Vec<PackageError>) {
    let mut game = Description::default();
    let problems = writers.iter().flat_map(|it| game.add_package(&parse(it), 0)).collect();
    (game, problems)
}

pub fn sound(writers: &[&Writer]) -> Description {
    let (game, problems) = describe(writers);
    assert_eq!(problems, []);
    game
}

/// Each problem's object, which is empty for the file as a whole, and its fault.
pub fn faults(problems: &[PackageError]) -> Vec<(&str, Fault)> {
    problems.iter().map(|it| (it.object.as_deref().unwrap_or(""), it.fault.clone())).collect()
}

pub fn handles(game: &Description, class: &str) -> Result<Vec<String>, SchemaError> {
    let class = Profile::embedded().catalog(game.clone()).class(class)?;
    Ok(class.fields.iter().map(|field| field.name().into()).collect())
}
