//! A place within a property, written as in `Pools[POOL_Health].Now`.

use crate::base::text::{did_you_mean, list, same};
use crate::ue3::schema::{Class, Description, Handle, member_position};
use crate::ue3::wire::{Coding, Member, Value, WireFormat};
use crate::world::{WorldValue, check_property};

/// A property, or an element or a member of one.
#[derive(Clone, Debug)]
pub struct PropertyPart {
    pub path: PropertyPath,
    /// It is all of the property, with every element that this has.
    pub is_whole: bool,
    /// Its type. An element counts as one.
    pub member: Member,
}

impl PropertyPart {
    /// `note_enum` is told each enum whose entry the text names.
    pub fn parse(
        text: &str,
        class: &Class,
        game: &Description,
        note_enum: &mut dyn FnMut(&str),
    ) -> Result<Self, String> {
        let mut parts = text.split('.').map(split_index);
        let (name, index) = parts.next().unwrap_or_default();
        let (handle, mut member) =
            class.property(name).ok_or_else(|| class.describe_missing(name))?;
        let element = index.map(|index| element_of(member, index, game, note_enum)).transpose()?;
        let mut is_indexed = element.is_some();
        let mut steps = Vec::new();
        for (name, index) in parts {
            require_element(member, is_indexed)?;
            let Coding::Struct(of) = &member.coding else {
                return Err(format!("{member} has no members that can be set alone"));
            };
            let position = member_position(of, name)?;
            member = &of.members[position];
            let element =
                index.map(|index| element_of(member, index, game, note_enum)).transpose()?;
            is_indexed = element.is_some();
            steps.push(position);
            steps.extend(element.filter(|_| member.count > 1).map(usize::from));
        }
        Ok(Self {
            is_whole: element.is_none() && steps.is_empty(),
            path: PropertyPath { handle, element: element.unwrap_or(0), steps },
            member: Member { count: if is_indexed { 1 } else { member.count }, ..member.clone() },
        })
    }

    pub fn whole(class: &Class, handle: Handle) -> Option<Self> {
        let path = PropertyPath { handle, element: 0, steps: Vec::new() };
        Some(Self { path, is_whole: true, member: class.property_at(handle)?.clone() })
    }

    /// Fails unless it is one number that can be sent.
    pub fn into_number(self, class: &Class, wire: &WireFormat) -> Result<PropertyPath, String> {
        let Self { path, member, .. } = self;
        require_element(&member, false)?;
        check_property(class, path.handle, path.element, &Value::Zero, wire)
            .map_err(|error| error.to_string())?;
        member
            .coding
            .is_number()
            .then_some(path)
            .ok_or_else(|| format!("{member} cannot carry a number"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PropertyPath {
    pub handle: Handle,
    pub element: u16,
    /// The positions of the members and their elements that lead into the element's value.
    pub steps: Vec<usize>,
}

impl PropertyPath {
    pub fn part_of<'a>(&self, element: &'a WorldValue) -> &'a WorldValue {
        self.steps.iter().fold(element, |value, &step| value.item(step))
    }

    /// `element` must be in the form that [`Coding::convert`] gives.
    pub fn replace_in(&self, element: &mut WorldValue, new: WorldValue) {
        let part = self.steps.iter().try_fold(element, |value, &step| match value {
            Value::List(items) => items.get_mut(step),
            _ => None,
        });
        if let Some(part) = part {
            *part = new;
        }
    }
}

/// The enums that have an entry by which the text indexes an array.
pub fn enums_named_in<'a>(text: &str, game: &'a Description) -> Vec<&'a str> {
    let indexes: Vec<_> = text.split('.').filter_map(|part| split_index(part).1).collect();
    let is_named = |entry: &String| indexes.iter().any(|index| same(index, entry));
    let named = game.enums.iter().filter(|(_, entries)| entries.iter().any(is_named));
    named.map(|(path, _)| path.as_str()).collect()
}

/// Splits `Name[Index]`.
fn split_index(part: &str) -> (&str, Option<&str>) {
    match part.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
        Some((name, index)) => (name, Some(index.trim())),
        None => (part, None),
    }
}

fn require_element(member: &Member, is_indexed: bool) -> Result<(), String> {
    if member.count > 1 && !is_indexed {
        return Err(format!("{member} is an array; name an element, as in {}[0]", member.name));
    }
    Ok(())
}

fn element_of(
    member: &Member,
    index: &str,
    game: &Description,
    note_enum: &mut dyn FnMut(&str),
) -> Result<u16, String> {
    let position = index.parse().or_else(|_| entry_position(index, game, note_enum))?;
    match u16::try_from(position) {
        Ok(element) if element < member.count => Ok(element),
        _ if member.count == 1 => Err(format!("{member} is no array")),
        _ => Err(format!("{member} has no element {position}")),
    }
}

/// A package does not say which enum an array is indexed by, so the entry is looked for in all.
fn entry_position(
    name: &str,
    game: &Description,
    note_enum: &mut dyn FnMut(&str),
) -> Result<usize, String> {
    let holders = game.enums.iter().filter_map(|(path, entries)| {
        Some((path, entries.iter().position(|entry| same(entry, name))?))
    });
    let holders: Vec<_> = holders.collect();
    let Some(&(first, position)) = holders.first() else {
        let hint = did_you_mean(name, game.enums.values().flatten().map(String::as_str));
        return Err(format!("no enum has the entry {name}{hint}"));
    };
    if holders.iter().any(|(_, other)| *other != position) {
        let places = list(holders.iter().map(|(path, position)| format!("{position} in {path}")));
        return Err(format!("{name} is {places}; write the number"));
    }
    note_enum(first);
    Ok(position)
}
