//! Links a description's classes into handle tables, each when it is first asked for.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::description::{ClassEntry, FieldEntry, MAX_LINEAGE, Type, Variable, look_up};
use super::{Class, Description, Field, Function, Literal};
use crate::base::text::{did_you_mean, leaf, names, same};
use crate::ue3::wire::{Coding, EnumType, Member, StructType};

const MAX_STRUCT_DEPTH: usize = 8;
/// Counted through arrays and nested structs. No more could fit a bunch.
const MAX_STRUCT_PARTS: usize = 4096;
/// Variables in one class's own fields, with every struct written out wherever it is used.
const MAX_CLASS_MEMBERS: usize = 1 << 16;
const MAX_HANDLES: usize = 16384;
/// In the profile's `handles`, a field whose name and type are unknown.
const UNNAMED: &str = "?";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SchemaError {
    #[error("the game has no class {name}{hint}")]
    NoClass { name: String, hint: String },
    #[error("class {class} could not be read: {fault}")]
    BadClass { class: String, fault: String },
    #[error("the parent of {class}, {parent}, is not in the game")]
    NoParent { class: String, parent: String },
    #[error("the parents of {class} run in a circle")]
    Cycle { class: String },
    #[error("{class} has more than {MAX_HANDLES} handles")]
    TooManyHandles { class: String },
    #[error("the fields of {class} hold more than {MAX_CLASS_MEMBERS} variables")]
    TooManyMembers { class: String },
    #[error(
        "the profile's handles for {class} name {name}, which is no net field of its own{hint}"
    )]
    NoSuchHandle { class: String, name: String, hint: String },
    #[error("package {name} is needed, but is missing or could not be read{hint}")]
    NoPackage { name: String, hint: String },
    #[error("{class} is not in a package that USES names")]
    Unmapped { class: String },
    #[error("{class} has no default object")]
    NoDefaultObject { class: String },
}

/// The profile's `numbering` section. `data/fury.ron` explains each key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Numbering {
    pub indexes_by_net_objects: bool,
    pub open_with_default_object: bool,
    pub overrides_take_handles: bool,
    pub spare_handles: u16,
    pub fixed_width_handles: bool,
    pub initial_rotation: String,
}

type Linked = Result<Arc<Class>, SchemaError>;

#[derive(Debug)]
pub struct Catalog {
    pub description: Description,
    pub numbering: Numbering,
    /// Replacements for the own handles of some classes.
    handles: BTreeMap<String, Vec<String>>,
    linked: HashMap<String, OnceLock<Linked>>,
    enums: BTreeMap<String, Arc<EnumType>>,
}

/// Bounds what a description can blow up to.
#[derive(Default)]
struct Tally {
    /// What the value at hand holds, counted through arrays.
    parts: usize,
    /// Built so far for the class.
    members: usize,
}

impl Catalog {
    pub fn new(
        description: Description,
        numbering: Numbering,
        handles: BTreeMap<String, Vec<String>>,
    ) -> Self {
        let linked =
            description.classes.keys().map(|path| (path.clone(), OnceLock::new())).collect();
        let enums = description.enums.iter().map(|(path, entries)| {
            (path.clone(), Arc::new(EnumType { name: leaf(path).into(), entries: entries.clone() }))
        });
        let enums = enums.collect();
        Self { description, numbering, handles, linked, enums }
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
    pub fn sound_lineage(&self, path: &str) -> Result<Vec<(&str, &ClassEntry)>, SchemaError> {
        let mut lineage: Vec<_> = self.description.lineage(path).collect();
        lineage.reverse();
        if lineage.len() == MAX_LINEAGE {
            return Err(SchemaError::Cycle { class: path.into() });
        }
        for &(class, entry) in &lineage {
            if let (Some(fault), None) = (&entry.fault, self.replacement(class)) {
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
        let mut fields = Vec::new();
        for (ancestor, entry) in self.sound_lineage(path)? {
            fields.extend(self.own_fields(ancestor, entry)?);
        }
        if fields.len() > MAX_HANDLES {
            return Err(SchemaError::TooManyHandles { class: path.into() });
        }
        let bound = (fields.len() as u32 + u32::from(self.numbering.spare_handles)).max(2);
        let rotation = self.description.default_of(path, &self.numbering.initial_rotation);
        Ok(Class {
            path: path.into(),
            is_abstract: entry.is_abstract,
            opens_with_rotation: rotation == Some(&Literal::Bool(true)),
            handle_bound: if self.numbering.fixed_width_handles {
                bound.next_power_of_two()
            } else {
                bound
            },
            fields,
        })
    }

    fn replacement(&self, class: &str) -> Option<&Vec<String>> {
        self.handles.iter().find(|(name, _)| names(class, name)).map(|(_, handles)| handles)
    }

    pub fn own_fields(&self, class: &str, entry: &ClassEntry) -> Result<Vec<Field>, SchemaError> {
        let mut tally = Tally::default();
        let mut build = |entry| match self.field(entry, &mut tally) {
            field if tally.members <= MAX_CLASS_MEMBERS => Ok(field),
            _ => Err(SchemaError::TooManyMembers { class: class.into() }),
        };
        let Some(replacement) = self.replacement(class) else {
            let counted =
                |field: &&FieldEntry| self.numbering.overrides_take_handles || !field.is_override();
            return entry.fields.iter().filter(counted).map(build).collect();
        };
        let named = |name: &String| match entry.fields.iter().find(|field| same(field.name(), name))
        {
            Some(field) => build(field),
            None if name == UNNAMED => Ok(Field::Property(Member {
                name: name.clone(),
                coding: unknown(UNNAMED),
                count: 1,
            })),
            None => {
                let hint = did_you_mean(name, entry.fields.iter().map(FieldEntry::name));
                Err(SchemaError::NoSuchHandle { class: class.into(), name: name.clone(), hint })
            }
        };
        replacement.iter().map(named).collect()
    }

    fn field(&self, entry: &FieldEntry, tally: &mut Tally) -> Field {
        let mut member = |variable| {
            tally.parts = 0;
            self.member(variable, 0, tally)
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

    fn member(&self, variable: &Variable, depth: usize, tally: &mut Tally) -> Member {
        tally.members += 1;
        let (count, before) = (variable.count.unwrap_or(1).max(1), tally.parts);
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
            Type::Unknown(name) => unknown(name),
            Type::Enum(path) => look_up(&self.enums, path)
                .map_or_else(|| unknown(path), |(_, of)| Coding::Enum(of.clone())),
            Type::Struct(path) => {
                self.members(path, depth + 1, tally).map_or(unknown(path), |members| {
                    Coding::Struct(Arc::new(StructType { name: leaf(path).into(), members }))
                })
            }
        };
        let each = tally.parts.saturating_add(1) - before;
        tally.parts = before.saturating_add(each.saturating_mul(count.into()));
        if tally.parts > MAX_STRUCT_PARTS {
            coding = unknown("a value too large to send");
        }
        Member { name: variable.name.clone(), coding, count }
    }

    fn members(&self, path: &str, depth: usize, tally: &mut Tally) -> Option<Vec<Member>> {
        let within_limits = depth <= MAX_STRUCT_DEPTH
            && tally.parts <= MAX_STRUCT_PARTS
            && tally.members <= MAX_CLASS_MEMBERS;
        let (_, entry) = look_up(&self.description.structs, path).filter(|_| within_limits)?;
        let mut members = match &entry.parent {
            Some(parent) => self.members(parent, depth + 1, tally)?,
            None => Vec::new(),
        };
        members.extend(entry.members.iter().map(|member| self.member(member, depth, tally)));
        Some(members)
    }
}

fn unknown(name: &str) -> Coding {
    Coding::Unknown(name.into())
}
