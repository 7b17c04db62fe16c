//! A call that is encoded once, however many clients it goes to.

use smallvec::SmallVec;

use crate::ue3::schema::{Class, Handle};
use crate::ue3::wire::{BitWriter, ChannelId, Member, WireFormat, write_argument};
use crate::world::{ActorId, WorldValue};

/// An actor travels as its channel, so each connection encodes an argument that holds one itself.
#[derive(Debug)]
struct OwnArgument {
    position: usize,
    value: WorldValue,
    /// The shared bits that follow it.
    tail: BitWriter,
}

/// It can be made on any actor of the class that it was encoded for.
#[derive(Debug)]
pub struct SharedCall {
    handle: Handle,
    /// The function's handle, and the arguments before the first that holds an actor.
    head: BitWriter,
    rest: SmallVec<[OwnArgument; 1]>,
    actors: SmallVec<[ActorId; 2]>,
}

impl SharedCall {
    /// The arguments are those of a call that [`crate::world::World::check_call`] would pass.
    pub fn new(class: &Class, handle: Handle, arguments: &[WorldValue], wire: &WireFormat) -> Self {
        let mut call = Self {
            handle,
            head: BitWriter::default(),
            rest: SmallVec::new(),
            actors: SmallVec::new(),
        };
        class.write_handle(handle, &mut call.head);
        for (position, parameter) in parameters(class, handle).iter().enumerate() {
            let value = arguments.get(position).unwrap_or(&WorldValue::Zero);
            let known = call.actors.len();
            value.for_each_actor(|actor| call.actors.push(actor));
            if call.actors.len() > known {
                call.rest.push(OwnArgument {
                    position,
                    value: value.clone(),
                    tail: BitWriter::default(),
                });
            } else {
                let bits = call.rest.last_mut().map_or(&mut call.head, |last| &mut last.tail);
                write_argument(parameter, &value.map_actors(|_| None), wire, bits);
            }
        }
        call
    }

    /// The actors among its arguments.
    pub(super) fn actors(&self) -> &[ActorId] {
        &self.actors
    }

    #[inline]
    pub(super) fn write(
        &self,
        class: &Class,
        channel_of: impl Fn(ActorId) -> Option<ChannelId>,
        wire: &WireFormat,
        out: &mut BitWriter,
    ) {
        out.append(&self.head);
        for OwnArgument { position, value, tail } in &self.rest {
            let parameter = &parameters(class, self.handle)[*position];
            write_argument(parameter, &value.map_actors(&channel_of), wire, out);
            out.append(tail);
        }
    }
}

fn parameters(class: &Class, handle: Handle) -> &[Member] {
    class.function_at(handle).map_or(&[], |function| &function.parameters)
}
