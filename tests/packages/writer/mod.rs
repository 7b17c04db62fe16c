//! Writes packages from the format's description, sharing no code with the reader.
//!
//! Objects are named by whole paths. A path in another package becomes an import.

mod compress;
mod geometry;
mod objects;
mod script;
mod table;

use std::collections::HashMap;

use indexmap::IndexSet;

pub use compress::{Method, chunk};
pub use geometry::*;
pub use objects::*;
pub use table::table;

pub const MAGIC: u32 = 0x9E2A_83C1;

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Bytes(Vec<u8>),
    Name(String),
    /// Empty for none.
    Reference(String),
}

pub fn int(value: i32) -> Piece {
    Piece::Bytes(value.to_le_bytes().into())
}

pub fn zeros(count: usize) -> Piece {
    Piece::Bytes(vec![0; count])
}

pub fn name(text: &str) -> Piece {
    Piece::Name(text.into())
}

pub fn reference(path: &str) -> Piece {
    Piece::Reference(path.into())
}

pub fn string(text: &str) -> Piece {
    let units: Vec<u16> = text.encode_utf16().chain([0]).collect();
    let (count, body): (i32, Vec<u8>) = if units.iter().all(|&unit| unit < 256) {
        (units.len() as i32, units.iter().map(|&unit| unit as u8).collect())
    } else {
        (-(units.len() as i32), units.iter().flat_map(|unit| unit.to_le_bytes()).collect())
    };
    Piece::Bytes([&count.to_le_bytes()[..], &body].concat())
}

fn size(pieces: &[Piece]) -> usize {
    let size = |piece: &Piece| match piece {
        Piece::Bytes(bytes) => bytes.len(),
        Piece::Name(_) => 8,
        Piece::Reference(_) => 4,
    };
    pieces.iter().map(size).sum()
}

#[derive(Clone, Debug, Default)]
pub struct Export {
    pub path: String,
    /// Empty if this is a class.
    pub class: String,
    pub parent: String,
    /// Empty at the top level.
    pub outer: String,
    pub archetype: String,
    pub flags: u64,
    pub data: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub struct Writer {
    pub name: String,
    pub version: u16,
    pub licensee: u16,
    pub id: [u32; 5],
    pub exports: Vec<Export>,
    pub array_enum: bool,
    pub named_delegates: bool,
    /// Unknown bytes in the summary, before its nth piece, and at the end of each export row.
    pub in_summary: (usize, Vec<u8>),
    pub after_summary: usize,
    pub name_flag_bytes: usize,
    pub after_rows: usize,
}

/// A written package, and where its parts are.
pub struct Written {
    pub bytes: Vec<u8>,
    pub export_rows: Vec<usize>,
    pub objects: Vec<std::ops::Range<usize>>,
}

#[derive(Default)]
struct Linker {
    names: IndexSet<String>,
    /// The position of the first export with each path.
    exports: HashMap<String, usize>,
    imports: Vec<(String, Vec<u8>)>,
}

impl Writer {
    pub fn new(name: &str) -> Self {
        Self::versioned(name, 407, 36)
    }

    pub fn versioned(name: &str, version: u16, licensee: u16) -> Self {
        let id = [0xA1, 0xB2, 0xC3, 0xD4, crc32fast::hash(name.as_bytes())];
        let (name, exports) = (name.into(), Vec::new());
        Self {
            name,
            version,
            licensee,
            id,
            exports,
            array_enum: true,
            named_delegates: false,
            in_summary: (0, Vec::new()),
            after_summary: 0,
            name_flag_bytes: 8,
            after_rows: 0,
        }
    }

    pub fn add(&mut self, path: &str, class: &str, data: Vec<Piece>) -> &mut Export {
        let outer = path.rsplit_once('.').unwrap().0;
        let outer = if outer == self.name { "" } else { outer }.into();
        let (path, class) = (path.into(), class.into());
        self.exports.push(Export { path, class, outer, data, ..Export::default() });
        self.exports.last_mut().unwrap()
    }

    pub fn position(&self, path: &str) -> usize {
        let found = self.exports.iter().position(|export| export.path == path);
        found.unwrap_or_else(|| panic!("{path} is not exported"))
    }

    pub fn export(&mut self, path: &str) -> &mut Export {
        let position = self.position(path);
        &mut self.exports[position]
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.write().bytes
    }

    pub fn write(&self) -> Written {
        let exports = self.exports.iter().enumerate().rev().map(|(at, it)| (it.path.clone(), at));
        let mut linker = Linker { exports: exports.collect(), ..Linker::default() };
        // The first pass fills the name and import tables, whose sizes the offsets depend on.
        let data: Vec<_> = self.exports.iter().map(|it| self.link(&it.data, &mut linker)).collect();
        let row_bytes = self.exports.iter().map(|it| self.row(it, 0, &mut linker).len());
        let row_bytes: usize = row_bytes.sum();
        let names: Vec<_> =
            linker.names.iter().flat_map(|it| [string(it), zeros(self.name_flag_bytes)]).collect();
        let names = self.link(&names, &mut linker);
        let imports: Vec<_> = linker.imports.iter().flat_map(|(_, row)| row.clone()).collect();
        let names_at = self.summary([0; 8]).len();
        let (imports_at, exports_at) =
            (names_at + names.len(), names_at + names.len() + imports.len());
        let depends = if self.version >= 415 { 4 * self.exports.len() } else { 0 };
        let header = exports_at + row_bytes + depends;
        let mut bytes = self.summary([
            header,
            linker.names.len(),
            names_at,
            self.exports.len(),
            exports_at,
            linker.imports.len(),
            imports_at,
            exports_at + row_bytes,
        ]);
        bytes.extend(names.into_iter().chain(imports));
        let (mut export_rows, mut objects, mut offset) = (Vec::new(), Vec::new(), header);
        for (export, data) in self.exports.iter().zip(&data) {
            export_rows.push(bytes.len());
            bytes.extend(self.row(export, offset, &mut linker));
            objects.push(offset..offset + data.len());
            offset += data.len();
        }
        bytes.resize(header, 0);
        bytes.extend(data.concat());
        Written { bytes, export_rows, objects }
    }

    fn guid(&self) -> &[u32] {
        &self.id[..if self.version == 407 && self.licensee >= 24 { 5 } else { 4 }]
    }

    fn summary(&self, numbers: [usize; 8]) -> Vec<u8> {
        let [header, tables @ .., depends] = numbers.map(|number| int(number as i32));
        let version = i32::from(self.version) | i32::from(self.licensee) << 16;
        let mut all = vec![int(MAGIC as i32), int(version), header, string("None"), int(1)];
        all.extend(tables);
        all.extend((self.version >= 415).then_some(depends));
        all.extend(self.guid().iter().map(|&word| int(word as i32)));
        let exports = self.exports.len() as i32;
        all.extend([2, 1, 1, 1, exports, numbers[1] as i32, exports - 1].map(int));
        all.extend([2797, 0, 0, 0].map(int)); // engine, cooker, compression, chunks
        all.extend((self.version >= 482).then(|| int(77)));
        all.push(zeros(self.after_summary));
        all.insert(self.in_summary.0, Piece::Bytes(self.in_summary.1.clone()));
        self.link(&all, &mut Linker::default())
    }

    fn row(&self, export: &Export, offset: usize, linker: &mut Linker) -> Vec<u8> {
        let row = [
            reference(&export.class),
            reference(&export.parent),
            reference(&export.outer),
            name(export.path.rsplit('.').next().unwrap()),
            reference(&export.archetype),
            Piece::Bytes(export.flags.to_le_bytes().into()),
            int(size(&export.data) as i32),
            int(offset as i32),
            zeros(12), // no components, no export flags, no net objects
            zeros(4 * self.guid().len()),
            zeros(if self.version >= 475 { 4 } else { 0 } + self.after_rows),
        ];
        self.link(&row, linker)
    }

    fn link(&self, pieces: &[Piece], linker: &mut Linker) -> Vec<u8> {
        let mut out = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Bytes(bytes) => out.extend(bytes),
                Piece::Reference(path) => out.extend(self.resolve(path, linker).to_le_bytes()),
                Piece::Name(text) => {
                    let numbered = text
                        .rsplit_once('_')
                        .and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()? + 1)));
                    let (stem, number) = numbered.unwrap_or((text, 0));
                    let (index, _) = linker.names.insert_full(stem.into());
                    out.extend([index as u32, number].into_iter().flat_map(u32::to_le_bytes));
                }
            }
        }
        out
    }

    fn resolve(&self, path: &str, linker: &mut Linker) -> i32 {
        if path.is_empty() {
            return 0;
        }
        if let Some(&position) = linker.exports.get(path) {
            return position as i32 + 1;
        }
        let known = linker.imports.iter().position(|(known, _)| known == path);
        let position = known.unwrap_or_else(|| {
            let (outer, leaf) = path.rsplit_once('.').unwrap_or(("", path));
            let class = if outer.is_empty() { "Package" } else { "Class" };
            let row = self.link(&[name("Core"), name(class), reference(outer), name(leaf)], linker);
            linker.imports.push((path.into(), row));
            linker.imports.len() - 1
        });
        -1 - position as i32
    }
}

pub fn word_at(bytes: &[u8], offset: usize) -> usize {
    u32::from_le_bytes(bytes[offset..offset + 4].try_into().unwrap()) as usize
}

pub fn set_word(bytes: &mut [u8], offset: usize, value: i32) {
    bytes[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
}
