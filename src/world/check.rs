//! Whether a value suits its field and fits a bunch. Nothing that fails here is ever queued.

use super::WorldValue;
use crate::ue3::schema::{Class, Handle, write_call, write_property};
use crate::ue3::wire::{
    BitWriter, ChannelId, Coding, NoneReference, ObjectIndex, Reference, Value, WireFormat,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ValueError {
    #[error("the actor is gone")]
    Gone,
    #[error("the class has no such field")]
    NoSuchField,
    #[error("the value does not fit its type, {0}")]
    WrongType(String),
    #[error("a reference to a {wanted} cannot hold a {found}")]
    WrongClass { wanted: String, found: String },
    #[error("element {element} is past the last that can be sent, {last}")]
    NoSuchElement { element: u16, last: u16 },
    #[error("it is too large for one bunch: {bits} bits, where {limit} fit")]
    TooLarge { bits: usize, limit: usize },
}

/// Returns `value` as a client will hold it.
#[inline]
pub fn check_property(
    class: &Class,
    handle: Handle,
    element: u16,
    value: &WorldValue,
    wire: &WireFormat,
) -> Result<WorldValue, ValueError> {
    let member = class.property_at(handle).ok_or(ValueError::NoSuchField)?;
    let last = (member.count - 1).min(u16::MAX >> (16 - wire.element_bits));
    if element > last {
        return Err(ValueError::NoSuchElement { element, last });
    }
    let converted = member.coding.convert(value, wire).filter(|_| member.coding.can_be_sent());
    let value = converted.ok_or_else(|| ValueError::WrongType(member.coding.to_string()))?;
    if matches!(member.coding, Coding::Text | Coding::Name | Coding::Struct(_)) {
        check_size(wire, |out| {
            write_property(class, handle, element, &widest(&value, wire), wire, out)
        })?;
    }
    Ok(value)
}

/// As [`check_property`] for a whole property. Returns its one value, or a fixed array's elements.
pub fn check_elements(
    class: &Class,
    handle: Handle,
    value: &WorldValue,
    wire: &WireFormat,
) -> Result<Vec<WorldValue>, ValueError> {
    let elements = match value {
        Value::List(elements) if class.property_at(handle).is_some_and(|it| it.count > 1) => {
            elements
        }
        single => std::slice::from_ref(single),
    };
    (0..)
        .zip(elements)
        .map(|(element, value)| check_property(class, handle, element, value, wire))
        .collect()
}

pub fn check_call_size(
    class: &Class,
    handle: Handle,
    arguments: &[WorldValue],
    wire: &WireFormat,
) -> Result<(), ValueError> {
    let arguments = arguments.iter().map(|argument| widest(argument, wire));
    check_size(wire, |out| write_call(class, handle, arguments, wire, out))
}

fn check_size(wire: &WireFormat, write: impl FnOnce(&mut BitWriter)) -> Result<(), ValueError> {
    let mut out = BitWriter::default();
    write(&mut out);
    let (bits, limit) = (out.len(), wire.max_payload_bits());
    if bits <= limit { Ok(()) } else { Err(ValueError::TooLarge { bits, limit }) }
}

/// With each actor in the widest form that it can take on any connection: a channel, or none.
fn widest(value: &WorldValue, wire: &WireFormat) -> Value {
    value.map_references(&|reference| match (reference, wire.none_reference) {
        (Reference::None, _) => Reference::None,
        // No bounded integer is wider than zero.
        (Reference::Actor(_), NoneReference::ChannelZero) => Reference::Actor(ChannelId(0)),
        _ => Reference::Static(ObjectIndex(1)),
    })
}
