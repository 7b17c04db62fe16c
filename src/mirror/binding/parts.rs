//! Binds the parts of a look, each of which sets a property or only a member of one.

use std::collections::BTreeMap;

use super::binder::Binder;
use super::path::{PropertyPart, PropertyPath};
use crate::settings::config::{Avatars, File, Look, SetupError};
use crate::settings::profile::ActorKind;
use crate::ue3::schema::Literal;
use crate::ue3::wire::Value;
use crate::world::{WorldValue, check_property};

#[derive(Clone, Debug)]
pub struct PartValue {
    pub on: ActorKind,
    pub path: PropertyPath,
    pub value: WorldValue,
}

/// By part, and then by choice.
pub(super) type BoundParts = BTreeMap<String, BTreeMap<String, Vec<PartValue>>>;

impl Binder<'_> {
    /// Leaves out what sets nothing in this game. A choice of the embedded file is no mistake then.
    pub fn bind_parts(&self) -> Result<BoundParts, SetupError> {
        let mut bound = BoundParts::new();
        for (part, choices) in &self.settings.avatars.parts {
            for (choice, look) in choices {
                let embedded = Avatars::embedded().parts.get(part).and_then(|all| all.get(choice));
                match self.part_values(look) {
                    Ok(values) if !values.is_empty() && !self.settings.config.minimal => {
                        bound.entry(part.clone()).or_default().insert(choice.clone(), values);
                    }
                    Err(reason) if embedded != Some(look) => {
                        let reason = format!("part {part}, choice {choice}: {reason}");
                        return Err(File::Avatars.error(&[part, choice], reason));
                    }
                    _ => {}
                }
            }
        }
        Ok(bound)
    }

    fn part_values(&self, look: &Look) -> Result<Vec<PartValue>, String> {
        let mut values = Vec::new();
        for (on, fields) in
            [(ActorKind::Pawn, &look.pawn), (ActorKind::PlayerInfo, &look.player_info)]
        {
            for (field, literal) in fields {
                let property = field.split(['.', '[']).next().unwrap_or(field);
                if !self.settings.profile.is_off(property) {
                    values.push(self.part_value(on, field, literal)?);
                }
            }
        }
        Ok(values)
    }

    fn part_value(
        &self,
        on: ActorKind,
        field: &str,
        literal: &Literal,
    ) -> Result<PartValue, String> {
        let class = self.class(on);
        let PropertyPart { path, member, .. } =
            PropertyPart::parse(field, class, self.settings.game(), &mut |_| ())?;
        if member.count > 1 {
            return Err(format!("{field} is an array; name an element, as in {field}[0]"));
        }
        let value = literal.to_constant(&member, &self.settings.packages)?;
        let check = |element: &WorldValue| {
            check_property(class, path.handle, path.element, element, &self.settings.profile.wire)
                .map_err(|error| format!("{field}: {error}"))
        };
        let mut element = check(&Value::Zero)?;
        path.replace_in(&mut element, value.clone());
        check(&element)?;
        Ok(PartValue { on, path, value })
    }
}
