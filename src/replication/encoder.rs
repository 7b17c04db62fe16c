//! Encodes a world for all the connections of its match, and keeps what several of them are due.

use fixedbitset::FixedBitSet;
use slotmap::SecondaryMap;

use super::bunches::Bunches;
use crate::base::whole_units;
use crate::ue3::schema::{Opening, write_call};
use crate::ue3::wire::{BitWriter, ChannelId};
use crate::world::{Actor, ActorId, Call, Origin, Property, Revision, World};

/// A connection that is at most this many of an actor's changes behind gets shared bits. In a
/// full match at the retail client's NETSPEED, most are two or three behind.
const SHARED_DEPTH: usize = 4;

#[derive(Debug, Default)]
struct History {
    /// The revisions in which the actor's values changed, newest first.
    changes: [Revision; SHARED_DEPTH + 1],
    /// Whether each of `updates` has been made since the newest change.
    is_current: [bool; SHARED_DEPTH],
    /// What others than the owner are due if they are one change behind, two, and so on.
    updates: [Bunches; SHARED_DEPTH],
}

#[derive(Debug, Default)]
pub struct Encoder {
    histories: SecondaryMap<ActorId, History>,
    /// By [`ActorId::slot`]: the actors whose values have changed in this tick, and every actor.
    changed: FixedBitSet,
    actors: Vec<ActorId>,
    /// For what only one connection is due.
    unshared: Bunches,
    scratch: BitWriter,
}

impl Encoder {
    /// Call it once a tick, after the world's last change and before any view sends.
    pub fn note_changes(&mut self, world: &World) {
        for &id in &world.changes().visibility {
            self.actors.resize(self.actors.len().max(id.slot() + 1), ActorId::default());
            self.actors[id.slot()] = id;
        }
        self.changed.clear();
        self.changed.grow(self.actors.len());
        for &id in &world.changes().values {
            self.changed.insert(id.slot());
            let Some(entry) = self.histories.entry(id) else { continue };
            let history = entry.or_default();
            history.changes.rotate_right(1);
            (history.changes[0], history.is_current) = (world.revision(), [false; SHARED_DEPTH]);
        }
    }

    pub(super) fn changed(&self) -> &FixedBitSet {
        &self.changed
    }

    /// The latest actor to have had that slot.
    #[inline]
    pub(super) fn actor_in(&self, slot: usize) -> ActorId {
        self.actors[slot]
    }

    /// The properties that hold no actor and have changed after `since`.
    #[inline(always)]
    pub(super) fn values(
        &mut self,
        world: &World,
        id: ActorId,
        since: Revision,
        is_owner: bool,
    ) -> &Bunches {
        let shared = self.histories.get_mut(id).filter(|_| !is_owner).and_then(|history| {
            let behind = history.changes.iter().position(|&change| change <= since)?;
            let at = behind.checked_sub(1)?;
            Some((&mut history.updates[at], std::mem::replace(&mut history.is_current[at], true)))
        });
        let (bunches, is_current) = shared.unwrap_or((&mut self.unshared, false));
        if !is_current {
            encode_values(world, id, since, is_owner, bunches, &mut self.scratch);
        }
        bunches
    }

    /// The opening, and every property that holds no actor.
    pub(super) fn opening(&mut self, world: &World, actor: &Actor, is_owner: bool) -> &Bunches {
        let (body, wire) = (actor.body.unwrap_or_default(), world.wire());
        let (index, location, rotation) = match actor.origin {
            Origin::Placed(index) => (index, None, None),
            Origin::Spawned(index) => {
                let rotation = actor.class.opens_with_rotation.then_some([0, body.facing.yaw, 0]);
                (index, Some(whole_units(body.location)), rotation)
            }
        };
        self.scratch.clear();
        Opening::write(index, location, rotation, wire, &mut self.scratch);
        self.unshared.clear();
        self.unshared.add(&self.scratch, rotation.is_some(), wire);
        let values = changed_values(actor, Revision::NEVER, is_owner);
        self.unshared.add_properties(actor, values, |_| None, wire, &mut self.scratch);
        &self.unshared
    }

    pub(super) fn references<'a>(
        &mut self,
        world: &World,
        actor: &Actor,
        properties: impl Iterator<Item = &'a Property> + Clone,
        channel_of: impl Fn(ActorId) -> Option<ChannelId>,
    ) -> &Bunches {
        self.unshared.clear();
        self.unshared.add_properties(
            actor,
            properties,
            channel_of,
            world.wire(),
            &mut self.scratch,
        );
        &self.unshared
    }

    pub(super) fn call(
        &mut self,
        world: &World,
        call: &Call,
        channel_of: impl Fn(ActorId) -> Option<ChannelId>,
    ) -> &BitWriter {
        self.scratch.clear();
        if let Some(actor) = world.get_even_destroyed(call.actor) {
            let arguments = call.arguments.iter().map(|argument| argument.map_actors(&channel_of));
            write_call(&actor.class, call.handle, arguments, world.wire(), &mut self.scratch);
        }
        &self.scratch
    }
}

#[inline(never)]
fn encode_values(
    world: &World,
    id: ActorId,
    since: Revision,
    is_owner: bool,
    bunches: &mut Bunches,
    scratch: &mut BitWriter,
) {
    bunches.clear();
    if let Some(actor) = world.get_even_destroyed(id) {
        let due = changed_values(actor, since, is_owner);
        bunches.add_properties(actor, due, |_| None, world.wire(), scratch);
    }
}

fn changed_values(
    actor: &Actor,
    since: Revision,
    is_owner: bool,
) -> impl Iterator<Item = &Property> + Clone {
    let all = actor.properties.iter().map(|(_, property)| property);
    all.filter(move |it| {
        let is_due =
            it.changed > since && (since == Revision::NEVER || !it.recipients.only_at_first);
        is_due && !it.holds_actors && it.recipients.audience.includes(is_owner)
    })
}
