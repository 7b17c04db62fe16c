//! An actor channel's payload, read and written: an opening, then fields up to the last bit.

use std::borrow::Borrow;
use std::sync::Arc;

use super::{Class, Field, Handle, PackageMap};
use crate::base::IVec3;
use crate::ue3::wire::{
    BitReader, BitWriter, Coding, ObjectIndex, Reference, Value, WireError, WireFormat,
    read_argument, write_argument,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FieldError {
    #[error("handle {0} is out of range")]
    NoSuchHandle(u32),
    #[error(transparent)]
    Wire(#[from] WireError),
}

/// The start of the bunch that opens a channel.
#[derive(Clone, Debug)]
pub struct Opening {
    pub reference: Reference,
    /// `None` if the reference does not resolve. All that follows it is then unknown.
    pub class: Option<Arc<Class>>,
    /// `None` also for an actor that is placed in the map: the client knows where it stands.
    pub location: Option<IVec3>,
    pub rotation: Option<Value>,
}

impl Opening {
    pub fn read(
        reader: &mut BitReader,
        map: Option<&PackageMap>,
        wire: &WireFormat,
    ) -> Result<Self, WireError> {
        let reference = Reference::read(reader, wire)?;
        let (class, is_placed) = match (reference, map) {
            (Reference::Static(index), Some(map)) => {
                (map.class_opened_by(index), map.placed_actor(index).is_some())
            }
            _ => (None, false),
        };
        if is_placed || class.is_none() {
            return Ok(Self { reference, class, location: None, rotation: None });
        }
        let location = Some(Coding::Vector.read(reader, wire)?.vector());
        let has_rotation = class.as_ref().is_some_and(|class| class.opens_with_rotation);
        let rotation = has_rotation.then(|| Coding::Rotator.read(reader, wire)).transpose()?;
        Ok(Self { reference, class, location, rotation })
    }

    pub fn write(
        index: ObjectIndex,
        location: Option<IVec3>,
        rotation: Option<[u16; 3]>,
        wire: &WireFormat,
        out: &mut BitWriter,
    ) {
        Reference::Static(index).write(wire, out);
        if let Some(location) = location {
            Coding::Vector.write(&Value::Vector(location), wire, out);
        }
        if let Some(angles) = rotation {
            Coding::Rotator.write(&Value::Rotator(angles), wire, out);
        }
    }
}

#[inline]
pub fn read_handle<'a>(
    class: &'a Class,
    reader: &mut BitReader,
) -> Result<(Handle, &'a Field), FieldError> {
    let number = reader.bounded(class.handle_bound)?;
    let field = class.fields.get(number as usize).ok_or(FieldError::NoSuchHandle(number))?;
    Ok((Handle(number as u16), field))
}

/// Reads what follows the handle. Replaces `values` with a call's arguments or a property's one
/// value. Returns the element index, if the property is a fixed array.
#[inline]
pub fn read_body(
    field: &Field,
    reader: &mut BitReader,
    wire: &WireFormat,
    values: &mut Vec<Value>,
) -> Result<Option<u16>, WireError> {
    values.clear();
    match field {
        Field::Function(function) => {
            for parameter in &function.parameters {
                values.push(read_argument(parameter, reader, wire)?);
            }
            Ok(None)
        }
        Field::Property(property) => {
            let element =
                (property.count > 1).then(|| reader.bits(wire.element_bits.into())).transpose()?;
            values.push(property.coding.read(reader, wire)?);
            Ok(element.map(|element| element as u16))
        }
    }
}

/// Writes the handle and one value, which for a fixed array is one element.
#[inline]
pub fn write_property(
    class: &Class,
    handle: Handle,
    element: u16,
    value: &Value,
    wire: &WireFormat,
    out: &mut BitWriter,
) {
    let Some(property) = class.property_at(handle) else { return };
    class.write_handle(handle, out);
    if property.count > 1 {
        out.bits(element.into(), wire.element_bits.into());
    }
    property.coding.write(value, wire, out);
}

/// Writes the handle and every parameter; those without a value are zero.
#[inline]
pub fn write_call(
    class: &Class,
    handle: Handle,
    mut values: impl Iterator<Item = impl Borrow<Value>>,
    wire: &WireFormat,
    out: &mut BitWriter,
) {
    let Some(function) = class.function_at(handle) else { return };
    class.write_handle(handle, out);
    for parameter in &function.parameters {
        let value = values.next();
        write_argument(parameter, value.as_ref().map_or(&Value::Zero, Borrow::borrow), wire, out);
    }
}
