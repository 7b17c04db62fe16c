//! Replaces the settings of a running server.

use std::collections::HashMap;
use std::sync::Arc;

use super::command::Reloaded;
use super::state::Server;
use crate::matches::{BoundSettings, Match, ReloadOutcome};
use crate::mirror::CommandError;
use crate::settings::{Changes, Sources};

impl Server {
    pub(super) fn reload(
        &mut self,
        mut sources: Sources,
        at_once: bool,
    ) -> Result<Reloaded, CommandError> {
        let mut changes = Changes::take_from(&mut sources, &self.settings);
        let settings = Arc::new(BoundSettings::bind(sources).map_err(CommandError::invalid)?);
        if settings.rules != self.settings.rules {
            self.script_errors.clear();
        } else if self.matchmaker.matches().any(Match::has_switched_off_rules) {
            self.script_errors.retain(|record| !record.error.is_switched_off);
            changes.now.push("rules".into());
        }
        self.settings = settings;
        self.context.settings = self.settings.unbound.clone();
        self.matchmaker.set_settings(self.settings.clone());

        // Comparing two games takes long, and most matches share their settings.
        let (mut reloaded, mut compared) =
            (Reloaded { changes, ..Reloaded::default() }, HashMap::new());
        let settings = self.settings.clone();
        for id in self.matchmaker.ids() {
            let sends_alike = |old: &Arc<BoundSettings>| {
                // A client that a health of 0 has stranded needs its actors afresh.
                let has_other_play = at_once && old.profile.play != settings.profile.play;
                let compare = || !has_other_play && settings.sends_actors_like(old);
                *compared.entry(Arc::as_ptr(old)).or_insert_with(compare)
            };
            match self.in_match(id, |the_match, context| {
                the_match.reload(&settings, sends_alike, at_once, context)
            }) {
                // A match that fails does not keep the others from the new settings.
                Ok(ReloadOutcome::Unaffected) | Err(_) => {}
                Ok(ReloadOutcome::Rebound) => reloaded.matches_changed.push(id),
                Ok(ReloadOutcome::Waiting) => reloaded.matches_waiting.push(id),
                Ok(ReloadOutcome::Retired) => reloaded.matches_retired.push(id),
            }
        }
        Ok(reloaded)
    }
}
