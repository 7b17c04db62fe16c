//! Turns a literal into a value of a field's type, and back.

use std::sync::Arc;

use super::{Class, Literal, PackageMap};
use crate::base::text::{did_you_mean, list, same};
use crate::base::{Vec3, ron_text, whole_units};
use crate::ue3::wire::{Coding, Member, Name, Reference, StructType, Value};

/// Finds the actor that a literal stands for, with its class.
pub type FindActor<'a, A> = &'a dyn Fn(&Literal) -> Result<(A, Arc<Class>), String>;

impl Literal {
    /// As [`Literal::to_value`], where there are no actors to name.
    pub fn to_constant<A>(&self, member: &Member, map: &PackageMap) -> Result<Value<A>, String> {
        self.to_value(member, map, &|literal| Err(literal.mismatch(&member.coding)))
    }

    /// The whole of `member`. For a fixed array that is a list, which may stop short.
    pub fn to_value<A>(
        &self,
        member: &Member,
        map: &PackageMap,
        find_actor: FindActor<A>,
    ) -> Result<Value<A>, String> {
        let element = |literal: &Self| literal.to_element(&member.coding, map, find_actor);
        let value = match (self, usize::from(member.count)) {
            (_, 1) => element(self),
            (Self::List(items), count) if items.len() <= count => {
                items.iter().map(element).collect::<Result<_, _>>().map(Value::List)
            }
            (_, count) => Err(format!("wants a list of at most {count} elements")),
        };
        value.map_err(|problem| format!("{}: {problem}", member.name))
    }

    /// The form that [`Literal::to_value`] reads.
    pub fn of_element<A: Copy>(
        value: &Value<A>,
        coding: &Coding,
        map: &PackageMap,
        name_actor: &dyn Fn(A) -> Self,
    ) -> Self {
        let whole_numbers =
            |parts: [i32; 3]| Self::List(parts.map(|it| Self::Int(it.into())).into());
        match (coding, value) {
            (Coding::Enum(of), Value::Int(at))
                if let Some(entry) = of.entries.get(*at as usize) =>
            {
                Self::Text(entry.clone())
            }
            (Coding::Struct(of), Value::List(values)) => {
                let member = |(member, value): (&Member, _)| {
                    (member.name.clone(), Self::of_value(value, member, map, name_actor))
                };
                Self::Members(of.members.iter().zip(values).map(member).collect())
            }
            (_, Value::Bool(set)) => Self::Bool(*set),
            (_, Value::Int(number)) => Self::Int((*number).into()),
            // Through its shortest decimal form, so that 0.1 is not shown as 0.10000000149.
            (_, Value::Float(number)) => {
                Self::Float(number.to_string().parse().unwrap_or(f64::NAN))
            }
            (_, Value::Double(number)) => Self::Float(*number),
            (_, Value::Text(text)) => Self::Text(text.clone()),
            (_, Value::Name(name)) if name.is_none() => Self::Text(String::new()),
            (_, Value::Name(Name::BuiltIn(index))) => Self::Int((*index).into()),
            (_, Value::Name(name)) => Self::Text(name.to_string()),
            (_, Value::Vector(vector)) => whole_numbers(vector.to_array()),
            (_, Value::Rotator(angles)) => whole_numbers(angles.map(i32::from)),
            (_, Value::Object(Reference::None)) => Self::Text(String::new()),
            (_, Value::Object(Reference::Actor(actor))) => name_actor(*actor),
            (_, Value::Object(Reference::Static(index))) => {
                Self::Text(map.name_of(*index).unwrap_or_else(|| format!("object {}", index.0)))
            }
            (_, Value::Zero | Value::List(_)) => Self::Blank(()),
        }
    }

    /// As [`Literal::of_element`], for all the elements of `member`.
    pub fn of_value<A: Copy>(
        value: &Value<A>,
        member: &Member,
        map: &PackageMap,
        name_actor: &dyn Fn(A) -> Self,
    ) -> Self {
        let element = |value| Self::of_element(value, &member.coding, map, name_actor);
        match value {
            Value::List(items) if member.count > 1 => {
                Self::List(items.iter().map(element).collect())
            }
            _ => element(value),
        }
    }

    fn mismatch(&self, coding: &Coding) -> String {
        format!("{} does not fit its type, {coding}", ron_text::to_text(self, 0))
    }

    pub fn to_element<A>(
        &self,
        coding: &Coding,
        map: &PackageMap,
        find_actor: FindActor<A>,
    ) -> Result<Value<A>, String> {
        let mismatch = || self.mismatch(coding);
        let whole = |low: i64, high: i64| match *self {
            Self::Int(number) if (low..=high).contains(&number) => Ok(number as i32),
            _ => Err(mismatch()),
        };
        let real =
            |limit: f64| self.number().filter(|number| number.abs() <= limit).ok_or_else(mismatch);
        Ok(match (coding, self) {
            _ if !coding.can_be_sent() => {
                return Err(format!("its type, {coding}, cannot be sent"));
            }
            (Coding::Object(_), Self::Blank(())) => {
                return Err(r#"wants an actor, or "" for none"#.into());
            }
            (_, Self::Blank(())) => {
                return Err("wants a value; a name goes in double quotes".into());
            }
            (Coding::Bool, Self::Bool(set)) => Value::Bool(*set),
            (Coding::Byte, _) => Value::Int(whole(0, 255)?),
            (Coding::Int | Coding::Id, _) => Value::Int(whole(i32::MIN.into(), u32::MAX.into())?),
            (Coding::Float, _) => Value::Float(real(f32::MAX.into())? as f32),
            (Coding::Double, _) => Value::Double(real(f64::MAX)?),
            (Coding::Text, Self::Text(text)) => Value::Text(text.clone()),
            (Coding::Name | Coding::Object(_) | Coding::Class(_), Self::Text(name))
                if name.is_empty() =>
            {
                Value::Zero
            }
            (Coding::Name, Self::Text(name)) => Value::Name(Name::parse(name)),
            (Coding::Name, _) => Value::Name(Name::BuiltIn(whole(0, u16::MAX.into())? as u32)),
            (Coding::Enum(of), Self::Text(name)) => {
                let position = of.entries.iter().position(|entry| same(entry, name));
                let missing =
                    || format!("{} has no entry {name}; it has {}", of.name, list(&of.entries));
                Value::Int(position.ok_or_else(missing)? as i32)
            }
            (Coding::Enum(of), _) => Value::Int(whole(0, of.entries.len() as i64 - 1)?),
            (Coding::Vector, _) => {
                Value::Vector(whole_units(self.to_vector().ok_or_else(mismatch)?))
            }
            (Coding::Rotator, _) => {
                let angles = self.triple(["Pitch", "Yaw", "Roll"]).ok_or_else(mismatch)?;
                Value::Rotator(angles.map(|angle| angle as i32 as u16))
            }
            (Coding::Object(base), _) => match find_actor(self)? {
                (actor, class) if class.is_a(base) => Value::Object(Reference::Actor(actor)),
                (_, class) => return Err(format!("{coding} cannot hold a {}", class.path)),
            },
            (Coding::Class(base), Self::Text(name)) => {
                let index = map.class_index(name).map_err(|error| error.to_string())?;
                let fits = map.catalog.description.is_a(name, base);
                Value::Object(fits.then_some(Reference::Static(index)).ok_or_else(mismatch)?)
            }
            (Coding::Struct(of), Self::Members(given)) => {
                let mut values: Vec<_> = of.members.iter().map(|_| Value::Zero).collect();
                for (name, literal) in given {
                    let position = member_position(of, name)?;
                    values[position] = literal.to_value(&of.members[position], map, find_actor)?;
                }
                Value::List(values)
            }
            _ => return Err(mismatch()),
        })
    }

    fn to_vector(&self) -> Option<Vec3> {
        self.triple(["X", "Y", "Z"]).map(Vec3::from)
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

pub fn member_position(of: &StructType, name: &str) -> Result<usize, String> {
    of.members.iter().position(|member| same(&member.name, name)).ok_or_else(|| {
        let hint = did_you_mean(name, of.members.iter().map(|member| member.name.as_str()));
        format!("{} has no member {name}{hint}", of.name)
    })
}
