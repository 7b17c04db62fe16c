//! A value as a trace shows it: with its type's names, and apart from the objects that it refers to.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::base::text::list;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Shown {
    None,
    Bool(bool),
    Int(i32),
    Float(f64),
    Text(String),
    Name(String),
    /// An enum's.
    Entry(String),
    /// An object of the trace, as in `Pawn_0`.
    Instance(String),
    /// The path of a class, or of anything else that a package stores.
    Stored(String),
    List(Vec<Shown>),
    #[serde(serialize_with = "as_map")]
    Struct(Vec<(String, Shown)>),
    Unknown {
        unknown: String,
    },
}

pub(super) fn as_map<S: Serializer>(
    entries: &[(String, Shown)],
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_map(entries.iter().map(|(name, value)| (name, value)))
}

impl fmt::Display for Shown {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => write!(out, "none"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Int(value) => write!(out, "{value}"),
            Self::Float(value) => write!(out, "{value:?}"),
            Self::Text(text) => write!(out, "{text:?}"),
            Self::Name(name) => write!(out, "'{name}'"),
            Self::Entry(word) | Self::Instance(word) | Self::Stored(word) => write!(out, "{word}"),
            Self::List(items) if items.is_empty() => write!(out, "()"),
            Self::List(items) => write!(out, "({})", list(items)),
            Self::Struct(members) if members.is_empty() => write!(out, "()"),
            Self::Struct(members) => {
                write!(
                    out,
                    "({})",
                    list(members.iter().map(|(name, value)| format!("{name}={value}")))
                )
            }
            Self::Unknown { unknown } => write!(out, "<unknown: {unknown}>"),
        }
    }
}
