//! Values as they travel, and the engine's odd codings for some of them.

use super::{BitReader, BitWriter, ChannelId, NoneReference, WireError, WireFormat};
use crate::base::IVec3;

/// A place in the package map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectIndex(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    None,
    Static(ObjectIndex),
    Actor(ChannelId),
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
pub enum Value {
    /// Zero, empty or none, whatever the type: what a clear presence bit stands for.
    #[default]
    Zero,
    Bool(bool),
    /// Also a byte, an enum's entry or an id.
    Int(i32),
    Float(f32),
    Double(f64),
    Text(String),
    Vector(IVec3),
    /// Pitch, yaw and roll.
    Rotator([u16; 3]),
    Object(Reference),
    /// A struct's members or an array's elements. Those left off the end are zero.
    List(Vec<Value>),
}

impl Value {
    pub fn is_zero(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::Vector(parts) => *parts == IVec3::ZERO,
            Self::Rotator(angles) => *angles == [0; 3],
            Self::Object(reference) => *reference == Reference::None,
            Self::List(items) => items.iter().all(Self::is_zero),
            _ => self.number() == 0.0,
        }
    }

    /// Zero for what is no number.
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

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn item(&self, position: usize) -> &Self {
        if let Self::List(items) = self { items.get(position) } else { None }.unwrap_or(&Self::Zero)
    }
}

/// A count that includes a closing zero, then Latin-1 bytes, or UTF-16 units if it is negative.
pub fn read_text(reader: &mut BitReader) -> Result<String, WireError> {
    let count = reader.bits(32)? as i32;
    let width = if count < 0 { 16 } else { 8 };
    let mut body = reader.take((count.unsigned_abs() as usize).saturating_mul(width))?;
    let units = std::iter::from_fn(|| body.bits(width as u32).ok());
    let mut units: Vec<u16> = units.map(|unit| unit as u16).collect();
    match units.pop() {
        None | Some(0) => Ok(String::from_utf16_lossy(&units)),
        Some(_) => Err(WireError::Unterminated),
    }
}

pub fn write_text(text: &str, wire: &WireFormat, out: &mut BitWriter) {
    if text.is_empty() {
        out.bits(0, 32);
    } else if wire.wide_strings && text.chars().any(|letter| letter > 'ÿ') {
        out.bits((text.encode_utf16().count() as u32 + 1).wrapping_neg(), 32);
        text.encode_utf16().chain([0]).for_each(|unit| out.bits(unit.into(), 16));
    } else {
        out.bits(text.chars().count() as u32 + 1, 32);
        let bytes = text.chars().map(|letter| u8::try_from(letter).unwrap_or(b'?'));
        bytes.chain([0]).for_each(|byte| out.bits(byte.into(), 8));
    }
}

/// A size k, then each part in k + 2 bits, offset so that none is negative.
pub(super) fn read_vector(reader: &mut BitReader, wire: &WireFormat) -> Result<IVec3, WireError> {
    let size = reader.bounded(wire.vector_bound.into())?;
    let mut part = || Ok(reader.bits(size + 2)? as i32 - (2 << size));
    Ok(IVec3::new(part()?, part()?, part()?))
}

pub(super) fn write_vector(vector: IVec3, wire: &WireFormat, out: &mut BitWriter) {
    let limit = (1 << wire.vector_bound) - 1;
    let parts = vector.to_array().map(|part| part.clamp(-limit, limit));
    let size = parts.iter().fold(1, |bits, part| bits | part.unsigned_abs()).ilog2();
    out.bounded(size, wire.vector_bound.into());
    for part in parts {
        out.bits((part + (2 << size)) as u32, size + 2);
    }
}

pub(super) fn read_rotator(
    reader: &mut BitReader,
    wire: &WireFormat,
) -> Result<[u16; 3], WireError> {
    let width = u32::from(wire.angle_bits);
    let mut angle =
        || Ok(if reader.bit()? { reader.bits(width)? << (16 - width) } else { 0 } as u16);
    Ok([angle()?, angle()?, angle()?])
}

pub(super) fn write_rotator(angles: [u16; 3], wire: &WireFormat, out: &mut BitWriter) {
    let width = u32::from(wire.angle_bits);
    for top in angles.map(|angle| u32::from(angle) >> (16 - width)) {
        if top == 0 { out.bit(false) } else { out.bits(1 | top << 1, 1 + width) }
    }
}
