//! What the engine does around a change of state. It calls events, which only the machine can run.

use super::budget::Run;
use super::event::EventKind;
use super::value::{Data, ObjectId, Value};
use super::world::World;
use crate::base::text::{leaf, same};
use crate::ue3::bytecode::State;

pub(super) const FIRST_LABEL: &str = "Begin";

/// Something that a native leaves for the machine to do.
pub(super) enum Followup<'a> {
    /// The object's function of that name is called, if it has one and has not been destroyed.
    Event(ObjectId, &'static str, Value),
    /// The object's stack of states becomes this one.
    Enter {
        object: ObjectId,
        states: Vec<State<'a>>,
        label: Option<String>,
    },
    Destroy(ObjectId),
}

pub(super) fn name_of(state: Option<&State>) -> Value {
    state.map_or(Data::Zero, |state| Data::name(leaf(&state.outline.path))).into()
}

/// Without a name, the object stays in its state and only goes to the label.
pub(super) fn goto<'a>(
    world: &mut World<'a>,
    object: ObjectId,
    name: Option<&str>,
    label: &str,
) -> Vec<Followup<'a>> {
    let class = &world.heap[object].class;
    let old = world.heap[object].states.last().copied();
    let new = match name {
        None => old,
        Some(name) if same(name, "Auto") => world.declarations.auto_state(class),
        Some(name) => world.declarations.state_of(class, name),
    };
    let enter =
        Followup::Enter { object, states: new.into_iter().collect(), label: Some(label.into()) };
    let old_name = name_of(old.as_ref());
    let new_name = name_of(new.as_ref());
    if old_name.equals(&new_name) {
        return vec![enter];
    }
    let end = old.map(|_| Followup::Event(object, "EndState", new_name));
    let begin = new.map(|_| Followup::Event(object, "BeginState", old_name));
    [end, Some(enter), begin].into_iter().flatten().collect()
}

pub(super) fn push<'a>(
    world: &World<'a>,
    object: ObjectId,
    name: &str,
    label: &str,
) -> Vec<Followup<'a>> {
    let mut states = world.heap[object].states.clone();
    let is_there = states.iter().any(|state| same(leaf(&state.outline.path), name));
    let pushed = world.declarations.state_of(&world.heap[object].class, name);
    let Some(pushed) = pushed.filter(|_| !is_there) else { return Vec::new() };
    states.push(pushed);
    let enter = Followup::Enter { object, states, label: Some(label.into()) };
    between(object, "PausedState", enter, "PushedState")
}

pub(super) fn pop<'a>(world: &World<'a>, object: ObjectId) -> Vec<Followup<'a>> {
    let [states @ .., _] = &world.heap[object].states[..] else { return Vec::new() };
    if states.is_empty() {
        return Vec::new();
    }
    let enter = Followup::Enter { object, states: states.into(), label: None };
    between(object, "PoppedState", enter, "ContinuedState")
}

fn between<'a>(
    object: ObjectId,
    before: &'static str,
    enter: Followup<'a>,
    after: &'static str,
) -> Vec<Followup<'a>> {
    let event = |name| Followup::Event(object, name, Value::default());
    vec![event(before), enter, event(after)]
}

pub(super) fn enter<'a>(
    world: &mut World<'a>,
    object: ObjectId,
    states: Vec<State<'a>>,
    label: Option<String>,
) -> Run {
    let name = name_of(states.last());
    let has_changed = !name.equals(&name_of(world.heap[object].states.last()));
    world.heap[object].pending_label = label.filter(|_| !states.is_empty());
    world.heap[object].states = states;
    if has_changed {
        world.record(EventKind::State { actor: world.actor(object), state: name.name().into() })?;
    }
    Ok(())
}

pub(super) fn is_in(world: &World, object: ObjectId, name: &str) -> bool {
    let state = world.heap[object].states.last().copied();
    let mut ancestry = state.into_iter().flat_map(|state| world.declarations.state_ancestry(state));
    ancestry.any(|state| same(leaf(&state.outline.path), name))
}
