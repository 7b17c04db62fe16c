//! How a value of each type is read and written.

use std::fmt;
use std::sync::Arc;

use super::primitives::{
    clamp_vector, read_rotator, read_vector, round_rotator, write_rotator, write_vector,
};
use super::{
    ArrayPresence, BitReader, BitWriter, Name, NameForm, Reference, Value, WireError, WireFormat,
    read_text, write_text,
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
    Name,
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

    /// Visits each object reference in `value`, with the class that it must be of.
    pub fn for_each_object<A>(
        &self,
        value: &mut Value<A>,
        visit: &mut impl FnMut(&str, &mut Reference<A>),
    ) {
        match (self, value) {
            (Self::Object(class), Value::Object(reference)) => visit(class, reference),
            (Self::Struct(of), Value::List(values)) => {
                for (member, value) in of.members.iter().zip(values) {
                    member.for_each_object(value, visit);
                }
            }
            _ => {}
        }
    }

    pub fn is_number(&self) -> bool {
        use Coding::*;
        matches!(self, Bool | Byte | Int | Id | Float | Double | Enum(_))
    }

    /// `value` as a receiver would hold it, or `None` if it is of another type.
    /// Any number suits any numeric type.
    #[inline]
    pub fn convert<A: Copy>(&self, value: &Value<A>, wire: &WireFormat) -> Option<Value<A>> {
        use Value::*;
        let is_number = matches!(value, Zero | Bool(_) | Int(_) | Float(_) | Double(_));
        let low_bits =
            |count: u32| Int(value.number() as i32 & (u32::MAX.unbounded_shr(32 - count)) as i32);
        Some(match (self, value) {
            (Self::Bool, _) if is_number => Bool(!value.is_zero()),
            (Self::Byte, _) if is_number => Int((value.number() as u8).into()),
            (Self::Int, _) if is_number => low_bits(32),
            (Self::Id, _) if is_number => low_bits(wire.id_bits.into()),
            (Self::Enum(of), _) if is_number => low_bits(of.width()),
            (Self::Float, _) if is_number => Float(value.number() as f32),
            (Self::Double, _) if is_number => Double(value.number()),
            (Self::Text, Zero | Text(_)) => Text(value.text().into()),
            (Self::Name, Zero) => Name(self::Name::None),
            (Self::Name, Name(self::Name::BuiltIn(index)))
                if *index >= wire.built_in_names.into() || wire.names == NameForm::Unflagged =>
            {
                return None;
            }
            (Self::Vector, Zero | Vector(_)) => Vector(clamp_vector(value.vector(), wire)),
            (Self::Rotator, Zero | Rotator(_)) => Rotator(round_rotator(value.rotator(), wire)),
            (Self::Object(_) | Self::Class(_), Zero) => Object(Reference::None),
            (Self::Class(_), Object(Reference::Actor(_))) => return None,
            (Self::Name, Name(_)) | (Self::Object(_) | Self::Class(_), Object(_)) => value.clone(),
            (Self::Struct(of), Zero | List(_)) => {
                let members = of.members.iter().enumerate();
                let members = members.map(|(at, member)| member.convert(value.item(at), wire));
                List(members.collect::<Option<_>>()?)
            }
            (Self::DynamicArray | Self::Unknown(_), Zero) => Zero,
            _ => return None,
        })
    }

    #[inline]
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
            Self::Name => Value::Name(Name::read(reader, wire)?),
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
            Self::Name => match value {
                Value::Name(name) => name.write(wire, out),
                _ => Name::None.write(wire, out),
            },
            Self::Vector => write_vector(value.vector(), wire, out),
            Self::Rotator => write_rotator(value.rotator(), wire, out),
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
    /// As [`Coding::for_each_object`], for all the elements.
    pub fn for_each_object<A>(
        &self,
        value: &mut Value<A>,
        visit: &mut impl FnMut(&str, &mut Reference<A>),
    ) {
        match value {
            Value::List(items) if self.count > 1 => {
                items.iter_mut().for_each(|it| self.coding.for_each_object(it, visit))
            }
            _ => self.coding.for_each_object(value, visit),
        }
    }

    /// As [`Coding::convert`], for all the elements.
    pub fn convert<A: Copy>(&self, value: &Value<A>, wire: &WireFormat) -> Option<Value<A>> {
        match value {
            _ if self.count == 1 => self.coding.convert(value, wire),
            Value::List(items) if items.len() > self.count.into() => None,
            Value::Zero | Value::List(_) => {
                let elements =
                    (0..self.count).map(|at| self.coding.convert(value.item(at.into()), wire));
                elements.collect::<Option<_>>().map(Value::List)
            }
            _ => None,
        }
    }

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

#[inline]
pub fn read_argument(
    parameter: &Member,
    reader: &mut BitReader,
    wire: &WireFormat,
) -> Result<Value, WireError> {
    let (once, each) = parameter.presence_bits(wire);
    if once && !reader.bit()? {
        return Ok(Value::Zero);
    }
    parameter.read_each(|| {
        if each && !reader.bit()? { Ok(Value::Zero) } else { parameter.coding.read(reader, wire) }
    })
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
