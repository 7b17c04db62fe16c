//! Encodes a world for all the connections of its match, and keeps what several of them are due.

use std::collections::HashMap;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use foldhash::fast::FixedState;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::SharedCall;
use super::bunches::Bunches;
use crate::base::{Body, prefetch, whole_units};
use crate::ue3::schema::{Opening, write_call};
use crate::ue3::wire::{BitWriter, ChannelId, ShortBunch, WireFormat};
use crate::world::{Actor, ActorId, Call, Origin, Property, PropertyId, Revision, World};

/// How many different updates of one actor are kept. One that only moves needs one.
const MAX_SHARED_UPDATES: usize = 4;

/// What others than an actor's owner are due.
#[derive(Debug)]
struct SharedUpdate {
    /// Every view that has been sent the actor up to one of these revisions is due the same.
    since: Range<Revision>,
    /// Without it, the update is in [`Encoder::long_updates`].
    short: Option<ShortBunch>,
}

#[derive(Debug, Default)]
struct Slot {
    /// The latest to have had the slot.
    actor: ActorId,
    /// Those that have been encoded since the actor's newest change.
    updates: SmallVec<[SharedUpdate; MAX_SHARED_UPDATES]>,
}

#[derive(Debug, Default)]
pub struct Encoder {
    /// Both by [`ActorId::slot`]. `changed` has the actors whose values have changed in this tick.
    slots: Vec<Slot>,
    changed: FixedBitSet,
    /// At the positions that they have in their [`Slot`].
    long_updates: SecondaryMap<ActorId, Box<[Bunches; MAX_SHARED_UPDATES]>>,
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
            self.slots.resize_with(self.slots.len().max(actor.slot() + 1), Slot::default);
            if self.slots[actor.slot()].actor != actor {
                self.slots[actor.slot()] = Slot { actor, ..Slot::default() };
            }
        }
        self.openings.clear();
        self.changed.clear();
        self.changed.grow(self.slots.len());
        for &id in &world.changes().values {
            self.changed.insert(id.slot());
            self.slots[id.slot()].updates.clear();
        }
    }

    #[inline]
    pub fn prefetch(&self, id: ActorId) {
        self.slots.get(id.slot()).into_iter().for_each(prefetch);
    }

    pub(super) fn changed(&self) -> &FixedBitSet {
        &self.changed
    }

    #[inline]
    pub(super) fn actor_in(&self, slot: usize) -> ActorId {
        self.slots[slot].actor
    }

    /// [`Encoder::update`] for others than the owner, if that is short and has been made already.
    #[inline(always)]
    pub(super) fn short_update(&self, slot: usize, since: Revision) -> Option<&ShortBunch> {
        let updates = &self.slots[slot].updates;
        updates.iter().find(|update| update.since.contains(&since))?.short.as_ref()
    }

    /// As [`Encoder::values`], but shared with the other views that are due the same properties.
    pub(super) fn update(
        &mut self,
        world: &World,
        slot: usize,
        since: Revision,
        is_owner: bool,
    ) -> Update<'_> {
        let Slot { actor: id, ref updates } = self.slots[slot];
        let known = updates.iter().position(|update| update.since.contains(&since));
        let position = known.unwrap_or(updates.len());
        if is_owner || position == MAX_SHARED_UPDATES {
            return Update::Long(self.values(world, id, since, is_owner));
        }
        if known.is_none() {
            self.share_update(world, id, since);
        }
        match self.slots[slot].updates[position].short {
            Some(bunch) => Update::Short(bunch),
            None => Update::Long(&self.long_updates[id][position]),
        }
    }

    fn share_update(&mut self, world: &World, id: ActorId, since: Revision) {
        let short = match self.values(world, id, since, false).payloads() {
            [payload] => ShortBunch::new(payload, world.wire()),
            _ => None,
        };
        let updates = &mut self.slots[id.slot()].updates;
        if short.is_none() {
            let kept = self.long_updates.entry(id).expect("no later actor has had its slot");
            std::mem::swap(&mut kept.or_default()[updates.len()], &mut self.unshared);
        }
        let since = between_changes(world.get_even_destroyed(id), since);
        updates.push(SharedUpdate { since, short });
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

/// From the actor's last change up to `revision` until its first one after that.
fn between_changes(actor: Option<&Actor>, revision: Revision) -> Range<Revision> {
    let mut span = Revision::NEVER..Revision(u64::MAX);
    let Some(actor) = actor else { return span };
    for &Property { changed, .. } in due_values(actor, Revision::NEVER, false) {
        if changed <= revision {
            span.start = span.start.max(changed);
        } else {
            span.end = span.end.min(changed);
        }
    }
    span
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::profile::Profile;
    use crate::ue3::schema::Handle;
    use crate::ue3::wire::Value;
    use crate::world::test_support::new_actor;

    fn bits_of(update: &Update, wire: &WireFormat) -> Vec<BitWriter> {
        let of_short = |bunch: &ShortBunch| {
            let mut bits = BitWriter::default();
            bunch.write(ChannelId(1), &mut bits);
            bits
        };
        let of_payload = |payload: &BitWriter| {
            ShortBunch::new(payload, wire).map_or(payload.clone(), |bunch| of_short(&bunch))
        };
        match update {
            Update::Short(bunch) => vec![of_short(bunch)],
            Update::Long(bunches) => bunches.payloads().iter().map(of_payload).collect(),
        }
    }

    #[test]
    fn a_view_gets_what_it_lacks_however_far_behind_it_and_the_others_are() {
        let wire = Profile::embedded().wire;
        let mut world = World::new(wire);
        let id = world.spawn(new_actor("PracticePawn", 0.0));
        let mut encoder = Encoder::default();
        let mut rng = fastrand::Rng::with_seed(1);
        let mut most_shared = 0;
        for tick in 1..200 {
            for _ in 0..8 {
                // Most handles are no number's, and are refused.
                let _ = world.set(id, Handle(rng.u16(..64)), 0, &Value::Int(tick));
            }
            encoder.note_changes(&world);
            for _ in 0..12 {
                let since = Revision(world.revision().0.saturating_sub(rng.u64(..20)).max(1));
                let due = bits_of(&Update::Long(encoder.values(&world, id, since, false)), &wire);
                assert_eq!(bits_of(&encoder.update(&world, id.slot(), since, false), &wire), due);
            }
            most_shared = most_shared.max(encoder.slots[id.slot()].updates.len());
            world.end_tick();
        }
        assert_eq!(most_shared, MAX_SHARED_UPDATES);
    }
}
