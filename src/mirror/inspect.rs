//! A match's actors, as the admin API shows them.

use indexmap::IndexMap;
use serde::Serialize;

use super::{CommandError, Mirror, Target, Venue, properties};
use crate::base::Vec3;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::sim::Sim;
use crate::ue3::schema::{Direction, Field, Literal};
use crate::ue3::wire::Member;
use crate::world::{ActorId, ActorNumber, Origin, Visibility};

/// `docs/api.md` explains each key.
#[derive(Clone, Debug, Serialize)]
pub struct ActorStatus {
    pub id: ActorNumber,
    pub class: String,
    pub kind: Option<&'static str>,
    pub placed: Option<String>,
    pub owner: Option<SeatId>,
    pub visible_to: Visibility,
    pub location: Option<Vec3>,
    pub yaw: Option<u16>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ActorDetails {
    #[serde(flatten)]
    pub status: ActorStatus,
    pub properties: IndexMap<String, Literal>,
    pub sent: Vec<String>,
    pub overridden: Vec<String>,
    pub types: IndexMap<String, String>,
    pub functions: Vec<FunctionStatus>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FunctionStatus {
    pub name: String,
    pub to: Direction,
    pub parameters: IndexMap<String, String>,
}

fn name_and_type(member: &Member) -> (String, String) {
    let count = if member.count > 1 { format!("[{}]", member.count) } else { String::new() };
    (member.name.clone(), format!("{}{count}", member.coding))
}

pub fn actors(mirror: &Mirror, sim: &Sim) -> Vec<ActorStatus> {
    mirror.world().ids().filter_map(|id| status(mirror, sim, id)).collect()
}

pub fn details(
    mirror: &Mirror,
    sim: &Sim,
    number: ActorNumber,
) -> Result<ActorDetails, CommandError> {
    let id = mirror.find(Target::by_id(number))?;
    details_of(mirror, sim, id)
        .ok_or_else(|| CommandError::NotFound(format!("there is no actor {number}")))
}

fn details_of(mirror: &Mirror, sim: &Sim, id: ActorId) -> Option<ActorDetails> {
    let world = mirror.world();
    let actor = world.get(id)?;
    let class = &actor.class;
    let name_of = |handle| class.field(handle).map_or("", Field::name).to_owned();
    let members =
        class.handles().filter_map(|(handle, _)| Some((handle, class.property_at(handle)?)));
    let members: Vec<_> = members.filter(|(_, member)| member.coding.can_be_sent()).collect();
    let functions = class.handles().filter_map(|(handle, _)| class.function_at(handle));
    let functions = functions.map(|function| FunctionStatus {
        name: function.name.clone(),
        to: function.to,
        parameters: function.parameters.iter().map(name_and_type).collect(),
    });
    let values = members.iter().map(|&(handle, member)| {
        let value = properties::read(mirror, sim, id, handle).unwrap_or_default();
        (member.name.clone(), world.to_literal(&value, member, &mirror.venue().settings.packages))
    });
    let sent = actor.properties.iter().filter(|(_, property)| actor.is_sent(property));
    let mut sent: Vec<_> = sent.map(|(_, property)| property.handle).collect();
    sent.sort();
    sent.dedup();
    Some(ActorDetails {
        status: status(mirror, sim, id)?,
        properties: values.collect(),
        types: members.iter().map(|(_, member)| name_and_type(member)).collect(),
        functions: functions.collect(),
        sent: sent.into_iter().map(name_of).collect(),
        overridden: mirror.binding(id)?.overridden.iter().copied().map(name_of).collect(),
    })
}

fn status(mirror: &Mirror, sim: &Sim, id: ActorId) -> Option<ActorStatus> {
    let actor = mirror.world().get(id)?;
    let binding = mirror.binding(id)?;
    let kind = binding.template.kind;
    let Venue { level, settings, .. } = mirror.venue();
    let placed = level.package.as_ref().filter(|_| actor.is_placed()).and_then(|map| {
        let origin = |export| Origin::Placed(settings.packages.export_index(&map.name, export));
        level.placed.iter().find(|placed| origin(placed.export) == actor.origin)
    });
    let entity = binding.entity.filter(|_| kind.is_none_or(|kind| kind == ActorKind::Pawn));
    let body = entity.and_then(|entity| sim.entities.body_of(entity));
    let is_owners = actor.class.is_only_relevant_to_owner;
    Some(ActorStatus {
        id: actor.number,
        class: actor.class.path.clone(),
        kind: kind.map(ActorKind::word),
        placed: placed.map(|placed| placed.name.clone()),
        owner: actor.owner,
        visible_to: if is_owners { Visibility::Owner } else { actor.visibility.clone() },
        location: body.map(|body| body.location),
        yaw: body.map(|body| body.facing.yaw),
    })
}
