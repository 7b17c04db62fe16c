//! How a value of each type is read and written.

use std::fmt;
use std::sync::Arc;

use super::value::{read_rotator, read_vector, write_rotator, write_vector};
use super::{
    ArrayPresence, BitReader, BitWriter, Reference, Value, WireError, WireFormat, read_text,
    write_text,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Coding {
    Bool,
    Byte,
    Int,
    /// An avatar, team, group or guild id.
    Id,
    Float,
    Double,
    Text,
    Vector,
    Rotator,
    /// A reference to an object of the named class.
    Object(Arc<str>),
    /// A reference to the named class or one below it.
    Class(Arc<str>),
    Enum(Arc<EnumType>),
    Struct(Arc<StructType>),
    /// Takes no bits: its contents are never replicated.
    DynamicArray,
    /// A type, by name, whose bits nobody knows.
    Unknown(Arc<str>),
}

#[derive(Debug, PartialEq)]
pub struct EnumType {
    pub name: String,
    /// Without the closing `_MAX`.
    pub entries: Vec<String>,
}

impl EnumType {
    fn width(&self) -> u32 {
        self.entries.len().next_power_of_two().ilog2().min(8)
    }
}

#[derive(Debug, PartialEq)]
pub struct StructType {
    pub name: String,
    pub members: Vec<Member>,
}

impl Coding {
    /// Whether this or anything inside it passes `test`.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || matches!(self, Self::Struct(of) if of.members.iter().any(|m| m.coding.contains(test)))
    }

    pub fn can_be_sent(&self) -> bool {
        *self != Self::DynamicArray && !self.contains(&|part| matches!(part, Self::Unknown(_)))
    }

    pub fn is_number(&self) -> bool {
        use Coding::*;
        matches!(self, Bool | Byte | Int | Id | Float | Double | Enum(_))
    }

    pub fn read(&self, reader: &mut BitReader, wire: &WireFormat) -> Result<Value, WireError> {
        Ok(match self {
            Self::Bool => Value::Bool(reader.bit()?),
            Self::Byte => Value::Int(reader.bits(8)? as i32),
            Self::Int => Value::Int(reader.bits(32)? as i32),
            Self::Id => Value::Int(reader.bits(wire.id_bits.into())? as i32),
            Self::Enum(of) => Value::Int(reader.bits(of.width())? as i32),
            Self::Float => Value::Float(f32::from_bits(reader.bits(32)?)),
            Self::Double => {
                let (low, high) = (reader.bits(32)?, reader.bits(32)?);
                Value::Double(f64::from_bits(u64::from(high) << 32 | u64::from(low)))
            }
            Self::Text => Value::Text(read_text(reader)?),
            Self::Vector => Value::Vector(read_vector(reader, wire)?),
            Self::Rotator => Value::Rotator(read_rotator(reader, wire)?),
            Self::Object(_) | Self::Class(_) => Value::Object(Reference::read(reader, wire)?),
            Self::Struct(of) => {
                let members = of.members.iter().map(|member| member.read(reader, wire));
                Value::List(members.collect::<Result<_, _>>()?)
            }
            Self::DynamicArray => Value::Zero,
            Self::Unknown(_) => return Err(WireError::UnknownCoding),
        })
    }

    /// Any number suits any numeric type. A value of another shape is written as zero.
    pub fn write(&self, value: &Value, wire: &WireFormat, out: &mut BitWriter) {
        match self {
            Self::Bool => out.bit(!value.is_zero()),
            Self::Byte => out.bits((value.number() as u8).into(), 8),
            Self::Int => out.bits(value.number() as i32 as u32, 32),
            Self::Id => out.bits(value.number() as i32 as u32, wire.id_bits.into()),
            Self::Enum(of) => out.bits(value.number() as u32, of.width()),
            Self::Float => out.bits((value.number() as f32).to_bits(), 32),
            Self::Double => {
                let bits = value.number().to_bits();
                out.bits(bits as u32, 32);
                out.bits((bits >> 32) as u32, 32);
            }
            Self::Text => write_text(value.text(), wire, out),
            Self::Vector => write_vector(value.vector(), wire, out),
            Self::Rotator => {
                let angles = if let Value::Rotator(angles) = value { *angles } else { [0; 3] };
                write_rotator(angles, wire, out);
            }
            Self::Object(_) | Self::Class(_) => match value {
                Value::Object(reference) => reference.write(wire, out),
                _ => Reference::None.write(wire, out),
            },
            Self::Struct(of) => {
                for (position, member) in of.members.iter().enumerate() {
                    member.write(value.item(position), wire, out);
                }
            }
            Self::DynamicArray | Self::Unknown(_) => {}
        }
    }
}

impl fmt::Display for Coding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text => out.write_str("string"),
            Self::Object(class) => write!(out, "object<{class}>"),
            Self::Class(class) => write!(out, "class<{class}>"),
            Self::Enum(of) => write!(out, "enum {} {{{}}}", of.name, of.entries.join(", ")),
            Self::Struct(of) => {
                write!(out, "struct {} {{{}}}", of.name, crate::base::text::list(&of.members))
            }
            Self::DynamicArray => out.write_str("dynamic array"),
            Self::Unknown(name) => write!(out, "{name} (no known coding)"),
            plain => out.write_str(&format!("{plain:?}").to_lowercase()),
        }
    }
}

/// A property, a struct's member or a parameter: a fixed array if `count` is more than one.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub coding: Coding,
    pub count: u16,
}

impl Member {
    fn read(&self, reader: &mut BitReader, wire: &WireFormat) -> Result<Value, WireError> {
        self.read_each(|| self.coding.read(reader, wire))
    }

    fn write(&self, value: &Value, wire: &WireFormat, out: &mut BitWriter) {
        self.write_each(value, |element| self.coding.write(element, wire, out));
    }

    #[inline]
    fn read_each(
        &self,
        mut read: impl FnMut() -> Result<Value, WireError>,
    ) -> Result<Value, WireError> {
        if self.count == 1 {
            return read();
        }
        (0..self.count).map(|_| read()).collect::<Result<_, _>>().map(Value::List)
    }

    fn write_each(&self, value: &Value, mut write: impl FnMut(&Value)) {
        if self.count == 1 {
            return write(value);
        }
        (0..self.count).for_each(|element| write(value.item(element.into())));
    }

    /// Whether one presence bit stands before the parameter, and whether one before each element.
    fn presence_bits(&self, wire: &WireFormat) -> (bool, bool) {
        let flagged = !matches!(self.coding, Coding::Bool);
        let once = wire.array_presence == ArrayPresence::Once;
        (flagged && once, flagged && !once)
    }
}

impl fmt::Display for Member {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            1 => write!(out, "{}: {}", self.name, self.coding),
            count => write!(out, "{}[{count}]: {}", self.name, self.coding),
        }
    }
}

/// Reads a call's arguments onto the end of `values`.
pub fn read_arguments(
    parameters: &[Member],
    reader: &mut BitReader,
    wire: &WireFormat,
    values: &mut Vec<Value>,
) -> Result<(), WireError> {
    for parameter in parameters {
        let (once, each) = parameter.presence_bits(wire);
        if once && !reader.bit()? {
            values.push(Value::Zero);
            continue;
        }
        values.push(parameter.read_each(|| {
            if each && !reader.bit()? {
                Ok(Value::Zero)
            } else {
                parameter.coding.read(reader, wire)
            }
        })?);
    }
    Ok(())
}

pub fn write_argument(parameter: &Member, value: &Value, wire: &WireFormat, out: &mut BitWriter) {
    let (once, each) = parameter.presence_bits(wire);
    let announce = |flagged: bool, value: &Value, out: &mut BitWriter| {
        let present = !value.is_zero() && parameter.coding.can_be_sent();
        if flagged {
            out.bit(present);
        }
        present || !flagged
    };
    if announce(once, value, out) {
        parameter.write_each(value, |element| {
            if announce(each, element, out) {
                parameter.coding.write(element, wire, out);
            }
        });
    }
}
