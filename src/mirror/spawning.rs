//! Spawns, shows, teleports and destroys actors, for the host and for scripts. What fails has
//! changed nothing.

use super::binding::FieldGroup;
use super::properties::{self, Author};
use super::{CommandError, Mirror, SpawnRequest, calls};
use crate::base::{Body, Facing, Vec3};
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::sim::{EntityId, Sim};
use crate::ue3::schema::{Class, PlacedActor};
use crate::ue3::wire::ObjectIndex;
use crate::world::{ActorId, Origin, Visibility};

/// Spawns an actor, or begins to replicate one that is placed in the map. Unless it `follows` an
/// entity, a prop is made to hold its body.
pub fn spawn(
    mirror: &mut Mirror,
    sim: &mut Sim,
    request: &SpawnRequest,
    follows: Option<EntityId>,
) -> Result<ActorId, CommandError> {
    let (class, home, origin) = match (&request.class, &request.placed) {
        (Some(class), None) => (class.clone(), Body::default(), None),
        (None, Some(name)) => {
            let (actor, index) = unused_placed(mirror, name)?;
            (actor.class.clone(), Body::at_rest(actor.at, actor.yaw), Some(Origin::Placed(index)))
        }
        _ => return Err(CommandError::invalid("give either `class` or `placed`")),
    };
    let (template_id, template) = mirror.template_for(&class).map_err(CommandError::Invalid)?;
    request.owner.map_or(Ok(()), |owner| mirror.links().check_seat(owner))?;
    check_visibility(mirror, sim, &request.visible_to, &template.class, request.owner)?;
    let body = match follows {
        Some(entity) => body_to_follow(mirror, sim, entity)?,
        None => Body {
            location: request.location.unwrap_or(home.location),
            velocity: Vec3::ZERO,
            facing: Facing {
                pitch: request.pitch.unwrap_or(0),
                yaw: request.yaw.unwrap_or(home.facing.yaw),
            },
        },
    };
    mirror.venue().check_location(body.location)?;
    let changes = request.properties.iter().map(|(field, literal)| {
        properties::parse(mirror, &template, field, literal, request.owner)
    });
    let changes = changes.collect::<Result<Vec<_>, _>>()?;
    if changes.iter().any(|change| change.body_fact.is_some()) {
        return Err(CommandError::invalid(
            "give `location` and `yaw` beside `properties`, and not among them",
        ));
    }

    let entity = follows.unwrap_or_else(|| {
        sim.entities.add_prop(body, request.walks.then_some(template.default_speed))
    });
    let mut new = template.new_actor(request.owner, request.visible_to.clone(), Some(body));
    new.origin = origin.unwrap_or(new.origin);
    let id = mirror.add(new, template_id, entity, follows.is_none());
    let opens_as_it_is = match origin {
        Some(_) => body == home,
        None if body.velocity != Vec3::ZERO => false,
        None => body.facing == Facing::default() || template.class.opens_with_rotation,
    };
    for group in
        FieldGroup::ALL.into_iter().filter(|&group| group != FieldGroup::Body || !opens_as_it_is)
    {
        mirror.copier(sim).copy_group(id, group);
    }
    for change in changes {
        properties::write(mirror, sim, id, change, Author::Script)?;
    }
    Ok(id)
}

fn body_to_follow(mirror: &Mirror, sim: &Sim, entity: EntityId) -> Result<Body, CommandError> {
    let body = sim
        .entities
        .body_of(entity)
        .ok_or_else(|| CommandError::invalid("what it is to follow is gone"))?;
    let is_player = sim.fighters().get(entity).is_some_and(|fighter| fighter.is_player());
    if is_player || mirror.links().follower_or_prop(entity).is_some() {
        return Err(CommandError::invalid("what it is to follow has an actor already"));
    }
    Ok(body)
}

/// One of the map's actors that is not replicated yet.
fn unused_placed<'a>(
    mirror: &'a Mirror,
    name: &str,
) -> Result<(&'a PlacedActor, ObjectIndex), CommandError> {
    let (actor, index) = mirror.venue().placed(name)?;
    let world = mirror.world();
    match world.find_placed(index).map(|id| world.get(id)) {
        None => Ok((actor, index)),
        Some(Some(known)) => {
            Err(CommandError::Conflict(format!("{name} is actor {} already", known.number)))
        }
        Some(None) => {
            Err(CommandError::Conflict(format!("{name} has been destroyed in this match")))
        }
    }
}

/// Refuses what would hide an actor from everyone by mistake.
fn check_visibility(
    mirror: &Mirror,
    sim: &Sim,
    visibility: &Visibility,
    class: &Class,
    owner: Option<SeatId>,
) -> Result<(), CommandError> {
    if owner.is_none() && (class.is_only_relevant_to_owner || *visibility == Visibility::Owner) {
        let reason =
            format!("this {} goes to its owner alone, so it needs an `owner`", class.name());
        return Err(CommandError::Invalid(reason));
    }
    match visibility {
        Visibility::Team(team) => sim.check_team(*team).map_err(CommandError::Invalid),
        Visibility::Seats(seats) => {
            seats.iter().try_for_each(|&seat| mirror.links().check_seat(seat))
        }
        _ => Ok(()),
    }
}

fn kind_of(mirror: &Mirror, id: ActorId) -> Option<ActorKind> {
    mirror.binding(id)?.template.kind
}

pub fn show(
    mirror: &mut Mirror,
    sim: &Sim,
    id: ActorId,
    to: &Visibility,
) -> Result<(), CommandError> {
    if let Some(kind @ (ActorKind::MatchState | ActorKind::Controller)) = kind_of(mirror, id) {
        return Err(CommandError::Conflict(format!(
            "who sees a {} cannot be changed",
            kind.word()
        )));
    }
    if let Some(actor) = mirror.world().get(id) {
        check_visibility(mirror, sim, to, &actor.class, actor.owner)?;
    }
    mirror.set_visibility(id, to.clone());
    Ok(())
}

pub fn destroy(mirror: &mut Mirror, sim: &mut Sim, id: ActorId) -> Result<(), CommandError> {
    if let Some(kind) = kind_of(mirror, id) {
        return Err(CommandError::Conflict(format!(
            "a {} lasts as long as its seat or its match",
            kind.word()
        )));
    }
    mirror.destroy(sim, id);
    Ok(())
}

/// Gives the seat a new pawn, and hands it to the seat's client. The old one stays as a corpse.
pub fn renew_pawn(mirror: &mut Mirror, sim: &mut Sim, seat: SeatId) {
    mirror.replace_pawn(sim, seat);
    let Some(actors) = mirror.links().seat(seat).filter(|actors| actors.controller.is_some())
    else {
        return;
    };
    // The client may walk the old pawn on until it has the new one, so it is then told where that stands.
    let fighter = actors.identity.fighter;
    if let Some(body) = sim.entities.body_of(fighter) {
        sim.entities.teleport(fighter, body.location, None);
    }
    calls::hand_over_pawn(mirror, sim, seat);
}

pub fn teleport(
    mirror: &Mirror,
    sim: &mut Sim,
    id: ActorId,
    location: Vec3,
    yaw: Option<u16>,
) -> Result<(), CommandError> {
    if let Some(kind) = kind_of(mirror, id).filter(|&kind| kind != ActorKind::Pawn) {
        return Err(CommandError::Invalid(format!(
            "a {} is nowhere; teleport a pawn",
            kind.word()
        )));
    }
    properties::relocate(mirror, sim, id, Some(location), yaw.map(Facing::level))
}
