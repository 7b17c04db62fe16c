//! Links a description's classes into handle tables, each when it is first asked for.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use super::class::Recipients;
use super::description::{ClassEntry, FieldEntry, Type, Variable, look_up};
use super::error::{MAX_CLASS_MEMBERS, MAX_HANDLES};
use super::handles::UNNAMED;
use super::table_index::TableIndex;
use super::{Class, Description, Field, Function, HandleChanges, Literal, SchemaError};
use crate::base::mergeable;
use crate::base::text::{did_you_mean, leaf, names};
use crate::ue3::MAX_LINEAGE;
use crate::ue3::wire::{Coding, EnumType, Member, StructType};

const MAX_STRUCT_DEPTH: usize = 8;
/// Counted through arrays and nested structs. No more could fit a bunch.
const MAX_STRUCT_PARTS: usize = 4096;

mergeable! {
    /// The profile's `numbering` section. `data/fury.ron` explains each key.
    pub struct Numbering, changed by NumberingChanges {
        pub indexes_by_net_objects: bool,
        pub open_with_default_object: bool,
        pub overrides_take_handles: bool,
        pub spare_handles: u16,
        pub fixed_width_handles: bool,
        pub initial_rotation: String,
        pub only_relevant_to_owner: String,
        pub follow_conditions: bool,
    }
}

impl Numbering {
    /// For a class with this many handles.
    pub fn handle_bound(&self, handles: usize) -> u32 {
        let bound = (handles as u32 + u32::from(self.spare_handles)).max(2);
        if self.fixed_width_handles { bound.next_power_of_two() } else { bound }
    }
}

type Linked = Result<Arc<Class>, SchemaError>;

#[derive(Debug)]
pub struct Catalog {
    pub description: Description,
    pub numbering: Numbering,
    pub handles: HandleChanges,
    /// Whether the coding of names is taken as known.
    codes_names: bool,
    linked: HashMap<String, OnceLock<Linked>>,
    enums: BTreeMap<String, Arc<EnumType>>,
    table_indexes: HashMap<String, OnceLock<TableIndex>>,
}

/// Bounds how much a description can expand to.
#[derive(Default)]
struct SizeCount {
    /// What the value at hand holds, counted through arrays.
    parts: usize,
    /// Built so far for the class.
    members: usize,
}

impl Catalog {
    pub fn new(
        description: Description,
        numbering: Numbering,
        handles: HandleChanges,
        codes_names: bool,
    ) -> Self {
        let linked =
            description.classes.keys().map(|path| (path.clone(), OnceLock::new())).collect();
        let enums = description.enums.iter().map(|(path, entries)| {
            (path.clone(), Arc::new(EnumType { name: leaf(path).into(), entries: entries.clone() }))
        });
        let enums = enums.collect();
        let table_indexes =
            description.tables.keys().map(|name| (name.clone(), OnceLock::new())).collect();
        Self { description, numbering, handles, codes_names, linked, enums, table_indexes }
    }

    /// The position of the row whose first cells are `key`.
    pub fn find_row(&self, table: &str, key: &[Literal]) -> Option<usize> {
        let entry = self.description.tables.get(table)?;
        self.table_indexes.get(table)?.get_or_init(|| TableIndex::of(entry)).find(entry, key)
    }

    pub fn entry(&self, name: &str) -> Result<(&str, &ClassEntry), SchemaError> {
        self.description.class(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.description.classes.keys().map(String::as_str));
            SchemaError::NoClass { name: name.into(), hint }
        })
    }

    pub fn class(&self, name: &str) -> Linked {
        let (path, entry) = self.entry(name)?;
        self.linked[path].get_or_init(|| self.link(path, entry).map(Arc::new)).clone()
    }

    /// The class and its ancestors, the root first, if all of them could be read.
    pub fn checked_lineage(&self, path: &str) -> Result<Vec<(&str, &ClassEntry)>, SchemaError> {
        let mut lineage: Vec<_> = self.description.lineage(path).collect();
        lineage.reverse();
        if lineage.len() == MAX_LINEAGE {
            return Err(SchemaError::Cycle { class: path.into() });
        }
        for &(class, entry) in &lineage {
            if let (Some(fault), None) = (&entry.fault, self.handles.list_for(class)) {
                return Err(SchemaError::BadClass { class: class.into(), fault: fault.clone() });
            }
        }
        match lineage.first() {
            Some((class, ClassEntry { parent: Some(parent), .. })) if !names(parent, "Object") => {
                Err(SchemaError::NoParent { class: class.to_string(), parent: parent.clone() })
            }
            _ => Ok(lineage),
        }
    }

    fn link(&self, path: &str, entry: &ClassEntry) -> Result<Class, SchemaError> {
        let (lineage, mut fields, mut recipients) =
            (self.checked_lineage(path)?, Vec::new(), Vec::new());
        for &(ancestor, entry) in &lineage {
            for field in self.own_fields(ancestor, entry)? {
                let condition =
                    entry.condition_of(field.name()).filter(|_| self.numbering.follow_conditions);
                recipients.push(condition.map_or_else(Recipients::default, |it| Recipients {
                    audience: it.to,
                    only_at_first: it.only_at_first,
                }));
                fields.push(field);
            }
        }
        if fields.len() > MAX_HANDLES {
            return Err(SchemaError::TooManyHandles { class: path.into() });
        }

        let is_set = |flag| self.description.default_of(path, flag) == Some(&Literal::Bool(true));
        Ok(Class {
            path: path.into(),
            bar_to_spawning: entry.bar_to_spawning(),
            lineage: lineage.iter().map(|(ancestor, _)| ancestor.to_string()).collect(),
            opens_with_rotation: is_set(&self.numbering.initial_rotation),
            is_only_relevant_to_owner: is_set(&self.numbering.only_relevant_to_owner),
            handle_bound: self.numbering.handle_bound(fields.len()),
            recipients,
            fields,
        })
    }

    pub fn own_fields(&self, class: &str, entry: &ClassEntry) -> Result<Vec<Field>, SchemaError> {
        let mut size = SizeCount::default();
        let build = |entry: Option<&FieldEntry>| {
            let unnamed = || {
                Field::Property(Member { name: UNNAMED.into(), coding: unknown(UNNAMED), count: 1 })
            };
            let field = entry.map_or_else(unnamed, |entry| self.field(entry, &mut size));
            let fits = size.members <= MAX_CLASS_MEMBERS;
            fits.then_some(field).ok_or_else(|| SchemaError::TooManyMembers { class: class.into() })
        };
        let order = self.handles.apply(class, entry, self.numbering.overrides_take_handles)?;
        order.into_iter().map(build).collect()
    }

    fn field(&self, entry: &FieldEntry, size: &mut SizeCount) -> Field {
        let mut member = |variable| {
            size.parts = 0;
            self.member(variable, 0, size)
        };
        match entry {
            FieldEntry::Property(variable) => Field::Property(member(variable)),
            FieldEntry::Function { name, to, reliable, parameters, .. } => {
                let parameters = parameters.iter().map(member).collect();
                Field::Function(Function {
                    name: name.clone(),
                    to: *to,
                    reliable: *reliable,
                    parameters,
                })
            }
        }
    }

    fn member(&self, variable: &Variable, depth: usize, size: &mut SizeCount) -> Member {
        size.members += 1;
        let (count, before) = (variable.count.unwrap_or(1).max(1), size.parts);
        let mut coding = match &variable.of {
            Type::Bool => Coding::Bool,
            Type::Byte => Coding::Byte,
            Type::Int => Coding::Int,
            Type::Id => Coding::Id,
            Type::Float => Coding::Float,
            Type::Double => Coding::Double,
            Type::Str => Coding::Text,
            Type::Vector => Coding::Vector,
            Type::Rotator => Coding::Rotator,
            Type::DynamicArray => Coding::DynamicArray,
            Type::Object(class) => Coding::Object(class.as_str().into()),
            Type::Class(class) => Coding::Class(class.as_str().into()),
            Type::Name if self.codes_names => Coding::Name,
            // A description of format 1 has no type for names.
            Type::Unknown(name) if self.codes_names && name == "Name" => Coding::Name,
            Type::Name => unknown("Name"),
            Type::Unknown(name) => unknown(name),
            Type::Enum(path) => look_up(&self.enums, path)
                .map_or_else(|| unknown(path), |(_, of)| Coding::Enum(of.clone())),
            Type::Struct(path) => {
                self.members(path, depth + 1, size).map_or(unknown(path), |members| {
                    Coding::Struct(Arc::new(StructType { name: leaf(path).into(), members }))
                })
            }
        };
        let each = size.parts.saturating_add(1) - before;
        size.parts = before.saturating_add(each.saturating_mul(count.into()));
        if size.parts > MAX_STRUCT_PARTS {
            coding = unknown("a value too large to send");
        }
        Member { name: variable.name.clone(), coding, count }
    }

    fn members(&self, path: &str, depth: usize, size: &mut SizeCount) -> Option<Vec<Member>> {
        let within_limits = depth <= MAX_STRUCT_DEPTH
            && size.parts <= MAX_STRUCT_PARTS
            && size.members <= MAX_CLASS_MEMBERS;
        let (_, entry) = look_up(&self.description.structs, path).filter(|_| within_limits)?;
        let mut members = match &entry.parent {
            Some(parent) => self.members(parent, depth + 1, size)?,
            None => Vec::new(),
        };
        members.extend(entry.members.iter().map(|member| self.member(member, depth, size)));
        Some(members)
    }
}

fn unknown(name: &str) -> Coding {
    Coding::Unknown(name.into())
}
