//! Binds the avatar store.

use std::collections::BTreeMap;

use super::binder::Binder;
use crate::settings::config::{Avatar, AvatarId, File, SetupError};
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

/// Under `None`, what everyone gets first.
pub(super) type BoundAvatars = BTreeMap<Option<AvatarId>, Vec<AvatarValue>>;

impl Binder<'_> {
    /// A mistake in the user's own store is an error; the embedded one only uses what is there.
    pub fn bind_avatars(&self) -> Result<BoundAvatars, SetupError> {
        let (settings, mut bound) = (self.settings, BoundAvatars::new());
        let by_id = settings.avatars.avatars.iter().map(|(id, avatar)| (Some(*id), avatar));
        for (id, Avatar { pawn, player_info, .. }) in
            [(None, &settings.avatars.everyone)].into_iter().chain(by_id)
        {
            for (kind, fields) in [(ActorKind::Pawn, pawn), (ActorKind::PlayerInfo, player_info)] {
                for (name, literal) in
                    fields.iter().filter(|(name, _)| !settings.profile.is_off(name))
                {
                    match self.avatar_value(kind, name, literal) {
                        Ok(value) if !settings.config.minimal => {
                            bound.entry(id).or_default().push(value)
                        }
                        Err(reason) if settings.sources.avatars.is_some() => {
                            let label = id.map_or("everyone".into(), |id| id.0.to_string());
                            return Err(File::Avatars
                                .error(&[&label, name], format!("avatar {label}: {reason}")));
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(bound)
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
