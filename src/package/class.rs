//! Walks a class's chain of fields and gathers what replication needs.

use std::collections::HashSet;

use super::error::Located;
use super::fields::{Field, Property, Scope};
use super::tables::ObjectRef;
use super::{ExportId, Fault, Package, PackageError, TagValue, VariableKind};

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub kind: VariableKind,
    pub count: u16,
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
    pub default_object: Option<u32>,
    /// The class's own, in handle order: the reverse of its chain.
    pub net_fields: Vec<NetField>,
    pub enums: Vec<(String, Vec<String>)>,
    pub structs: Vec<StructInfo>,
    /// Only what differs from the parent's.
    pub defaults: Vec<(String, TagValue)>,
    /// Reasons not to trust the handles.
    pub faults: Vec<PackageError>,
    /// Oddities that leave the handles as they are.
    pub doubts: Vec<PackageError>,
}

#[derive(Debug)]
pub struct StructInfo {
    pub path: String,
    pub parent: Option<String>,
    pub members: Vec<Variable>,
}

impl Package {
    pub fn classes(&self) -> impl Iterator<Item = ClassInfo> {
        let mut visited = HashSet::new();
        let classes = self.exports().filter(|&id| self.export(id).class == ObjectRef::None);
        classes.map(move |id| {
            let mut walk =
                Walk { package: self, class: ClassInfo::default(), visited: &mut visited };
            if let Err(error) = walk.read_class(id) {
                walk.class.faults.push(error);
            }
            walk.class.net_fields.reverse();
            walk.class
        })
    }

    fn parent_path(&self, id: ExportId) -> Option<String> {
        Some(self.path_of(self.export(id).parent)).filter(|path| !path.is_empty())
    }
}

struct Walk<'a, 'v> {
    package: &'a Package,
    class: ClassInfo,
    /// A field is on one chain only, so meeting one twice is a cycle; it also bounds the work.
    visited: &'v mut HashSet<ExportId>,
}

impl<'a> Walk<'a, '_> {
    fn read_class(&mut self, id: ExportId) -> Result<(), PackageError> {
        let package = self.package;
        (self.class.path, self.class.export) = (package.path(id), id.0);
        self.class.parent = package.parent_path(id);
        let scope =
            self.scope(id, package.field(id).and_then(|field| package.class_scope(field.rest)))?;
        self.class.is_abstract = scope.tail.is_abstract;
        if let ObjectRef::Export(object) = scope.tail.default_object {
            let (tags, outcome) = package.tags(object);
            (self.class.default_object, self.class.defaults) = (Some(object.0), tags.0);
            self.class.doubts.extend(outcome.err());
        }
        let mut positions = Vec::new();
        for field in self.chain(id, scope.children)? {
            let position = field.id;
            match self.read_field(field) {
                Ok(None) => {}
                Ok(Some(net_field)) => {
                    positions.push(position);
                    self.class.net_fields.push(net_field);
                }
                Err(error) => self.class.faults.push(error),
            }
        }
        if !positions.iter().rev().is_sorted() {
            self.class.doubts.push(package.complain(id, Fault::HandleOrder));
        }
        Ok(())
    }

    fn chain(
        &mut self,
        owner: ExportId,
        mut next: ObjectRef,
    ) -> Result<Vec<Field<'a>>, PackageError> {
        let mut fields = Vec::new();
        loop {
            let id = match next {
                ObjectRef::None => return Ok(fields),
                ObjectRef::Import(_) => {
                    return Err(self.package.complain(owner, Fault::ForeignField));
                }
                ObjectRef::Export(id) => id,
            };
            if !self.visited.insert(id) {
                return Err(self.package.complain(owner, Fault::Cycle { what: "the fields" }));
            }
            let field = self.package.field(id).map_err(|error| self.package.blame(id, error))?;
            next = field.next;
            fields.push(field);
        }
    }

    fn read_field(&mut self, field: Field<'a>) -> Result<Option<NetField>, PackageError> {
        let (package, id) = (self.package, field.id);
        let blame = |error| package.blame(id, error);
        let harmless = match package.class_name(id).to_ascii_lowercase().as_str() {
            "function" => return self.read_function(field),
            "scriptstruct" | "struct" => self.read_struct(field),
            "enum" => self.read_enum(field),
            "state" => package.state(field.rest).map(drop).map_err(blame),
            "const" => {
                let mut rest = field.rest;
                rest.string().and_then(|_value| rest.finish()).map_err(blame)
            }
            _ => {
                let (variable, property) = self.read_variable(field)?;
                return Ok(property.is_net().then_some(NetField::Property(variable)));
            }
        };
        self.class.doubts.extend(harmless.err());
        Ok(None)
    }

    fn read_variable(&mut self, mut field: Field) -> Result<(Variable, Property), PackageError> {
        let (package, id) = (self.package, field.id);
        let class = package.class_name(id);
        let property = package.property(&mut field).map_err(|error| {
            if class.ends_with("Property") {
                package.blame(id, error)
            } else {
                package.complain(id, Fault::UnknownField(class.to_string()))
            }
        })?;
        if let VariableKind::Unknown(class) = &property.kind {
            self.class.doubts.push(package.complain(id, Fault::UnknownProperty(class.clone())));
        }
        // The field is kept, so that a description written in spite of this has its handle.
        self.class.faults.extend(field.rest.finish().err().map(|error| package.blame(id, error)));
        let name = package.object_name(id).into_owned();
        Ok((Variable { name, kind: property.kind.clone(), count: property.count }, property))
    }

    fn read_function(&mut self, field: Field) -> Result<Option<NetField>, PackageError> {
        let Scope { children, tail: flags, .. } =
            self.scope(field.id, self.package.function(field.rest))?;
        if !flags.is_net() {
            return Ok(None);
        }
        let mut parameters = Vec::new();
        for child in self.chain(field.id, children)? {
            let (variable, property) = self.read_variable(child)?;
            parameters.extend(property.is_parameter().then_some(variable));
        }
        Ok(Some(NetField::Function {
            name: self.package.object_name(field.id).into_owned(),
            parameters,
            reliable: flags.is_reliable(),
            runs_on_server: flags.runs_on_server(),
            runs_on_client: flags.runs_on_client(),
            overrides: field.parent != ObjectRef::None,
        }))
    }

    fn read_enum(&mut self, field: Field) -> Result<(), PackageError> {
        let entries = self.package.enum_entries(field.rest);
        let entries = entries.map_err(|error| self.package.blame(field.id, error))?;
        self.class.enums.push((self.package.path(field.id), entries));
        Ok(())
    }

    /// Recursion ends because a nested struct must lie inside this one, and outers are bounded.
    fn read_struct(&mut self, field: Field) -> Result<(), PackageError> {
        let (package, id) = (self.package, field.id);
        let scope = self.scope(id, package.script_struct(field.rest))?;
        let mut members = Vec::new();
        for child in self.chain(id, scope.children)? {
            let is_inside = package.export(child.id).outer == ObjectRef::Export(id);
            match package.class_name(child.id).to_ascii_lowercase().as_str() {
                "scriptstruct" | "struct" if is_inside => self.read_struct(child)?,
                "enum" => self.read_enum(child)?,
                _ => members.push(self.read_variable(child)?.0),
            }
        }
        let (path, parent) = (package.path(id), package.parent_path(id));
        self.class.structs.push(StructInfo { path, parent, members });
        Ok(())
    }

    fn scope<T>(
        &mut self,
        id: ExportId,
        read: Result<Scope<T>, Located>,
    ) -> Result<Scope<T>, PackageError> {
        let scope = read.map_err(|error| self.package.blame(id, error))?;
        if scope.needed_fallback {
            self.class.doubts.push(self.package.complain(id, Fault::ScriptSize));
        }
        Ok(scope)
    }
}
