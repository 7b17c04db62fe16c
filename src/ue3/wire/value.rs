//! Values of every type that can travel.
//!
//! `A` is how an actor is identified: by its channel on the wire, and by its id in a world.

use super::primitives::{clamp_vector, round_rotator};
use super::{BitReader, BitWriter, ChannelId, Name, NoneReference, WireError, WireFormat};
use crate::base::IVec3;

/// A position in the package map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectIndex(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference<A = ChannelId> {
    None,
    Static(ObjectIndex),
    Actor(A),
}

impl Reference {
    const INDEX_BITS: u32 = 31;

    pub fn read(reader: &mut BitReader, wire: &WireFormat) -> Result<Self, WireError> {
        let reference = if reader.bit()? {
            Self::Actor(ChannelId(reader.bounded(wire.channels.into())? as u16))
        } else {
            Self::Static(ObjectIndex(reader.bits(Self::INDEX_BITS)?))
        };
        Ok(if reference == Self::none_in(wire) { Self::None } else { reference })
    }

    pub fn write(self, wire: &WireFormat, out: &mut BitWriter) {
        match self {
            Self::None => Self::none_in(wire).write(wire, out),
            Self::Static(index) => out.bits(index.0 << 1, 1 + Self::INDEX_BITS),
            Self::Actor(channel) => {
                out.bit(true);
                out.bounded(channel.0.into(), wire.channels.into());
            }
        }
    }

    fn none_in(wire: &WireFormat) -> Self {
        match wire.none_reference {
            NoneReference::ChannelZero => Self::Actor(ChannelId::CONTROL),
            NoneReference::IndexZero => Self::Static(ObjectIndex(0)),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value<A = ChannelId> {
    /// Zero, empty or none, whatever the type: what a clear presence bit stands for.
    #[default]
    Zero,
    Bool(bool),
    /// Also a byte, an enum's entry or an id.
    Int(i32),
    Float(f32),
    Double(f64),
    Text(String),
    Name(Name),
    Vector(IVec3),
    /// Pitch, yaw and roll.
    Rotator([u16; 3]),
    Object(Reference<A>),
    /// A struct's members or an array's elements. Those left off the end are zero.
    List(Vec<Self>),
}

impl<A: Copy> Value<A> {
    pub fn of_actor(actor: A) -> Self {
        Self::Object(Reference::Actor(actor))
    }

    pub fn is_zero(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::Name(name) => name.is_none(),
            Self::Vector(parts) => *parts == IVec3::ZERO,
            Self::Rotator(angles) => *angles == [0; 3],
            Self::Object(reference) => matches!(reference, Reference::None),
            Self::List(items) => items.iter().all(Self::is_zero),
            _ => self.number() == 0.0,
        }
    }

    /// Zero for a value that is no number. The next three getters are as lenient.
    pub fn number(&self) -> f64 {
        match *self {
            Self::Bool(set) => u8::from(set).into(),
            Self::Int(number) => number.into(),
            Self::Float(number) => number.into(),
            Self::Double(number) => number,
            _ => 0.0,
        }
    }

    pub fn vector(&self) -> IVec3 {
        if let Self::Vector(parts) = self { *parts } else { IVec3::ZERO }
    }

    pub fn rotator(&self) -> [u16; 3] {
        if let Self::Rotator(angles) = self { *angles } else { [0; 3] }
    }

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn item(&self, position: usize) -> &Self {
        if let Self::List(items) = self { items.get(position) } else { None }.unwrap_or(&Self::Zero)
    }

    /// Replaces a vector with a vector or a rotator with a rotator, as a receiver would hold it,
    /// and says whether that has changed it. Returns `None` for values of any other types.
    #[inline]
    pub fn replace_motion(&mut self, new: &Self, wire: &WireFormat) -> Option<bool> {
        fn replace<T: Copy + PartialEq>(old: &mut T, new: T) -> Option<bool> {
            Some(std::mem::replace(old, new) != new)
        }
        match (self, new) {
            (Self::Vector(old), Self::Vector(new)) => replace(old, clamp_vector(*new, wire)),
            (Self::Rotator(old), Self::Rotator(new)) => replace(old, round_rotator(*new, wire)),
            _ => None,
        }
    }

    /// Visits every reference, those inside structs and arrays too.
    pub fn for_each_reference(&self, visit: &mut impl FnMut(Reference<A>)) {
        match self {
            Self::Object(reference) => visit(*reference),
            Self::List(items) => items.iter().for_each(|item| item.for_each_reference(visit)),
            _ => {}
        }
    }

    pub fn for_each_actor(&self, mut visit: impl FnMut(A)) {
        self.for_each_reference(&mut |reference| {
            if let Reference::Actor(actor) = reference {
                visit(actor);
            }
        });
    }

    pub fn any_actor(&self, mut test: impl FnMut(A) -> bool) -> bool {
        let mut found = false;
        self.for_each_actor(|actor| found = found || test(actor));
        found
    }

    /// A copy in which `convert` has replaced every reference.
    #[inline]
    pub fn map_references<B>(&self, convert: &impl Fn(Reference<A>) -> Reference<B>) -> Value<B> {
        match self {
            Self::Zero => Value::Zero,
            Self::Bool(set) => Value::Bool(*set),
            Self::Int(number) => Value::Int(*number),
            Self::Float(number) => Value::Float(*number),
            Self::Double(number) => Value::Double(*number),
            Self::Text(text) => Value::Text(text.clone()),
            Self::Name(name) => Value::Name(name.clone()),
            Self::Vector(parts) => Value::Vector(*parts),
            Self::Rotator(angles) => Value::Rotator(*angles),
            Self::Object(reference) => Value::Object(convert(*reference)),
            Self::List(items) => {
                Value::List(items.iter().map(|item| item.map_references(convert)).collect())
            }
        }
    }

    /// A copy that identifies actors in another way. Those that `convert` lacks become none.
    #[inline]
    pub fn map_actors<B>(&self, convert: impl Fn(A) -> Option<B>) -> Value<B> {
        self.map_references(&|reference| match reference {
            Reference::None => Reference::None,
            Reference::Static(index) => Reference::Static(index),
            Reference::Actor(actor) => convert(actor).map_or(Reference::None, Reference::Actor),
        })
    }
}
