//! The engine's own codings for strings, vectors and rotators.

use super::{BitReader, BitWriter, WireError, WireFormat};
use crate::base::IVec3;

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

#[inline]
pub(super) fn clamp_vector(vector: IVec3, wire: &WireFormat) -> IVec3 {
    let limit = IVec3::splat((1 << wire.vector_bound) - 1);
    vector.clamp(-limit, limit)
}

pub(super) fn write_vector(vector: IVec3, wire: &WireFormat, out: &mut BitWriter) {
    let parts = clamp_vector(vector, wire).to_array();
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

#[inline]
pub(super) fn round_rotator(angles: [u16; 3], wire: &WireFormat) -> [u16; 3] {
    angles.map(|angle| angle & u16::MAX << (16 - wire.angle_bits))
}

pub(super) fn write_rotator(angles: [u16; 3], wire: &WireFormat, out: &mut BitWriter) {
    let width = u32::from(wire.angle_bits);
    for top in angles.map(|angle| u32::from(angle) >> (16 - width)) {
        if top == 0 { out.bit(false) } else { out.bits(1 | top << 1, 1 + width) }
    }
}
