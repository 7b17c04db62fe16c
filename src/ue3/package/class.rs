//! Walks a class's chain of fields and gathers what replication needs.

use std::collections::{HashMap, HashSet};

use super::error::Located;
use super::fields::{Field, Property, Scope, is_property};
use super::tables::{MAX_NESTING, ObjectRef};
use super::{ExportId, Fault, Package, PackageError, TagValue, VariableKind};
use crate::base::text::same;

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub kind: VariableKind,
    pub count: u16,
    /// Where its replication condition starts in its class's script.
    pub condition: Option<u16>,
}

#[derive(Clone, Debug)]
pub enum NetField {
    Property(Variable),
    Function {
        name: String,
        parameters: Vec<Variable>,
        reliable: bool,
        runs_on_server: bool,
        runs_on_client: bool,
        overrides: bool,
    },
}

/// As much of a class as could be read.
#[derive(Debug, Default)]
pub struct ClassInfo {
    pub path: String,
    pub export: u32,
    pub parent: Option<String>,
    pub is_abstract: bool,
    pub is_deprecated: bool,
    pub default_object: Option<u32>,
    /// The class's own, in handle order: the reverse of its chain.
    pub net_fields: Vec<NetField>,
    /// Its replication conditions.
    pub script: Vec<u8>,
    pub enums: Vec<(String, Vec<String>)>,
    pub structs: Vec<StructInfo>,
    /// Only what differs from the parent's.
    pub defaults: Vec<(String, TagValue)>,
    /// Reasons not to trust the handles.
    pub faults: Vec<PackageError>,
    /// Oddities that leave the handles as they are.
    pub warnings: Vec<PackageError>,
}

#[derive(Debug)]
pub struct StructInfo {
    pub path: String,
    pub parent: Option<String>,
    pub members: Vec<Variable>,
}

impl Package {
    pub fn classes(&self) -> impl Iterator<Item = ClassInfo> {
        let (mut visited, mut types) = (HashSet::new(), self.types_by_outer());
        let classes = self.exports().filter(|&id| self.export(id).class == ObjectRef::None);
        classes.map(move |id| {
            let mut walk =
                Walk { package: self, class: ClassInfo::default(), visited: &mut visited };
            walk.read_class(id);
            walk.read_stray_types(types.remove(&id).unwrap_or_default());
            walk.class.net_fields.reverse();
            walk.class
        })
    }

    fn types_by_outer(&self) -> HashMap<ExportId, Vec<ExportId>> {
        let mut types = HashMap::<_, Vec<_>>::new();
        for id in self.exports() {
            let is_type = ["ScriptStruct", "Enum"].iter().any(|it| same(it, &self.class_name(id)));
            if let (ObjectRef::Export(outer), true) = (self.export(id).outer, is_type) {
                types.entry(outer).or_default().push(id);
            }
        }
        types
    }

    /// Circles that pass through other packages are found when classes are linked.
    fn has_endless_parents(&self, id: ExportId) -> bool {
        let parent = |&id: &ExportId| match self.export(id).parent {
            ObjectRef::Export(parent) => Some(parent),
            _ => None,
        };
        std::iter::successors(Some(id), parent).nth(MAX_NESTING).is_some()
    }

    pub(super) fn parent_path(&self, id: ExportId) -> Option<String> {
        Some(self.path_of(self.export(id).parent)).filter(|path| !path.is_empty())
    }
}

struct Walk<'a, 'v> {
    package: &'a Package,
    class: ClassInfo,
    /// A field is on one chain only, so meeting one twice is a cycle; it also bounds the work.
    visited: &'v mut HashSet<ExportId>,
}

/// Every method records what is wrong in `faults` and reads on, so that one bad object costs a
/// person who mends the description no more than that object.
impl<'a> Walk<'a, '_> {
    fn read_class(&mut self, id: ExportId) {
        let package = self.package;
        (self.class.path, self.class.export) = (package.path(id), id.0);
        self.class.parent = package.parent_path(id);
        if package.has_endless_parents(id) {
            self.fault(id, Fault::Cycle { what: "the parents" });
        }
        let scope = package
            .field(id)
            .and_then(|field| package.class_scope(field.rest, &package.layout, true));
        self.class.script =
            scope.iter().flat_map(|it| &package.image[it.script.clone()]).copied().collect();
        let (children, tail) = self.open(id, scope);
        if let Some(tail) = tail {
            self.class.is_abstract = tail.is_abstract();
            self.class.is_deprecated = tail.is_deprecated();
            if let ObjectRef::Export(object) = tail.default_object {
                self.read_defaults(id, object);
            }
        }
        let mut positions = Vec::new();
        for field in self.chain(id, children) {
            let position = field.id;
            if let Some(net_field) = self.read_field(field) {
                positions.push(position);
                self.class.net_fields.push(net_field);
            }
        }
        if !positions.iter().rev().is_sorted() {
            self.class.warnings.push(package.complain(id, Fault::HandleOrder));
        }
    }

    /// Properties name their types by path, so a type that the chain did not reach still counts.
    fn read_stray_types(&mut self, types: Vec<ExportId>) {
        for id in types {
            if self.visited.insert(id) {
                self.aside(|walk| {
                    let field = walk.check(id, walk.package.field(id))?;
                    walk.read_declaration(field, 0)
                });
            }
        }
    }

    fn read_defaults(&mut self, class: ExportId, object: ExportId) {
        if !self.visited.insert(object) {
            return self.fault(class, Fault::SharedDefaults);
        }
        let (tags, outcome) = self.package.tags(object);
        (self.class.default_object, self.class.defaults) = (Some(object.0), tags.0);
        self.class.warnings.extend(outcome.err());
    }

    fn chain(&mut self, owner: ExportId, mut next: ObjectRef) -> Vec<Field<'a>> {
        let mut fields = Vec::new();
        while let ObjectRef::Export(id) = next {
            if !self.visited.insert(id) {
                self.fault(owner, Fault::Cycle { what: "the fields" });
                break;
            }
            let Some(field) = self.check(id, self.package.field(id)) else { break };
            next = field.next;
            fields.push(field);
        }
        if let ObjectRef::Import(_) = next {
            self.fault(owner, Fault::ForeignField);
        }
        fields
    }

    fn read_field(&mut self, field: Field<'a>) -> Option<NetField> {
        if same(&self.package.class_name(field.id), "Function") {
            return self.read_function(field);
        }
        if same(&self.package.class_name(field.id), "State") {
            self.aside(|walk| walk.read_state(field));
            return None;
        }
        let field = self.aside(|walk| walk.read_declaration(field, 0))?;
        let (variable, property) = self.read_variable(field)?;
        property.is_net().then_some(NetField::Property(variable))
    }

    /// Reads a struct, an enum or a constant, and hands any other field back.
    fn read_declaration(&mut self, field: Field<'a>, depth: usize) -> Option<Field<'a>> {
        let (package, id) = (self.package, field.id);
        match package.class_name(id).to_ascii_lowercase().as_str() {
            "scriptstruct" | "struct" if depth >= MAX_NESTING => {
                self.fault(id, Fault::Cycle { what: "the structs" });
            }
            "scriptstruct" | "struct" => self.read_struct(field, depth),
            "enum" => {
                let entries = self.check(id, package.enum_entries(field.rest, &package.layout));
                self.class.enums.extend(entries.map(|entries| (package.path(id), entries)));
            }
            "const" => {
                self.check(id, package.constant(field.rest, &package.layout));
            }
            _ => return Some(field),
        }
        None
    }

    fn read_variable(&mut self, mut field: Field) -> Option<(Variable, Property)> {
        let (package, id) = (self.package, field.id);
        let (class, read) =
            (package.class_name(id), package.property(id, &mut field.rest, &package.layout));
        if read.is_err() && !is_property(&class) {
            self.fault(id, Fault::UnknownField(class.into_owned()));
            return None;
        }
        let property = self.check(id, read)?;
        if let VariableKind::Unknown(class) = &property.kind {
            self.class.warnings.push(package.complain(id, Fault::UnknownProperty(class.clone())));
        }
        // The field is kept, so that a description written in spite of this has its handle.
        self.check(id, field.rest.finish());
        let name = package.object_name(id).into_owned();
        Some((
            Variable {
                name,
                kind: property.kind.clone(),
                count: property.count,
                condition: property.condition,
            },
            property,
        ))
    }

    fn read_function(&mut self, field: Field) -> Option<NetField> {
        let (children, tail) =
            self.open(field.id, self.package.function(field.rest, &self.package.layout));
        let Some(flags) = tail.map(|it| it.flags).filter(|flags| flags.is_net()) else {
            self.aside(|walk| walk.read_parameters(field.id, children));
            return None;
        };
        Some(NetField::Function {
            name: self.package.object_name(field.id).into_owned(),
            parameters: self.read_parameters(field.id, children),
            reliable: flags.is_reliable(),
            runs_on_server: flags.runs_on_server(),
            runs_on_client: flags.runs_on_client(),
            overrides: field.parent != ObjectRef::None,
        })
    }

    fn read_parameters(&mut self, function: ExportId, children: ObjectRef) -> Vec<Variable> {
        let variables = self.read_variables(function, children, 0).into_iter();
        variables.filter(|(_, property)| property.is_parameter()).map(|(it, _)| it).collect()
    }

    fn read_variables(
        &mut self,
        owner: ExportId,
        children: ObjectRef,
        depth: usize,
    ) -> Vec<(Variable, Property)> {
        let fields = self.chain(owner, children).into_iter();
        let read = |field| {
            let field = self.aside(|walk| walk.read_declaration(field, depth))?;
            self.read_variable(field)
        };
        fields.filter_map(read).collect()
    }

    /// Nothing in a state has a handle. It is read only to see that its bytes add up.
    fn read_state(&mut self, field: Field) {
        let (children, _) =
            self.open(field.id, self.package.state(field.rest, &self.package.layout));
        for child in self.chain(field.id, children) {
            if same(&self.package.class_name(child.id), "Function") {
                self.read_function(child);
            } else if let Some(child) = self.read_declaration(child, 0) {
                self.read_variable(child);
            }
        }
    }

    /// A struct with a flaw is left out, which makes whatever holds one unsendable, not wrong.
    fn read_struct(&mut self, field: Field, depth: usize) {
        let (package, id, faults) = (self.package, field.id, self.class.faults.len());
        let (children, _) = self.open(id, package.script_struct(field.rest, &package.layout));
        let members = self.read_variables(id, children, depth + 1);
        if self.class.faults.len() == faults {
            let members = members.into_iter().map(|(variable, _)| variable).collect();
            let (path, parent) = (package.path(id), package.parent_path(id));
            self.class.structs.push(StructInfo { path, parent, members });
        }
    }

    fn open<T>(&mut self, id: ExportId, read: Result<Scope<T>, Located>) -> (ObjectRef, Option<T>) {
        let Some(scope) = self.check(id, read) else { return (ObjectRef::None, None) };
        self.class.warnings.extend(scope.warning.map(|warning| self.package.complain(id, warning)));
        (scope.children, self.check(id, scope.tail))
    }

    /// Reads something that has no bearing on the handles, so its faults count as doubts.
    fn aside<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.class.faults.len();
        let outcome = read(self);
        self.class.warnings.extend(self.class.faults.drain(before..));
        outcome
    }

    fn check<T>(&mut self, id: ExportId, read: Result<T, Located>) -> Option<T> {
        read.map_err(|error| self.class.faults.push(self.package.blame(id, error))).ok()
    }

    fn fault(&mut self, id: ExportId, fault: Fault) {
        self.class.faults.push(self.package.complain(id, fault));
    }
}
