//! Names a table's columns after the members of the script's struct that has its shape.

use std::collections::HashMap;

use super::file::Cell;
use crate::base::text::{leaf, list};
use crate::ue3::schema::{Description, TableEntry, Type, Variable};

const MAX_COLUMNS: usize = u8::MAX as usize;
const MAX_PARENTS: usize = 16;
/// `GOTXT_ABI_Ability` is this much like `ABI_Abilities`, from 0 to 1, and more.
const MIN_LIKENESS: f64 = 0.6;
const MAX_NAMED_RIVALS: usize = 5;

#[derive(Debug)]
struct StructShape<'a> {
    path: &'a str,
    columns: Vec<Variable>,
}

/// By the names of their members' types, as a table would store them.
#[derive(Debug)]
pub(super) struct StructShapes<'a>(HashMap<Vec<String>, Vec<StructShape<'a>>>);

impl<'a> StructShapes<'a> {
    pub fn of(game: &'a Description) -> Self {
        let mut shapes = HashMap::<_, Vec<_>>::new();
        for (path, entry) in &game.structs {
            let upwards: Vec<_> =
                std::iter::successors(Some(entry), |it| game.structs.get(it.parent.as_ref()?))
                    .take(MAX_PARENTS)
                    .collect();
            let columns: Vec<_> = upwards
                .iter()
                .rev()
                .flat_map(|it| &it.members)
                .flat_map(columns_of)
                .take(MAX_COLUMNS + 1)
                .collect();
            shapes
                .entry(columns.iter().map(|it| stored_as(&it.of).name()).collect())
                .or_default()
                .push(StructShape { path, columns });
        }
        Self(shapes)
    }

    /// Those with these cells, with how much their names are like the table's. The closest is first.
    fn ranked(&self, table: &str, cells: &[Cell]) -> Vec<(f64, &StructShape<'a>)> {
        let types: Vec<_> = cells.iter().map(|it| it.script_type().name()).collect();
        let mut ranked: Vec<_> = self
            .0
            .get(&types)
            .into_iter()
            .flatten()
            .map(|it| (likeness(table, leaf(it.path)), it))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
    }

    pub fn has_struct_for(&self, table: &str, cells: &[Cell]) -> bool {
        self.ranked(table, cells).first().is_some_and(|(likeness, _)| *likeness >= MIN_LIKENESS)
    }

    /// With no rows yet.
    pub fn name_columns(&self, table: &str, cells: &[Cell]) -> TableEntry {
        let ranked = self.ranked(table, cells);
        let (shape, doubt) = match ranked[..] {
            [] => (None, Some("no struct has its shape, so its columns are numbered".into())),
            [(likeness, only)] if likeness < MIN_LIKENESS => {
                (Some(only), Some(format!("only its shape ties it to {}, not its name", only.path)))
            }
            [(likeness, best), ref rest @ ..]
                if likeness >= MIN_LIKENESS && rest.iter().all(|it| it.0 < likeness) =>
            {
                (Some(best), None)
            }
            _ => {
                let rivals = list(ranked.iter().take(MAX_NAMED_RIVALS).map(|(_, it)| it.path));
                (
                    None,
                    Some(format!(
                        "its struct is ambiguous, so its columns are numbered: {} have its shape, among them {rivals}",
                        ranked.len()
                    )),
                )
            }
        };
        let numbered = || {
            (1..)
                .zip(cells)
                .map(|(number, cell)| Variable {
                    name: format!("column_{number}"),
                    of: cell.script_type(),
                    count: None,
                })
                .collect()
        };
        TableEntry {
            described_by: shape.map(|it| it.path.into()),
            doubts: Vec::from_iter(doubt),
            columns: shape.map_or_else(numbered, |it| it.columns.clone()),
            rows: Vec::new(),
        }
    }
}

/// A fixed array has a column for each element.
fn columns_of(member: &Variable) -> impl Iterator<Item = Variable> {
    let name = |element| {
        member.count.map_or_else(|| member.name.clone(), |_| format!("{}[{element}]", member.name))
    };
    (0..member.count.unwrap_or(1)).map(move |element| Variable {
        name: name(element),
        of: member.of.clone(),
        count: None,
    })
}

fn stored_as(of: &Type) -> &Type {
    match of {
        Type::Enum(_) => &Type::Byte,
        Type::Id => &Type::Int,
        Type::Name => &Type::Str,
        other => other,
    }
}

/// A struct's name may have a word in front of the table's.
fn likeness(table: &str, name: &str) -> f64 {
    let forms = [Some(name), name.split_once('_').map(|(_, rest)| rest)].into_iter().flatten();
    forms
        .map(|it| strsim::normalized_levenshtein(&table.to_lowercase(), &it.to_lowercase()))
        .fold(0.0, f64::max)
}
