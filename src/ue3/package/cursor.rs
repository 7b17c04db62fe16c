//! Little-endian primitives, with every length checked before anything is allocated for it.

use std::ops::Range;

use byteorder::{ByteOrder, LittleEndian};

use super::error::{Fault, Located};
use crate::base::Vec3;

#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    offset: usize,
}

impl<'a> Cursor<'a> {
    /// The part of `range` that `image` has; reading past it reports the missing bytes.
    pub fn new(image: &'a [u8], range: Range<usize>) -> Self {
        let rest = image.get(range.start..range.end.min(image.len())).unwrap_or_default();
        Self { rest, offset: range.start }
    }

    pub fn from(image: &'a [u8], offset: usize) -> Self {
        Self::new(image, offset..image.len())
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Located> {
        let Some((taken, rest)) = self.rest.split_at_checked(count) else {
            return Err(Fault::Missing(count - self.rest.len()).at(self.offset));
        };
        (self.rest, self.offset) = (rest, self.offset + count);
        Ok(taken)
    }

    pub fn skip(&mut self, count: usize) -> Result<(), Located> {
        self.bytes(count).map(drop)
    }

    /// A cursor over just the next `count` bytes.
    pub fn split(&mut self, count: usize) -> Result<Self, Located> {
        let offset = self.offset;
        Ok(Self { rest: self.bytes(count)?, offset })
    }

    pub fn u8(&mut self) -> Result<u8, Located> {
        self.bytes(1).map(|bytes| bytes[0])
    }

    /// Latin-1 or UTF-16 text, by `width`, up to and including a zero.
    pub fn terminated(&mut self, width: usize) -> Result<String, Located> {
        let length = self
            .rest
            .chunks_exact(width)
            .take_while(|unit| unit.iter().any(|&byte| byte != 0))
            .count();
        Ok(decode(self.bytes((length + 1) * width)?, width))
    }

    pub fn u16(&mut self) -> Result<u16, Located> {
        self.bytes(2).map(LittleEndian::read_u16)
    }

    pub fn u32(&mut self) -> Result<u32, Located> {
        self.bytes(4).map(LittleEndian::read_u32)
    }

    pub fn i32(&mut self) -> Result<i32, Located> {
        self.bytes(4).map(LittleEndian::read_i32)
    }

    pub fn u64(&mut self) -> Result<u64, Located> {
        self.bytes(8).map(LittleEndian::read_u64)
    }

    pub fn f32(&mut self) -> Result<f32, Located> {
        self.bytes(4).map(LittleEndian::read_f32)
    }

    pub fn vector(&mut self) -> Result<Vec3, Located> {
        Ok(Vec3::new(self.f32()?, self.f32()?, self.f32()?))
    }

    /// A number from 0 to `most`.
    pub fn up_to(&mut self, most: usize, what: &'static str) -> Result<usize, Located> {
        let (offset, value) = (self.offset, self.i32()?);
        let checked = usize::try_from(value).ok().filter(|&value| value <= most);
        checked.ok_or_else(|| Fault::OutOfRange { what, value: value.into() }.at(offset))
    }

    /// A size or an offset.
    pub fn size(&mut self, what: &'static str) -> Result<usize, Located> {
        self.up_to(i32::MAX as usize, what)
    }

    /// The count of an array whose elements take at least `element_bytes`.
    pub fn count(&mut self, element_bytes: usize) -> Result<usize, Located> {
        self.up_to(self.rest.len().saturating_sub(4) / element_bytes, "an array's count")
    }

    pub fn skip_array(&mut self, element_bytes: usize) -> Result<(), Located> {
        let count = self.count(element_bytes)?;
        self.skip(count * element_bytes)
    }

    pub fn string(&mut self) -> Result<String, Located> {
        let count = self.i32()?;
        let width = if count < 0 { 2 } else { 1 };
        let bytes = self.bytes((count.unsigned_abs() as usize).saturating_mul(width))?;
        Ok(decode(bytes, width))
    }

    pub fn finish(&self) -> Result<(), Located> {
        match self.rest.len() {
            0 => Ok(()),
            left => Err(Fault::Leftover(left).at(self.offset)),
        }
    }
}

fn decode(bytes: &[u8], width: usize) -> String {
    let units = bytes.chunks_exact(width).map(|unit| LittleEndian::read_uint(unit, width) as u16);
    String::from_utf16_lossy(&units.take_while(|&unit| unit != 0).collect::<Vec<_>>())
}
