//! Sends one client the properties that can hold an actor.
//!
//! An actor travels as its channel on this connection, or as none if the client lacks it. So a
//! reference is sent again whenever its target's channel opens or closes.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::Encoder;
use super::replicas::{Replica, Replicas, State};
use crate::base::Moment;
use crate::settings::config::SeatId;
use crate::ue3::link::{Link, PacketWriter, Receipt};
use crate::ue3::wire::BunchHeader;
use crate::world::{Actor, ActorId, PropertyId, World};

#[derive(Debug)]
pub(super) struct ReferenceSender {
    seat: SeatId,
    unsent: BTreeMap<ActorId, BTreeSet<PropertyId>>,
    /// The last bunch of references on each actor's channel, until it is acked.
    unacked: BTreeMap<ActorId, Receipt>,
}

impl ReferenceSender {
    pub fn new(seat: SeatId) -> Self {
        Self { seat, unsent: BTreeMap::new(), unacked: BTreeMap::new() }
    }

    /// The actor's channel is being opened. Returns the references that go in its opening: those
    /// that name actors, all of which the client has.
    pub fn start(
        &mut self,
        id: ActorId,
        actor: &Actor,
        replicas: &Replicas,
    ) -> SmallVec<[PropertyId; 4]> {
        let mut in_opening = SmallVec::new();
        for (property, held) in actor.properties.iter() {
            if !(held.holds_actors && held.is_set() && self.is_for_viewer(actor, property)) {
                continue;
            }
            let is_lacking = |target| replicas.open_channel(target).is_none();
            if held.value.any_actor(|_| true) && !held.value.any_actor(is_lacking) {
                in_opening.push(property);
            } else {
                self.mark(id, actor, property);
            }
        }
        if let Some(unsent) = self.unsent.get_mut(&id) {
            unsent.retain(|property| !in_opening.contains(property));
        }
        in_opening
    }

    pub fn stop(&mut self, id: ActorId) {
        // Even an empty map has a node, which would have to be fetched.
        if !(self.unsent.is_empty() && self.unacked.is_empty()) {
            self.unsent.remove(&id);
            self.unacked.remove(&id);
        }
    }

    pub fn has_unsent(&self, id: ActorId) -> bool {
        !self.unsent.is_empty() && self.unsent.contains_key(&id)
    }

    pub fn is_acked(&self, id: ActorId) -> bool {
        !self.has_unsent(id) && !self.unacked.contains_key(&id)
    }

    pub fn note_changes(&mut self, world: &World) {
        for &(id, property) in &world.changes().references {
            world
                .get_even_destroyed(id)
                .into_iter()
                .for_each(|actor| self.mark(id, actor, property));
        }
    }

    /// The channel of `target` has opened or closed.
    pub fn note_target(&mut self, world: &World, target: ActorId) {
        for (id, property) in world.referrers(target) {
            world.get(id).into_iter().for_each(|actor| self.mark(id, actor, property));
        }
    }

    fn is_for_viewer(&self, actor: &Actor, property: PropertyId) -> bool {
        let audience = actor.properties.get(property).recipients.audience;
        audience.includes(actor.owner == Some(self.seat))
    }

    fn mark(&mut self, id: ActorId, actor: &Actor, property: PropertyId) {
        if self.is_for_viewer(actor, property) {
            self.unsent.entry(id).or_default().insert(property);
        }
    }

    pub fn handle_acks(&mut self, link: &Link) {
        if !self.unacked.is_empty() {
            self.unacked.retain(|_, receipt| !link.is_acked(*receipt));
        }
    }

    pub fn send(
        &mut self,
        world: &World,
        replicas: &Replicas,
        encoder: &mut Encoder,
        writer: &mut PacketWriter,
        now: Moment,
    ) {
        if self.unsent.is_empty() {
            return;
        }
        // A target may be waiting for the holder's own channel, so with none free it counts as none.
        let is_coming = |target| match replicas.state(target) {
            Some(State::Queued) => replicas.has_free_channel(now),
            state => matches!(state, Some(State::Opening(_))),
        };
        self.unsent.retain(|&id, unsent| {
            let (
                Some(actor),
                Some(Replica { state: State::Opening(channel) | State::Open(channel), is_hidden }),
            ) = (world.get_even_destroyed(id), replicas.get(id))
            else {
                // If it is opened later, all its references are sent then.
                return false;
            };
            if is_hidden || self.unacked.contains_key(&id) || !writer.can_send_reliable() {
                return true;
            }
            let is_ready =
                |&property: &PropertyId| !actor.properties.get(property).value.any_actor(is_coming);
            let ready: Vec<_> =
                unsent.extract_if(.., is_ready).map(|it| actor.properties.get(it)).collect();
            let bunches =
                encoder.references(world, actor, ready.into_iter(), |it| replicas.open_channel(it));
            let receipt = bunches.send_reliably(BunchHeader::on(channel), writer);
            self.unacked.extend(receipt.map(|receipt| (id, receipt)));
            !unsent.is_empty()
        });
    }
}
