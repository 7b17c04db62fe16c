//! What binding a field and binding a call have in common.

use std::sync::Arc;

use super::{BindOutcome, BindingReport};
use crate::settings::Settings;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::Class;

pub(super) struct Binder<'a> {
    pub settings: &'a Settings,
    /// The mode's class.
    pub mode: &'a str,
    /// By [`ActorKind`].
    pub classes: [Arc<Class>; 4],
}

impl Binder<'_> {
    pub fn class(&self, kind: ActorKind) -> &Class {
        &self.classes[kind as usize]
    }

    /// Calls `bind`, unless the name is switched off.
    pub fn attempt(
        &self,
        name: &str,
        confirmed: bool,
        required: bool,
        bind: impl FnOnce() -> Result<String, BindOutcome>,
    ) -> BindingReport {
        let is_off =
            self.settings.profile.is_off(name) || (self.settings.config.minimal && !confirmed);
        let outcome = if is_off {
            BindOutcome::Off
        } else {
            bind().map_or_else(|failure| failure, BindOutcome::Found)
        };
        BindingReport { name: name.into(), outcome, confirmed, required }
    }
}
