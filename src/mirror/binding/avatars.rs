//! Binds the avatar store.

use std::collections::BTreeMap;

use super::binder::Binder;
use super::parts::BoundParts;
use crate::settings::config::{Avatar, AvatarId, Avatars, File, Look, SetupError};
use crate::settings::profile::ActorKind;
use crate::ue3::schema::{Handle, Literal};
use crate::world::{WorldValue, check_elements};

/// What an avatar gives one property.
#[derive(Clone, Debug)]
pub struct AvatarValue {
    pub on: ActorKind,
    pub handle: Handle,
    pub elements: Vec<WorldValue>,
}

#[derive(Debug, Default)]
pub(super) struct BoundAvatars {
    /// Under `None`, what everyone gets first.
    pub by_id: BTreeMap<Option<AvatarId>, Vec<AvatarValue>>,
    pub looks: BTreeMap<String, Vec<AvatarValue>>,
    pub parts: BoundParts,
}

impl Binder<'_> {
    pub fn bind_avatars(&self) -> Result<BoundAvatars, SetupError> {
        let (avatars, mut bound) = (&self.settings.avatars, BoundAvatars::default());
        for (id, Avatar { pawn, player_info, look, .. }) in avatars.templates() {
            let label = Avatars::label(id);
            bound.by_id.insert(id, self.avatar_values("avatar", &label, [pawn, player_info])?);
            let is_known = look.as_ref().map_or(Ok(()), |look| avatars.check_look(look));
            is_known.map_err(|reason| {
                File::Avatars.error(&[&label, "look"], format!("avatar {label}: {reason}"))
            })?;
        }
        for (name, Look { pawn, player_info }) in &avatars.looks {
            bound
                .looks
                .insert(name.clone(), self.avatar_values("look", name, [pawn, player_info])?);
        }
        Ok(BoundAvatars { parts: self.bind_parts()?, ..bound })
    }

    /// A mistake of the user's is an error. What the embedded store has too, as a copy of it does, is
    /// used only where the game has the field.
    fn avatar_values(
        &self,
        what: &str,
        label: &str,
        fields: [&BTreeMap<String, Literal>; 2],
    ) -> Result<Vec<AvatarValue>, SetupError> {
        let (settings, mut values) = (self.settings, Vec::new());
        for (kind, fields) in [ActorKind::Pawn, ActorKind::PlayerInfo].into_iter().zip(fields) {
            for (name, literal) in fields.iter().filter(|(name, _)| !settings.profile.is_off(name))
            {
                match self.avatar_value(kind, name, literal) {
                    Ok(value) if !settings.config.minimal => values.push(value),
                    Err(reason) if !Avatars::embedded().has_field(label, name, literal) => {
                        return Err(File::Avatars
                            .error(&[label, name], format!("{what} {label}: {reason}")));
                    }
                    _ => {}
                }
            }
        }
        Ok(values)
    }

    fn avatar_value(
        &self,
        on: ActorKind,
        name: &str,
        literal: &Literal,
    ) -> Result<AvatarValue, String> {
        let class = self.class(on);
        let (handle, member) = class.property(name).ok_or_else(|| class.describe_missing(name))?;
        let value = literal.to_constant(member, &self.settings.packages)?;
        let elements = check_elements(class, handle, &value, &self.settings.profile.wire);
        Ok(AvatarValue {
            on,
            handle,
            elements: elements.map_err(|error| format!("{}: {error}", member.name))?,
        })
    }
}
