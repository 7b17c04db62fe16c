//! Whether a player has been given an appearance and a weapon. The names of those fields were never
//! published, so they are known by the profile's `clues`.

use super::links::SeatActors;
use crate::base::text::has_word;
use crate::settings::profile::{ActorKind, Profile};
use crate::ue3::wire::{Coding, Member, Value};
use crate::world::{World, WorldValue};

const NEEDED_CLUES: [&str; 2] = ["appearance", "weapon"];

pub(super) fn is_armed(seat: &SeatActors, world: &World, profile: &Profile) -> bool {
    let holders = [ActorKind::Pawn, ActorKind::PlayerInfo].map(|kind| world.get(seat.actor(kind)?));
    let is_set = |words: &Vec<String>| {
        holders.iter().flatten().any(|actor| {
            actor.properties.iter().any(|(_, property)| {
                let member = actor.class.property_at(property.handle);
                member.is_some_and(|member| shows(member, &property.value, words))
            })
        })
    };
    NEEDED_CLUES.iter().all(|clue| profile.clues.get(*clue).is_none_or(is_set))
}

/// Whether a part of the value that is named by one of the words is not zero.
fn shows(member: &Member, value: &WorldValue, words: &[String]) -> bool {
    let is_named = |name: &str| has_word(name, words);
    match &member.coding {
        _ if value.is_zero() => false,
        _ if is_named(&member.name) => true,
        Coding::Enum(of) => is_named(&of.name) || of.entries.iter().any(|entry| is_named(entry)),
        Coding::Struct(of) => {
            is_named(&of.name)
                || of.members.iter().enumerate().any(|(position, member)| {
                    match value.item(position) {
                        Value::List(items) if member.count > 1 => {
                            items.iter().any(|item| shows(member, item, words))
                        }
                        part => shows(member, part, words),
                    }
                })
        }
        _ => false,
    }
}
