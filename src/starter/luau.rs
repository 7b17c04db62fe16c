//! Pieces of Luau text.

use crate::ue3::schema::Class;
use crate::ue3::wire::{Coding, Member};

pub(super) fn on(event: &str, body: &str) -> String {
    format!(
        "furyd.on(\"{event}\", function(player: Fighter)\n    {}\nend)",
        body.replace('\n', "\n    ")
    )
}

/// Whether Luau can spell all of the class's names. A package may hold any text as a name.
pub(super) fn has_plain_names(class: &Class) -> bool {
    is_plain(&class.path)
        && class.handles().all(|(handle, field)| {
            is_plain(field.name())
                && class.property_at(handle).is_none_or(has_plain_parts)
                && class
                    .function_at(handle)
                    .is_none_or(|function| function.parameters.iter().all(has_plain_parts))
        })
}

fn has_plain_parts(member: &Member) -> bool {
    is_plain(&member.name)
        && match &member.coding {
            Coding::Enum(of) => of.entries.iter().all(|entry| is_plain(entry)),
            Coding::Struct(of) => of.members.iter().all(has_plain_parts),
            _ => true,
        }
}

pub(super) fn is_plain(name: &str) -> bool {
    name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.?".contains(letter))
}
