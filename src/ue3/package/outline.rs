//! All that a class declares, replicated or not. What cannot be read is left out: reading the
//! class for its handles has reported it.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use super::fields::{
    Field, FunctionFlags, PROPERTY_PARAMETER, PROPERTY_RETURN, VariableKind, is_property,
};
use super::file::Package;
use super::tables::{ExportId, MAX_NESTING, ObjectRef};
use crate::base::text::leaf;

const PROPERTY_CONST: u64 = 0x2;
const PROPERTY_OPTIONAL: u64 = 0x10;
const PROPERTY_OUT: u64 = 0x100;
const PACKAGE_COOKED: u32 = 0x8;

#[derive(Clone, Debug, Default)]
pub struct ClassOutline {
    pub path: String,
    pub parent: Option<String>,
    pub is_abstract: bool,
    pub default_object: Option<ExportId>,
    pub variables: Vec<VariableOutline>,
    pub functions: Vec<FunctionOutline>,
    pub states: Vec<StateOutline>,
    /// By path, without the closing `_MAX`.
    pub enums: Vec<(String, Vec<String>)>,
    pub structs: Vec<StructOutline>,
    /// By name, with the value as the source wrote it.
    pub constants: Vec<(String, String)>,
    pub script: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct VariableOutline {
    pub name: String,
    pub kind: VariableKind,
    /// Of a dynamic array.
    pub element: Option<VariableKind>,
    pub count: u16,
    /// Where its condition starts in the class's script. Only a replicated one has it.
    pub condition: Option<u16>,
    flags: u64,
}

#[derive(Clone, Debug)]
pub struct FunctionOutline {
    pub path: String,
    pub flags: FunctionFlags,
    /// Zero if it has none.
    pub native_index: u16,
    pub precedence: u8,
    /// An operator's symbol; otherwise the function's name.
    pub symbol: String,
    /// Parameters, the return value and locals.
    pub variables: Vec<VariableOutline>,
    pub script: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct StateOutline {
    pub path: String,
    /// The state that it extends or overrides.
    pub parent: Option<String>,
    pub is_auto: bool,
    pub functions: Vec<FunctionOutline>,
    pub script: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct StructOutline {
    pub path: String,
    pub parent: Option<String>,
    pub members: Vec<VariableOutline>,
    /// Whether its values are stored as bare members, and not as a list of tags.
    pub is_raw: bool,
}

impl VariableOutline {
    pub fn is_parameter(&self) -> bool {
        self.flags & PROPERTY_PARAMETER != 0 && !self.is_result()
    }

    pub fn is_result(&self) -> bool {
        self.flags & PROPERTY_RETURN != 0
    }

    pub fn is_out(&self) -> bool {
        self.is_parameter() && self.flags & PROPERTY_OUT != 0
    }

    pub fn is_const(&self) -> bool {
        self.flags & PROPERTY_CONST != 0
    }

    /// Its type, or that of its elements if it is a dynamic array.
    pub fn base_kind(&self) -> &VariableKind {
        self.element.as_ref().unwrap_or(&self.kind)
    }

    pub fn is_optional(&self) -> bool {
        self.flags & PROPERTY_OPTIONAL != 0
    }

    /// As UnrealScript writes it.
    pub fn type_name(&self) -> String {
        self.element.as_ref().map_or_else(
            || type_name(&self.kind),
            |element| format!("array<{}>", type_name(element)),
        )
    }
}

/// `int Slots[24]`
impl fmt::Display for VariableOutline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.type_name(), self.name)?;
        if self.count > 1 { write!(out, "[{}]", self.count) } else { Ok(()) }
    }
}

fn type_name(kind: &VariableKind) -> String {
    match kind {
        VariableKind::Enum(path) | VariableKind::Struct(path) | VariableKind::Object(path) => {
            leaf(path).into()
        }
        VariableKind::Class(path) => format!("class<{}>", leaf(path)),
        VariableKind::Str => "string".into(),
        VariableKind::Unsendable(name) => name.to_lowercase(),
        VariableKind::Unknown(class) => class.clone(),
        plain => format!("{plain:?}").to_lowercase(),
    }
}

impl FunctionOutline {
    pub fn result(&self) -> Option<&VariableOutline> {
        self.variables.iter().find(|variable| variable.is_result())
    }

    pub fn parameters(&self) -> impl Iterator<Item = &VariableOutline> {
        self.variables.iter().filter(|it| it.is_parameter())
    }
}

impl ClassOutline {
    /// Each replicated variable's name, with where its condition starts.
    pub fn replicated(&self) -> impl Iterator<Item = (&str, u16)> {
        self.variables.iter().filter_map(|it| Some((it.name.as_str(), it.condition?)))
    }

    /// Those of its states too.
    pub fn all_functions(&self) -> impl Iterator<Item = &FunctionOutline> {
        self.functions.iter().chain(self.states.iter().flat_map(|state| &state.functions))
    }
}

impl Package {
    pub fn outlines(&self) -> Vec<ClassOutline> {
        let mut reader = OutlineReader { package: self, visited: HashSet::new() };
        self.exports()
            .filter(|&id| self.export(id).class == ObjectRef::None)
            .map(|id| reader.class(id))
            .collect()
    }
}

struct OutlineReader<'a> {
    package: &'a Package,
    /// A field is on one chain only. This ends circles, and bounds the work.
    visited: HashSet<ExportId>,
}

impl<'a> OutlineReader<'a> {
    fn class(&mut self, id: ExportId) -> ClassOutline {
        let package = self.package;
        let mut class = ClassOutline {
            path: package.path(id),
            parent: package.parent_path(id),
            ..ClassOutline::default()
        };
        let Ok(scope) =
            package.field(id).and_then(|it| package.class_scope(it.rest, &package.layout, true))
        else {
            return class;
        };
        if let Ok(tail) = scope.tail {
            class.is_abstract = tail.is_abstract();
            class.default_object = if let ObjectRef::Export(object) = tail.default_object {
                Some(object)
            } else {
                None
            };
        }
        class.script = self.bytes(scope.script);
        class.variables = self.members(scope.children, &mut class, 0);
        // The compiler chains all but variables from the last to the first.
        class.functions.reverse();
        class.states.reverse();
        class
    }

    /// Returns the chain's variables, and adds all else on it to `class`.
    fn members(
        &mut self,
        first: ObjectRef,
        class: &mut ClassOutline,
        depth: usize,
    ) -> Vec<VariableOutline> {
        let (package, mut variables) = (self.package, Vec::new());
        for field in self.chain(first).into_iter().filter(|_| depth < MAX_NESTING) {
            let (id, layout) = (field.id, &package.layout);
            match package.class_name(id).to_ascii_lowercase().as_str() {
                "function" => class.functions.extend(self.function(field)),
                "state" => class.states.extend(self.state(field)),
                "enum" => class.enums.extend(
                    package.enum_entries(field.rest, layout).map(|it| (package.path(id), it)),
                ),
                "const" => class.constants.extend(
                    package
                        .constant(field.rest, layout)
                        .map(|it| (package.object_name(id).into(), it)),
                ),
                "scriptstruct" | "struct" => {
                    let Ok(scope) = package.script_struct(field.rest, layout) else { continue };
                    let members = self.members(scope.children, class, depth + 1);
                    let is_raw = scope.tail.is_ok_and(|flags| {
                        flags.is_raw(package.summary.flags & PACKAGE_COOKED != 0)
                    });
                    class.structs.push(StructOutline {
                        path: package.path(id),
                        parent: package.parent_path(id),
                        members,
                        is_raw,
                    });
                }
                _ => variables.extend(self.variable(field)),
            }
        }
        variables
    }

    fn chain(&mut self, mut next: ObjectRef) -> Vec<Field<'a>> {
        let mut fields = Vec::new();
        while let ObjectRef::Export(id) = next
            && self.visited.insert(id)
            && let Ok(field) = self.package.field(id)
        {
            next = field.next;
            fields.push(field);
        }
        fields
    }

    fn variable(&self, mut field: Field) -> Option<VariableOutline> {
        let package = self.package;
        let read =
            |field: &mut Field| package.property(field.id, &mut field.rest, &package.layout).ok();
        let property = read(&mut field).filter(|_| is_property(&package.class_name(field.id)))?;
        let element = match (&property.kind, property.element) {
            (VariableKind::Array, ObjectRef::Export(inner)) => {
                package.field(inner).ok().and_then(|mut it| read(&mut it))
            }
            _ => None,
        };
        Some(VariableOutline {
            name: package.object_name(field.id).into(),
            kind: property.kind,
            element: element.map(|it| it.kind),
            count: property.count,
            condition: property.condition,
            flags: property.flags,
        })
    }

    fn function(&mut self, field: Field) -> Option<FunctionOutline> {
        let package = self.package;
        let scope = package.function(field.rest, &package.layout).ok()?;
        let tail = scope.tail.ok();
        let symbol = tail
            .as_ref()
            .and_then(|it| it.friendly_name)
            .map_or_else(|| package.object_name(field.id), |it| package.text(it));
        let (flags, native_index, precedence) =
            tail.map(|it| (it.flags, it.native_index, it.precedence)).unwrap_or_default();
        let variables =
            self.chain(scope.children).into_iter().filter_map(|it| self.variable(it)).collect();
        Some(FunctionOutline {
            path: package.path(field.id),
            flags,
            native_index,
            precedence,
            symbol: symbol.into(),
            variables,
            script: self.bytes(scope.script),
        })
    }

    fn state(&mut self, field: Field) -> Option<StateOutline> {
        let package = self.package;
        let scope = package.state(field.rest, &package.layout).ok()?;
        let children = self
            .chain(scope.children)
            .into_iter()
            .rev()
            .filter(|it| package.class_name(it.id).eq_ignore_ascii_case("Function"));
        let functions = children.filter_map(|it| self.function(it)).collect();
        Some(StateOutline {
            path: package.path(field.id),
            parent: package.parent_path(field.id),
            is_auto: scope.tail.is_ok_and(|flags| flags.is_auto()),
            functions,
            script: self.bytes(scope.script),
        })
    }

    fn bytes(&self, range: Range<usize>) -> Vec<u8> {
        self.package.image[range].into()
    }
}
