//! Handles, types and defaults of sound packages.

use furyd::harness::{
    Coding, Description, Field, Literal, ObjectIndex, Profile, RonText, practice_game, to_text,
};

use crate::games::*;
use crate::writer::*;

fn fields(game: Description, class: &str) -> Vec<Field> {
    Profile::embedded().catalog(game).class(class).unwrap().fields.clone()
}

fn codings(game: Description, class: &str) -> Vec<Coding> {
    let coding = |field| if let Field::Property(it) = field { Some(it.coding) } else { None };
    fields(game, class).into_iter().filter_map(coding).collect()
}

#[test]
fn handles_are_the_reversed_chain_after_the_parents_without_overrides() {
    let mut game = Writer::new("Game");
    let own = vec![
        function("ServerPoke", TO_SERVER, vec![]).over("Engine.Actor.ServerPoke"),
        net_int("Mana"),
    ];
    game.class("Hero", "ENGINE.pawn", own, vec![]);
    let game = sound(&[&engine(), &game]);
    let expected = [&ACTOR_HANDLES[..], &["Health", "ClientHurt", "Mana"]].concat();
    assert_eq!(handles(&game, "Game.Hero").unwrap(), expected);
    assert!(game.classes[ACTOR].is_abstract && !game.classes["Engine.Pawn"].is_abstract);
}

#[test]
fn parameters_are_in_declared_order_without_the_return_value_and_locals() {
    let fields = fields(sound(&[&engine()]), ACTOR);
    let Field::Function(poke) = &fields[3] else { panic!("{:?}", fields[3]) };
    let parameters: Vec<_> = poke.parameters.iter().map(|it| (&*it.name, &it.coding)).collect();
    assert_eq!(parameters, [("Where", &Coding::Vector), ("bHard", &Coding::Bool)]);
    assert!(fields[3].to_string().ends_with("unreliable, to the server"));
    assert_eq!(fields[4].to_string(), "ClientTell(), reliable, to the client");
}

#[test]
fn a_struct_has_its_parents_members_first() {
    let Coding::Struct(outfit) = &codings(sound(&[&engine()]), ACTOR)[2] else { panic!() };
    let members: Vec<_> =
        outfit.members.iter().map(|it| (&*it.name, &it.coding, it.count)).collect();
    let expected = [("Id", &Coding::Id, 1), ("Face", &Coding::Int, 1), ("Parts", &Coding::Byte, 3)];
    assert_eq!(members, expected);
}

#[test]
fn a_type_that_is_on_no_chain_is_still_read() {
    let mut writer = engine();
    let types = vec![
        enumeration("EFirst", &["A"]),
        structure("Stray", vec![net_int("Face")]),
        enumeration("ELast", &["B"]),
    ];
    writer.class("Odd", "", types, vec![]);
    for name in ["EFirst", "Stray", "ELast"] {
        writer.export(&format!("Engine.Odd.{name}")).set_next("");
    }
    let game = sound(&[&writer]);
    assert_eq!(game.structs["Engine.Odd.Stray"].members[0].name, "Face");
    assert!(
        game.enums.contains_key("Engine.Odd.EFirst") && game.enums.contains_key("Engine.Odd.ELast")
    );
}

#[test]
fn only_a_generated_last_entry_is_left_off_an_enum() {
    let mut writer = engine();
    writer.class("Odd", "", vec![enumeration("EBare", &["A", "B_1", "C"])], vec![]);
    let game = sound(&[&writer]);
    assert_eq!(game.enums["Engine.Actor.ERole"], ["None", "Simulated", "Autonomous", "Authority"]);
    assert_eq!(game.enums["Engine.Odd.EBare"], ["A", "B_1", "C"]);
}

#[test]
fn every_property_class_has_its_coding() {
    let unknown = |name: &str| Coding::Unknown(name.into());
    let table: [(&str, &[&str], Coding); 16] = [
        ("BoolProperty", &[], Coding::Bool),
        ("StrProperty", &[], Coding::Text),
        ("DoubleProperty", &[], Coding::Double),
        ("TeamIDProperty", &[], Coding::Id),
        ("GroupID", &[], Coding::Id),
        ("GuildIdProperty", &[], Coding::Id),
        ("ObjectProperty", &[ACTOR], Coding::Object(ACTOR.into())),
        ("ComponentProperty", &[ACTOR], Coding::Object(ACTOR.into())),
        ("ClassProperty", &["Core.Class", ACTOR], Coding::Class(ACTOR.into())),
        ("StructProperty", &["Core.Object.Rotator"], Coding::Rotator),
        ("StructProperty", &["Core.Object.Quat"], unknown("Quat")),
        ("StructProperty", &["Lost.Thing"], unknown("Lost.Thing")),
        ("ArrayProperty", &[""], Coding::DynamicArray),
        ("NameProperty", &[], Coding::Name),
        ("InterfaceProperty", &[ACTOR], unknown("Interface")),
        ("MapProperty", &["", ""], unknown("Map")),
    ];
    let own = table.iter().enumerate();
    let own = own.map(|(n, (class, targets, _))| property(&format!("P{n}"), class, NET, targets));
    let mut writer = Writer::new("Game");
    writer.class("All", "", own.collect(), vec![]);
    assert_eq!(codings(sound(&[&writer]), "All"), table.map(|(_, _, coding)| coding));
}

fn with_defaults() -> Description {
    let mut game = Writer::new("Game");
    let mut second_element = tag("Slots", "IntProperty", vec![int(2)]);
    second_element[3] = int(1);
    let defaults = vec![
        tag("Mystery", "FutureProperty", vec![zeros(5)]),
        struct_tag("Wrapped", "Int", vec![int(1)]),
        tag("Health", "IntProperty", vec![int(-3)]),
        tag("Role", "ByteProperty", vec![name("Authority")]),
        tag("Level", "ByteProperty", vec![Piece::Bytes(vec![200])]),
        tag("Title", "StrProperty", vec![string("Füry \"あ\"\n")]),
        tag("Motto", "StrProperty", vec![string("Füry")]),
        tag("PawnClass", "ObjectProperty", vec![reference("Engine.Pawn")]),
        tag("Whole", "FloatProperty", vec![float(440.0)]),
        tag("Tiny", "FloatProperty", vec![float(1e-30)]),
        tag("Huge", "FloatProperty", vec![float(f32::MAX)]),
        tag("Endless", "FloatProperty", vec![float(f32::NEG_INFINITY)]),
        tag("Time", "DoubleProperty", vec![Piece::Bytes(83.828_f64.to_le_bytes().into())]),
        location([0.1, -2.0, 3.0]),
        tag("Slots", "IntProperty", vec![int(1)]),
        second_element,
    ];
    game.class("Hero", "Engine.Pawn", vec![], defaults);
    sound(&[&engine(), &game])
}

#[test]
fn the_nearest_default_wins_even_if_it_is_false() {
    let (game, text) = (with_defaults(), |text: &str| Some(Literal::Text(text.into())));
    for (key, expected) in [
        ("bsolid", Some(Literal::Bool(false))),
        ("Speed", Some(Literal::Float(600.5))),
        ("Health", Some(Literal::Int(-3))),
        ("Level", Some(Literal::Int(200))),
        ("Time", Some(Literal::Float(83.828))),
        ("Slots", Some(Literal::Int(1))),
        ("Role", text("Authority")),
        ("Title", text("Füry \"あ\"\n")),
        ("Motto", text("Füry")),
        ("PawnClass", text("Engine.Pawn")),
        ("Mystery", None),
        ("Wrapped", None),
    ] {
        assert_eq!(game.default_of("Game.Hero", key), expected.as_ref(), "{key}");
    }
    assert_eq!(game.default_of(ACTOR, "bSolid"), Some(&Literal::Bool(true)));
}

#[test]
fn a_description_comes_back_from_ron_as_it_was() {
    for game in [with_defaults(), practice_game()] {
        let loaded: Description = RonText::new("game.ron", to_text(&game, 4)).parse().unwrap();
        assert_eq!(loaded, game);
    }
}

#[test]
fn packages_follow_their_imports_and_objects_go_by_export_position() {
    let profile = Profile::embedded();
    let [mut core, mut net, mut root, mut editor] =
        ["Core", "Net", "GOGame", "Editor"].map(Writer::new);
    core.class("Object", "", vec![], vec![]);
    net.class("Link", ACTOR, vec![], vec![]);
    editor.class("Tool", "GOGame.Hero", vec![], vec![]);
    let content = tag("Mesh", "ObjectProperty", vec![reference("Art.Mesh")]);
    root.class("Hero", "Net.Link", vec![net_int("Mana")], vec![content]);
    let mut game = sound(&[&editor, &root, &net, &engine(), &core]);
    let present: Vec<_> = game.packages.iter().map(|package| package.name.clone()).collect();
    game.order = game.uses_order(&profile.install, &present);
    assert_eq!(game.order, ["Core", "Engine", "Net", "GOGame"]);
    let map = profile.package_map(profile.catalog(game)).unwrap();
    let base = (2 + engine().exports.len() + 2) as u32;
    assert_eq!(map.opening_index("Hero"), Ok(ObjectIndex(base + 1)));
    assert_eq!(map.class_index("Hero"), Ok(ObjectIndex(base + 2)));
    assert!(map.class_index("Tool").is_err());
}
