//! Replaces the settings of a running server.

use std::sync::Arc;

use super::command::Reloaded;
use super::state::Server;
use crate::matches::{BoundSettings, CommandError};
use crate::settings::{Changes, Sources};

impl Server {
    pub(super) fn reload(
        &mut self,
        mut sources: Sources,
        at_once: bool,
    ) -> Result<Reloaded, CommandError> {
        let changes = Changes::take_from(&mut sources, &self.settings);
        self.settings = Arc::new(BoundSettings::bind(sources).map_err(CommandError::invalid)?);
        self.context.settings = self.settings.unbound.clone();
        self.matchmaker.set_settings(self.settings.clone());

        let mut matches_waiting = Vec::new();
        for id in self.matchmaker.matches().map(|it| it.id).collect::<Vec<_>>() {
            let the_match = self.matchmaker.get_mut(id)?;
            if !the_match.reload(&self.settings, changes.affects_actors, at_once, &self.context) {
                matches_waiting.push(id);
            }
            self.collect_output(id);
        }
        Ok(Reloaded { changes, matches_waiting })
    }
}
