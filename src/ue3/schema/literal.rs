//! A value as a person writes it, in RON or JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

const MAX_STORED_DEPTH: usize = 4;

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

    /// Says why these values could not be stored and read back as they are, if they could not.
    /// `max_bytes` bounds their JSON.
    pub fn check_storable(values: &BTreeMap<String, Self>, max_bytes: usize) -> Result<(), String> {
        values.values().try_for_each(|value| value.check_parts(MAX_STORED_DEPTH))?;
        let bytes = serde_json::to_vec(values).map_err(|error| error.to_string())?.len();
        if bytes > max_bytes {
            return Err(format!("it takes {bytes} bytes as JSON, and {max_bytes} is the limit"));
        }
        Ok(())
    }

    fn check_parts(&self, depth_left: usize) -> Result<(), String> {
        let too_deep = || format!("tables can be nested {MAX_STORED_DEPTH} deep");
        let check = |part: &Self| part.check_parts(depth_left.checked_sub(1).ok_or_else(too_deep)?);
        match self {
            Self::Float(number) if !number.is_finite() => Err(format!("{number} cannot be stored")),
            Self::Blank(()) => Err("a value is missing; a text goes in double quotes".into()),
            Self::List(items) => items.iter().try_for_each(check),
            Self::Members(members) => members.values().try_for_each(check),
            _ => Ok(()),
        }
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
