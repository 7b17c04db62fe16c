//! Sets properties and moves actors by name, for the host.

use super::binding::{ActorTemplate, FieldGroup, ValueSource};
use super::facts::Facts;
use super::{CommandError, Match, Seat, Target};
use crate::base::{Facing, Vec3, whole_units};
use crate::connection::Context;
use crate::gameplay::Walker;
use crate::settings::config::SeatId;
use crate::settings::profile::{ActorKind, Fact, Trigger};
use crate::ue3::schema::{Field, Handle, Literal};
use crate::ue3::wire::{Coding, Member, Value};
use crate::world::{ActorId, ActorNumber, Body, WorldValue, check_elements, check_property};

/// Checked values for one property.
pub(super) struct PropertyChange {
    pub handle: Handle,
    pub elements: Vec<(u16, WorldValue)>,
    /// What of the actor's body the profile shows in it, if anything.
    pub body_fact: Option<Fact>,
}

impl Match {
    /// `field` may name one element, as in `Abilities[2]`. A null hands it back to the profile.
    pub fn set_property(
        &mut self,
        target: Target,
        field: &str,
        literal: &Literal,
        context: &Context,
    ) -> Result<(), CommandError> {
        let id = self.find_actor(target)?;
        let template = self.bindings[id].template.clone();
        if let (Literal::Blank(()), Some((handle, _))) = (literal, template.class.property(field))
            && template.sources_of(handle).next().is_some()
        {
            self.restore_property(id, handle, context);
            return Ok(());
        }
        let owner = self.world.get(id).and_then(|actor| actor.owner);
        let change = self.parse_property(&template, field, literal, target.seat.or(owner))?;
        self.apply_change(id, change)
    }

    /// A change to what shows the body moves the body.
    pub(super) fn apply_change(
        &mut self,
        id: ActorId,
        PropertyChange { handle, elements, body_fact }: PropertyChange,
    ) -> Result<(), CommandError> {
        let (Some(fact), [(_, value)]) = (body_fact, &elements[..]) else {
            self.override_property(id, handle, elements);
            return Ok(());
        };
        let (template, owner) =
            (self.bindings[id].template.clone(), self.world.get(id).and_then(|actor| actor.owner));
        let id = owner
            .and_then(|seat| self.seat(seat))
            .filter(|_| template.kind.is_some())
            .map_or(id, |it| it.pawn);
        let is_self_propelled =
            template.kind.is_some() || self.walkers.iter().any(|(walker, _)| *walker == id);
        match (fact, value) {
            (Fact::Location, _) => self.relocate(id, Some(value.vector().as_vec3()), None),
            (Fact::Facing, &Value::Rotator([0, yaw, 0])) => self.relocate(id, None, Some(yaw)),
            (Fact::Facing, _) => {
                Err(CommandError::invalid("only the yaw can be set; give 0 for pitch and roll"))
            }
            (Fact::Velocity, _) if !is_self_propelled => {
                self.world
                    .set_body(id, Body { velocity: value.vector().as_vec3(), ..self.body_of(id) });
                Ok(())
            }
            _ => Err(CommandError::Invalid(format!(
                "{} follows from how the actor moves; teleport it instead",
                template.class.field(handle).map_or("", Field::name)
            ))),
        }
    }

    pub fn teleport(
        &mut self,
        target: Target,
        location: Vec3,
        yaw: Option<u16>,
    ) -> Result<(), CommandError> {
        let id = self.find_actor(target)?;
        if let Some(kind) = self.bindings[id].template.kind.filter(|&kind| kind != ActorKind::Pawn)
        {
            return Err(CommandError::Invalid(format!(
                "a {} is nowhere; teleport a pawn",
                kind.word()
            )));
        }
        self.relocate(id, Some(location), yaw)
    }

    pub(super) fn relocate(
        &mut self,
        id: ActorId,
        location: Option<Vec3>,
        yaw: Option<u16>,
    ) -> Result<(), CommandError> {
        location.map_or(Ok(()), |location| self.check_location(location))?;
        let before = self.body_of(id);
        let owner = self.world.get(id).and_then(|actor| self.seats.get_mut(&actor.owner?));
        if let Some(possession) =
            owner.filter(|seat| seat.pawn == id).and_then(Seat::possession_mut)
        {
            let needed = [location.map(|_| Trigger::BadMove), yaw.map(|_| Trigger::Placed)];
            if let Some(trigger) =
                needed.into_iter().flatten().find(|&it| !self.arena.mode.has_call(it))
            {
                return Err(CommandError::Conflict(format!(
                    "the player could not be told: the profile has no call for {trigger:?}"
                )));
            }
            possession.moves.note_relocated();
        }
        self.walkers
            .iter_mut()
            .filter(|(walker, _)| *walker == id)
            .for_each(|(_, it)| *it = Walker::default());
        let (location, facing) =
            (location.unwrap_or(before.location), yaw.map_or(before.facing, Facing::level));
        let body = Body { location, velocity: Vec3::ZERO, facing };
        self.world.set_body(id, body);
        let is_owned_other = self.bindings[id].template.kind.is_none()
            && self.world.get(id).is_some_and(|it| it.owner.is_some());
        if let Some(fighter) = self
            .entity_of(id)
            .filter(|_| !is_owned_other)
            .and_then(|it| self.scripting.fight.get_mut(it))
        {
            fighter.place(body);
        }
        Ok(())
    }

    pub(super) fn check_location(&self, location: Vec3) -> Result<(), CommandError> {
        let wanted = WorldValue::Vector(whole_units(location));
        let fits = location.is_finite()
            && Coding::Vector.convert(&wanted, self.world.wire()) == Some(wanted);
        fits.then_some(()).ok_or_else(|| {
            CommandError::Invalid(format!("{location} is further out than a vector can say"))
        })
    }

    /// The wire would clamp a vector that is too long.
    fn check_vectors(&self, value: &WorldValue) -> Result<(), CommandError> {
        match value {
            Value::Vector(vector) => self.check_location(vector.as_vec3()),
            Value::List(items) => items.iter().try_for_each(|item| self.check_vectors(item)),
            _ => Ok(()),
        }
    }

    /// Sets values that have been checked. The profile leaves the property alone from then on,
    /// unless it shows the body.
    pub(super) fn override_property(
        &mut self,
        id: ActorId,
        handle: Handle,
        elements: impl IntoIterator<Item = (u16, WorldValue)>,
    ) {
        let binding = &mut self.bindings[id];
        let mut groups = binding.template.sources_of(handle).map(|field| field.source.group());
        if groups.any(|it| it != Some(FieldGroup::Body)) && !binding.overridden.contains(&handle) {
            binding.overridden.push(handle);
        }
        for (element, value) in elements {
            let outcome = self.world.set(id, handle, element, &value);
            debug_assert_eq!(outcome, Ok(()));
        }
    }

    pub(super) fn restore_property(&mut self, id: ActorId, handle: Handle, context: &Context) {
        let binding = &mut self.bindings[id];
        binding.overridden.retain(|overridden| *overridden != handle);
        let facts =
            Facts::of_actor(id, &binding.template, &self.world, &self.seats, self.facts, context);
        for field in binding.template.sources_of(handle) {
            let value = match (facts.value(&field.source), &field.source) {
                (None, ValueSource::WhileLive { after, .. }) => after.clone(),
                (value, _) => value.unwrap_or_default(),
            };
            let _ = self.world.set_declared(id, field.property, &value);
        }
    }

    pub(super) fn parse_property(
        &self,
        template: &ActorTemplate,
        field: &str,
        literal: &Literal,
        seat: Option<SeatId>,
    ) -> Result<PropertyChange, CommandError> {
        let (handle, member, element) =
            template.class.property_or_element(field).map_err(CommandError::Invalid)?;
        let count = if element.is_some() { 1 } else { member.count };
        let value = self.parse_value(literal, &Member { count, ..member.clone() }, seat)?;
        self.check_change(template, handle, element, &value)
    }

    /// `value` is one element, or else the whole property.
    pub(super) fn check_change(
        &self,
        template: &ActorTemplate,
        handle: Handle,
        element: Option<u16>,
        value: &WorldValue,
    ) -> Result<PropertyChange, CommandError> {
        let (class, wire) = (&template.class, self.world.wire());
        let elements = match element {
            Some(element) => check_property(class, handle, element, value, wire)
                .map(|value| vec![(element, value)]),
            None => {
                check_elements(class, handle, value, wire).map(|values| (0..).zip(values).collect())
            }
        };
        let name = class.field(handle).map_or("", Field::name);
        let elements =
            elements.map_err(|error| CommandError::Invalid(format!("{name}: {error}")))?;
        let shown = template.fields(FieldGroup::Body).iter().find(|it| it.handle == handle);
        let body_fact = shown
            .and_then(|it| if let ValueSource::Fact(fact) = it.source { Some(fact) } else { None });
        Ok(PropertyChange { handle, elements, body_fact })
    }

    /// An actor is written as its number, as `"pawn"` and the like for those of `seat`, or as
    /// `{"actor": "pawn", "seat": 2}`.
    pub(super) fn parse_value(
        &self,
        literal: &Literal,
        member: &Member,
        seat: Option<SeatId>,
    ) -> Result<WorldValue, CommandError> {
        let find_actor = |literal: &Literal| {
            let target = parse_target(literal, seat)
                .ok_or("an actor is written as its number, or as \"pawn\" and the like")?;
            let id = self.find_actor(target).map_err(|error| error.to_string())?;
            Ok((id, self.bindings[id].template.class.clone()))
        };
        let value = literal.to_value(member, &self.arena.settings.packages, &find_actor);
        let value = value.map_err(CommandError::Invalid)?;
        self.check_vectors(&value).map(|()| value)
    }
}

fn parse_target(literal: &Literal, seat: Option<SeatId>) -> Option<Target> {
    match literal {
        Literal::Int(number) => Some(Target::by_id(ActorNumber((*number).try_into().ok()?))),
        Literal::Text(word) => Some(Target::by_kind(ActorKind::from_word(word)?, seat)),
        Literal::Members(keys)
            if let (Some(actor), Some(Literal::Int(seat)), 2) =
                (keys.get("actor"), keys.get("seat"), keys.len()) =>
        {
            parse_target(actor, Some(SeatId((*seat).try_into().ok()?)))
        }
        _ => None,
    }
}
