//! Reads and sets properties by name, for the host and for scripts. What fails has changed nothing.

use super::binding::{
    ActorTemplate, BoundField, FieldGroup, PropertyPart, PropertyPath, ValueSource,
};
use super::copy::default_element;
use super::table::ActorBinding;
use super::{CommandError, Mirror, Target};
use crate::base::{Facing, Vec3};
use crate::settings::config::SeatId;
use crate::settings::profile::{ActorKind, Fact, Trigger};
use crate::settings::stat::Stat;
use crate::sim::Sim;
use crate::ue3::schema::{Field, Handle, Literal};
use crate::ue3::wire::{Member, Value};
use crate::world::{ActorId, ActorNumber, ValueError, WorldValue, check_elements, check_property};

/// A script's speed that is this near to the fighter's own only shows it.
const SPEED_TOLERANCE: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// What the host puts in a property that shows a stat becomes the stat.
    Host,
    /// A script says how a stat is shown, so its value stays in the property until the stat changes.
    Script,
}

/// Checked values for one property.
pub struct PropertyChange {
    pub handle: Handle,
    pub elements: Vec<(u16, WorldValue)>,
    /// What of the actor's body the property shows, if anything.
    pub body_fact: Option<Fact>,
    /// If only this member is to change, the rest of the one element is a stand-in.
    member: Option<PropertyPath>,
}

fn binding_of(mirror: &Mirror, id: ActorId) -> Result<&ActorBinding, CommandError> {
    mirror.binding(id).ok_or_else(|| CommandError::NotFound("the actor is gone".into()))
}

/// The whole property: what it was set to, or else what a client has without being sent it.
pub fn read(mirror: &Mirror, sim: &Sim, id: ActorId, handle: Handle) -> Option<WorldValue> {
    let actor = mirror.world().get(id)?;
    let template = &mirror.binding(id)?.template;
    let member = actor.class.property_at(handle)?;
    let of_body =
        template.fields(FieldGroup::Body).iter().find(|field| field.path.handle == handle);
    let element = |at: u16| {
        let live = of_body.and_then(|field| mirror.facts(sim, id)?.value(&field.source));
        let held = live.or_else(|| actor.value(handle, at).cloned());
        held.unwrap_or_else(|| default_element(mirror.venue(), template, handle, at))
    };
    let value = if member.count == 1 {
        element(0)
    } else {
        Value::List((0..member.count).map(element).collect())
    };
    member.convert(&value, mirror.world().wire())
}

pub fn read_part(
    mirror: &Mirror,
    sim: &Sim,
    id: ActorId,
    part: &PropertyPart,
) -> Option<WorldValue> {
    let handle = part.path.handle;
    let whole = base_speed(mirror, sim, id, handle).or_else(|| read(mirror, sim, id, handle))?;
    if part.is_whole {
        return Some(whole);
    }
    let is_array = mirror.world().get(id)?.class.property_at(handle)?.count > 1;
    let element = if is_array { whole.item(part.path.element.into()) } else { &whole };
    Some(part.path.part_of(element).clone())
}

/// If the property shows a fighter's speed, the speed that a write to it replaces: the one without slows.
fn base_speed(mirror: &Mirror, sim: &Sim, id: ActorId, handle: Handle) -> Option<WorldValue> {
    let binding =
        mirror.binding(id).filter(|binding| binding.template.speed_handle == Some(handle))?;
    Some(Value::Float(sim.fighters().get(binding.entity?)?.base_speed))
}

/// What to write to undo a script's change to a property. `None` if the table keeps it up to date.
pub fn value_to_restore(
    mirror: &Mirror,
    sim: &Sim,
    id: ActorId,
    handle: Handle,
) -> Option<WorldValue> {
    let binding = mirror.binding(id)?;
    if let Some(speed) = base_speed(mirror, sim, id, handle) {
        return Some(speed);
    }
    let is_driven = binding.template.sources_of(handle).next().is_some()
        && !binding.overridden.contains(&handle);
    read(mirror, sim, id, handle).filter(|_| !is_driven)
}

/// For the host. `field` may name a part, as in `Stats[2].Current`. A null hands it back to the table.
pub fn set(
    mirror: &mut Mirror,
    sim: &mut Sim,
    target: Target,
    field: &str,
    literal: &Literal,
) -> Result<(), CommandError> {
    let id = mirror.find(target)?;
    let template = binding_of(mirror, id)?.template.clone();
    if let (Literal::Blank(()), Some((handle, _))) = (literal, template.class.property(field))
        && template.sources_of(handle).next().is_some()
    {
        mirror.restore(sim, id, handle);
        return Ok(());
    }
    let owner = mirror.world().get(id).and_then(|actor| actor.owner);
    let change = parse(mirror, &template, field, literal, target.seat.or(owner))?;
    write(mirror, sim, id, change, Author::Host)
}

/// A change to a property that shows a body or its speed goes to the entity.
pub fn write(
    mirror: &mut Mirror,
    sim: &mut Sim,
    id: ActorId,
    change: PropertyChange,
    author: Author,
) -> Result<(), CommandError> {
    let PropertyChange { handle, mut elements, body_fact, member } = change;
    if let (Some(fact), [(_, value)]) = (body_fact, &elements[..]) {
        return write_body(mirror, sim, id, handle, fact, value);
    }
    mirror.catch_up(sim, id);
    let binding = binding_of(mirror, id)?;
    if let (Some(path), [(element, given)]) = (member, &elements[..]) {
        let held = mirror.world().get(id).and_then(|actor| actor.value(handle, *element)).cloned();
        elements =
            with_member(mirror, &binding.template, &path, held, path.part_of(given).clone())?;
    }
    let mut has_set_stat = false;
    if author == Author::Host
        && let Some(fighter) = binding.subject.and_then(|subject| sim.fighters().get(subject))
    {
        let subject = fighter.id;
        let mut stats = stats_in(&binding.template, handle, &elements);
        stats.retain(|&(stat, value)| fighter.stat(stat) as f32 != value as f32);
        stats
            .iter()
            .try_for_each(|&(stat, value)| fighter.check_stat(stat, value, &sim.rulebook))
            .map_err(CommandError::Conflict)?;
        for (stat, value) in stats {
            sim.set_stat(subject, stat, value).map_err(CommandError::Conflict)?;
            has_set_stat = true;
        }
    }
    if let (Some(entity), [(_, speed)]) = (binding.entity, &elements[..])
        && binding.template.speed_handle == Some(handle)
        && binding.template.kind.is_none_or(|kind| kind == ActorKind::Pawn)
    {
        let speed = speed.number() as f32;
        let only_shows = sim.fighters().get(entity).is_some_and(|fighter| {
            (fighter.speed() - speed).abs() < SPEED_TOLERANCE
                || (author == Author::Script && !fighter.is_player())
        });
        if !only_shows {
            sim.entities.set_speed(entity, speed);
            has_set_stat = true;
        }
    }
    mirror.set_by_hand(id, handle, elements);
    mirror.copier(sim).copy_stats(id, |field| {
        field.path.handle == handle && (has_set_stat || !field.path.steps.is_empty())
    });
    Ok(())
}

/// The stats that these elements of a property show, each with the number that is given for it.
fn stats_in(
    template: &ActorTemplate,
    handle: Handle,
    elements: &[(u16, WorldValue)],
) -> Vec<(Stat, f64)> {
    let given = |BoundField { path, source, .. }: &BoundField| {
        let ValueSource::Stat(stat) = source else { return None };
        let (_, value) = elements.iter().find(|(element, _)| *element == path.element)?;
        Some((*stat, path.part_of(value).number()))
    };
    template.sources_of(handle).filter_map(given).collect()
}

fn write_body(
    mirror: &Mirror,
    sim: &mut Sim,
    id: ActorId,
    handle: Handle,
    fact: Fact,
    value: &WorldValue,
) -> Result<(), CommandError> {
    let ActorBinding { template, entity, .. } = binding_of(mirror, id)?;
    match (fact, value) {
        (Fact::Location, _) => relocate(mirror, sim, id, Some(value.vector().as_vec3()), None),
        (Fact::Facing, &Value::Rotator([pitch, yaw, 0])) => {
            relocate(mirror, sim, id, None, Some(Facing { pitch, yaw }))
        }
        (Fact::Facing, _) => {
            Err(CommandError::invalid("an actor cannot be rolled; give 0 for its roll"))
        }
        (Fact::Velocity, _)
            if entity
                .is_some_and(|prop| sim.entities.set_velocity(prop, value.vector().as_vec3())) =>
        {
            Ok(())
        }
        _ => {
            let name = template.class.field(handle).map_or("", Field::name);
            Err(CommandError::Invalid(format!(
                "{name} follows from how the actor moves; teleport it instead"
            )))
        }
    }
}

/// Teleports the entity that the actor shows.
pub(super) fn relocate(
    mirror: &Mirror,
    sim: &mut Sim,
    id: ActorId,
    location: Option<Vec3>,
    facing: Option<Facing>,
) -> Result<(), CommandError> {
    location.map_or(Ok(()), |location| mirror.venue().check_location(location))?;
    let shown = binding_of(mirror, id)?
        .entity
        .and_then(|entity| Some((entity, sim.entities.body_of(entity)?)));
    let (entity, body) =
        shown.ok_or_else(|| CommandError::conflict("what the actor follows is gone"))?;
    if facing.is_some_and(|facing| facing.pitch != 0) && sim.fighters().get(entity).is_some() {
        return Err(CommandError::invalid("a fighter stands upright; give 0 for its pitch"));
    }
    let is_steered = mirror
        .links()
        .seats()
        .any(|seat| seat.identity.fighter == entity && seat.controller.is_some());
    let mut needed =
        [Some(Trigger::BadMove), facing.map(|_| Trigger::Placed)].into_iter().flatten();
    if let Some(trigger) =
        needed.find(|&trigger| is_steered && !mirror.venue().mode.has_call(trigger))
    {
        let reason =
            format!("the player could not be told: the profile has no call for {trigger:?}");
        return Err(CommandError::Conflict(reason));
    }
    sim.entities.teleport(entity, location.unwrap_or(body.location), facing);
    Ok(())
}

pub(super) fn parse(
    mirror: &Mirror,
    template: &ActorTemplate,
    field: &str,
    literal: &Literal,
    seat: Option<SeatId>,
) -> Result<PropertyChange, CommandError> {
    let part =
        PropertyPart::parse(field, &template.class, mirror.venue().settings.game(), &mut |_| ())
            .map_err(CommandError::Invalid)?;
    check_against(mirror, template, &part, parse_value(mirror, literal, &part.member, seat)?)
}

pub fn check(
    mirror: &Mirror,
    id: ActorId,
    part: &PropertyPart,
    value: WorldValue,
) -> Result<PropertyChange, CommandError> {
    check_against(mirror, &binding_of(mirror, id)?.template, part, value)
}

/// The element that the path leads into, with `value` at its end. The rest is as `held`, or else
/// as the class has it.
fn with_member(
    mirror: &Mirror,
    template: &ActorTemplate,
    path: &PropertyPath,
    held: Option<WorldValue>,
    value: WorldValue,
) -> Result<Vec<(u16, WorldValue)>, CommandError> {
    let &PropertyPath { handle, element, .. } = path;
    let mut whole =
        held.unwrap_or_else(|| default_element(mirror.venue(), template, handle, element));
    path.replace_in(&mut whole, value);
    let checked = check_property(&template.class, handle, element, &whole, mirror.world().wire());
    Ok(vec![(element, checked.map_err(|error| misfit(template, handle, error))?)])
}

fn misfit(template: &ActorTemplate, handle: Handle, error: ValueError) -> CommandError {
    let name = template.class.field(handle).map_or("", Field::name);
    CommandError::Invalid(format!("{name}: {error}"))
}

fn check_against(
    mirror: &Mirror,
    template: &ActorTemplate,
    PropertyPart { path, is_whole, .. }: &PropertyPart,
    value: WorldValue,
) -> Result<PropertyChange, CommandError> {
    let handle = path.handle;
    let elements = if *is_whole {
        let checked = check_elements(&template.class, handle, &value, mirror.world().wire());
        (0..).zip(checked.map_err(|error| misfit(template, handle, error))?).collect()
    } else {
        with_member(mirror, template, path, None, value)?
    };
    let member = (!path.steps.is_empty()).then(|| path.clone());
    let body_fact = template.fields(FieldGroup::Body).iter().find_map(|field| match field.source {
        ValueSource::Fact(fact) if field.path.handle == handle => Some(fact),
        _ => None,
    });
    Ok(PropertyChange { handle, elements, body_fact, member })
}

/// An actor is written as its number, as `"pawn"` and the like for those of `seat`, or as
/// `{"actor": "pawn", "seat": 2}`.
pub(super) fn parse_value(
    mirror: &Mirror,
    literal: &Literal,
    member: &Member,
    seat: Option<SeatId>,
) -> Result<WorldValue, CommandError> {
    let find_actor = |literal: &Literal| {
        let target = parse_target(literal, seat)
            .ok_or("an actor is written as its number, or as \"pawn\" and the like")?;
        let id = mirror.find(target).map_err(|error| error.to_string())?;
        Ok((id, binding_of(mirror, id).map_err(|error| error.to_string())?.template.class.clone()))
    };
    let value = literal.to_value(member, &mirror.venue().settings.packages, &find_actor);
    let value = value.map_err(CommandError::Invalid)?;
    check_vectors(mirror, &value).map(|()| value)
}

/// The wire would clamp a vector that is too long.
fn check_vectors(mirror: &Mirror, value: &WorldValue) -> Result<(), CommandError> {
    match value {
        Value::Vector(vector) => mirror.venue().check_location(vector.as_vec3()),
        Value::List(items) => items.iter().try_for_each(|item| check_vectors(mirror, item)),
        _ => Ok(()),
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
