//! A match's actors and its players' calls, as the admin API shows them.

use indexmap::IndexMap;
use serde::Serialize;

use super::binding::FieldGroup;
use super::facts::Facts;
use super::{ClientCall, CommandError, Match, Seat, Target};
use crate::base::Vec3;
use crate::connection::Context;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::{Direction, Field, Handle, Literal};
use crate::ue3::wire::{Member, Value};
use crate::world::{Actor, ActorId, ActorNumber, Call, Origin, Visibility, WorldValue};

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

impl Match {
    pub fn actors(&self) -> Vec<ActorStatus> {
        self.world.ids().filter_map(|id| Some(self.actor_status(id, self.world.get(id)?))).collect()
    }

    pub fn actor_details(
        &self,
        number: ActorNumber,
        context: &Context,
    ) -> Result<ActorDetails, CommandError> {
        let id = self.find_actor(Target::by_id(number))?;
        let actor = self.world.get(id).expect("an actor that was just found is there");
        let name_of = |handle| actor.class.field(handle).map_or("", Field::name).to_owned();
        let members = actor
            .class
            .handles()
            .filter_map(|(handle, _)| Some((handle, actor.class.property_at(handle)?)));
        let members: Vec<_> = members.filter(|(_, member)| member.coding.can_be_sent()).collect();
        let functions =
            actor.class.handles().filter_map(|(handle, _)| actor.class.function_at(handle)).map(
                |it| FunctionStatus {
                    name: it.name.clone(),
                    to: it.to,
                    parameters: it.parameters.iter().map(name_and_type).collect(),
                },
            );
        let properties = members.iter().copied().map(|(handle, member)| {
            (
                member.name.clone(),
                self.to_literal(&self.read_property(id, actor, handle, member, context), member),
            )
        });
        let mut sent: Vec<_> = actor
            .properties
            .iter()
            .filter(|(_, it)| actor.is_sent(it))
            .map(|(_, it)| it.handle)
            .collect();
        sent.sort();
        sent.dedup();
        Ok(ActorDetails {
            status: self.actor_status(id, actor),
            properties: properties.collect(),
            types: members.iter().map(|(_, member)| name_and_type(member)).collect(),
            functions: functions.collect(),
            sent: sent.into_iter().map(name_of).collect(),
            overridden: self.bindings[id].overridden.iter().copied().map(name_of).collect(),
        })
    }

    fn actor_status(&self, id: ActorId, actor: &Actor) -> ActorStatus {
        let (level, kind) = (&self.arena.level, self.bindings[id].template.kind);
        let placed = level.package.as_ref().filter(|_| actor.is_placed()).and_then(|map| {
            let origin = |export| {
                Origin::Placed(self.arena.settings.packages.export_index(&map.name, export))
            };
            level.placed.iter().find(|placed| origin(placed.export) == actor.origin)
        });
        let body = actor.body.filter(|_| kind != Some(ActorKind::Controller));
        ActorStatus {
            id: actor.number,
            class: actor.class.path.clone(),
            kind: kind.map(ActorKind::word),
            placed: placed.map(|placed| placed.name.clone()),
            owner: actor.owner,
            visible_to: if actor.class.is_only_relevant_to_owner {
                Visibility::Owner
            } else {
                actor.visibility.clone()
            },
            location: body.map(|body| body.location),
            yaw: body.map(|body| body.facing.yaw),
        }
    }

    /// What was set, or else what a client has without being sent it.
    pub(super) fn read_property(
        &self,
        id: ActorId,
        actor: &Actor,
        handle: Handle,
        member: &Member,
        context: &Context,
    ) -> WorldValue {
        let (settings, template) = (&self.arena.settings, &self.bindings[id].template);
        let facts = Facts::of_actor(id, template, &self.world, &self.seats, self.facts, context);
        let of_body = template.fields(FieldGroup::Body).iter().find(|field| field.handle == handle);
        let unsent = of_body
            .and_then(|field| facts.value(&field.source))
            .unwrap_or_else(|| settings.default_value(&actor.class, member));
        let element =
            |at: u16, unsent: &WorldValue| actor.value(handle, at).unwrap_or(unsent).clone();
        match member.count {
            1 => element(0, &unsent),
            count => {
                Value::List((0..count).map(|at| element(at, unsent.item(at.into()))).collect())
            }
        }
    }

    pub(super) fn describe_call(
        &self,
        caller: &Seat,
        call: &Call,
        is_move: bool,
        context: &Context,
    ) -> Option<ClientCall> {
        let actor = self.world.get(call.actor)?;
        let function = actor.class.function_at(call.handle)?;
        let arguments = function.parameters.iter().zip(&call.arguments);
        Some(ClientCall {
            in_match: self.id,
            seconds: context.uptime.elapsed().as_secs_f64(),
            seat: caller.id,
            name: caller.name.clone(),
            actor: actor.number,
            class: actor.class.path.clone(),
            function: function.name.clone(),
            arguments: arguments
                .map(|(it, value)| (it.name.clone(), self.to_literal(value, it)))
                .collect(),
            is_move,
        })
    }

    fn to_literal(&self, value: &WorldValue, member: &Member) -> Literal {
        self.world.to_literal(value, member, &self.arena.settings.packages)
    }
}
