//! Fury's data tables, `*.bin`.
//!
//! | Part | Layout |
//! |---|---|
//! | Header | u32 end of the schema, u32 offset of the rows, u32 number of keys |
//! | Schema | u8 number of key columns (presumably), u8 number of columns, a type code for each |
//! | Index | for each key, its columns and a u32 offset from the first row |
//! | Rows | packed, to the end of the file |
//!
//! Only two of the six type codes are published, so the rest are solved on the tables themselves.

mod codes;
mod file;
mod naming;

use std::collections::BTreeMap;

use self::codes::Codes;
pub use self::file::MAX_TABLE_BYTES;
use self::file::{TableError, TableFile};
use self::naming::StructShapes;
use crate::ue3::schema::{Description, TableEntry};

const MAX_CELLS_OF_ALL: usize = 1 << 22;

/// Reads each `(name, bytes)`. Returns the tables, and for each of the rest its name and its fault.
pub fn read_tables(
    files: &[(String, Vec<u8>)],
    game: &Description,
) -> (BTreeMap<String, TableEntry>, Vec<(String, String)>) {
    let (mut parsed, mut tables, mut faults) = (Vec::new(), BTreeMap::new(), Vec::new());
    for (name, bytes) in files {
        match TableFile::parse(name, bytes) {
            Ok(file) => parsed.push(file),
            Err(error) => faults.push((name.clone(), error.to_string())),
        }
    }
    let shapes = StructShapes::of(game);
    let codes = Codes::solve(&parsed, &shapes);
    let mut cells_read = 0;
    for file in parsed {
        let cells = if cells_read < MAX_CELLS_OF_ALL {
            codes.cells_of(&file)
        } else {
            Err(TableError::TooManyCells)
        };
        match cells.and_then(|cells| Ok((file.rows(&cells)?, cells))) {
            Ok((rows, cells)) => {
                cells_read += rows.len() * cells.len();
                let mut table = TableEntry { rows, ..shapes.name_columns(file.name, &cells) };
                table.doubts.extend(codes.doubts_about(&file));
                if file.agrees_with_index(&cells) == Some(false) {
                    table.doubts.push("its index does not lead to the starts of its rows, so it may be cut short or misread".into());
                }
                tables.insert(file.name.into(), table);
            }
            Err(_) if !codes.doubts_about(&file).is_empty() => {
                faults.push((
                    file.name.into(),
                    "no choice of type codes reads it to its last byte, so it may be cut short"
                        .into(),
                ));
            }
            Err(error) => faults.push((file.name.into(), error.to_string())),
        }
    }
    (tables, faults)
}
