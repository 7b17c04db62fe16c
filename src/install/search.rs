//! Searches everything in a game that has a name.

use serde::Serialize;

use crate::base::ron_text::to_text;
use crate::base::text::leaf;
use crate::ue3::bytecode::{Program, signature};
use crate::ue3::package::{ClassOutline, VariableOutline};
use crate::ue3::schema::{Description, Direction, FieldEntry, Literal, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Class,
    Field,
    Function,
    Parameter,
    State,
    Enum,
    /// Of an enum.
    Entry,
    Struct,
    /// Of a struct.
    Member,
    Constant,
    Table,
    Column,
    /// Of a table. It is found by what it holds.
    Cell,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub kind: EntryKind,
    pub path: String,
    pub declaration: String,
    /// Its own, or those of its parameters.
    pub types: Vec<String>,
    /// `None` if it is not replicated.
    pub travels: Option<Direction>,
}

/// What an entry must be like to be found.
#[derive(Debug)]
pub struct Query {
    /// Part of a name or of a cell. With a dot, it is part of a path.
    pub word: String,
    pub is_replicated: bool,
    pub travels_to: Option<Direction>,
    pub of_type: Option<String>,
    /// If there are none, any kind will do.
    pub kinds: Vec<EntryKind>,
}

impl Query {
    /// `program` may be empty, as it is for a description.
    pub fn run(&self, game: &Description, program: &Program) -> Vec<Entry> {
        let mut found = entries(game, program);
        found.extend(cells(game, &self.word));
        found.retain(|entry| self.passes(entry));
        found
    }

    fn passes(&self, entry: &Entry) -> bool {
        let has =
            |text: &str, part: &str| text.to_lowercase().contains(&part.trim().to_lowercase());
        let goes = |way| entry.travels.is_some_and(|own| own == way || own == Direction::Either);
        let has_type = |wanted: &String| entry.types.iter().any(|own| has(own, wanted));
        let name = if self.word.contains('.') { &entry.path } else { leaf(&entry.path) };
        (entry.kind == EntryKind::Cell || has(name, &self.word))
            && (!self.is_replicated || entry.travels.is_some())
            && self.travels_to.is_none_or(goes)
            && self.of_type.as_ref().is_none_or(has_type)
            && (self.kinds.is_empty() || self.kinds.contains(&entry.kind))
    }
}

/// In the order of their kinds.
fn entries(game: &Description, program: &Program) -> Vec<Entry> {
    let mut all = Entries::default();
    all.add_types_and_tables(game);
    if program.is_empty() {
        game.classes.iter().for_each(|(class, entry)| {
            entry.fields.iter().for_each(|field| all.add_net_field(class, field))
        });
    }
    program.classes().for_each(|class| all.add_outline(class));
    all.0.sort_by_key(|entry| entry.kind);
    all.0
}

/// The cells whose text has `word` in it in any letter case, or whose number it is. A path has the
/// row's number, from 1.
fn cells(game: &Description, word: &str) -> Vec<Entry> {
    let word = word.trim().to_lowercase();
    let number = word.parse::<f64>().ok();
    let holds_it = |cell: &Literal| match cell.text() {
        Some(text) => text.to_lowercase().contains(&word),
        None => number.is_some() && cell.number() == number,
    };
    let mut found = Vec::new();
    for (name, table) in game.tables.iter().filter(|_| !word.is_empty()) {
        for (row, row_number) in table.rows.iter().zip(1..) {
            for (column, cell) in table.columns.iter().zip(row).filter(|(_, cell)| holds_it(cell)) {
                let key = format!("{} is {}", table.columns[0].name, to_text(&row[0], 0));
                found.push(Entry {
                    kind: EntryKind::Cell,
                    path: format!("{name}[{row_number}].{}", column.name),
                    declaration: format!("= {}, where {key}", to_text(cell, 0)),
                    types: vec![column.of.name()],
                    travels: None,
                });
            }
        }
    }
    found
}

#[derive(Default)]
struct Entries(Vec<Entry>);

impl Entries {
    fn add(&mut self, kind: EntryKind, path: String, declaration: String) {
        self.0.push(Entry { kind, path, declaration, types: Vec::new(), travels: None });
    }

    fn add_variable(
        &mut self,
        kind: EntryKind,
        owner: &str,
        (name, of): (&str, String),
        travels: Option<Direction>,
    ) {
        self.0.push(Entry {
            kind,
            path: format!("{owner}.{name}"),
            declaration: of.clone(),
            types: vec![of],
            travels,
        });
    }

    fn add_function<'a>(
        &mut self,
        path: &str,
        declaration: String,
        parameters: impl Iterator<Item = (&'a str, String)>,
        travels: Option<Direction>,
    ) {
        let parameters: Vec<_> = parameters.collect();
        let types = parameters.iter().map(|(_, of)| of.clone()).collect();
        self.0.push(Entry {
            kind: EntryKind::Function,
            path: path.into(),
            declaration,
            types,
            travels,
        });
        parameters
            .into_iter()
            .for_each(|it| self.add_variable(EntryKind::Parameter, path, it, travels));
    }

    fn add_types_and_tables(&mut self, game: &Description) {
        for (path, class) in &game.classes {
            let parent =
                class.parent.as_ref().map(|it| format!(" extends {it}")).unwrap_or_default();
            self.add(
                EntryKind::Class,
                path.clone(),
                format!(
                    "{}class{parent}",
                    class.bar_to_spawning().map_or(String::new(), |bar| format!("{bar} "))
                ),
            );
        }
        for (path, names) in &game.enums {
            self.add(EntryKind::Enum, path.clone(), format!("{} entries", names.len()));
            names.iter().enumerate().for_each(|(number, name)| {
                self.add(EntryKind::Entry, format!("{path}.{name}"), format!("= {number}"))
            });
        }
        for (path, entry) in &game.structs {
            self.add(EntryKind::Struct, path.clone(), format!("{} members", entry.members.len()));
            entry
                .members
                .iter()
                .for_each(|it| self.add_variable(EntryKind::Member, path, described(it), None));
        }
        for (name, table) in &game.tables {
            self.add(EntryKind::Table, name.clone(), format!("{} rows", table.rows.len()));
            table
                .columns
                .iter()
                .for_each(|it| self.add_variable(EntryKind::Column, name, described(it), None));
        }
    }

    fn add_net_field(&mut self, class: &str, field: &FieldEntry) {
        match field {
            FieldEntry::Property(it) => {
                self.add_variable(EntryKind::Field, class, described(it), Some(Direction::Client))
            }
            FieldEntry::Function { name, to, parameters, .. } => {
                self.add_function(
                    &format!("{class}.{name}"),
                    field.to_string(),
                    parameters.iter().map(described),
                    Some(*to),
                );
            }
        }
    }

    fn add_outline(&mut self, class: &ClassOutline) {
        for variable in &class.variables {
            self.add_variable(
                EntryKind::Field,
                &class.path,
                outlined(variable),
                variable.condition.map(|_| Direction::Client),
            );
        }
        for function in class.all_functions() {
            let travels = function.flags.is_net().then(|| {
                Direction::of(function.flags.runs_on_server(), function.flags.runs_on_client())
            });
            self.add_function(
                &function.path,
                signature(function, &[]),
                function.parameters().map(outlined),
                travels,
            );
        }
        class.states.iter().for_each(|it| {
            self.add(EntryKind::State, it.path.clone(), format!("state {}", leaf(&it.path)))
        });
        class.constants.iter().for_each(|(name, value)| {
            self.add(
                EntryKind::Constant,
                format!("{}.{name}", class.path),
                format!("= {}", value.trim()),
            )
        });
    }
}

fn described(Variable { name, of, count }: &Variable) -> (&str, String) {
    (name, with_count(of.name(), count.unwrap_or(1)))
}

fn outlined(variable: &VariableOutline) -> (&str, String) {
    (&variable.name, with_count(variable.type_name(), variable.count))
}

fn with_count(type_name: String, count: u16) -> String {
    if count > 1 { format!("{type_name}[{count}]") } else { type_name }
}
