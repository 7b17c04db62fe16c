//! Arrays of records of one size.

use byteorder::{ByteOrder, LittleEndian};

use crate::base::Vec3;
use crate::ue3::package::Package;
use crate::ue3::package::cursor::Cursor;
use crate::ue3::package::error::{Fault, Located};

const FIRST_WITH_RECORD_SIZES: u16 = 453;

#[derive(Clone, Copy, Debug)]
pub(super) struct Records<'a> {
    bytes: &'a [u8],
    pub size: usize,
}

impl<'a> Records<'a> {
    /// Reads a count, and that many records.
    pub fn read(cursor: &mut Cursor<'a>, size: usize) -> Result<Self, Located> {
        let count = cursor.count(size)?;
        Ok(Self { bytes: cursor.bytes(count * size)?, size })
    }

    pub fn count(self) -> usize {
        self.bytes.len() / self.size
    }

    pub fn iter(self) -> impl Iterator<Item = Record<'a>> + Clone {
        self.bytes.chunks_exact(self.size).map(Record)
    }

    pub fn get(self, index: usize) -> Option<Record<'a>> {
        self.bytes.chunks_exact(self.size).nth(index).map(Record)
    }

    /// The vector at the start of each record.
    pub fn vectors(self) -> Vec<Vec3> {
        self.iter().map(|record| record.vector(0)).collect()
    }
}

/// Its readers take offsets that lie within the record's size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record<'a>(&'a [u8]);

impl Record<'_> {
    pub fn byte(self, offset: usize) -> u8 {
        self.0[offset]
    }

    pub fn short(self, offset: usize) -> u16 {
        LittleEndian::read_u16(&self.0[offset..])
    }

    pub fn word(self, offset: usize) -> u32 {
        LittleEndian::read_u32(&self.0[offset..])
    }

    pub fn float(self, offset: usize) -> f32 {
        f32::from_bits(self.word(offset))
    }

    pub fn vector(self, offset: usize) -> Vec3 {
        Vec3::from([0, 4, 8].map(|part| self.float(offset + part)))
    }
}

impl Package {
    /// Reads a bulk array. In a version that stores the size of its records, that must be `size`.
    pub(super) fn bulk<'a>(
        &self,
        cursor: &mut Cursor<'a>,
        size: usize,
    ) -> Result<Records<'a>, Located> {
        if self.summary.version >= FIRST_WITH_RECORD_SIZES {
            let offset = cursor.offset();
            let stored = cursor.u32()?;
            if stored as usize != size {
                let fault = Fault::OutOfRange { what: "a record's size", value: stored.into() };
                return Err(fault.at(offset));
            }
        }
        Records::read(cursor, size)
    }
}
