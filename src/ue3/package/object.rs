//! What every object starts with: a prologue and a list of tagged properties.

use std::borrow::Cow;

use super::cursor::Cursor;
use super::error::{Fault, Located};
use super::tables::ObjectRef;
use super::{ExportId, Package, PackageError};
use crate::base::text::same;

const MAX_STRUCT_DEPTH: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum TagValue {
    Bool(bool),
    Int(i32),
    Float(f64),
    /// A string, a name or an enum's entry.
    Text(String),
    /// A path, empty for none.
    Object(String),
    Vector([f32; 3]),
    Rotator([i32; 3]),
    List(Vec<TagValue>),
    /// A struct's members, as far as they are stored.
    Members(Vec<(String, TagValue)>),
}

/// The tags of an object whose values furyd has a use for.
#[derive(Debug, Default)]
pub struct Tags(pub Vec<(String, TagValue)>);

impl Tags {
    pub fn get(&self, name: &str) -> Option<&TagValue> {
        self.0.iter().find(|(tag, _)| same(tag, name)).map(|(_, value)| value)
    }
}

pub(super) struct Tag<'a> {
    pub name: Cow<'a, str>,
    kind: Cow<'a, str>,
    pub struct_name: Option<Cow<'a, str>>,
    pub element: i32,
    pub data: Cursor<'a>,
}

pub(super) fn data_of<'a>(tags: &[Tag<'a>], name: &str) -> Option<Cursor<'a>> {
    tags.iter().find(|tag| same(&tag.name, name)).map(|tag| tag.data.clone())
}

pub struct Prologue {
    pub has_state_frame: bool,
    /// Never use it to number objects: Fury's client goes by the export position.
    pub net_index: Option<u32>,
}

impl Package {
    pub fn prologue(&self, id: ExportId) -> Result<Prologue, PackageError> {
        self.open_object(id).map(|(prologue, _)| prologue).map_err(|error| self.blame(id, error))
    }

    /// The tags that can be read, and the first error.
    pub fn tags(&self, id: ExportId) -> (Tags, Result<(), PackageError>) {
        let mut tags = Tags::default();
        let mut first_error = None;
        let listed = self.open_object(id).and_then(|(_, mut rest)| {
            while let Some(tag) = self.next_tag(&mut rest)? {
                // The size says where the next tag is, so one bad value costs no other.
                match self.tag_value(&tag) {
                    Ok(Some(value)) if tag.element == 0 => tags.0.push((tag.name.into(), value)),
                    Ok(_) => {}
                    Err(error) => first_error = first_error.take().or(Some(error)),
                }
            }
            Ok(())
        });
        (tags, first_error.map_or(listed, Err).map_err(|error| self.blame(id, error)))
    }

    /// The object's tags, unread, up to the first that does not frame.
    pub(super) fn raw_tags(&self, id: ExportId) -> Vec<Tag<'_>> {
        let Ok((_, mut rest)) = self.open_object(id) else { return Vec::new() };
        std::iter::from_fn(|| self.next_tag(&mut rest).ok()?).collect()
    }

    pub(super) fn tag_list<'a>(&'a self, rest: &mut Cursor<'a>) -> Result<Vec<Tag<'a>>, Located> {
        std::iter::from_fn(|| self.next_tag(rest).transpose()).collect()
    }

    /// Every tag that can be read without its declaration, which leaves dynamic arrays out. An
    /// element of a fixed array is named as in `Slots[2]`.
    pub(super) fn own_values(&self, id: ExportId) -> Vec<(String, TagValue)> {
        self.values_of(self.raw_tags(id), 0)
    }

    fn values_of(&self, tags: Vec<Tag>, depth: usize) -> Vec<(String, TagValue)> {
        let members = |tag: &Tag| {
            tag.struct_name.as_ref().filter(|_| depth < MAX_STRUCT_DEPTH)?;
            let mut data = tag.data.clone();
            let members = self.tag_list(&mut data).ok().filter(|_| data.finish().is_ok())?;
            Some(TagValue::Members(self.values_of(members, depth + 1)))
        };
        let named_value = |tag: Tag| {
            let value = self.tag_value(&tag).ok()?.or_else(|| members(&tag))?;
            let index = if tag.element == 0 { String::new() } else { format!("[{}]", tag.element) };
            Some((format!("{}{index}", tag.name), value))
        };
        tags.into_iter().filter_map(named_value).collect()
    }

    /// A cursor on what follows the object's tags.
    pub(super) fn body(&self, id: ExportId) -> Result<Cursor<'_>, Located> {
        let (_, mut cursor) = self.open_object(id)?;
        if self.export(id).class != ObjectRef::None {
            self.skip_tags(&mut cursor)?;
        }
        Ok(cursor)
    }

    fn open_object(&self, id: ExportId) -> Result<(Prologue, Cursor<'_>), Located> {
        let export = self.export(id);
        let mut cursor = Cursor::new(&self.image, export.data.clone());
        if export.has_state_frame() {
            let node = cursor.reference(&self.summary)?;
            cursor.skip(4 + 8 + 4)?; // state, probe mask, latent action
            cursor.skip_array(12)?;
            cursor.skip(if node == ObjectRef::None { 0 } else { 4 })?;
        }
        if !export.is_default_object() && is_component(&self.class_name(id)) {
            let mut outers = self.tables.outwards(export.outer);
            let is_template = outers.any(|(outer, _)| {
                matches!(outer, ObjectRef::Export(id) if self.export(id).is_default_object())
            });
            cursor.skip(if is_template { 4 + 8 } else { 4 })?;
        }
        let net_index = u32::try_from(cursor.i32()?).ok();
        Ok((Prologue { has_state_frame: export.has_state_frame(), net_index }, cursor))
    }

    pub(super) fn skip_tags(&self, cursor: &mut Cursor) -> Result<(), Located> {
        while self.next_tag(cursor)?.is_some() {}
        Ok(())
    }

    fn next_tag<'a, 'c: 'a>(&'a self, cursor: &mut Cursor<'c>) -> Result<Option<Tag<'a>>, Located> {
        let name = self.text(cursor.name(&self.summary)?);
        if same(&name, "None") {
            return Ok(None);
        }
        let kind = self.text(cursor.name(&self.summary)?);
        let (mut size, element) = (cursor.size("a tag's size")?, cursor.i32()?);
        let mut struct_name = None;
        if same(&kind, "StructProperty") {
            struct_name = Some(self.text(cursor.name(&self.summary)?));
        } else if same(&kind, "BoolProperty") {
            size += 4; // the value is not counted
        }
        Ok(Some(Tag { name, kind, struct_name, element, data: cursor.split(size)? }))
    }

    pub(super) fn tag_value(&self, tag: &Tag) -> Result<Option<TagValue>, Located> {
        if let Some(name) = &tag.struct_name {
            return struct_value(name, tag.data.clone());
        }
        let (kind, mut data) =
            (self.layout.resolve_alias(&tag.kind).to_ascii_lowercase(), tag.data.clone());
        Ok(Some(match (kind.trim_end_matches("property"), data.rest().len()) {
            ("bool", _) => TagValue::Bool(data.u32()? != 0),
            ("byte", 1) => TagValue::Int(data.bytes(1)?[0].into()),
            ("int" | "avatarid" | "teamid" | "groupid" | "guildid", 4) => {
                TagValue::Int(data.i32()?)
            }
            ("float", 4) => TagValue::Float(data.f32()?.into()),
            ("double", 8) => TagValue::Float(f64::from_bits(data.u64()?)),
            ("byte" | "name", 8) => {
                TagValue::Text(self.text(data.name(&self.summary)?).into_owned())
            }
            ("str", _) => TagValue::Text(data.string()?),
            ("object" | "class" | "component" | "interface", 4) => {
                TagValue::Object(self.path_of(data.reference(&self.summary)?))
            }
            _ => return Ok(None),
        }))
    }
}

/// A wrong size is an error, as skipping it would put a player start at the origin.
fn struct_value(name: &str, mut data: Cursor) -> Result<Option<TagValue>, Located> {
    let Some(kind) = ["Vector", "Rotator"].into_iter().find(|kind| same(kind, name)) else {
        return Ok(None);
    };
    Ok(Some(match (kind, data.rest().len()) {
        ("Vector", 12) => TagValue::Vector([data.f32()?, data.f32()?, data.f32()?]),
        (_, 12) => TagValue::Rotator([data.i32()?, data.i32()?, data.i32()?]),
        (_, size) => return Err(Fault::StructSize { kind, size }.at(data.offset())),
    }))
}

/// Stands in for the class hierarchy, which a single package does not have.
fn is_component(class: &str) -> bool {
    class.ends_with("Component")
        || class.starts_with("Distribution")
        || class.starts_with("UIComp_")
}
