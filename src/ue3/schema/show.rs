//! Values in words, with names beside the numbers.

use std::fmt::{self, Display, Formatter};

use crate::ue3::wire::{Coding, Member, Reference, Value};

#[derive(Clone, Copy)]
pub struct Shown<'a> {
    coding: &'a Coding,
    value: &'a Value,
    is_array: bool,
    name_of: &'a dyn Fn(Reference) -> String,
}

impl<'a> Shown<'a> {
    /// One value, or one element of an array.
    pub fn element(
        coding: &'a Coding,
        value: &'a Value,
        name_of: &'a dyn Fn(Reference) -> String,
    ) -> Self {
        Self { coding, value, is_array: false, name_of }
    }

    /// `(A=1, B="two")`: the arguments of a call, or the members of a struct.
    pub fn members(
        members: &[Member],
        values: &[Value],
        name_of: &dyn Fn(Reference) -> String,
    ) -> String {
        let shown = members.iter().zip(values).map(|(member, value)| {
            let whole =
                Shown { coding: &member.coding, value, is_array: member.count > 1, name_of };
            format!("{}={whole}", member.name)
        });
        format!("({})", shown.collect::<Vec<_>>().join(", "))
    }
}

impl Display for Shown<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match (self.coding, self.value) {
            (_, Value::List(items)) if self.is_array => {
                let items =
                    items.iter().map(|value| Self { value, is_array: false, ..*self }.to_string());
                write!(out, "[{}]", items.collect::<Vec<_>>().join(", "))
            }
            (_, Value::Zero) if self.is_array => out.write_str("[0, …]"),
            (Coding::Struct(of), Value::List(members)) => {
                out.write_str(&Self::members(&of.members, members, self.name_of))
            }
            (Coding::Enum(of), value) => match of.entries.get(value.number() as usize) {
                Some(entry) => out.write_str(entry),
                None => value.number().fmt(out),
            },
            (Coding::Text, value) => write!(out, "{:?}", value.text()),
            (_, Value::Name(name)) => write!(out, "'{name}'"),
            (Coding::Vector, value) => write!(out, "{:?}", <(_, _, _)>::from(value.vector())),
            (_, Value::Rotator(angles)) => write!(out, "{:?}", <(_, _, _)>::from(*angles)),
            (_, Value::Object(reference)) => out.write_str(&(self.name_of)(*reference)),
            (_, Value::Bool(set)) => set.fmt(out),
            (_, Value::Float(number)) => write!(out, "{number:?}"),
            (_, Value::Double(number)) => write!(out, "{number:?}"),
            (coding, value) if coding.is_number() => value.number().fmt(out),
            _ => out.write_str("none"),
        }
    }
}
