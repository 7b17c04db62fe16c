//! The name, import and export tables. Every name and reference that leaves here is in range.

use std::ops::Range;

use super::cursor::Cursor;
use super::error::{Fault, Located};
use super::findings::Findings;
use super::layout::{ExtraBytes, Layout, ObjectKind, Position};
use super::summary::{Summary, Table};

pub(super) const MAX_NESTING: usize = 64;
/// Also of a whole path, which a reference of four bytes is expanded to.
const MAX_NAME_BYTES: usize = 1024;
const NAME_FLAGS_BYTES: usize = 8;
const FIRST_WITH_EXPORT_PACKAGE_FLAGS: u16 = 475;

/// A zero-based position in the export table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExportId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ObjectRef {
    None,
    Export(ExportId),
    Import(u32),
}

impl ObjectRef {
    pub fn export(self) -> Option<ExportId> {
        if let Self::Export(id) = self { Some(id) } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Name {
    pub index: u32,
    pub number: u32,
}

#[derive(Debug)]
pub(super) struct Import {
    pub class: Name,
    pub outer: ObjectRef,
    pub name: Name,
}

#[derive(Debug)]
pub(super) struct Export {
    /// None if the export is itself a class.
    pub class: ObjectRef,
    pub parent: ObjectRef,
    pub outer: ObjectRef,
    pub name: Name,
    /// The object whose values this one has, where it stores none of its own.
    pub archetype: ObjectRef,
    pub data: Range<usize>,
    object_flags: u64,
    export_flags: u32,
}

impl Export {
    pub fn is_default_object(&self) -> bool {
        self.object_flags & 0x200 != 0
    }

    pub fn has_state_frame(&self) -> bool {
        self.object_flags & 0x0200_0000_0000_0000 != 0 && !self.is_default_object()
    }

    /// Cooked in from another package, whose name then heads its path.
    pub fn is_forced_in(&self) -> bool {
        self.export_flags & 1 != 0
    }
}

impl Cursor<'_> {
    pub(super) fn name(&mut self, summary: &Summary) -> Result<Name, Located> {
        let (offset, index) = (self.offset(), self.u32()?);
        if index as usize >= summary.names.count {
            let value = (index as i32).into();
            return Err(Fault::OutOfRange { what: "a name's index", value }.at(offset));
        }
        Ok(Name { index, number: self.u32()? })
    }

    pub(super) fn reference(&mut self, summary: &Summary) -> Result<ObjectRef, Located> {
        let (offset, value) = (self.offset(), self.i32()?);
        let position = value.unsigned_abs().wrapping_sub(1);
        match value {
            0 => Ok(ObjectRef::None),
            1.. if (position as usize) < summary.exports.count => {
                Ok(ObjectRef::Export(ExportId(position)))
            }
            ..0 if (position as usize) < summary.imports.count => Ok(ObjectRef::Import(position)),
            _ => Err(Fault::OutOfRange { what: "a reference", value: value.into() }.at(offset)),
        }
    }
}

#[derive(Debug)]
pub(super) struct Tables {
    pub names: Vec<String>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    pub warnings: Vec<Located>,
}

impl Tables {
    pub fn read(
        image: &[u8],
        summary: &Summary,
        layout: &Layout,
        findings: &mut Findings,
    ) -> Result<Self, Located> {
        let (names, names_end) =
            search_rows(ObjectKind::NameRow, summary.imports.offset, findings, |differences| {
                let layout = layout.with(differences);
                rows(image, summary.names, |row| read_name(row, &layout))
            })?;
        let (imports, imports_end) = rows(image, summary.imports, |row| read_import(row, summary))?;
        let (exports, exports_end) =
            search_rows(ObjectKind::ExportRow, summary.exports_end, findings, |differences| {
                let layout = layout.with(differences);
                rows(image, summary.exports, |row| read_export(row, summary, &layout, image.len()))
            })?;
        let ends = [
            ("names", names_end, summary.imports.offset),
            ("imports", imports_end, summary.exports.offset),
            ("exports", exports_end, summary.exports_end),
        ];
        let summary_end = ("summary", summary.length, summary.names.offset);
        let ends = summary.chunks.is_empty().then_some(summary_end).into_iter().chain(ends);
        let misfits = ends.filter(|(_, end, expected)| end != expected);
        let warnings =
            misfits.map(|(table, end, expected)| Fault::TableEnd { table, expected }.at(end));
        let tables = Self { names, imports, exports, warnings: warnings.collect() };
        let mut imports = (0..tables.imports.len() as u32).map(ObjectRef::Import);
        imports.try_for_each(|object| tables.check_path(object, summary.imports))?;
        let mut exports = (0..tables.exports.len() as u32).map(|n| ObjectRef::Export(ExportId(n)));
        exports.try_for_each(|object| tables.check_path(object, summary.exports))?;
        // This keeps the work in step with the file's size. The slack lets one wrong size fail
        // its own object instead of the package.
        let claimed: u64 = tables.exports.iter().map(|export| export.data.len() as u64).sum();
        if claimed > 2 * image.len() as u64 {
            return Err(Fault::Overlap { what: "the objects" }.at(summary.exports.offset));
        }
        Ok(tables)
    }

    fn check_path(&self, object: ObjectRef, table: Table) -> Result<(), Located> {
        if self.outwards(object).nth(MAX_NESTING).is_some() {
            return Err(Fault::Cycle { what: "the outers of an object" }.at(table.offset));
        }
        let parts = self.outwards(object).map(|(_, name)| self.names[name.index as usize].len());
        match parts.sum::<usize>() {
            0..=MAX_NAME_BYTES => Ok(()),
            length => {
                let (what, value) = ("a path's length", length as i64);
                Err(Fault::OutOfRange { what, value }.at(table.offset))
            }
        }
    }

    pub fn name_and_outer(&self, object: ObjectRef) -> Option<(Name, ObjectRef)> {
        match object {
            ObjectRef::None => None,
            ObjectRef::Export(id) => {
                self.exports.get(id.0 as usize).map(|row| (row.name, row.outer))
            }
            ObjectRef::Import(n) => self.imports.get(n as usize).map(|row| (row.name, row.outer)),
        }
    }

    /// The object, its outer, that one's outer and so on, each with its name.
    pub fn outwards(&self, mut object: ObjectRef) -> impl Iterator<Item = (ObjectRef, Name)> {
        std::iter::from_fn(move || {
            let (name, outer) = self.name_and_outer(object)?;
            Some((std::mem::replace(&mut object, outer), name))
        })
    }
}

/// Reads a table with the difference that makes it stop at `end`, or with none if there is no such.
fn search_rows<T>(
    kind: ObjectKind,
    end: usize,
    findings: &mut Findings,
    read: impl Fn(&[ExtraBytes]) -> Result<(Vec<T>, usize), Located>,
) -> Result<(Vec<T>, usize), Located> {
    let words = kind.differences().filter(|difference| difference.bytes % 4 == 0);
    for differences in [Vec::new()].into_iter().chain(words.map(|difference| vec![difference])) {
        if let Some(table) = read(&differences).ok().filter(|(_, stop)| *stop == end) {
            if !table.0.is_empty() {
                findings.add(kind, differences);
            }
            return Ok(table);
        }
    }
    read(&[])
}

/// Rows are collected as they are read, so a lying count allocates nothing.
fn rows<T>(
    image: &[u8],
    table: Table,
    read: impl Fn(&mut Cursor) -> Result<T, Located>,
) -> Result<(Vec<T>, usize), Located> {
    let mut cursor = Cursor::from(image, table.offset);
    let rows = (0..table.count).map(|_| read(&mut cursor)).collect::<Result<_, _>>()?;
    Ok((rows, cursor.offset()))
}

fn read_name(row: &mut Cursor, layout: &Layout) -> Result<String, Located> {
    let offset = row.offset();
    let name = row.string()?;
    layout.skip(row, ObjectKind::NameRow, Position::End, NAME_FLAGS_BYTES)?;
    if name.len() > MAX_NAME_BYTES {
        let value = name.len() as i64;
        return Err(Fault::OutOfRange { what: "a name's length", value }.at(offset));
    }
    Ok(name)
}

fn read_import(row: &mut Cursor, summary: &Summary) -> Result<Import, Located> {
    let (_class_package, class) = (row.name(summary)?, row.name(summary)?);
    Ok(Import { class, outer: row.reference(summary)?, name: row.name(summary)? })
}

fn read_export(
    row: &mut Cursor,
    summary: &Summary,
    layout: &Layout,
    image_size: usize,
) -> Result<Export, Located> {
    let class = row.reference(summary)?;
    let parent = row.reference(summary)?;
    let outer = row.reference(summary)?;
    let name = row.name(summary)?;
    let archetype = row.reference(summary)?;
    let object_flags = row.u64()?;
    let size = row.size("an object's size")?;
    let offset = row.size("an object's offset")?;
    if size > 0 && offset + size > image_size {
        return Err(Fault::Missing(offset + size - image_size).at(image_size));
    }
    row.skip_array(12)?; // components
    let export_flags = row.u32()?;
    row.skip_array(4)?; // net objects of each generation
    let package_flags = if summary.version >= FIRST_WITH_EXPORT_PACKAGE_FLAGS { 4 } else { 0 };
    layout.skip(row, ObjectKind::ExportRow, Position::End, summary.guid_bytes + package_flags)?;
    Ok(Export {
        class,
        parent,
        outer,
        name,
        archetype,
        data: offset..offset + size,
        object_flags,
        export_flags,
    })
}
