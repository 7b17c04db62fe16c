//! The calls that wait to be handed to the players' connections.

use std::rc::Rc;

use super::links::SeatActors;
use crate::replication::{Delivery, SharedCall};
use crate::settings::config::SeatId;
use crate::world::{ActorId, Call, ValueError, World};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Receivers {
    One(SeatId),
    All,
}

impl Receivers {
    pub fn includes(self, seat: SeatId) -> bool {
        self == Self::All || self == Self::One(seat)
    }
}

#[derive(Debug)]
pub struct OutgoingCall {
    pub to: SeatId,
    pub actor: ActorId,
    pub call: Rc<SharedCall>,
    pub delivery: Delivery,
}

/// Something that the host should hear of.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// One of the profile's `other_actors` fields does not suit a class that was spawned.
    FieldLeftOut { class: String, reason: String },
    /// The actor that was to follow an entity was not spawned.
    NotSpawned { class: String, reason: String },
    /// A call of the profile's, or a relayed one, was not sent.
    CallDropped { function: String, error: ValueError },
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    pub calls: Vec<OutgoingCall>,
    pub notices: Vec<Notice>,
}

impl Outbox {
    /// Queues the call for each of `seats` that sees its actor. Returns how many those are.
    pub fn send<'a>(
        &mut self,
        world: &World,
        call: Call,
        seats: impl Iterator<Item = &'a SeatActors>,
    ) -> Result<usize, ValueError> {
        let id = call.actor;
        let (shared, delivery) = encode(world, call)?;
        let actor = world.get(id).ok_or(ValueError::Gone)?;
        let before = self.calls.len();
        for seat in seats.filter(|seat| seat.sees(id, actor)) {
            self.calls.push(OutgoingCall {
                to: seat.viewer.seat,
                actor: id,
                call: shared.clone(),
                delivery,
            });
        }
        Ok(self.calls.len() - before)
    }
}

/// Checks a call, and encodes it once for all who will get it.
pub(super) fn encode(
    world: &World,
    mut call: Call,
) -> Result<(Rc<SharedCall>, Delivery), ValueError> {
    world.check_call(&mut call)?;
    let class = &world.get(call.actor).ok_or(ValueError::Gone)?.class;
    let is_reliable = class.function_at(call.handle).is_some_and(|function| function.reliable);
    let shared = SharedCall::new(class, call.handle, &call.arguments, world.wire());
    Ok((Rc::new(shared), Delivery::as_declared(is_reliable)))
}
