//! The game description as it is stored: what `furyd import` writes and a person may mend.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Direction, Literal, MapEntry, PackageEntry};
use crate::base::ron_text::{Format, is_default};
use crate::base::text::{leaf, names, same, strip_suffix};
use crate::ue3::MAX_LINEAGE;
use crate::ue3::bytecode::Condition;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    pub format: Format<3>,
    /// The packages that USES names, in order.
    pub order: Vec<String>,
    pub packages: Vec<PackageEntry>,
    /// By path, as are enums and structs.
    pub classes: BTreeMap<String, ClassEntry>,
    /// Entries without the closing `_MAX`.
    #[serde(default)]
    pub enums: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub structs: BTreeMap<String, StructEntry>,
    #[serde(default)]
    pub maps: BTreeMap<String, MapEntry>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tables: BTreeMap<String, TableEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClassEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    #[serde(rename = "abstract", skip_serializing_if = "is_default")]
    pub is_abstract: bool,
    #[serde(rename = "deprecated", skip_serializing_if = "is_default")]
    pub is_deprecated: bool,
    /// Zero-based export positions of the class and of its default object.
    pub export: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_object: Option<u32>,
    /// The class's own net fields, in handle order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldEntry>,
    /// The replication conditions of its own properties.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// Only what differs from the parent's.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub defaults: BTreeMap<String, Literal>,
    /// Why the handles cannot be trusted. The class is refused until this is deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum FieldEntry {
    Property(Variable),
    Function {
        name: String,
        to: Direction,
        #[serde(default, skip_serializing_if = "is_default")]
        reliable: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        overrides: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        parameters: Vec<Variable>,
    },
}

impl ClassEntry {
    pub fn condition_of(&self, property: &str) -> Option<&Condition> {
        self.conditions.iter().find(|it| it.properties.iter().any(|name| same(name, property)))
    }
}

impl Type {
    /// `int`, or the name of an enum, a struct or a class.
    pub fn name(&self) -> String {
        match self {
            Self::Enum(path) | Self::Struct(path) | Self::Object(path) | Self::Unknown(path) => {
                leaf(path).into()
            }
            Self::Class(path) => format!("class<{}>", leaf(path)),
            Self::Str => "string".into(),
            Self::DynamicArray => "array".into(),
            plain => format!("{plain:?}").to_lowercase(),
        }
    }
}

impl FieldEntry {
    pub fn name(&self) -> &str {
        match self {
            Self::Property(Variable { name, .. }) | Self::Function { name, .. } => name,
        }
    }

    pub fn is_override(&self) -> bool {
        matches!(self, Self::Function { overrides: true, .. })
    }

    pub fn variables(&self) -> &[Variable] {
        match self {
            Self::Property(variable) => std::slice::from_ref(variable),
            Self::Function { parameters, .. } => parameters,
        }
    }
}

/// With types by name only, as they may be declared in another package.
impl fmt::Display for FieldEntry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.variables().iter().map(|Variable { name, of, count }| {
            let count = count.map(|count| format!("[{count}]")).unwrap_or_default();
            format!("{name}{count}: {}", format!("{of:?}").replace('"', ""))
        });
        let shown = shown.collect::<Vec<_>>().join(", ");
        match self {
            Self::Property(_) => out.write_str(&shown),
            Self::Function { name, to, reliable, .. } => {
                let delivery = if *reliable { "reliable" } else { "unreliable" };
                write!(out, "{name}({shown}), {delivery}, to {to:?}")
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    pub name: String,
    #[serde(rename = "type")]
    pub of: Type,
    /// The size of a fixed array.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Type {
    Bool,
    Byte,
    Int,
    Id,
    Float,
    Double,
    Str,
    Name,
    Vector,
    Rotator,
    DynamicArray,
    Enum(String),
    Struct(String),
    Object(String),
    Class(String),
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StructEntry {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    pub members: Vec<Variable>,
}

impl ClassEntry {
    /// The word for why a client would spawn no actor of the class, if it would not.
    pub fn bar_to_spawning(&self) -> Option<&'static str> {
        match (self.is_abstract, self.is_deprecated) {
            (true, _) => Some("abstract"),
            (_, true) => Some("deprecated"),
            _ => None,
        }
    }

    pub fn is_spawnable(&self) -> bool {
        self.bar_to_spawning().is_none()
    }
}

/// One of the client's data tables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableEntry {
    /// The struct that has given the columns their names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub described_by: Option<String>,
    /// Why its types or its names may be wrong.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<String>,
    pub columns: Vec<Variable>,
    pub rows: Vec<Vec<Literal>>,
}

/// The entry under `key` in any letter case, with the key as it is stored.
pub(super) fn look_up<'a, T>(
    table: &'a BTreeMap<String, T>,
    key: &str,
) -> Option<(&'a str, &'a T)> {
    let found = table.get_key_value(key).or_else(|| table.iter().find(|(name, _)| same(name, key)));
    found.map(|(name, entry)| (name.as_str(), entry))
}

impl Description {
    /// A script package or a map.
    pub fn package(&self, name: &str) -> Option<&PackageEntry> {
        let maps = self.maps.values().filter_map(|map| map.package.as_ref());
        self.packages.iter().chain(maps).find(|package| same(&package.name, name))
    }

    /// The package that a USES line names, if this game has it under the same id.
    pub fn package_with_id(&self, name: &str, id: &str) -> Option<&PackageEntry> {
        self.package(name).filter(|package| same(&package.id, id))
    }

    /// By path, or by bare name.
    pub fn class(&self, name: &str) -> Option<(&str, &ClassEntry)> {
        look_up(&self.classes, name).or_else(|| {
            let found = self.classes.iter().find(|(path, _)| names(path, name));
            found.map(|(path, entry)| (path.as_str(), entry))
        })
    }

    /// With or without `.fmap`.
    pub fn map(&self, name: &str) -> Option<(&str, &MapEntry)> {
        look_up(&self.maps, Self::map_name(name))
    }

    pub fn map_name(name: &str) -> &str {
        strip_suffix(name, ".fmap").unwrap_or(name)
    }

    /// The class, its parent and so on, as far as they are described.
    pub fn lineage<'a>(
        &'a self,
        class: &str,
    ) -> impl Iterator<Item = (&'a str, &'a ClassEntry)> + use<'a> {
        let parent =
            |(_, entry): &(&str, &'a ClassEntry)| look_up(&self.classes, entry.parent.as_ref()?);
        std::iter::successors(self.class(class), parent).take(MAX_LINEAGE)
    }

    /// The classes that derive from `class`, directly or not.
    pub fn heirs(&self, class: &str) -> Vec<&str> {
        let mut children = HashMap::<_, Vec<_>>::new();
        for (path, entry) in &self.classes {
            children
                .entry(entry.parent.as_deref().unwrap_or_default().to_lowercase())
                .or_default()
                .push(path.as_str());
        }
        let (mut heirs, mut unvisited) = (Vec::new(), vec![class]);
        while let Some(parent) = unvisited.pop() {
            let own = children.remove(&parent.to_lowercase()).unwrap_or_default();
            heirs.extend(own.iter().copied());
            unvisited.extend(own);
        }
        heirs.sort_unstable();
        heirs
    }

    pub fn is_a(&self, class: &str, ancestor: &str) -> bool {
        // Every class is an Object, even where a description stops short of it.
        names(ancestor, "Object") || self.lineage(class).any(|(path, _)| names(path, ancestor))
    }

    /// The nearest default up the lineage. A stored zero or false is an override like any other.
    pub fn default_of(&self, class: &str, key: &str) -> Option<&Literal> {
        self.lineage(class).find_map(|(_, entry)| Some(look_up(&entry.defaults, key)?.1))
    }

    /// A checksum of everything that decides the numbers on the wire.
    pub fn fingerprint(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for package in self.order.iter().filter_map(|name| self.package(name)) {
            hasher.update(package.id.as_bytes());
            hasher.update(&package.exports.to_le_bytes());
        }
        hasher.finalize()
    }
}
