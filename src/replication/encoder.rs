//! Encodes a world for all the connections of its match, and keeps what several of them are due.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;
use foldhash::fast::FixedState;
use slotmap::SecondaryMap;

use super::SharedCall;
use super::bunches::Bunches;
use crate::base::{Body, prefetch, whole_units};
use crate::ue3::schema::{Opening, write_call};
use crate::ue3::wire::{BitWriter, ChannelId, ShortBunch, WireFormat};
use crate::world::{Actor, ActorId, Call, Origin, Property, PropertyId, Revision, World};

/// A connection that is at most this many of an actor's changes behind gets shared bits. In a
/// full match at the retail client's NETSPEED, most are two or three behind.
const SHARED_DEPTH: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
enum Encoded {
    /// Not since the actor's newest change.
    #[default]
    Stale,
    Short(ShortBunch),
    /// It is in [`Encoder::long_updates`].
    Long,
}

#[derive(Clone, Copy, Debug, Default)]
struct History {
    /// The latest actor to have had this slot.
    actor: ActorId,
    /// The revisions in which its values changed, newest first.
    changes: [Revision; SHARED_DEPTH + 1],
    /// What others than the owner are due if they are one change behind, two, and so on.
    updates: [Encoded; SHARED_DEPTH],
    /// How many properties each of those holds.
    counts: [u16; SHARED_DEPTH],
}

impl History {
    /// A position in `updates`, or `None` for a view that is up to date or too far behind.
    #[inline]
    fn depth(&self, since: Revision) -> Option<usize> {
        self.changes.iter().position(|&change| change <= since)?.checked_sub(1)
    }

    /// A view that is further behind is due all that one less far behind is. So if both are due
    /// equally many properties, as they are of an actor that only moves, they are due the same.
    fn short_update_of(&self, count: usize) -> Option<ShortBunch> {
        self.updates.iter().zip(self.counts).find_map(|(update, known)| match update {
            Encoded::Short(bunch) if usize::from(known) == count => Some(*bunch),
            _ => None,
        })
    }
}

#[derive(Debug, Default)]
pub struct Encoder {
    /// Both by [`ActorId::slot`]. `changed` has the actors whose values have changed in this tick.
    histories: Vec<History>,
    changed: FixedBitSet,
    long_updates: SecondaryMap<ActorId, Box<[Bunches; SHARED_DEPTH]>>,
    /// The openings that others than the owner have been sent in this tick.
    openings: HashMap<ActorId, Bunches, FixedState>,
    /// For what only one connection is due.
    unshared: Bunches,
    scratch: BitWriter,
}

pub(super) enum Update<'a> {
    Short(ShortBunch),
    Long(&'a Bunches),
}

impl Encoder {
    /// Call it once a tick, after the world's last change and before any view sends.
    pub fn note_changes(&mut self, world: &World) {
        for &actor in &world.changes().visibility {
            self.histories.resize(self.histories.len().max(actor.slot() + 1), History::default());
            if self.histories[actor.slot()].actor != actor {
                self.histories[actor.slot()] = History { actor, ..History::default() };
            }
        }
        self.openings.clear();
        self.changed.clear();
        self.changed.grow(self.histories.len());
        for &id in &world.changes().values {
            self.changed.insert(id.slot());
            let history = &mut self.histories[id.slot()];
            history.changes.copy_within(..SHARED_DEPTH, 1);
            (history.changes[0], history.updates) = (world.revision(), Default::default());
        }
    }

    #[inline]
    pub fn prefetch(&self, id: ActorId) {
        self.histories.get(id.slot()).into_iter().for_each(prefetch);
    }

    pub(super) fn changed(&self) -> &FixedBitSet {
        &self.changed
    }

    #[inline]
    pub(super) fn actor_in(&self, slot: usize) -> ActorId {
        self.histories[slot].actor
    }

    /// [`Encoder::update`] for others than the owner, if that is short and has been made already.
    #[inline(always)]
    pub(super) fn short_update(&self, slot: usize, since: Revision) -> Option<&ShortBunch> {
        let history = &self.histories[slot];
        match &history.updates[history.depth(since)?] {
            Encoded::Short(bunch) => Some(bunch),
            Encoded::Stale | Encoded::Long => None,
        }
    }

    /// As [`Encoder::values`], but shared with the other views that are equally far behind.
    pub(super) fn update(
        &mut self,
        world: &World,
        slot: usize,
        since: Revision,
        is_owner: bool,
    ) -> Update<'_> {
        let id = self.actor_in(slot);
        let count_due = || {
            world.get_even_destroyed(id).map_or(0, |actor| due_values(actor, since, false).count())
        };
        let Some(depth) = self.histories[slot].depth(since).filter(|_| !is_owner) else {
            return match (!is_owner).then(|| self.histories[slot].short_update_of(count_due())) {
                Some(Some(bunch)) => Update::Short(bunch),
                _ => Update::Long(self.values(world, id, since, is_owner)),
            };
        };
        if let Encoded::Stale = self.histories[slot].updates[depth] {
            let count = count_due();
            let known = self.histories[slot].short_update_of(count);
            let short = known.or_else(|| match self.values(world, id, since, false).payloads() {
                [payload] => ShortBunch::new(payload, world.wire()),
                _ => None,
            });
            self.histories[slot].counts[depth] = count as u16;
            self.histories[slot].updates[depth] = short.map_or(Encoded::Long, Encoded::Short);
            if short.is_none() {
                let kept = self.long_updates.entry(id).expect("no later actor has had its slot");
                std::mem::swap(&mut kept.or_default()[depth], &mut self.unshared);
            }
        }
        match self.histories[slot].updates[depth] {
            Encoded::Short(bunch) => Update::Short(bunch),
            Encoded::Stale | Encoded::Long => Update::Long(&self.long_updates[id][depth]),
        }
    }

    /// The properties that hold no actor and have changed after `since`, by when its channel was open.
    pub(super) fn values(
        &mut self,
        world: &World,
        id: ActorId,
        since: Revision,
        is_owner: bool,
    ) -> &Bunches {
        self.unshared.clear();
        let actor = world.get_even_destroyed(id);
        // Its own pawn's moves, which change it every tick, are not for the owner.
        if let Some(actor) = actor.filter(|it| !is_owner || it.changed_for_owner > since) {
            let due = due_values(actor, since, is_owner);
            self.unshared.add_properties(actor, due, |_| None, world.wire(), &mut self.scratch);
        }
        &self.unshared
    }

    /// The opening, with every property that holds no actor and with those of `references`.
    pub(super) fn opening(
        &mut self,
        world: &World,
        id: ActorId,
        is_owner: bool,
        references: &[PropertyId],
        channel_of: impl Fn(ActorId) -> Option<ChannelId>,
    ) -> &Bunches {
        let actor = world.get_even_destroyed(id).expect("the world keeps what a view needs");
        let encode = || {
            let is_due = |(id, property): &(PropertyId, &Property)| {
                (property.is_set() && is_value_for(property, is_owner)) || references.contains(id)
            };
            let due = actor.properties.iter().filter(is_due).map(|(_, property)| property);
            let mut bunches = begin_opening(actor, world.wire(), &mut self.scratch);
            bunches.add_properties(actor, due, channel_of, world.wire(), &mut self.scratch);
            bunches
        };
        if is_owner || !references.is_empty() {
            self.unshared = encode();
            return &self.unshared;
        }
        self.openings.entry(id).or_insert_with(encode)
    }

    pub(super) fn references<'a>(
        &mut self,
        world: &World,
        actor: &Actor,
        properties: impl Iterator<Item = &'a Property>,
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

    #[inline]
    pub(super) fn shared_call(
        &mut self,
        world: &World,
        actor: ActorId,
        call: &SharedCall,
        channel_of: impl Fn(ActorId) -> Option<ChannelId>,
    ) -> &BitWriter {
        self.scratch.clear();
        if let Some(actor) = world.get_even_destroyed(actor) {
            call.write(&actor.class, channel_of, world.wire(), &mut self.scratch);
        }
        &self.scratch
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

fn begin_opening(actor: &Actor, wire: &WireFormat, scratch: &mut BitWriter) -> Bunches {
    let Body { location, facing, .. } = actor.body.unwrap_or_default();
    let (index, location, rotation) = match actor.origin {
        Origin::Placed(index) => (index, None, None),
        Origin::Spawned(index) => {
            let rotation = actor.class.opens_with_rotation.then_some(facing.to_rotator());
            (index, Some(whole_units(location)), rotation)
        }
    };
    scratch.clear();
    Opening::write(index, location, rotation, wire, scratch);
    let mut bunches = Bunches::default();
    bunches.add(scratch, rotation.is_some() && wire.opening_rotation_ends_bunch, wire);
    bunches
}

fn due_values(actor: &Actor, since: Revision, is_owner: bool) -> impl Iterator<Item = &Property> {
    actor.properties.volatile().filter(move |property| {
        property.changed > since
            && !property.recipients.only_at_first
            && is_value_for(property, is_owner)
    })
}

fn is_value_for(property: &Property, is_owner: bool) -> bool {
    !property.holds_actors && property.recipients.audience.includes(is_owner)
}
