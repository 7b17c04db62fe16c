//! Field objects: properties, functions, enums, structs, states and classes.

use super::cursor::Cursor;
use super::error::{Fault, Located};
use super::layout::PropertyLayout;
use super::tables::ObjectRef;
use super::{ExportId, Package};
use crate::base::text::{same, strip_suffix};

const PROPERTY_NET: u64 = 0x20;
const PROPERTY_PARAMETER: u64 = 0x80;
const PROPERTY_RETURN: u64 = 0x400;
const FUNCTION_NET: u32 = 0x40;
const END_OF_SCRIPT: u8 = 0x53;
const MAX_ARRAY_ELEMENTS: usize = u16::MAX as usize;
/// The class fallback tries script lengths up to this.
const MAX_CLASS_SCRIPT_BYTES: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Bool,
    Byte,
    Int,
    Id,
    Float,
    Double,
    Str,
    Name,
    Array,
    /// These four hold the path of what they name.
    Enum(String),
    Struct(String),
    Object(String),
    Class(String),
    /// A known property class that cannot travel: `Delegate`, `Map` or `Interface`.
    Unsendable(&'static str),
    Unknown(String),
}

pub(super) struct Property {
    pub kind: VariableKind,
    pub count: u16,
    flags: u64,
}

impl Property {
    pub fn is_net(&self) -> bool {
        self.flags & PROPERTY_NET != 0
    }

    pub fn is_parameter(&self) -> bool {
        self.flags & (PROPERTY_PARAMETER | PROPERTY_RETURN) == PROPERTY_PARAMETER
    }
}

#[derive(Clone, Copy)]
pub(super) struct FunctionFlags(u32);

impl FunctionFlags {
    pub fn is_net(self) -> bool {
        self.0 & FUNCTION_NET != 0
    }

    pub fn is_reliable(self) -> bool {
        self.0 & 0x80 != 0
    }

    pub fn runs_on_server(self) -> bool {
        self.0 & 0x20_0000 != 0
    }

    pub fn runs_on_client(self) -> bool {
        self.0 & 0x100_0000 != 0
    }
}

/// What every field starts with, and a cursor on the rest.
pub(super) struct Field<'a> {
    pub id: ExportId,
    pub parent: ObjectRef,
    pub next: ObjectRef,
    pub rest: Cursor<'a>,
}

/// Something that holds fields and bytecode, and what follows its bytecode.
pub(super) struct Scope<T> {
    pub children: ObjectRef,
    /// The children can be walked even if this could not be read.
    pub tail: Result<T, Located>,
    pub warning: Option<Fault>,
}

pub(super) struct ClassTail {
    pub is_abstract: bool,
    pub default_object: ObjectRef,
    within: ObjectRef,
}

impl Package {
    pub(super) fn field(&self, id: ExportId) -> Result<Field<'_>, Located> {
        let mut rest = self.body(id)?;
        let (parent, next) = (rest.reference(&self.summary)?, rest.reference(&self.summary)?);
        Ok(Field { id, parent, next, rest })
    }

    /// The layout that the most properties fit exactly; the expected one on a tie.
    pub(super) fn property_layout(&self) -> PropertyLayout {
        *self.layout.get_or_init(|| {
            let properties = self.exports().filter(|&id| is_property(&self.class_name(id)));
            let properties: Vec<_> = properties.filter_map(|id| self.field(id).ok()).collect();
            let misfits = |layout| {
                let fits = |field: &&Field| {
                    let mut rest = field.rest.clone();
                    self.property_as(field.id, &mut rest, layout).is_ok() && rest.finish().is_ok()
                };
                properties.len() - properties.iter().filter(fits).count()
            };
            if misfits(PropertyLayout::EXPECTED) == 0 {
                return PropertyLayout::EXPECTED;
            }
            let layouts = [(true, false), (true, true), (false, false), (false, true)].map(
                |(array_enum, named_delegates)| PropertyLayout { array_enum, named_delegates },
            );
            layouts
                .into_iter()
                .min_by_key(|&layout| misfits(layout))
                .unwrap_or(PropertyLayout::EXPECTED)
        })
    }

    pub(super) fn property(&self, field: &mut Field) -> Result<Property, Located> {
        self.property_as(field.id, &mut field.rest, self.property_layout())
    }

    fn property_as(
        &self,
        id: ExportId,
        rest: &mut Cursor,
        layout: PropertyLayout,
    ) -> Result<Property, Located> {
        let count = rest.up_to(MAX_ARRAY_ELEMENTS, "an array's size")?.max(1) as u16;
        let (flags, _category) = (rest.u64()?, rest.name(&self.summary)?);
        rest.skip(if layout.array_enum { 4 } else { 0 })?;
        rest.skip(if flags & PROPERTY_NET == 0 { 0 } else { 2 })?; // its condition's place in the script
        let class = self.class_name(id);
        let stem = strip_suffix(&class, "Property").unwrap_or(&class).to_ascii_lowercase();
        let mut target = || rest.reference(&self.summary).map(|object| self.path_of(object));
        let (kind, unread) = match stem.as_str() {
            "bool" => (VariableKind::Bool, 0),
            "int" => (VariableKind::Int, 0),
            "avatarid" | "teamid" | "groupid" | "guildid" => (VariableKind::Id, 0),
            "float" => (VariableKind::Float, 0),
            "double" => (VariableKind::Double, 0),
            "str" => (VariableKind::Str, 0),
            "byte" => match target()? {
                path if path.is_empty() => (VariableKind::Byte, 0),
                path => (VariableKind::Enum(path), 0),
            },
            "struct" => (VariableKind::Struct(target()?), 0),
            "object" | "component" => (VariableKind::Object(target()?), 0),
            "class" => (VariableKind::Class(target().and_then(|_always_class| target())?), 0),
            "array" => (VariableKind::Array, 4),
            "name" => (VariableKind::Name, 0),
            "interface" => (VariableKind::Unsendable("Interface"), 4),
            "map" => (VariableKind::Unsendable("Map"), 8),
            "delegate" => {
                (VariableKind::Unsendable("Delegate"), if layout.named_delegates { 12 } else { 8 })
            }
            _ => (VariableKind::Unknown(class.into_owned()), rest.rest().len()),
        };
        rest.skip(unread)?;
        Ok(Property { kind, count, flags })
    }

    /// The entries without the generated `_MAX` that closes them.
    pub(super) fn enum_entries(&self, mut rest: Cursor) -> Result<Vec<String>, Located> {
        let entries =
            (0..rest.count(8)?).map(|_| Ok(self.text(rest.name(&self.summary)?).into_owned()));
        let mut entries = entries.collect::<Result<Vec<_>, _>>()?;
        rest.finish()?;
        entries.pop_if(|last| last.to_ascii_uppercase().contains("_MAX"));
        Ok(entries)
    }

    /// Skips the bytecode by its stored size and reads `tail` to the exact end. If that fails,
    /// or the bytecode does not end in `last_byte`, `fallback` gets everything from its start.
    fn scope<T>(
        &self,
        mut rest: Cursor,
        last_byte: Option<u8>,
        tail: impl Fn(&mut Cursor) -> Result<T, Located>,
        fallback: impl Fn(Cursor) -> Option<T>,
    ) -> Result<Scope<T>, Located> {
        let (_source, children) = (rest.u32()?, rest.reference(&self.summary)?);
        rest.skip(12)?; // C++ text, line, position
        let script_size = rest.u32()? as usize;
        // A size that is two too large lets a net function's tail pass for a plain one's.
        let last = rest.rest().get(..script_size).and_then(<[u8]>::last);
        let ends_well = last_byte.zip(last).is_none_or(|(wanted, &last)| wanted == last);
        let (tail, warning) = match after(rest.clone(), script_size, tail) {
            Ok(tail) if ends_well => (Ok(tail), None),
            as_stored => match (fallback(rest), as_stored) {
                (Some(tail), _) => (Ok(tail), Some(Fault::ScriptSize)),
                (None, Ok(tail)) => (Ok(tail), Some(Fault::ScriptEnd)),
                (None, Err(error)) => (Err(error), None),
            },
        };
        Ok(Scope { children, tail, warning })
    }

    pub(super) fn function(&self, rest: Cursor) -> Result<Scope<FunctionFlags>, Located> {
        let tail = |rest: &mut Cursor| {
            rest.skip(3)?; // native index, precedence
            let flags = FunctionFlags(rest.u32()?);
            rest.skip(if flags.is_net() { 2 } else { 0 })?;
            rest.name(&self.summary).map(|_friendly_name| flags)
        };
        // Without the test for the script's last byte, a net function's tail also fits the other.
        let from_the_end = |rest: Cursor| {
            [15, 17].into_iter().find_map(|tail_bytes| {
                let script_size = rest.rest().len().checked_sub(tail_bytes)?;
                let ends_script = rest.rest()[..script_size].last() == Some(&END_OF_SCRIPT);
                after(rest.clone(), script_size, tail).ok().filter(|_| ends_script)
            })
        };
        self.scope(rest, Some(END_OF_SCRIPT), tail, from_the_end)
    }

    pub(super) fn script_struct(&self, rest: Cursor) -> Result<Scope<()>, Located> {
        let tail = |rest: &mut Cursor| {
            let _flags = rest.u32()?;
            self.skip_tags(rest)
        };
        self.scope(rest, None, tail, |_| None)
    }

    pub(super) fn state(&self, rest: Cursor) -> Result<Scope<()>, Located> {
        self.scope(rest, None, skip_state_tail, |_| None)
    }

    pub(super) fn class_scope(&self, rest: Cursor) -> Result<Scope<ClassTail>, Located> {
        let tail = |rest: &mut Cursor| {
            skip_state_tail(rest)?;
            let (flags, _platforms) = (rest.u32()?, rest.bytes(1)?);
            let (within, _config) = (rest.reference(&self.summary)?, rest.name(&self.summary)?);
            // Hidden categories, component templates, interfaces, expanded categories.
            [8, 12, 8, 8]
                .into_iter()
                .try_for_each(|element_bytes| rest.skip_array(element_bytes))?;
            let default_object = rest.reference(&self.summary)?;
            Ok(ClassTail { is_abstract: flags & 1 != 0, default_object, within })
        };
        let by_trial = |rest: Cursor| {
            let lengths = 0..rest.rest().len().min(MAX_CLASS_SCRIPT_BYTES);
            let mut readings = lengths.filter_map(|length| after(rest.clone(), length, tail).ok());
            readings.find(|reading| match (reading.within, reading.default_object) {
                (ObjectRef::None, _) => false,
                (ObjectRef::Export(within), _) if !same(&self.class_name(within), "Class") => false,
                (_, ObjectRef::Export(id)) => self.export(id).is_default_object(),
                _ => false,
            })
        };
        self.scope(rest, None, tail, by_trial)
    }
}

pub(super) fn is_property(class: &str) -> bool {
    strip_suffix(class, "Property").is_some()
}

fn after<T>(
    mut rest: Cursor,
    script_size: usize,
    tail: impl Fn(&mut Cursor) -> Result<T, Located>,
) -> Result<T, Located> {
    rest.skip(script_size)?;
    let read = tail(&mut rest)?;
    rest.finish().map(|()| read)
}

fn skip_state_tail(rest: &mut Cursor) -> Result<(), Located> {
    rest.skip(8 + 8 + 2 + 4)?; // probe and ignore masks, label offset, flags
    rest.skip_array(12)
}
