//! The actors of one match.

use super::actor::{Actor, Digest};
use super::slots::SlotSet;
use super::{ActorId, Blueprint, Call, Content, OwnerId, SetError, SlotId};
use crate::base::{Facing, Vec3};
use crate::ue3::schema::Handle;
use crate::ue3::wire::{BitWriter, ChannelId, Reference, WireFormat};

/// Change it, let every view send, then call [`World::end_tick`].
#[derive(Debug)]
pub struct World {
    pub(super) wire: WireFormat,
    pub(super) actors: Vec<Option<Actor>>,
    /// The indexes of the actors with a changed value.
    pub(super) changed: Vec<usize>,
    /// Counts spawns and despawns, so that a view knows when to look for them.
    pub(super) roster: u64,
    scratch: BitWriter,
}

impl World {
    pub fn new(wire: WireFormat) -> Self {
        Self {
            wire,
            actors: Vec::new(),
            changed: Vec::new(),
            roster: 0,
            scratch: BitWriter::default(),
        }
    }

    pub fn spawn(&mut self, blueprint: &Blueprint, owner: Option<OwnerId>) -> ActorId {
        let index = self.actors.iter().position(Option::is_none).unwrap_or_else(|| {
            self.actors.push(None);
            self.actors.len() - 1
        });
        self.roster += 1;
        self.actors[index] = Some(Actor {
            serial: self.roster,
            shape: blueprint.clone(),
            owner,
            place: None,
            changed: SlotSet::default(),
            shown: [SlotSet::default(); 2],
            references: SlotSet::default(),
            digest: Digest::default(),
        });
        ActorId { index, serial: self.roster }
    }

    pub fn despawn(&mut self, id: ActorId) {
        if self.actor(id).is_some() {
            self.actors[id.index] = None;
            self.roster += 1;
        }
    }

    /// Where a channel opens the actor, and what its nearness is judged by.
    pub fn place(&mut self, id: ActorId, at: Vec3, facing: Facing) {
        if let Some(actor) = find(&mut self.actors, id) {
            actor.place = Some((at, facing));
        }
    }

    /// A value that codes to the same bits as before is no change.
    pub fn set(&mut self, id: ActorId, slot: SlotId, content: &Content) -> Result<(), SetError> {
        let actor = find(&mut self.actors, id).ok_or(SetError::Gone)?;
        let was_listed = !actor.changed.is_empty();
        if actor.set(slot, content, &self.wire, &mut self.scratch)? && !was_listed {
            self.changed.push(id.index);
        }
        Ok(())
    }

    /// Sets a property that the blueprint may have no slot for.
    pub fn set_property(
        &mut self,
        id: ActorId,
        handle: Handle,
        element: u16,
        content: &Content,
    ) -> Result<(), SetError> {
        let slots =
            find(&mut self.actors, id).ok_or(SetError::Gone)?.shape.slots_for(handle, element)?;
        slots.into_iter().try_for_each(|slot| self.set(id, slot, content))
    }

    /// Whether the call fits one bunch on any connection.
    pub fn fits(&self, call: &Call) -> bool {
        let mut bits = BitWriter::default();
        call.write(self, |_| Reference::Actor(ChannelId(1)), &mut bits);
        bits.len() <= self.wire.max_payload_bits()
    }

    /// Between the last change and the views' sending, this saves each of them the same work.
    pub fn digest(&mut self) {
        let max_bits = self.wire.max_payload_bits();
        for &index in &self.changed {
            if let Some(actor) = &mut self.actors[index] {
                let (mut news, digest) = (actor.changed & actor.shown[0], &mut actor.digest);
                let due = (news & !actor.references).word(0);
                digest.slots = actor.shape.pack(0, due, max_bits, &mut digest.payload);
                news.remove_from_word(0, digest.slots);
                digest.is_whole = digest.slots != 0 && news.is_empty();
            }
        }
    }

    pub fn end_tick(&mut self) {
        for index in self.changed.drain(..) {
            if let Some(actor) = &mut self.actors[index] {
                actor.changed = SlotSet::default();
            }
        }
    }

    pub(super) fn actor(&self, id: ActorId) -> Option<&Actor> {
        self.actors.get(id.index)?.as_ref().filter(|actor| actor.serial == id.serial)
    }
}

fn find(actors: &mut [Option<Actor>], id: ActorId) -> Option<&mut Actor> {
    actors.get_mut(id.index)?.as_mut().filter(|actor| actor.serial == id.serial)
}
