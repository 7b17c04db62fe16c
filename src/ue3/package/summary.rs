//! The summary at the start of every package.

use super::cursor::Cursor;
use super::error::{Fault, Located, Versions};
use super::layout::{Layout, ObjectKind, Position};

pub(super) const MAGIC: u32 = 0x9E2A_83C1;
const FURY_VERSION: u16 = 407;
const FIRST_LICENSEE_WITH_WIDE_GUIDS: u16 = 24;
const FIRST_WITH_DEPENDS: u16 = 415;
const FIRST_WITH_SOURCE: u16 = 482;

#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub count: usize,
    pub(super) offset: usize,
}

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Generation {
    pub exports: u32,
    pub names: u32,
    pub net_objects: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Chunk {
    pub plain_offset: usize,
    pub plain_size: usize,
    pub stored_offset: usize,
}

#[derive(Clone, Debug)]
pub struct Summary {
    pub version: u16,
    pub licensee: u16,
    pub flags: u32,
    pub names: Table,
    pub exports: Table,
    pub imports: Table,
    /// The GUID's words in file order, in upper-case hex, as the handshake names it.
    pub id: String,
    pub generations: Vec<Generation>,
    pub engine_version: u32,
    pub compression: u32,
    pub(super) chunks: Vec<Chunk>,
    pub(super) guid_bytes: usize,
    pub(super) exports_end: usize,
    pub(super) length: usize,
}

impl Summary {
    /// The version and the licensee, for errors.
    pub(super) fn versions_in(file: &[u8]) -> Option<Versions> {
        let mut cursor = Cursor::from(file, 4);
        Some(Versions { version: cursor.u16().ok()?, licensee: cursor.u16().ok()? })
    }

    /// How many bytes lie between its end and the names or the first chunk. None should.
    pub(super) fn gap(&self) -> isize {
        let first_chunk = self.chunks.iter().map(|chunk| chunk.stored_offset).min();
        first_chunk.unwrap_or(self.names.offset) as isize - self.length as isize
    }

    pub(super) fn counts_its_exports(&self) -> bool {
        self.generations.last().is_some_and(|last| last.exports as usize == self.exports.count)
    }

    pub(super) fn read(file: &[u8], layout: &Layout) -> Result<Self, Located> {
        let skip =
            |cursor: &mut Cursor, at, usual| layout.skip(cursor, ObjectKind::Summary, at, usual);
        let mut cursor = Cursor::from(file, 0);
        if cursor.u32().ok() != Some(MAGIC) {
            return Err(Fault::NotAPackage.at(0));
        }
        let (version, licensee) = (cursor.u16()?, cursor.u16()?);
        if !(407..=512).contains(&version) {
            return Err(Fault::Version(version).at(4));
        }
        skip(&mut cursor, Position::Start, 0)?;
        let header_size = cursor.size("the header size")?;
        let _folder = cursor.string()?;
        skip(&mut cursor, Position::BeforeFlags, 0)?;
        let flags = cursor.u32()?;
        skip(&mut cursor, Position::AfterFlags, 0)?;
        let mut table = || -> Result<_, Located> {
            Ok(Table {
                count: cursor.size("a table's count")?,
                offset: cursor.size("a table's offset")?,
            })
        };
        let (names, exports, imports) = (table()?, table()?, table()?);
        let has_depends = version >= FIRST_WITH_DEPENDS;
        let exports_end =
            if has_depends { cursor.size("the depends offset")? } else { header_size };
        let is_fury = version == FURY_VERSION && licensee >= FIRST_LICENSEE_WITH_WIDE_GUIDS;
        let guid_words = if is_fury { 5 } else { 4 };
        skip(&mut cursor, Position::BeforeId, 0)?;
        let id = (0..guid_words).map(|_| Ok(format!("{:08X}", cursor.u32()?)));
        let id = id.collect::<Result<_, _>>()?;
        skip(&mut cursor, Position::AfterId, 0)?;
        let generations = (0..cursor.count(12)?).map(|_| {
            Ok(Generation {
                exports: cursor.u32()?,
                names: cursor.u32()?,
                net_objects: cursor.u32()?,
            })
        });
        let generations = generations.collect::<Result<_, _>>()?;
        let engine_version = cursor.clone().u32()?;
        skip(&mut cursor, Position::AfterGenerations, 8)?; // engine and cooker versions
        let compression = cursor.u32()?;
        skip(&mut cursor, Position::BeforeChunks, 0)?;
        let chunks = (0..cursor.count(16)?).map(|_| Chunk::read(&mut cursor));
        let chunks = chunks.collect::<Result<_, _>>()?;
        skip(&mut cursor, Position::End, if version >= FIRST_WITH_SOURCE { 4 } else { 0 })?;
        Ok(Self {
            version,
            licensee,
            flags,
            names,
            exports,
            imports,
            id,
            generations,
            engine_version,
            compression,
            chunks,
            guid_bytes: guid_words * 4,
            exports_end,
            length: cursor.offset(),
        })
    }
}

impl Chunk {
    fn read(cursor: &mut Cursor) -> Result<Self, Located> {
        let plain_offset = cursor.size("a chunk's offset")?;
        let plain_size = cursor.size("a chunk's size")?;
        let stored_offset = cursor.size("a chunk's stored offset")?;
        let _stored_size = cursor.u32()?;
        Ok(Self { plain_offset, plain_size, stored_offset })
    }
}
