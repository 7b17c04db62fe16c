//! The world: all the actors of one match, and what has changed among them in this tick.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use slotmap::{SecondaryMap, SlotMap};
use smallvec::SmallVec;

use super::{
    Actor, ActorId, ActorNumber, Call, NewActor, Origin, PropertyId, Revision, ValueError,
    Visibility, WorldValue, check_call_size, check_property,
};
use crate::base::Body;
use crate::ue3::schema::{Handle, Literal, PackageMap};
use crate::ue3::wire::{Member, ObjectIndex, Reference, WireFormat};

/// For each actor, the properties that refer to it.
type Referrers = SecondaryMap<ActorId, BTreeSet<(ActorId, PropertyId)>>;

/// What has changed since the last [`World::end_tick`].
#[derive(Debug, Default)]
pub struct Changes {
    /// Actors that were spawned or destroyed, or whose visibility was set.
    pub visibility: Vec<ActorId>,
    /// Actors with a changed property that holds no actor, each once.
    pub values: Vec<ActorId>,
    /// The changed properties that can hold an actor.
    pub references: Vec<(ActorId, PropertyId)>,
}

/// Change it, let every connection send its [`World::changes`], then call [`World::end_tick`].
///
/// A destroyed actor is gone at once for all but [`World::get_even_destroyed`], through which
/// connections deliver its last values. [`World::forget_destroyed`] frees it.
#[derive(Debug)]
pub struct World {
    wire: WireFormat,
    actors: SlotMap<ActorId, Actor>,
    by_number: BTreeMap<ActorNumber, ActorId>,
    placed: HashMap<ObjectIndex, ActorId>,
    referrers: Referrers,
    destroyed: Vec<ActorId>,
    changes: Changes,
    revision: Revision,
    last_number: ActorNumber,
}

impl World {
    pub fn new(wire: WireFormat) -> Self {
        Self {
            wire,
            actors: SlotMap::default(),
            by_number: BTreeMap::new(),
            placed: HashMap::new(),
            referrers: Referrers::default(),
            destroyed: Vec::new(),
            changes: Changes::default(),
            revision: Revision(1),
            last_number: ActorNumber(0),
        }
    }

    /// An empty world whose actors' numbers go on from this one's.
    pub fn successor(&self, wire: WireFormat) -> Self {
        Self { last_number: self.last_number, ..Self::new(wire) }
    }

    pub fn wire(&self) -> &WireFormat {
        &self.wire
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    #[inline]
    pub fn get(&self, id: ActorId) -> Option<&Actor> {
        self.actors.get(id).filter(|actor| actor.destroyed.is_none())
    }

    #[inline]
    pub fn get_even_destroyed(&self, id: ActorId) -> Option<&Actor> {
        self.actors.get(id)
    }

    pub fn find(&self, number: ActorNumber) -> Option<ActorId> {
        self.by_number.get(&number).copied().filter(|&id| self.get(id).is_some())
    }

    /// The placed actor with this index, if it was ever put in the world. It may be destroyed.
    pub fn find_placed(&self, index: ObjectIndex) -> Option<ActorId> {
        self.placed.get(&index).copied()
    }

    /// In the order of spawning. Destroyed placed actors are among them, because a client that
    /// joins later still has them in its map.
    pub fn ids(&self) -> impl Iterator<Item = ActorId> {
        self.by_number.values().copied()
    }

    /// The properties that refer to `target`, each with its actor.
    pub fn referrers(&self, target: ActorId) -> impl Iterator<Item = (ActorId, PropertyId)> {
        self.referrers.get(target).into_iter().flatten().copied()
    }

    /// That of the actor that was spawned last.
    pub fn last_number(&self) -> ActorNumber {
        self.last_number
    }

    pub fn spawn(&mut self, new: NewActor) -> ActorId {
        self.last_number.0 += 1;
        let origin = new.origin;
        let id = self.actors.insert(Actor::new(self.last_number, new, self.revision));
        self.by_number.insert(self.last_number, id);
        if let Origin::Placed(index) = origin {
            self.placed.insert(index, id);
        }
        self.changes.visibility.push(id);
        id
    }

    pub fn destroy(&mut self, id: ActorId) {
        let Some(actor) = live(&mut self.actors, id) else { return };
        actor.destroyed = Some(self.revision);
        if !actor.is_placed() {
            self.by_number.remove(&actor.number);
            self.destroyed.push(id);
        }
        self.changes.visibility.push(id);
    }

    /// Frees the destroyed actors that no connection needs any more. Call it between ticks.
    pub fn forget_destroyed(&mut self, mut is_needed: impl FnMut(ActorId) -> bool) {
        // No connection has seen this tick's changes yet.
        let is_recent = |id: &ActorId| self.actors[*id].destroyed == Some(self.revision);
        let unneeded: Vec<_> =
            self.destroyed.extract_if(.., |id| !is_recent(id) && !is_needed(*id)).collect();
        for id in unneeded {
            let Some(actor) = self.actors.remove(id) else { continue };
            self.referrers.remove(id);
            for (property, held) in actor.properties.iter() {
                remove_referrer(&mut self.referrers, &held.value, (id, property));
            }
        }
    }

    /// For an actor that outlasts its owner's seat.
    pub fn clear_owner(&mut self, id: ActorId) {
        live(&mut self.actors, id).into_iter().for_each(|actor| actor.owner = None);
    }

    pub fn set_visibility(&mut self, id: ActorId, visibility: Visibility) {
        if let Some(actor) = live(&mut self.actors, id) {
            actor.visibility = visibility;
            self.changes.visibility.push(id);
        }
    }

    /// An actor's channel opens with its body, and its distance decides how often it is sent.
    #[inline]
    pub fn set_body(&mut self, id: ActorId, body: Body) {
        if let Some(actor) = live(&mut self.actors, id) {
            actor.body = Some(body);
        }
    }

    /// Sets one element of a property for every audience. One that was not declared goes to all.
    pub fn set(
        &mut self,
        id: ActorId,
        handle: Handle,
        element: u16,
        value: &WorldValue,
    ) -> Result<(), ValueError> {
        let actor = live(&mut self.actors, id).ok_or(ValueError::Gone)?;
        let mut declared: SmallVec<[_; 2]> = actor.properties.find(handle, element).collect();
        if declared.is_empty() {
            declared.push(actor.properties.declare(&actor.class, handle, element, None));
        }
        declared.into_iter().try_for_each(|property| self.set_declared(id, property, value))
    }

    /// A value that a client would hold as the same as before is no change.
    #[inline]
    pub fn set_declared(
        &mut self,
        id: ActorId,
        property: PropertyId,
        value: &WorldValue,
    ) -> Result<(), ValueError> {
        let actor = live(&mut self.actors, id).ok_or(ValueError::Gone)?;
        match actor.properties.get_mut(property).value.replace_motion(value, &self.wire) {
            Some(true) => self.note_change(id, property),
            Some(false) => {}
            None => self.check_and_set(id, property, value)?,
        }
        Ok(())
    }

    fn check_and_set(
        &mut self,
        id: ActorId,
        property: PropertyId,
        value: &WorldValue,
    ) -> Result<(), ValueError> {
        let actor = &self.actors[id];
        let held = actor.properties.get(property);
        // A value that is held has passed these checks, unless it names an actor that has gone since.
        if held.is_set() && !held.holds_actors && held.value == *value {
            return Ok(());
        }
        let mut value = check_property(&actor.class, held.handle, held.element, value, &self.wire)?;
        if let (true, Some(member)) = (held.holds_actors, actor.class.property_at(held.handle)) {
            let mut outcome = Ok(());
            member.coding.for_each_object(&mut value, &mut self.reference_check(&mut outcome));
            outcome?;
        }
        if held.is_set() && held.value == value {
            return Ok(());
        }
        let held = self.actors[id].properties.get_mut(property);
        if held.holds_actors {
            remove_referrer(&mut self.referrers, &held.value, (id, property));
            value.for_each_actor(|target| {
                self.referrers.entry(target).map(|entry| entry.or_default().insert((id, property)));
            });
        }
        held.value = value;
        self.note_change(id, property);
        Ok(())
    }

    #[inline]
    fn note_change(&mut self, id: ActorId, property: PropertyId) {
        let actor = &mut self.actors[id];
        if actor.spawned < self.revision {
            actor.properties.note_volatile(property);
        }
        let held = actor.properties.get_mut(property);
        held.changed = self.revision;
        if held.recipients.audience.includes(true) {
            actor.changed_for_owner = self.revision;
        }
        if held.holds_actors {
            self.changes.references.push((id, property));
        } else if std::mem::replace(&mut actor.changed, self.revision) != self.revision {
            self.changes.values.push(id);
        }
    }

    /// Checks the types and the size of a call to a client, and brings its arguments to form.
    pub fn check_call(&self, call: &mut Call) -> Result<(), ValueError> {
        let class = &self.get(call.actor).ok_or(ValueError::Gone)?.class;
        let function = class.function_at(call.handle).ok_or(ValueError::NoSuchField)?;
        for (argument, parameter) in call.arguments.iter_mut().zip(&function.parameters) {
            let converted = parameter.convert(argument, &self.wire);
            *argument = converted.ok_or_else(|| ValueError::WrongType(parameter.to_string()))?;
            self.clear_invalid_references(parameter, argument)?;
        }
        check_call_size(class, call.handle, &call.arguments, &self.wire)
    }

    /// Turns references to destroyed actors into none, and also those of the wrong class, which
    /// are an error.
    pub fn clear_invalid_references(
        &self,
        parameter: &Member,
        argument: &mut WorldValue,
    ) -> Result<(), ValueError> {
        let mut outcome = Ok(());
        parameter.for_each_object(argument, &mut self.reference_check(&mut outcome));
        outcome
    }

    /// As people read it, with each actor as its number.
    pub fn to_literal(
        &self,
        value: &WorldValue,
        member: &Member,
        packages: &PackageMap,
    ) -> Literal {
        let value = member.convert(value, &self.wire).unwrap_or_default();
        let numbered = value.map_actors(|id| Some(self.get(id)?.number));
        Literal::of_value(&numbered, member, packages, &|number| Literal::Int(number.0 as i64))
    }

    fn reference_check(
        &self,
        outcome: &mut Result<(), ValueError>,
    ) -> impl FnMut(&str, &mut Reference<ActorId>) {
        |wanted, reference| {
            let Reference::Actor(id) = *reference else { return };
            match self.get(id) {
                Some(actor) if actor.class.is_a(wanted) => return,
                Some(actor) => {
                    let found = actor.class.path.clone();
                    *outcome = Err(ValueError::WrongClass { wanted: wanted.into(), found });
                }
                None => {}
            }
            *reference = Reference::None;
        }
    }

    pub fn end_tick(&mut self) {
        self.changes.visibility.clear();
        self.changes.values.clear();
        self.changes.references.clear();
        self.revision.0 += 1;
    }
}

#[inline]
fn live(actors: &mut SlotMap<ActorId, Actor>, id: ActorId) -> Option<&mut Actor> {
    actors.get_mut(id).filter(|actor| actor.destroyed.is_none())
}

fn remove_referrer(referrers: &mut Referrers, old: &WorldValue, holder: (ActorId, PropertyId)) {
    old.for_each_actor(|target| {
        referrers.get_mut(target).map(|holders| holders.remove(&holder));
    });
}
