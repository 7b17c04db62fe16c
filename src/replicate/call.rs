//! A call on its way to a client.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{ActorId, Content, World};
use crate::ue3::schema::{Class, Field, Handle};
use crate::ue3::wire::{BitWriter, Reference, Value, WireFormat, write_argument};

#[derive(Clone, Debug)]
pub struct Call {
    pub actor: ActorId,
    pub handle: Handle,
    /// Those left off the end are zero.
    pub arguments: SmallVec<[Content; 4]>,
    /// Reliable calls arrive in order, across channels too. Of the others, a newer one to the
    /// same function replaces one that is still waiting.
    pub reliable: bool,
}

impl Call {
    /// The actor that is called, and those among the arguments.
    pub(super) fn actors(&self) -> impl Iterator<Item = ActorId> {
        let named = self.arguments.iter().filter_map(|argument| match argument {
            Content::Actor(actor) => Some(*actor),
            Content::Value(_) => None,
        });
        named.chain([self.actor])
    }

    pub(super) fn write(
        &self,
        world: &World,
        refer: impl Fn(ActorId) -> Reference,
        out: &mut BitWriter,
    ) {
        let Some(actor) = world.actor(self.actor) else { return };
        let values = self.arguments.iter().map(|argument| match argument {
            Content::Value(value) => Cow::Borrowed(value),
            Content::Actor(actor) => Cow::Owned(Value::Object(refer(*actor))),
        });
        write_call(&actor.shape.class, self.handle, values, &world.wire, out);
    }
}

/// Writes the handle and every parameter; those without a value are zero.
pub fn write_call(
    class: &Class,
    handle: Handle,
    mut values: impl Iterator<Item = impl std::borrow::Borrow<Value>>,
    wire: &WireFormat,
    out: &mut BitWriter,
) {
    let Some(Field::Function(function)) = class.field(handle) else { return };
    class.write_handle(handle, out);
    for parameter in &function.parameters {
        let value = values.next();
        write_argument(
            parameter,
            value.as_ref().map_or(&Value::Zero, |value| value.borrow()),
            wire,
            out,
        );
    }
}
