//! What a variable holds. A value has no type of its own: the script says how it is to be read.

use super::budget::{Run, check_length};
use crate::base::Vec3;
use crate::base::text::same;

const BYTES_PER_STEP: usize = 16;
pub(super) const VECTOR: [&str; 3] = ["X", "Y", "Z"];
pub(super) const ROTATOR: [&str; 3] = ["Pitch", "Yaw", "Roll"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ObjectId(pub usize);

/// A position among a trace's unknowns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct UnknownId(pub usize);

#[derive(Clone, Debug, Default)]
pub(super) struct Value {
    pub data: Data,
    /// The value was worked out from this, which was taken for zero.
    pub unknown: Option<UnknownId>,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Data {
    /// Zero, false, none or empty, whichever is asked for.
    #[default]
    Zero,
    Bool(bool),
    /// Also a byte and an id.
    Int(i32),
    /// Also a double.
    Float(f64),
    /// Also a name.
    Text(String),
    Object(ObjectId),
    /// The members that are left out are zero.
    Struct(Vec<(String, Value)>),
    /// A fixed array may be shorter than it is declared.
    Array(Vec<Value>),
    Delegate(ObjectId, String),
}

/// The way from a value to a part of it.
#[derive(Clone, Debug)]
pub(super) enum Step {
    Member(String),
    Element(usize),
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, unknown: None }
    }
}

impl From<Option<ObjectId>> for Value {
    fn from(object: Option<ObjectId>) -> Self {
        object.map_or(Data::Zero, Data::Object).into()
    }
}

impl Data {
    pub fn name(name: &str) -> Self {
        if name.is_empty() || same(name, "None") { Self::Zero } else { Self::Text(name.into()) }
    }

    pub fn vector(parts: [f64; 3]) -> Self {
        Self::triple(VECTOR, parts.map(|part| Self::Float(f64::from(part as f32))))
    }

    pub fn rotator(parts: [i32; 3]) -> Self {
        Self::triple(ROTATOR, parts.map(Self::Int))
    }

    fn triple(names: [&str; 3], parts: [Self; 3]) -> Self {
        Self::Struct(
            names.into_iter().zip(parts).map(|(name, part)| (name.into(), part.into())).collect(),
        )
    }
}

impl Value {
    pub fn of_unknown(unknown: UnknownId) -> Self {
        Self { data: Data::Zero, unknown: Some(unknown) }
    }

    pub fn depending_on(self, unknown: Option<UnknownId>) -> Self {
        Self { unknown: self.unknown.or(unknown), ..self }
    }

    pub fn bool(&self) -> bool {
        !self.is_zero()
    }

    pub fn int(&self) -> i32 {
        match self.data {
            Data::Bool(value) => value.into(),
            Data::Int(value) => value,
            Data::Float(value) => value as i32,
            _ => 0,
        }
    }

    pub fn float(&self) -> f64 {
        if let Data::Float(value) = self.data { value } else { self.int().into() }
    }

    pub fn text(&self) -> &str {
        if let Data::Text(text) = &self.data { text } else { "" }
    }

    pub fn name(&self) -> &str {
        Some(self.text()).filter(|name| !name.is_empty()).unwrap_or("None")
    }

    pub fn object(&self) -> Option<ObjectId> {
        if let Data::Object(id) = self.data { Some(id) } else { None }
    }

    pub fn items(&self) -> &[Self] {
        if let Data::Array(items) = &self.data { items } else { &[] }
    }

    pub fn members(&self) -> &[(String, Self)] {
        if let Data::Struct(members) = &self.data { members } else { &[] }
    }

    pub fn member(&self, name: &str) -> Option<&Self> {
        self.members().iter().find(|(member, _)| same(member, name)).map(|(_, value)| value)
    }

    /// The parts of a vector or a rotator.
    pub fn triple(&self, names: [&str; 3]) -> [f64; 3] {
        names.map(|name| self.member(name).map_or(0.0, Self::float))
    }

    pub fn vector(&self) -> Vec3 {
        self.triple(VECTOR).map(|part| part as f32).into()
    }

    /// A part that has never been set is as unknown as the whole.
    pub fn part(&self, steps: &[Step]) -> Result<&Self, Option<UnknownId>> {
        steps.iter().try_fold(self, |whole, step| match step {
            Step::Member(name) => whole.member(name).ok_or(whole.unknown),
            Step::Element(index) => whole.items().get(*index).ok_or(whole.unknown),
        })
    }

    /// Makes the part if it is not there, and adds what that takes to `growth`.
    pub fn part_mut(&mut self, steps: &[Step], growth: &mut usize) -> Run<&mut Self> {
        steps.iter().try_fold(self, |whole, step| match step {
            Step::Member(name) => Ok(whole.member_mut(name)),
            Step::Element(index) => {
                let items = whole.items_mut();
                check_length(index + 1)?;
                *growth += (index + 1).saturating_sub(items.len());
                items.resize(items.len().max(index + 1), Self::default());
                Ok(&mut items[*index])
            }
        })
    }

    pub fn items_mut(&mut self) -> &mut Vec<Self> {
        match self.data {
            Data::Array(ref mut items) => items,
            _ => {
                self.data = Data::Array(Vec::new());
                self.items_mut()
            }
        }
    }

    fn member_mut(&mut self, name: &str) -> &mut Self {
        let Data::Struct(ref mut members) = self.data else {
            self.data = Data::Struct(Vec::new());
            return self.member_mut(name);
        };
        let position = members.iter().position(|(member, _)| same(member, name));
        let position = position.unwrap_or_else(|| {
            members.push((name.into(), Self::default()));
            members.len() - 1
        });
        &mut members[position].1
    }

    pub fn is_zero(&self) -> bool {
        match &self.data {
            Data::Zero => true,
            Data::Bool(_) | Data::Int(_) | Data::Float(_) => self.float() == 0.0,
            Data::Text(text) => text.is_empty(),
            Data::Object(_) | Data::Delegate(..) => false,
            Data::Struct(members) => members.iter().all(|(_, member)| member.is_zero()),
            Data::Array(items) => items.is_empty(),
        }
    }

    /// Letter case is ignored, as it is in names, in a `switch` and in a search of an array.
    pub fn equals(&self, other: &Self) -> bool {
        let holds_all_of = |one: &Self, other: &Self| {
            other.members().iter().all(|(name, value)| {
                one.member(name).map_or_else(|| value.is_zero(), |own| own.equals(value))
            })
        };
        let lacks_only_zeros = || {
            self.members().iter().all(|(name, own)| other.member(name).is_some() || own.is_zero())
        };
        match (&self.data, &other.data) {
            (Data::Zero, _) | (_, Data::Zero) => self.is_zero() && other.is_zero(),
            (Data::Text(left), Data::Text(right)) => same(left, right),
            (Data::Object(left), Data::Object(right)) => left == right,
            (Data::Delegate(left, one), Data::Delegate(right, another)) => {
                left == right && same(one, another)
            }
            (Data::Struct(_), Data::Struct(_)) => holds_all_of(self, other) && lacks_only_zeros(),
            (Data::Array(left), Data::Array(right)) => {
                left.len() == right.len()
                    && left.iter().zip(right).all(|(one, another)| one.equals(another))
            }
            _ => self.float() == other.float(),
        }
    }

    fn parts(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.members().iter().map(|(_, member)| member))
    }

    /// The unknown that it or any part of it depends on.
    pub fn any_unknown(&self) -> Option<UnknownId> {
        self.unknown.or_else(|| self.parts().find_map(Self::any_unknown))
    }

    pub fn depth(&self) -> usize {
        self.parts().map(|part| part.depth() + 1).max().unwrap_or(0)
    }

    /// What a copy costs, in steps. Members are searched one by one, so many of them cost more.
    pub fn weight(&self) -> usize {
        let names: usize = self.members().iter().map(|(name, _)| name.len()).sum();
        let own = 1 + (self.text().len() + names + self.members().len().pow(2)) / BYTES_PER_STEP;
        own + self.parts().map(Self::weight).sum::<usize>()
    }
}
