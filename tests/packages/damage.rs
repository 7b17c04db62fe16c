//! A damaged object is named, and costs no more than it must.

use furyd::harness::{Fault, Literal, SchemaError};

use crate::games::*;
use crate::writer::*;

fn field_objects() -> impl Iterator<Item = String> {
    engine().exports.into_iter().filter(|export| export.flags == 0).map(|export| export.path)
}

#[test]
fn leftover_bytes_in_any_field_object_are_named_with_file_object_and_offset() {
    for path in field_objects() {
        let mut writer = engine();
        writer.export(&path).data.push(Piece::Bytes(vec![1, 2, 3]));
        let class = writer.export(&path).class.clone();
        let (_, problems) = describe(&[&writer]);
        if matches!(faults(&problems)[..], [("", Fault::OtherLayout(_))]) {
            // What the only object of a kind has, every object of that kind has.
            assert_eq!(writer.exports.iter().filter(|it| it.class == class).count(), 1, "{path}");
            continue;
        }
        let offset = writer.write().objects[writer.position(&path)].end - 3;
        let shown: Vec<_> = problems.iter().map(ToString::to_string).collect();
        let place = format!("Engine.u: {path}, offset {offset} ({offset:#x})");
        assert_eq!(shown, [format!("{place}: 3 bytes are left over (version 407, licensee 36)")]);
    }
}

#[test]
fn any_field_object_cut_at_any_length_is_named() {
    let (writer, written) = (engine(), engine().write());
    for path in field_objects() {
        let position = writer.position(&path);
        let object = written.objects[position].clone();
        for length in 0..object.len() {
            let mut bytes = written.bytes.clone();
            set_word(&mut bytes, written.export_rows[position] + 32, length as i32);
            let (_, problems) = furyd::harness::fuzz::packages(&bytes).unwrap();
            // The only delegate or state is all of its kind, so a cut can be a layout.
            if (path.ends_with("OnTouch") || path.ends_with("Idle"))
                && matches!(faults(&problems)[..], [("", Fault::OtherLayout(_))])
            {
                continue;
            }
            let wanted = path.replace("Engine.", "Game.");
            let problem = problems.iter().find(|it| it.object.as_ref() == Some(&wanted));
            let problem = problem.unwrap_or_else(|| panic!("{path} at {length}: {problems:?}"));
            assert!(object.contains(&problem.offset), "{problem}");
        }
    }
}

#[test]
fn a_bad_class_refuses_itself_and_its_heirs_only() {
    let mut writer = engine();
    writer.class("Hero", "Engine.Pawn", vec![], vec![]);
    writer.export("Engine.Pawn.Health").data.pop();
    let (game, problems) = describe(&[&writer]);
    assert_eq!(faults(&problems), [("Engine.Pawn.Health", Fault::Missing(2))]);
    let refusal = handles(&game, "Hero").unwrap_err().to_string();
    assert!(refusal.contains("Engine.u: Engine.Pawn.Health, offset"), "{refusal}");
    assert_eq!(handles(&game, "PlayerStart").unwrap(), ACTOR_HANDLES);
}

#[test]
fn a_class_with_a_bad_tail_keeps_its_fields_for_mending() {
    let mut writer = engine();
    writer.export(ACTOR).data.push(zeros(3));
    let (mut game, _) = describe(&[&writer]);
    assert!(matches!(handles(&game, ACTOR), Err(SchemaError::BadClass { .. })));
    game.classes.get_mut(ACTOR).unwrap().fault = None;
    assert_eq!(handles(&game, ACTOR).unwrap(), ACTOR_HANDLES);
    assert!(game.enums.contains_key("Engine.Actor.ERole"));
}

#[test]
fn damage_that_cannot_move_a_handle_leaves_the_class_usable() {
    for name in ["Pi", "ERole", "Outfit.Face", "Tick.Delta", "Idle", "Idle.ServerInState"] {
        let mut writer = engine();
        writer.export(&format!("{ACTOR}.{name}")).data.push(zeros(3));
        let (game, _) = describe(&[&writer]);
        assert_eq!(handles(&game, ACTOR).unwrap(), ACTOR_HANDLES, "{name}");
        assert_eq!(game.structs.contains_key("Engine.Actor.Outfit"), name != "Outfit.Face");
    }
}

#[test]
fn a_bad_default_costs_no_other() {
    let mut writer = Writer::new("Game");
    let number = |title| tag(title, "IntProperty", vec![int(1)]);
    let defaults = vec![number("A"), tag("B", "ObjectProperty", vec![int(9999)]), number("C")];
    writer.class("Hero", "", vec![], defaults);
    writer.class("Menu", "", vec![], vec![number("D"), vec![int(-5)]]);
    let (game, problems) = describe(&[&writer]);
    let objects: Vec<_> = faults(&problems).into_iter().map(|(object, _)| object).collect();
    assert_eq!(objects, ["Game.Default__Hero", "Game.Default__Menu"]);
    for (class, key) in [("Hero", "A"), ("Hero", "C"), ("Menu", "D")] {
        assert_eq!(game.default_of(class, key), Some(&Literal::Int(1)), "{key}");
    }
}

#[test]
fn a_chain_may_not_circle_or_leave_the_package() {
    for (next, fault) in [
        ("Engine.Pawn.ClientHurt", Fault::Cycle { what: "the fields" }),
        ("Engine.Pawn.Health", Fault::Cycle { what: "the fields" }),
        ("Core.Object.Name", Fault::ForeignField),
    ] {
        let mut writer = engine();
        writer.export("Engine.Pawn.Health").set_next(next);
        let (game, problems) = describe(&[&writer]);
        assert_eq!(faults(&problems), [("Engine.Pawn", fault)]);
        assert!(handles(&game, "Pawn").is_err());
    }
}

#[test]
fn parents_may_not_circle_or_be_absent() {
    let [mut a, mut b] = ["A", "B"].map(Writer::new);
    a.class("Own", "A.Own", vec![], vec![]);
    a.class("Hen", "B.Egg", vec![], vec![]);
    b.class("Egg", "A.Hen", vec![], vec![]);
    b.class("Orphan", "C.Gone", vec![], vec![]);
    let (game, problems) = describe(&[&a, &b]);
    assert_eq!(faults(&problems), [("A.Own", Fault::Cycle { what: "the parents" })]);
    assert_eq!(handles(&game, "Hen"), Err(SchemaError::Cycle { class: "A.Hen".into() }));
    assert!(matches!(handles(&game, "Orphan"), Err(SchemaError::NoParent { .. })));
    assert_eq!(game.default_of("Hen", "Speed"), None);
}

#[test]
fn outers_may_not_circle() {
    let mut writer = engine();
    writer.export(ACTOR).outer = "Engine.Actor.Role".into();
    assert_eq!(refusal(writer.bytes()).fault, Fault::Cycle { what: "the outers of an object" });
}

#[test]
fn a_name_from_a_file_cannot_drive_the_terminal() {
    let mut writer = Writer::new("Game");
    writer.class("\x1b[2J", "", vec![], vec![]).data.clear();
    assert!(describe(&[&writer]).1[0].to_string().contains("Game.\\u{1b}[2J"));
}
