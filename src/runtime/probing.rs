//! Shows the probe's events, and stores what it finds.

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use anyhow::{Context, Result};
use tracing::{debug, info, warn};

use super::files;
use crate::base::ron_text::to_text;
use crate::connection::{ConnectionEvent, DisconnectReason};
use crate::matches::MatchEvent;
use crate::probe::{Probe, ProbeEvent};
use crate::server::{AdminCommand, Event};
use crate::settings::profile::ProfileChanges;

#[derive(Debug)]
pub struct Probing {
    pub probe: Probe,
    pub file: PathBuf,
    /// Whoever starts the game is told of each event, once its profile is stored.
    pub launcher: Option<Sender<ProbeEvent>>,
    has_stored: bool,
}

impl Probing {
    pub fn new(probe: Probe, file: PathBuf) -> Self {
        Self { probe, file, launcher: None, has_stored: false }
    }

    /// What an earlier probe has left in the file is moved aside first.
    fn store(&mut self, profile: &ProfileChanges) -> Result<()> {
        if !self.has_stored && self.file.exists() {
            let aside = files::unused_name(&self.file);
            std::fs::rename(&self.file, &aside)
                .with_context(|| format!("cannot move {}", self.file.display()))?;
            info!("probe: the earlier result is now {}", aside.display());
        }
        self.has_stored = true;
        let text = format!("// What `furyd serve --probe` found.\n{}\n", to_text(profile, 1));
        files::replace(&self.file, &text)
    }

    /// Whether the log need not have the event, because the probe speaks of it itself.
    pub fn covers(&self, event: &Event) -> bool {
        match event {
            Event::Connection(ConnectionEvent::Diagnosed { diagnosis, .. }) => {
                diagnosis.symptom().is_some() && !self.probe.is_done()
            }
            Event::Connection(ConnectionEvent::Closed { reason, .. }) => {
                *reason == DisconnectReason::Kicked && !self.probe.is_done()
            }
            Event::Input { input, .. } => {
                matches!(input.command(), Some(AdminCommand::Reload { .. }))
            }
            Event::Match { event, .. } => *event == MatchEvent::Rebound,
            _ => false,
        }
    }

    pub fn report(&mut self) {
        for event in self.probe.events().collect::<Vec<_>>() {
            match &event {
                ProbeEvent::Improved(profile) => {
                    debug!("probe: {event}");
                    self.store(profile).unwrap_or_else(|error| warn!("{error:#}"));
                }
                ProbeEvent::NeedsLaunch if self.launcher.is_some() => {}
                ProbeEvent::Found { profile, .. }
                    if *profile != ProfileChanges::default() && self.launcher.is_none() =>
                {
                    let file = self.file.display();
                    info!(
                        "probe: {event}. From now on, serve with --profile {file}, or copy that file to data/fury.ron"
                    );
                }
                ProbeEvent::GaveUp { .. } => warn!("probe: {event}"),
                _ => info!("probe: {event}"),
            }
            if let Some(launcher) = &self.launcher {
                let _ = launcher.send(event);
            }
        }
    }
}
