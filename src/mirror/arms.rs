//! Whether a player has been given an appearance and a weapon. The names of those fields were never
//! published, so they are known by the profile's `clues`.

use crate::base::text::has_word;
use crate::settings::profile::{ActorKind, Profile};
use crate::ue3::schema::{Class, Handle};
use crate::ue3::wire::{Coding, Member, Value};
use crate::world::{Actor, WorldValue};

const NEEDED_CLUES: [&str; 2] = ["appearance", "weapon"];
const HOLDERS: [ActorKind; 2] = [ActorKind::Pawn, ActorKind::PlayerInfo];

#[derive(Debug)]
struct Clue {
    words: Vec<String>,
    /// The properties that have a part which is named by one of the words.
    properties: Vec<(ActorKind, Handle)>,
}

/// Where a mode's classes may hold a player's arms.
#[derive(Debug)]
pub struct ArmsFields(Vec<Clue>);

impl ArmsFields {
    pub fn find<'a>(profile: &Profile, class_of: impl Fn(ActorKind) -> &'a Class) -> Self {
        let clue = |words: &Vec<String>| {
            let mut properties = Vec::new();
            for kind in HOLDERS {
                let class = class_of(kind);
                for (handle, _) in class.handles() {
                    if class.property_at(handle).is_some_and(|member| can_show(member, words)) {
                        properties.push((kind, handle));
                    }
                }
            }
            Clue { words: words.clone(), properties }
        };
        Self(NEEDED_CLUES.iter().filter_map(|name| profile.clues.get(*name)).map(clue).collect())
    }

    pub fn are_set<'a>(&self, actor_of: impl Fn(ActorKind) -> Option<&'a Actor>) -> bool {
        self.0.iter().all(|Clue { words, properties }| {
            properties.iter().any(|&(kind, handle)| {
                let Some(actor) = actor_of(kind) else { return false };
                let Some(member) = actor.class.property_at(handle) else { return false };
                let mut values =
                    (0..member.count).filter_map(|element| actor.value(handle, element));
                values.any(|value| shows(member, value, words))
            })
        })
    }
}

/// Whether one of the words names the member as a whole.
fn is_named(member: &Member, words: &[String]) -> bool {
    let has_it = |name: &str| has_word(name, words);
    has_it(&member.name)
        || match &member.coding {
            Coding::Enum(of) => has_it(&of.name) || of.entries.iter().any(|entry| has_it(entry)),
            Coding::Struct(of) => has_it(&of.name),
            _ => false,
        }
}

fn can_show(member: &Member, words: &[String]) -> bool {
    is_named(member, words)
        || matches!(&member.coding, Coding::Struct(of) if of.members.iter().any(|part| can_show(part, words)))
}

/// Whether a part of the value that is named by one of the words is not zero.
fn shows(member: &Member, value: &WorldValue, words: &[String]) -> bool {
    match &member.coding {
        _ if value.is_zero() => false,
        _ if is_named(member, words) => true,
        Coding::Struct(of) => {
            of.members.iter().enumerate().any(|(position, member)| match value.item(position) {
                Value::List(items) if member.count > 1 => {
                    items.iter().any(|item| shows(member, item, words))
                }
                part => shows(member, part, words),
            })
        }
        _ => false,
    }
}
