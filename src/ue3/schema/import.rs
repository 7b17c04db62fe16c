//! Builds a description from parsed packages.

use super::description::{ClassEntry, FieldEntry, StructEntry, Type, Variable};
use super::{Description, Direction, Literal, PackageEntry};
use crate::base::mergeable;
use crate::base::text::{leaf, names, same, strip_suffix};
use crate::ue3::bytecode::{Dialect, Symbols, conditions, read_script};
use crate::ue3::package::{
    self, ClassInfo, NetField, Package, PackageError, TagValue, VariableKind,
};

mergeable! {
    /// The profile's `install` section: where things are in the game's files.
    pub struct InstallLayout, changed by InstallLayoutChanges {
        pub scripts: String,
        pub root_package: String,
        pub more_packages: Vec<String>,
        pub first_packages: Vec<String>,
        pub player_start: String,
        pub path_node: String,
        pub tables: String,
    }
}

impl InstallLayout {
    /// Whether a class is the game's, and not the engine's, whose packages are the first in USES.
    pub fn is_games_own(&self, class: &str) -> bool {
        let package = class.split('.').next().unwrap_or_default();
        !self.first_packages.iter().any(|engines| same(engines, package))
    }
}

impl PackageEntry {
    pub(super) fn of(package: &Package, crc32: u32) -> Self {
        let summary = &package.summary;
        Self {
            name: package.name().into(),
            id: summary.id.clone(),
            version: summary.version,
            licensee: summary.licensee,
            flags: summary.flags,
            generations: summary.generations.len() as u32,
            exports: summary.exports.count as u32,
            net_objects: summary.generations.last().map_or(0, |last| last.net_objects),
            crc32,
            imports: package.imported_packages(),
        }
    }
}

impl Description {
    /// Adds a script package, and returns everything that was wrong or odd in it.
    pub fn add_package(&mut self, package: &Package, crc32: u32) -> Vec<PackageError> {
        self.packages.push(PackageEntry::of(package, crc32));
        let (mut problems, symbols) = (package.warnings(), Symbols::default());
        for class in package.classes() {
            self.classes.insert(class.path.clone(), describe_class(&class, package, &symbols));
            self.enums.extend(class.enums);
            self.structs.extend(class.structs.into_iter().map(|info| {
                let members = info.members.iter().map(variable).collect();
                (info.path, StructEntry { parent: info.parent, members })
            }));
            problems.extend(class.faults.into_iter().chain(class.warnings));
        }
        problems
    }

    /// By ancestry; where that is unknown, by the ending of the last name that is known.
    pub fn counts_as(&self, class: &str, base: &str) -> bool {
        let unknown =
            self.lineage(class).last().map_or(Some(class), |(_, last)| last.parent.as_deref());
        // The root class may be built into the engine, and so be exported nowhere.
        let unknown = unknown.filter(|name| !names(name, "Object"));
        let ends_so = |name: &str| strip_suffix(name, leaf(base)).is_some();
        self.is_a(class, base) || unknown.is_some_and(|name| ends_so(name) || ends_so(class))
    }

    /// The packages that `layout` names and those that they import, each after its own imports.
    /// Imports that are not among `present`, the script packages on disk, are content.
    pub fn uses_order(&self, layout: &InstallLayout, present: &[String]) -> Vec<String> {
        let mut walk = ImportWalk { game: self, present, seen: Vec::new(), order: Vec::new() };
        let named = layout.first_packages.iter().chain([&layout.root_package]);
        named.chain(&layout.more_packages).for_each(|name| walk.visit(name));
        let mut order = walk.order;
        let first = &layout.first_packages;
        order.sort_by_key(|name| first.iter().position(|it| same(it, name)).unwrap_or(first.len()));
        order
    }
}

struct ImportWalk<'a> {
    game: &'a Description,
    present: &'a [String],
    seen: Vec<&'a str>,
    order: Vec<String>,
}

impl ImportWalk<'_> {
    fn visit(&mut self, name: &str) {
        let Some(name) = self.present.iter().find(|present| same(present, name)) else { return };
        if self.seen.contains(&name.as_str()) {
            return;
        }
        self.seen.push(name);
        for import in self.game.package(name).iter().flat_map(|package| &package.imports) {
            self.visit(import);
        }
        self.order.push(name.clone());
    }
}

fn describe_class(class: &ClassInfo, package: &Package, symbols: &Symbols) -> ClassEntry {
    // A condition that cannot be read limits nobody, and `furyd script` reports it.
    let script = [Dialect::TwoStructFlags, Dialect::OneStructFlag]
        .into_iter()
        .find_map(|it| read_script(&class.script, package, it).ok());
    let properties = class.net_fields.iter().rev().filter_map(|field| match field {
        NetField::Property(property) => Some((property.name.as_str(), property.condition?)),
        NetField::Function { .. } => None,
    });
    let mut conditions = conditions(&script.unwrap_or_default(), properties, symbols);
    conditions.retain(|it| it.text != "true");
    let defaults = class.defaults.iter().map(|(key, value)| (key.clone(), value.into()));
    ClassEntry {
        parent: class.parent.clone(),
        is_abstract: class.is_abstract,
        is_deprecated: class.is_deprecated,
        export: class.export,
        default_object: class.default_object,
        fields: class.net_fields.iter().map(field).collect(),
        conditions,
        defaults: defaults.collect(),
        fault: class.faults.first().map(PackageError::to_string),
    }
}

fn field(field: &NetField) -> FieldEntry {
    match field {
        NetField::Property(property) => FieldEntry::Property(variable(property)),
        NetField::Function {
            name,
            parameters,
            reliable,
            runs_on_server,
            runs_on_client,
            overrides,
        } => {
            let to = Direction::of(*runs_on_server, *runs_on_client);
            let parameters = parameters.iter().map(variable).collect();
            FieldEntry::Function {
                name: name.clone(),
                to,
                reliable: *reliable,
                overrides: *overrides,
                parameters,
            }
        }
    }
}

fn variable(variable: &package::Variable) -> Variable {
    let of = match variable.kind.clone() {
        VariableKind::Bool => Type::Bool,
        VariableKind::Byte => Type::Byte,
        VariableKind::Int => Type::Int,
        VariableKind::Id => Type::Id,
        VariableKind::Float => Type::Float,
        VariableKind::Double => Type::Double,
        VariableKind::Str => Type::Str,
        VariableKind::Name => Type::Name,
        VariableKind::Array => Type::DynamicArray,
        VariableKind::Enum(path) => Type::Enum(path),
        VariableKind::Object(path) => Type::Object(path),
        VariableKind::Class(path) => Type::Class(path),
        VariableKind::Unsendable(name) => Type::Unknown(name.into()),
        VariableKind::Unknown(name) => Type::Unknown(name),
        // The engine has codings of its own for these four.
        VariableKind::Struct(path) => match leaf(&path).to_ascii_lowercase().as_str() {
            "vector" => Type::Vector,
            "rotator" => Type::Rotator,
            "quat" | "plane" => Type::Unknown(leaf(&path).into()),
            _ => Type::Struct(path),
        },
    };
    Variable {
        name: variable.name.clone(),
        of,
        count: Some(variable.count).filter(|&count| count > 1),
    }
}

impl From<&TagValue> for Literal {
    fn from(value: &TagValue) -> Self {
        match value {
            TagValue::Bool(set) => Self::Bool(*set),
            TagValue::Int(number) => Self::Int((*number).into()),
            TagValue::Float(number) => Self::Float(*number),
            TagValue::Text(text) | TagValue::Object(text) => Self::Text(text.clone()),
            TagValue::Vector(parts) => {
                Self::List(parts.map(|part| Self::Float(part.into())).into())
            }
            TagValue::Rotator(angles) => {
                Self::List(angles.map(|angle| Self::Int(angle.into())).into())
            }
            TagValue::List(items) => Self::List(items.iter().map(Into::into).collect()),
            TagValue::Members(members) => {
                Self::Members(members.iter().map(|(name, it)| (name.clone(), it.into())).collect())
            }
        }
    }
}
