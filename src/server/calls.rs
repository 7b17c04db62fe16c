//! Reads one field of a client's bunch, which may only ever be a call to the server.

use crate::replicate::{FieldError, read_body, read_handle};
use crate::ue3::schema::{Class, Direction, Field, Handle};
use crate::ue3::wire::{BitReader, Value, WireError, WireFormat};

/// Why the rest of a bunch is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RpcError {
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
    wire: &WireFormat,
    arguments: &mut Vec<Value>,
) -> Result<Handle, RpcError> {
    let (handle, field) = read_handle(class, reader).map_err(|error| match error {
        FieldError::NoSuchHandle(number) => RpcError::WrongHandle(number),
        FieldError::Wire(_) => RpcError::Garbled(None),
    })?;
    if !matches!(field, Field::Function(function) if function.to != Direction::Client) {
        return Err(RpcError::WrongHandle(handle.0.into()));
    }
    match read_body(field, reader, wire, arguments) {
        Ok(_) => Ok(handle),
        Err(WireError::UnknownCoding) => Err(RpcError::UnknownCoding),
        Err(_) => Err(RpcError::Garbled(Some(handle))),
    }
}
