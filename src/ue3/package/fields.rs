//! Field objects: properties, functions, enums, structs, states and classes.

use std::ops::Range;

use super::cursor::Cursor;
use super::error::{Fault, Located};
use super::layout::Position::{
    AfterChildren, AfterConfig, AfterFlags, AfterScript, BeforeDefaultObject, BeforeFlags,
    BeforeType, End, Start,
};
use super::layout::{Layout, ObjectKind};
use super::tables::{Name, ObjectRef};
use super::{ExportId, Package};
use crate::base::text::{same, strip_suffix};

const PROPERTY_NET: u64 = 0x20;
pub(super) const PROPERTY_PARAMETER: u64 = 0x80;
pub(super) const PROPERTY_RETURN: u64 = 0x400;
const FUNCTION_NET: u32 = 0x40;
const FUNCTION_NATIVE: u32 = 0x400;
const FUNCTION_STATIC: u32 = 0x2000;
/// The probe and ignore masks, and the offset of the labels.
const BYTES_BEFORE_STATE_FLAGS: usize = 8 + 8 + 2;
const END_OF_SCRIPT: u8 = 0x53;
const MAX_ARRAY_ELEMENTS: usize = u16::MAX as usize;
/// The class fallback tries script lengths up to this.
const MAX_CLASS_SCRIPT_BYTES: usize = 1 << 16;

/// Without `Property`, and in lower case.
const KNOWN_PROPERTIES: [&str; 19] = [
    "bool",
    "int",
    "avatarid",
    "teamid",
    "groupid",
    "guildid",
    "float",
    "double",
    "str",
    "byte",
    "struct",
    "object",
    "component",
    "class",
    "array",
    "name",
    "interface",
    "map",
    "delegate",
];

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
    /// Its stored count is one, as most are. A count of zero is read as one too.
    pub is_single: bool,
    pub flags: u64,
    /// Where its replication condition starts in its class's script.
    pub condition: Option<u16>,
    /// The property that describes a dynamic array's elements.
    pub element: ObjectRef,
}

impl Property {
    pub fn is_net(&self) -> bool {
        self.flags & PROPERTY_NET != 0
    }

    pub fn is_parameter(&self) -> bool {
        self.flags & (PROPERTY_PARAMETER | PROPERTY_RETURN) == PROPERTY_PARAMETER
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FunctionFlags(u32);

pub(super) struct FunctionTail {
    pub flags: FunctionFlags,
    pub friendly_name: Option<Name>,
    pub native_index: u16,
    pub precedence: u8,
}

impl FunctionFlags {
    pub fn has_any(self) -> bool {
        self.0 != 0
    }

    pub fn is_net(self) -> bool {
        self.0 & FUNCTION_NET != 0
    }

    pub fn is_native(self) -> bool {
        self.0 & FUNCTION_NATIVE != 0
    }

    pub fn is_static(self) -> bool {
        self.0 & FUNCTION_STATIC != 0
    }

    /// Whether state code that calls it waits for it.
    pub fn is_latent(self) -> bool {
        self.0 & 0x8 != 0
    }

    pub fn is_operator(self) -> bool {
        self.0 & 0x1000 != 0
    }

    pub fn is_prefix_operator(self) -> bool {
        self.0 & 0x10 != 0
    }

    /// As a declaration has them, ending in the word that says what it is.
    pub fn keywords(self) -> Vec<&'static str> {
        let net = [
            (self.is_net() && self.is_reliable(), "reliable"),
            (self.is_net() && !self.is_reliable(), "unreliable"),
            (self.runs_on_server(), "server"),
            (self.runs_on_client(), "client"),
        ];
        let others = [
            (FUNCTION_NATIVE, "native"),
            (FUNCTION_STATIC, "static"),
            (0x100, "simulated"),
            (0x200, "exec"),
        ]
        .map(|(bit, word)| (self.0 & bit != 0, word));
        let kind = [(0x1000, "operator"), (0x10_0000, "delegate"), (0x800, "event")]
            .into_iter()
            .find(|(bit, _)| self.0 & bit != 0);
        let given =
            net.into_iter().chain(others).filter(|(is_set, _)| *is_set).map(|(_, word)| word);
        given.chain([kind.map_or("function", |(_, word)| word)]).collect()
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
    /// By its stored size.
    pub script: Range<usize>,
    /// The children can be walked even if this could not be read.
    pub tail: Result<T, Located>,
    pub warning: Option<Fault>,
}

pub(super) struct StructFlags(u32);

impl StructFlags {
    /// Whether its values are stored as bare members, and not as a list of tags.
    pub fn is_raw(&self, is_cooked: bool) -> bool {
        self.0 & 0x20 != 0 || (is_cooked && self.0 & 0x80 != 0)
    }
}

pub(super) struct StateFlags(u32);

impl StateFlags {
    /// Whether an actor begins in this state.
    pub fn is_auto(&self) -> bool {
        self.0 & 0x2 != 0
    }
}

pub(super) struct ClassTail {
    pub flags: u32,
    pub default_object: ObjectRef,
    within: ObjectRef,
}

impl ClassTail {
    pub fn is_abstract(&self) -> bool {
        self.flags & 1 != 0
    }

    pub fn is_deprecated(&self) -> bool {
        self.flags & 0x200_0000 != 0
    }
}

impl Package {
    pub(super) fn field(&self, id: ExportId) -> Result<Field<'_>, Located> {
        let mut rest = self.body(id)?;
        let (parent, next) = (rest.reference(&self.summary)?, rest.reference(&self.summary)?);
        Ok(Field { id, parent, next, rest })
    }

    pub(super) fn is_known_property(&self, class: &str) -> bool {
        KNOWN_PROPERTIES.contains(&property_stem(self.layout.resolve_alias(class)).as_str())
    }

    pub(super) fn property(
        &self,
        id: ExportId,
        rest: &mut Cursor,
        layout: &Layout,
    ) -> Result<Property, Located> {
        let skip =
            |rest: &mut Cursor, at, usual| layout.skip(rest, ObjectKind::Property, at, usual);
        skip(rest, Start, 0)?;
        let count = rest.up_to(MAX_ARRAY_ELEMENTS, "an array's size")? as u16;
        skip(rest, BeforeFlags, 0)?;
        let flags = rest.u64()?;
        if layout.extra(ObjectKind::Property, AfterFlags) == 0 {
            let _category = rest.clone().name(&self.summary)?;
        }
        skip(rest, AfterFlags, 8 + 4)?; // category, array-size enum
        let condition = (flags & PROPERTY_NET != 0).then(|| rest.u16()).transpose()?;
        skip(rest, BeforeType, 0)?;
        let (class, element) =
            (self.class_name(id), rest.clone().reference(&self.summary).unwrap_or(ObjectRef::None));
        let mut target = || rest.reference(&self.summary).map(|object| self.path_of(object));
        let (kind, unread) = match property_stem(layout.resolve_alias(&class)).as_str() {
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
                layout.skip(rest, ObjectKind::Delegate, End, 8)?;
                (VariableKind::Unsendable("Delegate"), 0)
            }
            _ => (VariableKind::Unknown(class.to_string()), 0),
        };
        match kind {
            VariableKind::Unknown(_) => rest.skip(rest.rest().len())?,
            _ => skip(rest, End, unread)?,
        }
        Ok(Property { kind, count: count.max(1), is_single: count == 1, flags, condition, element })
    }

    /// The entries without the generated `_MAX` that closes them.
    pub(super) fn enum_entries(
        &self,
        rest: Cursor,
        layout: &Layout,
    ) -> Result<Vec<String>, Located> {
        let mut entries = self.enum_names(rest, layout)?;
        entries.pop_if(|last| is_enum_end(last));
        Ok(entries)
    }

    pub(super) fn enum_names(
        &self,
        mut rest: Cursor,
        layout: &Layout,
    ) -> Result<Vec<String>, Located> {
        layout.skip(&mut rest, ObjectKind::Enum, Start, 0)?;
        let entries =
            (0..rest.count(8)?).map(|_| Ok(self.text(rest.name(&self.summary)?).into_owned()));
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        layout.skip(&mut rest, ObjectKind::Enum, End, 0)?;
        rest.finish().map(|()| entries)
    }

    pub(super) fn constant(&self, mut rest: Cursor, layout: &Layout) -> Result<String, Located> {
        layout.skip(&mut rest, ObjectKind::Const, Start, 0)?;
        let value = rest.string()?;
        layout.skip(&mut rest, ObjectKind::Const, End, 0)?;
        rest.finish().map(|()| value)
    }

    /// Skips the bytecode by its stored size and reads `tail` to the exact end. If that fails,
    /// or a function's bytecode does not end as it should, `fallback` gets everything from its start.
    fn scope<T>(
        &self,
        mut rest: Cursor,
        kind: ObjectKind,
        layout: &Layout,
        tail: impl Fn(&mut Cursor) -> Result<T, Located>,
        fallback: impl Fn(Cursor) -> Option<T>,
    ) -> Result<Scope<T>, Located> {
        layout.skip(&mut rest, kind, Start, 4)?; // source text
        let children = rest.reference(&self.summary)?;
        layout.skip(&mut rest, kind, AfterChildren, 12)?; // C++ text, line, position
        let script_size = rest.u32()? as usize;
        // A size that is two too large lets a net function's tail pass for a plain one's.
        let last = rest.rest().get(..script_size).and_then(<[u8]>::last);
        let ends_well = kind != ObjectKind::Function || last.is_none_or(|&it| it == END_OF_SCRIPT);
        let script = rest.offset()..rest.offset() + script_size.min(rest.rest().len());
        let (tail, warning) = match after(rest.clone(), script_size, tail) {
            Ok(tail) if ends_well => (Ok(tail), None),
            as_stored => match (fallback(rest), as_stored) {
                (Some(tail), _) => (Ok(tail), Some(Fault::ScriptSize)),
                (None, Ok(tail)) => (Ok(tail), Some(Fault::ScriptEnd)),
                (None, Err(error)) => (Err(error), None),
            },
        };
        Ok(Scope { children, script, tail, warning })
    }

    pub(super) fn function(
        &self,
        rest: Cursor,
        layout: &Layout,
    ) -> Result<Scope<FunctionTail>, Located> {
        const KIND: ObjectKind = ObjectKind::Function;
        let tail = |rest: &mut Cursor| {
            let mut start = rest.clone();
            layout.skip(rest, KIND, AfterScript, 3)?;
            let (native_index, precedence) = (start.u16()?, start.u8()?);
            let flags = FunctionFlags(rest.u32()?);
            layout.skip(rest, KIND, AfterFlags, 0)?;
            rest.skip(if flags.is_net() { 2 } else { 0 })?;
            let has_name = layout.extra(KIND, End) >= 0;
            let friendly_name = has_name.then(|| rest.clone().name(&self.summary)).transpose()?;
            layout.skip(rest, KIND, End, 8).map(|()| FunctionTail {
                flags,
                friendly_name,
                native_index,
                precedence,
            })
        };
        // Without the test for the script's last byte, a net function's tail also fits the other.
        let from_the_end = |rest: Cursor| {
            let extra: isize =
                [AfterScript, AfterFlags, End].map(|at| layout.extra(KIND, at)).iter().sum();
            [15, 17].into_iter().find_map(|tail_bytes| {
                let script_size = rest.rest().len().checked_add_signed(-tail_bytes - extra)?;
                let ends_script = rest.rest().get(..script_size)?.last() == Some(&END_OF_SCRIPT);
                after(rest.clone(), script_size, tail).ok().filter(|_| ends_script)
            })
        };
        self.scope(rest, KIND, layout, tail, from_the_end)
    }

    pub(super) fn script_struct(
        &self,
        rest: Cursor,
        layout: &Layout,
    ) -> Result<Scope<StructFlags>, Located> {
        let tail = |rest: &mut Cursor| {
            let mut start = rest.clone();
            layout.skip(rest, ObjectKind::Struct, AfterScript, 4)?;
            self.skip_tags(rest)?;
            layout.skip(rest, ObjectKind::Struct, End, 0)?;
            start.u32().map(StructFlags)
        };
        self.scope(rest, ObjectKind::Struct, layout, tail, |_| None)
    }

    pub(super) fn state(
        &self,
        rest: Cursor,
        layout: &Layout,
    ) -> Result<Scope<StateFlags>, Located> {
        let tail = |rest: &mut Cursor| {
            let mut start = rest.clone();
            skip_state_tail(rest, ObjectKind::State, layout)?;
            layout.skip(rest, ObjectKind::State, End, 0)?;
            let flags = start.skip(BYTES_BEFORE_STATE_FLAGS).and_then(|()| start.u32());
            Ok(StateFlags(flags.unwrap_or(0)))
        };
        self.scope(rest, ObjectKind::State, layout, tail, |_| None)
    }

    /// Without `tries_lengths` the stored script size must fit, which is far cheaper to rule out.
    pub(super) fn class_scope(
        &self,
        rest: Cursor,
        layout: &Layout,
        tries_lengths: bool,
    ) -> Result<Scope<ClassTail>, Located> {
        let skip = |rest: &mut Cursor, at, usual| layout.skip(rest, ObjectKind::Class, at, usual);
        let tail = |rest: &mut Cursor| {
            skip_state_tail(rest, ObjectKind::Class, layout)?;
            skip(rest, BeforeFlags, 0)?;
            let flags = rest.u32()?;
            skip(rest, AfterFlags, 1)?; // platforms
            let (within, _config) = (rest.reference(&self.summary)?, rest.name(&self.summary)?);
            skip(rest, AfterConfig, 0)?;
            // Hidden categories, component templates, interfaces, expanded categories.
            [8, 12, 8, 8]
                .into_iter()
                .try_for_each(|element_bytes| rest.skip_array(element_bytes))?;
            skip(rest, BeforeDefaultObject, 0)?;
            let default_object = rest.reference(&self.summary)?;
            skip(rest, End, 0).map(|()| ClassTail { flags, default_object, within })
        };
        let by_trial = |rest: Cursor| {
            let lengths =
                0..if tries_lengths { rest.rest().len().min(MAX_CLASS_SCRIPT_BYTES) } else { 0 };
            let mut readings = lengths.filter_map(|length| after(rest.clone(), length, tail).ok());
            readings.find(|reading| self.is_plausible(reading))
        };
        self.scope(rest, ObjectKind::Class, layout, tail, by_trial)
    }

    pub(super) fn is_plausible(&self, tail: &ClassTail) -> bool {
        match (tail.within, tail.default_object) {
            (ObjectRef::None, _) => false,
            (ObjectRef::Export(within), _) if !same(&self.class_name(within), "Class") => false,
            (_, ObjectRef::Export(id)) => self.export(id).is_default_object(),
            _ => false,
        }
    }
}

pub(super) fn is_enum_end(name: &str) -> bool {
    name.to_ascii_uppercase().contains("_MAX")
}

fn property_stem(class: &str) -> String {
    strip_suffix(class, "Property").unwrap_or(class).to_ascii_lowercase()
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

fn skip_state_tail(rest: &mut Cursor, kind: ObjectKind, layout: &Layout) -> Result<(), Located> {
    layout.skip(rest, kind, AfterScript, BYTES_BEFORE_STATE_FLAGS + 4)?;
    rest.skip_array(12)
}
