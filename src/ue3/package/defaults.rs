//! A class's defaults in full. An array does not store the type of its elements, and a raw struct
//! not its members, so this needs the declarations, which may be in other packages.

use super::cursor::Cursor;
use super::error::{Fault, Located};
use super::fields::VariableKind;
use super::file::Package;
use super::object::{Tag, TagValue};
use super::outline::VariableOutline;
use super::tables::ExportId;
use crate::base::text::same;

const MAX_DEPTH: usize = 16;
/// Of one tag, counted through arrays and structs.
const MAX_PARTS: usize = 1 << 16;

pub trait Types {
    /// A struct's members with those of its ancestors first, and whether it is stored raw.
    fn struct_members(&self, path: &str) -> Option<(Vec<&VariableOutline>, bool)>;
}

impl Package {
    /// What `object` stores. An element of a fixed array is named as in `Slots[2]`.
    pub fn stored_values(
        &self,
        object: ExportId,
        declared: &[&VariableOutline],
        types: &dyn Types,
    ) -> Vec<(String, TagValue)> {
        let value = |tag| ValueReader { package: self, types, parts: 0 }.tagged(tag, declared, 0);
        self.raw_tags(object).into_iter().map(value).collect()
    }
}

struct ValueReader<'a> {
    package: &'a Package,
    types: &'a dyn Types,
    parts: usize,
}

impl<'a> ValueReader<'a> {
    fn tagged(
        &mut self,
        tag: Tag<'a>,
        declared: &[&VariableOutline],
        depth: usize,
    ) -> (String, TagValue) {
        let variable = declared.iter().rfind(|it| same(&it.name, &tag.name));
        let is_element = tag.element != 0 || variable.is_some_and(|it| it.count > 1);
        let name = if is_element {
            format!("{}[{}]", tag.name, tag.element)
        } else {
            tag.name.to_string()
        };
        let value = self.package.tag_value(&tag).ok().flatten().or_else(|| {
            let (variable, mut data) = (variable?, tag.data.clone());
            self.bare(&variable.kind, variable.element.as_ref(), &mut data, depth)
                .ok()
                .filter(|_| data.finish().is_ok())
        });
        (
            name,
            value.unwrap_or_else(|| {
                TagValue::Text(format!("({} bytes that cannot be read)", tag.data.rest().len()))
            }),
        )
    }

    fn bare(
        &mut self,
        kind: &VariableKind,
        element: Option<&VariableKind>,
        data: &mut Cursor<'a>,
        depth: usize,
    ) -> Result<TagValue, Located> {
        let unknown = Fault::Cycle { what: "the values" }.at(data.offset());
        self.parts += 1;
        if depth > MAX_DEPTH || self.parts > MAX_PARTS {
            return Err(unknown);
        }
        Ok(match (kind, element) {
            (VariableKind::Bool, _) => TagValue::Bool(data.u8()? != 0),
            (VariableKind::Byte | VariableKind::Enum(_), _) => TagValue::Int(data.u8()?.into()),
            (VariableKind::Int | VariableKind::Id, _) => TagValue::Int(data.i32()?),
            (VariableKind::Float, _) => TagValue::Float(data.f32()?.into()),
            (VariableKind::Double, _) => TagValue::Float(f64::from_bits(data.u64()?)),
            (VariableKind::Str, _) => TagValue::Text(data.string()?),
            (VariableKind::Name, _) => TagValue::Text(self.package.read_name(data)?),
            (VariableKind::Object(_) | VariableKind::Class(_), _) => {
                TagValue::Object(self.package.read_path(data)?)
            }
            (VariableKind::Array, Some(element)) => TagValue::List(
                (0..data.count(1)?)
                    .map(|_| self.bare(element, None, data, depth + 1))
                    .collect::<Result<_, _>>()?,
            ),
            (VariableKind::Struct(path), _) => {
                TagValue::Members(self.members(path, data, depth + 1)?)
            }
            _ => return Err(unknown),
        })
    }

    fn members(
        &mut self,
        path: &str,
        data: &mut Cursor<'a>,
        depth: usize,
    ) -> Result<Vec<(String, TagValue)>, Located> {
        let (members, is_raw) = self.types.struct_members(path).unwrap_or_default();
        if !is_raw {
            return Ok(self
                .package
                .tag_list(data)?
                .into_iter()
                .map(|tag| self.tagged(tag, &members, depth))
                .collect());
        }
        let mut values = Vec::new();
        for (member, element) in members
            .iter()
            .flat_map(|member| (0..member.count).map(move |element| (member, element)))
        {
            let name = if member.count > 1 {
                format!("{}[{element}]", member.name)
            } else {
                member.name.clone()
            };
            values.push((name, self.bare(&member.kind, member.element.as_ref(), data, depth)?));
        }
        Ok(values)
    }
}
