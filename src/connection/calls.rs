//! Reads one field of a client's bunch, which may only ever be a call to the server.

use crate::ue3::schema::{Class, Direction, FieldError, Handle, read_body, read_handle};
use crate::ue3::wire::{BitReader, Coding, Value, WireError, WireFormat};

/// Why the rest of a bunch is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RpcError {
    /// Out of range, a property, or a function that only the server calls.
    WrongHandle(u32),
    /// The bits do not make a whole field; `None` if even the handle is cut short.
    Garbled(Option<Handle>),
    /// It has a parameter whose coding is unknown or unconfirmed, so it may well be an honest call.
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
    let Some(function) = class.function_at(handle).filter(|it| it.to != Direction::Client) else {
        return Err(RpcError::WrongHandle(handle.0.into()));
    };
    let has_name =
        || function.parameters.iter().any(|it| it.coding.contains(&|part| *part == Coding::Name));
    match read_body(field, reader, wire, arguments) {
        Ok(_) => Ok(handle),
        Err(WireError::UnknownCoding) => Err(RpcError::UnknownCoding),
        Err(_) if has_name() => Err(RpcError::UnknownCoding),
        Err(_) => Err(RpcError::Garbled(Some(handle))),
    }
}
