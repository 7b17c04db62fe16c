//! What adapters have declared that furyd does at an event, so that no script need run for it.

use std::sync::Arc;

use super::footprint::Footprint;
use crate::mirror::{Mirror, Notice, SpawnRequest};
use crate::sim::{Choice, EntityId, Intent, Sim, SimEvent};
use crate::ue3::schema::{Class, Handle, Literal};
use crate::ue3::wire::{Reference, Value};
use crate::world::Call;

const MAX_USE_CALLS: usize = 64;

/// A client's call that uses a slot.
#[derive(Debug)]
pub struct UseCall {
    pub class: Arc<Class>,
    pub handle: Handle,
    /// These two are positions among the call's parameters.
    pub slot: usize,
    pub target: Option<usize>,
    /// The number by which the client means the first slot.
    pub first_slot: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Followed {
    Monster,
    Projectile,
    Pickup,
    Carriable,
}

/// What a follower's property can be given.
#[derive(Clone, Copy, Debug)]
pub enum Label {
    /// The name of the monster, of the carriable, of the pickup's kind or of the projectile's ability.
    Name,
    AbilityId,
}

/// The actor that is spawned for each entity of one kind.
#[derive(Debug)]
pub struct Follower {
    pub class: String,
    pub properties: Vec<(String, Label)>,
}

#[derive(Debug, Default)]
pub struct Reactions {
    use_calls: Vec<UseCall>,
    /// By [`Followed`].
    followers: [Option<Follower>; 4],
}

impl Reactions {
    pub(super) fn add_use_call(&mut self, use_call: UseCall) -> Result<(), String> {
        if self.use_calls.len() >= MAX_USE_CALLS {
            return Err(format!("a match can have {MAX_USE_CALLS} calls that use a slot"));
        }
        self.use_calls.push(use_call);
        Ok(())
    }

    pub(super) fn set_follower(&mut self, followed: Followed, follower: Follower) {
        self.followers[followed as usize] = Some(follower);
    }

    /// Of two declarations for one function, the later counts.
    pub fn use_call(&self, class: &Class, handle: Handle) -> Option<&UseCall> {
        let is_it = |known: &&UseCall| known.handle == handle && class.descends_from(&known.class);
        self.use_calls.iter().rfind(is_it)
    }

    /// `None` if the call is not one that uses a slot.
    pub(super) fn intent_of(
        &self,
        player: EntityId,
        call: &Call,
        mirror: &Mirror,
        sim: &mut Sim,
    ) -> Option<Intent> {
        let declared = self.use_call(&mirror.world().get(call.actor)?.class, call.handle)?;
        let number = call.arguments.get(declared.slot).map_or(0.0, Value::number);
        let slot = (number - declared.first_slot as f64) as i64;
        let target = match declared.target.map(|position| call.arguments.get(position)) {
            None => sim.nearest_enemy(player),
            Some(Some(&Value::Object(Reference::Actor(aimed_at)))) => {
                mirror.binding(aimed_at).and_then(|binding| binding.subject)
            }
            Some(_) => None,
        };
        Some(Intent { user: player, choice: Choice::Slot(slot.saturating_add(1)), target })
    }

    pub(super) fn spawn_follower(
        &self,
        event: &SimEvent,
        footprint: &mut Footprint,
        mirror: &mut Mirror,
        sim: &mut Sim,
    ) {
        let Some(Appearance { followed, entity, name, ability_id }) = Appearance::of(event, sim)
        else {
            return;
        };
        let Some(Follower { class, properties }) = &self.followers[followed as usize] else {
            return;
        };
        let value = |label| match label {
            Label::Name => Literal::Text(name.into()),
            Label::AbilityId => Literal::Int(ability_id),
        };
        let properties =
            properties.iter().map(|(property, label)| (property.clone(), value(*label)));
        let request = SpawnRequest {
            class: Some(class.clone()),
            properties: properties.collect(),
            ..SpawnRequest::default()
        };
        if let Err(error) = footprint.spawn(mirror, sim, &request, Some(entity)) {
            mirror.notify(Notice::NotSpawned { class: class.clone(), reason: error.to_string() });
        }
    }
}

/// Whether an actor may have to be spawned for the event.
#[inline]
pub(super) fn is_appearance(event: &SimEvent) -> bool {
    use SimEvent::*;
    matches!(
        event,
        MonsterSpawned(_) | PickupAppeared { .. } | CarriableAppeared(_) | Launched { .. }
    )
}

struct Appearance<'a> {
    followed: Followed,
    entity: EntityId,
    name: &'a str,
    ability_id: i64,
}

impl<'a> Appearance<'a> {
    /// `None` for any other event, and for an entity that is gone already.
    fn of(event: &'a SimEvent, sim: &'a Sim) -> Option<Self> {
        let plain = |followed, entity, name| Self { followed, entity, name, ability_id: 0 };
        let appearance = match event {
            SimEvent::MonsterSpawned(id) => {
                plain(Followed::Monster, *id, &sim.fighters().get(*id)?.name)
            }
            SimEvent::PickupAppeared { pickup, kind, .. } => plain(Followed::Pickup, *pickup, kind),
            SimEvent::CarriableAppeared(id) => {
                plain(Followed::Carriable, *id, &sim.entities.carriables.get(*id)?.name)
            }
            SimEvent::Launched { projectile, by, .. } => {
                let ability = &sim.rulebook.ability(by.ability?).numbers;
                Self {
                    ability_id: ability.id,
                    ..plain(Followed::Projectile, *projectile, &ability.name)
                }
            }
            _ => return None,
        };
        sim.entities.body_of(appearance.entity).map(|_| appearance)
    }
}
