//! Makes the calls that adapters have declared for events.

use std::rc::Rc;
use std::sync::Arc;

use super::argument::Argument;
use super::occurrence::{Occurrence, RelayedEvent, Role};
use crate::mirror::Notice;
use crate::mirror::links::{Links, SeatActors, seat_of};
use crate::mirror::outbox::{Outbox, OutgoingCall, encode};
use crate::sim::{Sim, SimEvent};
use crate::ue3::schema::{Class, Field, Handle};
use crate::world::{ActorId, Call, ValueError, World};

const MAX_RELAYS: usize = 64;
/// Of relayed calls in one tick, with a call to many counted once for each client.
const MAX_CALLS_PER_TICK: usize = 65_536;

/// An adapter's word that an event makes a call.
#[derive(Debug)]
pub struct Relay {
    pub event: RelayedEvent,
    pub class: Arc<Class>,
    pub handle: Handle,
    pub arguments: Vec<Argument>,
    /// Whose actor of the class the call is made on. `None`: each receiver's own, or else one that nobody owns.
    on: Option<Role>,
    /// `None`: every client that sees the actor.
    to: Option<Role>,
}

impl Relay {
    /// It has no arguments yet.
    pub fn new(
        event: RelayedEvent,
        class: Arc<Class>,
        handle: Handle,
        on: Option<&str>,
        to: Option<&str>,
    ) -> Result<Self, String> {
        let on = on.map(|word| event.role(word)).transpose()?;
        let to = to.filter(|word| *word != "everyone").map(|word| event.role(word)).transpose()?;
        Ok(Self { event, class, handle, arguments: Vec::new(), on, to })
    }

    fn send(
        &self,
        event: &Occurrence,
        world: &World,
        links: &Links,
        sim: &Sim,
        outbox: &mut Outbox,
    ) -> Result<(), ValueError> {
        let seat_in = |role| links.seat(seat_of(event.fighter(role, sim)?)?);
        let everyone = self.to.is_none().then(|| links.seats()).into_iter().flatten();
        let mut receivers = everyone
            .chain(self.to.and_then(seat_in))
            .filter(|seat| seat.controller.is_some())
            .peekable();
        if receivers.peek().is_none() {
            return Ok(());
        }
        let is_of_class = |id: &ActorId| {
            world.get(*id).is_some_and(|actor| actor.class.descends_from(&self.class))
        };
        let own_actor = |seat: &SeatActors| seat.actors().find(is_of_class);
        let call_on = |actor| self.call(actor, event, links, sim);
        if let Some(role) = self.on {
            let follower = || links.follower(event.fighter(role, sim)?.id).filter(is_of_class);
            let Some(actor) = seat_in(role).map_or_else(follower, own_actor) else { return Ok(()) };
            return outbox.send(world, call_on(actor), receivers).map(drop);
        }
        // A class decides how wide a handle is, so actors of one class can share a call's bits.
        let mut encoded = None;
        let mut without_own = Vec::new();
        for seat in receivers {
            let Some((id, actor)) = own_actor(seat).and_then(|id| Some((id, world.get(id)?)))
            else {
                without_own.push(seat);
                continue;
            };
            let (call, delivery) =
                match encoded.take().filter(|(class, _)| Arc::ptr_eq(class, &actor.class)) {
                    Some((_, known)) => known,
                    None => encode(world, call_on(id))?,
                };
            if seat.sees(id, actor) {
                outbox.calls.push(OutgoingCall {
                    to: seat.viewer.seat,
                    actor: id,
                    call: Rc::clone(&call),
                    delivery,
                });
            }
            encoded = Some((actor.class.clone(), (call, delivery)));
        }
        let is_common = |id: &ActorId| {
            world.get(*id).is_some_and(|actor| actor.owner.is_none()) && is_of_class(id)
        };
        if !without_own.is_empty()
            && let Some(actor) = world.ids().find(is_common)
        {
            outbox.send(world, call_on(actor), without_own.into_iter())?;
        }
        Ok(())
    }

    fn call(&self, actor: ActorId, event: &Occurrence, links: &Links, sim: &Sim) -> Call {
        let parameters =
            self.class.function_at(self.handle).map_or(&[][..], |function| &function.parameters);
        let values = Argument::values(&self.arguments, parameters, event, links, sim);
        Call { actor, handle: self.handle, arguments: values }
    }
}

#[derive(Debug, Default)]
pub struct Relays {
    declared: Vec<Relay>,
    /// They wait for the end of the tick, by when scripts have spawned the actors that they name.
    waiting: Vec<(RelayedEvent, Occurrence)>,
}

impl Relays {
    pub fn add(&mut self, relay: Relay) -> Result<(), String> {
        if self.declared.len() >= MAX_RELAYS {
            return Err(format!("a match can have {MAX_RELAYS} relays"));
        }
        self.declared.push(relay);
        Ok(())
    }

    pub fn clear(&mut self) {
        self.declared.clear();
    }

    #[inline]
    pub fn note(&mut self, event: &SimEvent) {
        self.waiting.extend(Occurrence::of(event));
    }

    #[inline]
    pub fn send(&mut self, world: &World, links: &Links, sim: &Sim, outbox: &mut Outbox) {
        for (event, occurrence) in self.waiting.drain(..) {
            for relay in self.declared.iter().filter(|relay| relay.event == event) {
                if outbox.calls.len() < MAX_CALLS_PER_TICK
                    && let Err(error) = relay.send(&occurrence, world, links, sim, outbox)
                {
                    let function = relay.class.field(relay.handle).map_or("", Field::name).into();
                    outbox.notices.push(Notice::CallDropped { function, error });
                }
            }
        }
    }
}
