//! One table's bytes.

use crate::ue3::package::{Cursor, Located};
use crate::ue3::schema::{Literal, Type};

pub const MAX_TABLE_BYTES: usize = 16 << 20;
/// A cell takes far more memory than bytes in the file.
const MAX_CELLS: usize = 1 << 20;
const HEADER_BYTES: usize = 12;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TableError {
    #[error("it is larger than the limit of {MAX_TABLE_BYTES} bytes")]
    TooLarge,
    #[error(
        "it has more cells than the limit of {MAX_CELLS}, or than are left of the limit for all tables"
    )]
    TooManyCells,
    #[error("its header does not fit its schema, so this is no table")]
    Header,
    #[error("type code {0} is not one that could be solved")]
    UnknownCode(u8),
    #[error("offset {offset}: {problem}")]
    At { offset: usize, problem: String },
}

impl From<Located> for TableError {
    fn from(Located { offset, fault }: Located) -> Self {
        Self::At { offset, problem: fault.to_string() }
    }
}

/// What a type code stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cell {
    Byte,
    Int,
    Bool,
    /// A bool of four bytes.
    WideBool,
    Float,
    Text,
    WideText,
}

impl Cell {
    pub fn script_type(self) -> Type {
        match self {
            Self::Byte => Type::Byte,
            Self::Int => Type::Int,
            Self::Bool | Self::WideBool => Type::Bool,
            Self::Float => Type::Float,
            Self::Text | Self::WideText => Type::Str,
        }
    }

    pub fn describe(self) -> &'static str {
        [
            "a byte",
            "an int",
            "a bool of one byte",
            "a bool of four bytes",
            "a float",
            "8-bit text",
            "16-bit text",
        ][self as usize]
    }

    fn read(self, rest: &mut Cursor) -> Result<Literal, TableError> {
        let offset = rest.offset();
        let wrong = |value: &dyn std::fmt::Display| TableError::At {
            offset,
            problem: format!("{value} cannot be {}", self.describe()),
        };
        Ok(match self {
            Self::Byte => Literal::Int(rest.u8()?.into()),
            Self::Int => Literal::Int(rest.i32()?.into()),
            Self::Bool | Self::WideBool => {
                match if self == Self::Bool { rest.u8()?.into() } else { rest.u32()? } {
                    number @ 0..=1 => Literal::Bool(number == 1),
                    other => return Err(wrong(&other)),
                }
            }
            // Small whole numbers read as subnormal floats, which nobody types into a table.
            Self::Float => match rest.f32()? {
                number if number.is_normal() || number == 0.0 => Literal::of_f32(number),
                other => return Err(wrong(&format!("{other:e}"))),
            },
            Self::Text => Literal::Text(rest.terminated(1)?),
            Self::WideText => Literal::Text(rest.terminated(2)?),
        })
    }
}

#[derive(Debug)]
pub(super) struct TableFile<'a> {
    pub name: &'a str,
    pub codes: &'a [u8],
    pub size: usize,
    key_columns: usize,
    index: Cursor<'a>,
    rows: Cursor<'a>,
}

impl<'a> TableFile<'a> {
    pub fn parse(name: &'a str, bytes: &'a [u8]) -> Result<Self, TableError> {
        if bytes.len() > MAX_TABLE_BYTES {
            return Err(TableError::TooLarge);
        }
        let mut rest = Cursor::from(bytes, 0);
        let [schema_end, rows_start, _keys] =
            [rest.u32()?, rest.u32()?, rest.u32()?].map(|it| it as usize);
        let (key_columns, columns) = (usize::from(rest.u8()?), usize::from(rest.u8()?));
        if columns == 0
            || schema_end != HEADER_BYTES + 2 + columns
            || !(schema_end..=bytes.len()).contains(&rows_start)
        {
            return Err(TableError::Header);
        }
        let (codes, index) = (rest.bytes(columns)?, rest.split(rows_start - schema_end)?);
        Ok(Self { name, codes, size: bytes.len(), key_columns, index, rows: rest })
    }

    pub fn has_rows(&self) -> bool {
        !self.rows.rest().is_empty()
    }

    /// Every row, if they end at the file's last byte.
    pub fn rows(&self, cells: &[Cell]) -> Result<Vec<Vec<Literal>>, TableError> {
        Ok(self.rows_with_offsets(cells)?.into_iter().map(|(_, row)| row).collect())
    }

    fn rows_with_offsets(&self, cells: &[Cell]) -> Result<Vec<(usize, Vec<Literal>)>, TableError> {
        let (mut rest, mut rows) = (self.rows.clone(), Vec::new());
        while !rest.rest().is_empty() {
            if (rows.len() + 1) * cells.len() > MAX_CELLS {
                return Err(TableError::TooManyCells);
            }
            let offset = rest.offset() - self.rows.offset();
            rows.push((
                offset,
                cells.iter().map(|cell| cell.read(&mut rest)).collect::<Result<_, _>>()?,
            ));
        }
        Ok(rows)
    }

    /// `None` if the rows cannot be read. Otherwise whether every key leads to the start of a row.
    pub fn agrees_with_index(&self, cells: &[Cell]) -> Option<bool> {
        let (rows, mut index) = (self.rows_with_offsets(cells).ok()?, self.index.clone());
        while !index.rest().is_empty() {
            let has_key =
                cells.iter().take(self.key_columns).all(|cell| cell.read(&mut index).is_ok());
            if !(has_key
                && index.u32().is_ok_and(|offset| {
                    rows.binary_search_by_key(&(offset as usize), |row| row.0).is_ok()
                }))
            {
                return Some(false);
            }
        }
        Some(true)
    }
}
