//! Reads one field of a client's bunch, which may only ever be a call to the server.

use crate::replicate::{FieldError, read_body, read_handle};
use crate::schema::{Class, Direction, Field, Handle};
use crate::wire::{BitReader, Dialect, Value, WireError};

/// Why the rest of a bunch is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// Out of range, a property, or a function that only the server calls.
    WrongHandle(u32),
    /// The bits do not make a whole field; nothing if even the handle is cut short.
    Garbled(Option<Handle>),
    /// An honest call with a name in it, say.
    UnknownCoding,
}

#[inline]
pub fn read_client_call(
    class: &Class,
    reader: &mut BitReader,
    dialect: &Dialect,
    arguments: &mut Vec<Value>,
) -> Result<Handle, Trouble> {
    let (handle, field) = read_handle(class, reader).map_err(|error| match error {
        FieldError::NoSuchHandle(number) => Trouble::WrongHandle(number),
        FieldError::Wire(_) => Trouble::Garbled(None),
    })?;
    if !matches!(field, Field::Function(function) if function.to != Direction::Client) {
        return Err(Trouble::WrongHandle(handle.0.into()));
    }
    match read_body(field, reader, dialect, arguments) {
        Ok(_) => Ok(handle),
        Err(WireError::UnknownCoding) => Err(Trouble::UnknownCoding),
        Err(_) => Err(Trouble::Garbled(Some(handle))),
    }
}
