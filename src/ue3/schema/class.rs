//! A class as the network sees it: one table from handle to field.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::text::{did_you_mean, leaf, list, names, same};
use crate::ue3::bytecode::Audience;
use crate::ue3::wire::{BitWriter, Member};

/// A field's number within its actor's class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub u16);

/// Where a function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Server,
    Client,
    /// Its flags do not say.
    Either,
}

impl Direction {
    pub fn of(runs_on_server: bool, runs_on_client: bool) -> Self {
        match (runs_on_server, runs_on_client) {
            (true, false) => Self::Server,
            (false, true) => Self::Client,
            _ => Self::Either,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: String,
    pub to: Direction,
    pub reliable: bool,
    pub parameters: Vec<Member>,
}

impl Function {
    pub fn check_call_to_client(&self, arguments: usize) -> Result<(), String> {
        let problem = match self.to {
            Direction::Server => "the server cannot make that call",
            _ if arguments > self.parameters.len() => "too many arguments",
            _ => return Ok(()),
        };
        Err(format!("{problem}: it is {}", Field::Function(self.clone())))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Property(Member),
    Function(Function),
}

impl Field {
    pub fn name(&self) -> &str {
        match self {
            Self::Property(Member { name, .. }) | Self::Function(Function { name, .. }) => name,
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Function { name, to, reliable, parameters } = match self {
            Self::Property(property) => return property.fmt(out),
            Self::Function(function) => function,
        };
        let parameters = if parameters.is_empty() { String::new() } else { list(parameters) };
        let delivery = if *reliable { "reliable" } else { "unreliable" };
        let to = match to {
            Direction::Server => "to the server",
            Direction::Client => "to the client",
            Direction::Either => "either way",
        };
        write!(out, "{name}({parameters}), {delivery}, {to}")
    }
}

/// Who is sent a property, and when.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Recipients {
    pub audience: Audience,
    /// When the actor's channel opens, and not when the property changes.
    pub only_at_first: bool,
}

#[derive(Debug)]
pub struct Class {
    pub path: String,
    /// The paths of its ancestors and of itself.
    pub lineage: Vec<String>,
    /// The word for why a client would spawn no actor of it, if it would not.
    pub bar_to_spawning: Option<&'static str>,
    pub is_only_relevant_to_owner: bool,
    /// Whether a rotation follows the location in the opening bunch.
    pub opens_with_rotation: bool,
    /// By handle, the ancestors' first.
    pub fields: Vec<Field>,
    pub handle_bound: u32,
    /// By handle: whom each property's replication condition lets have it.
    pub recipients: Vec<Recipients>,
}

impl Class {
    pub fn name(&self) -> &str {
        leaf(&self.path)
    }

    #[inline]
    pub fn field(&self, handle: Handle) -> Option<&Field> {
        self.fields.get(usize::from(handle.0))
    }

    /// `base` is a path or a bare name.
    pub fn is_a(&self, base: &str) -> bool {
        names(base, "Object") || self.lineage.iter().any(|path| names(path, base))
    }

    /// Whether it is `ancestor`, or below it.
    pub fn descends_from(&self, ancestor: &Self) -> bool {
        self.lineage.contains(&ancestor.path)
    }

    #[inline]
    pub fn property_at(&self, handle: Handle) -> Option<&Member> {
        if let Field::Property(property) = self.field(handle)? { Some(property) } else { None }
    }

    #[inline]
    pub fn function_at(&self, handle: Handle) -> Option<&Function> {
        if let Field::Function(function) = self.field(handle)? { Some(function) } else { None }
    }

    pub fn handles(&self) -> impl DoubleEndedIterator<Item = (Handle, &Field)> {
        self.fields.iter().enumerate().map(|(handle, field)| (Handle(handle as u16), field))
    }

    /// The one nearest to this class, if an ancestor has the same name.
    pub fn property(&self, name: &str) -> Option<(Handle, &Member)> {
        self.handles().rev().find_map(|(handle, field)| match field {
            Field::Property(property) if same(&property.name, name) => Some((handle, property)),
            _ => None,
        })
    }

    pub fn function(&self, name: &str) -> Option<(Handle, &Function)> {
        self.handles().find_map(|(handle, field)| match field {
            Field::Function(function) if same(&function.name, name) => Some((handle, function)),
            _ => None,
        })
    }

    /// Says that `name` is missing, and what comes nearest.
    pub fn describe_missing(&self, name: &str) -> String {
        match self.fields.iter().find(|field| same(field.name(), name)) {
            Some(Field::Property(_)) => {
                format!("{name} is a property of {}, and no function", self.path)
            }
            Some(Field::Function(_)) => {
                format!("{name} is a function of {}, and no property", self.path)
            }
            None => {
                let hint = did_you_mean(name, self.fields.iter().map(Field::name));
                format!("{} has no net field {name}{hint}", self.path)
            }
        }
    }

    #[inline]
    pub fn write_handle(&self, handle: Handle, out: &mut BitWriter) {
        out.bounded(handle.0.into(), self.handle_bound);
    }
}
