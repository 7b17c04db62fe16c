//! Reads an actor channel's payload: an opening, then fields up to the last bit.

use std::sync::Arc;

use crate::ue3::schema::{Class, Field, Handle, PackageMap};
use crate::ue3::wire::{
    BitReader, Coding, Reference, Value, WireError, WireFormat, read_arguments,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FieldError {
    #[error("handle {0} is out of range")]
    NoSuchHandle(u32),
    #[error(transparent)]
    Wire(#[from] WireError),
}

#[derive(Clone, Debug)]
pub struct Opening {
    pub reference: Reference,
    /// Nothing if the reference does not resolve. What follows the location is then unknown.
    pub class: Option<Arc<Class>>,
    pub location: crate::base::IVec3,
    pub rotation: Option<Value>,
}

impl Opening {
    pub fn read(
        reader: &mut BitReader,
        map: Option<&PackageMap>,
        wire: &WireFormat,
    ) -> Result<Self, WireError> {
        let reference = Reference::read(reader, wire)?;
        let class = match (reference, map) {
            (Reference::Static(index), Some(map)) => map.class_opened_by(index),
            _ => None,
        };
        let location = Coding::Vector.read(reader, wire)?.vector();
        let turned = class.as_ref().is_some_and(|class| class.opens_with_rotation);
        let rotation = turned.then(|| Coding::Rotator.read(reader, wire)).transpose()?;
        Ok(Self { reference, class, location, rotation })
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

/// Replaces `values` with a call's arguments or a property's one value. Returns the element
/// index, if the property is a fixed array.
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
            read_arguments(&function.parameters, reader, wire, values).map(|()| None)
        }
        Field::Property(property) => {
            let element =
                (property.count > 1).then(|| reader.bits(wire.element_bits.into())).transpose()?;
            values.push(property.coding.read(reader, wire)?);
            Ok(element.map(|element| element as u16))
        }
    }
}
