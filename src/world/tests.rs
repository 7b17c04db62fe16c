use super::test_support::new_actor;
use super::*;
use crate::settings::profile::Profile;
use crate::ue3::schema::Handle;
use crate::ue3::wire::{Reference, Value};

fn world_with(classes: &[&str]) -> (World, Vec<ActorId>) {
    let mut world = World::new(Profile::embedded().wire);
    let ids = classes.iter().map(|class| world.spawn(new_actor(class, 0.0))).collect();
    world.end_tick();
    (world, ids)
}

fn read(world: &World, id: ActorId, name: &str, element: u16) -> Option<WorldValue> {
    let actor = world.get(id)?;
    actor.value(actor.class.property(name)?.0, element).cloned()
}

#[test]
fn a_value_reads_back_as_a_client_will_hold_it_and_the_same_again_is_no_change() {
    let (mut world, ids) = world_with(&["PracticeCrate"]);
    world.set_by_name(ids[0], "Weight", 0, Value::Int(3)).unwrap();
    world.set_by_name(ids[0], "Rotation", 0, Value::Rotator([0, 0x12ff, 0])).unwrap();
    assert_eq!(read(&world, ids[0], "Weight", 0), Some(Value::Float(3.0)));
    assert_eq!(read(&world, ids[0], "Rotation", 0), Some(Value::Rotator([0, 0x1200, 0])));
    assert_eq!(world.changes().values, ids);
    world.end_tick();
    world.set_by_name(ids[0], "Rotation", 0, Value::Rotator([0, 0x1201, 0])).unwrap();
    assert_eq!(world.changes().values, []);
}

#[test]
fn what_could_not_be_sent_is_refused() {
    let (mut world, ids) = world_with(&["PracticeCrate", "PracticeConsole", "PracticeController"]);
    let claim = Value::List(vec![Value::of_actor(ids[1]), Value::Int(1)]);
    let long = Value::Text("x".repeat(600));
    assert!(matches!(
        world.set_by_name(ids[0], "Weight", 0, long.clone()),
        Err(ValueError::WrongType(_))
    ));
    assert!(matches!(
        world.set_by_name(ids[0], "Claim", 0, claim),
        Err(ValueError::WrongClass { .. })
    ));
    assert!(matches!(
        world.set_by_name(ids[0], "Neighbours", 3, Value::Zero),
        Err(ValueError::NoSuchElement { .. })
    ));
    assert!(matches!(
        world.set_by_name(ids[1], "Prompt", 0, long.clone()),
        Err(ValueError::TooLarge { .. })
    ));
    let mut call = world.call_by_name(ids[2], "TeamMessage", &[Value::Zero, long]);
    assert!(matches!(world.check_call(&mut call), Err(ValueError::TooLarge { .. })));
    assert!(world.changes().values.is_empty() && world.changes().references.is_empty());
}

#[test]
fn referrers_follow_the_references() {
    let (mut world, ids) = world_with(&["PracticeCrate"; 3]);
    let holders =
        |world: &World, target| world.referrers(target).map(|(id, _)| id).collect::<Vec<_>>();
    world.set_by_name(ids[0], "Neighbours", 1, Value::of_actor(ids[1])).unwrap();
    assert_eq!(holders(&world, ids[1]), [ids[0]]);
    world.set_by_name(ids[0], "Neighbours", 1, Value::of_actor(ids[2])).unwrap();
    assert_eq!((holders(&world, ids[1]), holders(&world, ids[2])), (vec![], vec![ids[0]]));
    world.destroy(ids[0]);
    world.end_tick();
    world.forget_destroyed(|_| false);
    assert_eq!(holders(&world, ids[2]), []);
}

#[test]
fn a_destroyed_actor_is_gone_at_once_but_kept_while_it_is_needed() {
    let (mut world, ids) = world_with(&["PracticeCrate"; 2]);
    world.destroy(ids[0]);
    world.set_by_name(ids[1], "Neighbours", 0, Value::of_actor(ids[0])).unwrap();
    assert_eq!(read(&world, ids[1], "Neighbours", 0), Some(Value::Object(Reference::None)));
    assert_eq!((world.find(ActorNumber(1)), world.ids().count()), (None, 1));
    // In its own tick it is kept though nobody needs it yet.
    for (is_needed, is_kept) in [(false, true), (true, true), (false, false)] {
        world.forget_destroyed(|_| is_needed);
        assert_eq!(world.get_even_destroyed(ids[0]).is_some(), is_kept);
        world.end_tick();
    }
    let next = world.spawn(new_actor("PracticeCrate", 0.0));
    assert!(next.slot() == ids[0].slot() && next.slot() != ids[1].slot() && ids[1].slot() <= 2);
    assert_eq!(
        (world.get(next).unwrap().number, world.get(ids[0]).is_some()),
        (ActorNumber(3), false)
    );
}

#[test]
fn a_volatile_property_is_found_however_many_there_are() {
    let class = new_actor("PracticeCrate", 0.0).class;
    for marked in [0, 62, 63, 64, 99] {
        let mut properties = Properties::default();
        for element in 0..100 {
            let id = properties.declare(&class, Handle(0), element, None);
            if element == marked {
                properties.note_volatile(id);
            }
        }
        let found: Vec<_> = properties.volatile().map(|property| property.element).collect();
        let due: Vec<_> = if marked < 63 { vec![marked] } else { (63..100).collect() };
        assert_eq!(found, due);
    }
}
