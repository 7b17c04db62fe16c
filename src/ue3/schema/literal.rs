//! A value as a person writes it, in RON or JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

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
    /// With the digits that a person typed, and not those that widening adds.
    pub fn of_f32(number: f32) -> Self {
        Self::Float(number.to_string().parse().unwrap_or(number.into()))
    }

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

    /// Visits every text, those inside lists and structs too.
    pub fn for_each_text<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        match self {
            Self::Text(text) => visit(text),
            Self::List(items) => items.iter().for_each(|item| item.for_each_text(visit)),
            Self::Members(members) => members.values().for_each(|item| item.for_each_text(visit)),
            _ => {}
        }
    }
}
