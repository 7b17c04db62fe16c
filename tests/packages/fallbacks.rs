//! Where version 407 may differ from what is expected of it.

use furyd::harness::Fault;

use crate::games::*;
use crate::writer::*;

#[test]
fn a_wrong_script_size_is_got_round_and_reported() {
    let expected = sound(&[&engine()]);
    for path in [ACTOR, "Engine.Actor.Tick", "Engine.Actor.ServerPoke", "Engine.Actor.ClientTell"] {
        for by in [-100, -6, -4, -2, -1, 1, 2, 4, 1000] {
            let mut writer = engine();
            writer.export(path).misstate_script_size(by);
            let (game, problems) = describe(&[&writer]);
            assert_eq!(faults(&problems), [(path, Fault::ScriptSize)], "{by}");
            assert_eq!(game, expected, "{path}, {by}");
        }
    }
}

#[test]
fn a_script_with_another_last_byte_is_read_by_its_size() {
    let mut writer = engine();
    writer.export("Engine.Actor.ServerPoke").data[8] = Piece::Bytes(vec![1; 6]);
    let (game, problems) = describe(&[&writer]);
    assert_eq!(faults(&problems), [("Engine.Actor.ServerPoke", Fault::ScriptEnd)]);
    assert_eq!(handles(&game, ACTOR).unwrap(), ACTOR_HANDLES);
}

#[test]
fn an_unknown_property_class_keeps_its_handle() {
    for class in ["QuestIDProperty", "QuestID"] {
        let mut writer = Writer::new("Game");
        let fields = vec![net_int("A"), property("B", class, NET, &[""]), net_int("C")];
        writer.class("Hero", "", fields, vec![]);
        let (game, problems) = describe(&[&writer]);
        assert_eq!(faults(&problems), [("Game.Hero.B", Fault::UnknownProperty(class.into()))]);
        assert_eq!(handles(&game, "Hero").unwrap(), ["A", "B", "C"]);
    }
}

#[test]
fn an_unknown_field_that_is_no_property_refuses_its_class() {
    let mut writer = Writer::new("Game");
    writer.class("Hero", "", vec![net_int("A"), plain("B", "Gadget", vec![int(1)])], vec![]);
    let (game, problems) = describe(&[&writer]);
    assert_eq!(faults(&problems), [("Game.Hero.B", Fault::UnknownField("Gadget".into()))]);
    assert!(handles(&game, "Hero").unwrap_err().to_string().contains("Gadget"));
}

#[test]
fn the_chain_wins_over_the_export_order_and_the_class_is_named() {
    let mut writer = engine();
    let (a, b) = (writer.position("Engine.Actor.Scale"), writer.position("Engine.Actor.Role"));
    writer.exports.swap(a, b);
    let (game, problems) = describe(&[&writer]);
    assert_eq!(faults(&problems), [(ACTOR, Fault::HandleOrder)]);
    assert_eq!(handles(&game, ACTOR).unwrap(), ACTOR_HANDLES);
}
