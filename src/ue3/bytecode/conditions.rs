//! A class's replication conditions, and what they plainly say of who gets a property.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::expression::{Callee, Expression, Kind, Offset, Statement};
use super::print::Printer;
use super::symbols::{AND, NOT, Symbols};
use crate::base::text::names;

/// The engine sets these two for each connection before it tests a condition.
const IS_OWNER: &str = "bNetOwner";
const IS_INITIAL: &str = "bNetInitial";

/// Who is sent a property, of those who see its actor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Audience {
    #[default]
    Everyone,
    Owner,
    Others,
}

impl Audience {
    #[inline]
    pub fn includes(self, is_owner: bool) -> bool {
        self != if is_owner { Self::Others } else { Self::Owner }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    /// As UnrealScript. It is only shown.
    pub text: String,
    pub properties: Vec<String>,
    pub to: Audience,
    /// The properties are sent when the actor's channel opens, and not when they change.
    pub only_at_first: bool,
}

/// Each of `properties` comes with the offset of its condition. One that leads to none is left out.
pub fn conditions<'a>(
    script: &[Statement],
    properties: impl Iterator<Item = (&'a str, Offset)>,
    symbols: &Symbols,
) -> Vec<Condition> {
    let mut by_offset = BTreeMap::<_, Vec<_>>::new();
    properties
        .for_each(|(name, offset)| by_offset.entry(offset).or_default().push(name.to_owned()));
    let describe = |Statement { offset, expression }: &Statement| {
        let properties =
            by_offset.remove(offset).filter(|_| expression.kind != Kind::EndOfScript)?;
        let to = match (requires(expression, IS_OWNER, true), requires(expression, IS_OWNER, false))
        {
            (true, false) => Audience::Owner,
            (false, true) => Audience::Others,
            _ => Audience::Everyone,
        };
        let text = Printer { symbols, function: "" }.text(expression);
        Some(Condition {
            text,
            properties,
            to,
            only_at_first: requires(expression, IS_INITIAL, true),
        })
    };
    script.iter().filter_map(describe).collect()
}

/// Whether the condition can hold only if the actor's own `flag` has that value. Nothing is
/// made of an `||`.
fn requires(condition: &Expression, flag: &str, value: bool) -> bool {
    let is_flag = |it: &Expression| matches!(&it.kind, Kind::Member(path) if names(path, flag));
    match (&condition.kind, &condition.operands[..]) {
        (Kind::Call(Callee::Native(AND)), sides) => {
            sides.iter().any(|side| requires(side, flag, value))
        }
        (Kind::Call(Callee::Native(NOT)), [negated]) => !value && is_flag(negated),
        _ => value && is_flag(condition),
    }
}
