//! A value as a person writes it, in RON or JSON, and its check against a field's type.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::PackageMap;
use crate::base::Vec3;
use crate::base::text::{did_you_mean, list, same};
use crate::base::whole_units;
use crate::ue3::wire::{Coding, Member, Reference, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Literal {
    Bool(bool),
    Int(i64),
    Float(f64),
    /// Also an enum's entry or a class, by name.
    Text(String),
    List(Vec<Literal>),
    /// A struct's members by name; the others are zero.
    Members(BTreeMap<String, Literal>),
    /// JSON's `null`, or a bare word in RON, whose text the parser does not keep.
    Blank(()),
}

impl Literal {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The whole of `member`. For a fixed array that is a list, which may stop short.
    pub fn to_value(&self, member: &Member, map: &PackageMap) -> Result<Value, String> {
        let element = |literal: &Self| literal.element(&member.coding, map);
        let value = match (self, usize::from(member.count)) {
            (_, 1) => element(self),
            (Self::List(items), count) if items.len() <= count => {
                items.iter().map(element).collect::<Result<_, _>>().map(Value::List)
            }
            (_, count) => Err(format!("wants a list of at most {count} elements")),
        };
        value.map_err(|problem| format!("{}: {problem}", member.name))
    }

    fn element(&self, coding: &Coding, map: &PackageMap) -> Result<Value, String> {
        let misfit = || {
            format!("{} does not fit its type, {coding}", crate::base::ron_text::to_text(self, 0))
        };
        let whole = |low: i64, high: i64| match *self {
            Self::Int(number) if (low..=high).contains(&number) => Ok(Value::Int(number as i32)),
            _ => Err(misfit()),
        };
        let real =
            |limit: f64| self.number().filter(|number| number.abs() <= limit).ok_or_else(misfit);
        match (coding, self) {
            _ if !coding.can_be_sent() => Err(format!("its type, {coding}, cannot be sent")),
            (_, Self::Blank(())) => Err("wants a value; a name goes in double quotes".into()),
            (Coding::Bool, Self::Bool(set)) => Ok(Value::Bool(*set)),
            (Coding::Byte, _) => whole(0, 255),
            (Coding::Int | Coding::Id, _) => whole(i32::MIN.into(), u32::MAX.into()),
            (Coding::Float, _) => Ok(Value::Float(real(f32::MAX.into())? as f32)),
            (Coding::Double, _) => Ok(Value::Double(real(f64::MAX)?)),
            (Coding::Text, Self::Text(text)) => Ok(Value::Text(text.clone())),
            (Coding::Enum(of), Self::Text(name)) => {
                let position = of.entries.iter().position(|entry| same(entry, name));
                let lacks =
                    || format!("{} has no entry {name}; it has {}", of.name, list(&of.entries));
                Ok(Value::Int(position.ok_or_else(lacks)? as i32))
            }
            (Coding::Enum(of), _) => whole(0, of.entries.len() as i64 - 1),
            (Coding::Vector, _) => {
                let parts = self.triple(["X", "Y", "Z"]).ok_or_else(misfit)?;
                Ok(Value::Vector(whole_units(Vec3::from(parts))))
            }
            (Coding::Rotator, _) => {
                let angles = self.triple(["Pitch", "Yaw", "Roll"]).ok_or_else(misfit)?;
                Ok(Value::Rotator(angles.map(|angle| angle as i32 as u16)))
            }
            (Coding::Object(_) | Coding::Class(_), Self::Text(name)) if name.is_empty() => {
                Ok(Value::Zero)
            }
            (Coding::Class(base), Self::Text(name)) => {
                let index = map.class_index(name).map_err(|error| error.to_string())?;
                let fits = map.catalog.description.is_a(name, base);
                fits.then_some(Value::Object(Reference::Static(index))).ok_or_else(misfit)
            }
            (Coding::Struct(of), Self::Members(given)) => {
                let mut values = vec![Value::Zero; of.members.len()];
                for (name, literal) in given {
                    let position = of.members.iter().position(|member| same(&member.name, name));
                    let position = position.ok_or_else(|| {
                        let hint = did_you_mean(
                            name,
                            of.members.iter().map(|member| member.name.as_str()),
                        );
                        format!("{} has no member {name}{hint}", of.name)
                    })?;
                    values[position] = literal.to_value(&of.members[position], map)?;
                }
                Ok(Value::List(values))
            }
            _ => Err(misfit()),
        }
    }

    fn triple(&self, keys: [&str; 3]) -> Option<[f32; 3]> {
        let mut parts = [0.0; 3];
        let mut set = |position: usize, part: &Self| {
            parts[position] = part.number().filter(|number| number.abs() < 1e9)? as f32;
            Some(())
        };
        match self {
            Self::List(items) if items.len() == 3 => {
                items.iter().enumerate().try_for_each(|(position, item)| set(position, item))?;
            }
            Self::Members(given) => given.iter().try_for_each(|(name, part)| {
                set(keys.iter().position(|key| same(key, name))?, part)
            })?,
            _ => return None,
        }
        Some(parts)
    }
}
