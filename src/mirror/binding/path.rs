//! A place within a property, written as in `Stats[STAT_Health].Current`.

use crate::base::text::{did_you_mean, list, same};
use crate::ue3::schema::{Class, Description, Handle, member_position};
use crate::ue3::wire::{Coding, Member, Value, WireFormat};
use crate::world::{WorldValue, check_property};

#[derive(Clone, Debug, PartialEq)]
pub struct PropertyPath {
    pub handle: Handle,
    pub element: u16,
    /// The positions of the members and their elements that lead into the element's value.
    pub steps: Vec<usize>,
}

impl PropertyPath {
    /// The path must end in a number. `note_enum` is told each enum whose entry it names.
    pub fn parse(
        text: &str,
        class: &Class,
        game: &Description,
        wire: &WireFormat,
        note_enum: &mut dyn FnMut(&str),
    ) -> Result<Self, String> {
        let mut parts = text.split('.').map(split_index);
        let (name, index) = parts.next().unwrap_or_default();
        let (handle, mut member) =
            class.property(name).ok_or_else(|| class.describe_missing(name))?;
        let element = element_of(member, index, game, note_enum)?.unwrap_or(0) as u16;
        check_property(class, handle, element, &Value::Zero, wire)
            .map_err(|error| error.to_string())?;
        let mut steps = Vec::new();
        for (name, index) in parts {
            let Coding::Struct(of) = &member.coding else {
                return Err(format!("{member} has no members"));
            };
            let position = member_position(of, name)?;
            member = &of.members[position];
            steps.push(position);
            steps.extend(element_of(member, index, game, note_enum)?);
        }
        let path = Self { handle, element, steps };
        member
            .coding
            .is_number()
            .then_some(path)
            .ok_or_else(|| format!("{member} cannot carry a number"))
    }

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

/// Splits `Name[Index]`.
fn split_index(part: &str) -> (&str, Option<&str>) {
    match part.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
        Some((name, index)) => (name, Some(index.trim())),
        None => (part, None),
    }
}

/// `None` if the member is no array.
fn element_of(
    member: &Member,
    index: Option<&str>,
    game: &Description,
    note_enum: &mut dyn FnMut(&str),
) -> Result<Option<usize>, String> {
    let position = match (index, member.count) {
        (None, 1) => return Ok(None),
        (Some(_), 1) => return Err(format!("{member} is no array")),
        (None, _) => {
            return Err(format!("{member} is an array; name an element, as in {}[0]", member.name));
        }
        (Some(index), _) => index.parse().or_else(|_| entry_position(index, game, note_enum))?,
    };
    let is_within = position < member.count.into();
    is_within.then_some(Some(position)).ok_or_else(|| format!("{member} has no element {position}"))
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
