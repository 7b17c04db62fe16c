//! Flags that several subcommands share.

use std::path::PathBuf;

use anyhow::Result;

use crate::capture::Header;
use crate::runtime::Setup;
use crate::settings::Sources;
use crate::settings::config::Config;
use crate::ue3::schema::Description;

#[derive(Debug, clap::Args)]
pub struct SetupFlags {
    /// The config file [default: furyd.ron, if it is there]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Your Fury folder, or a description that `furyd import` wrote
    #[arg(long, value_name = "DIR|FILE")]
    pub game: Option<PathBuf>,
    /// Your changes to the profile [default: data/fury.ron beside the config, if it is there]
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Your rule scripts [default: data/rules beside the config, if it is there]
    #[arg(long, value_name = "DIR")]
    pub rules: Option<PathBuf>,
    /// The map to play
    #[arg(long)]
    pub map: Option<String>,
    /// The game mode's class
    #[arg(long)]
    pub mode: Option<String>,
}

impl SetupFlags {
    /// Reads the config and the files beside it. `more` applies a subcommand's own flags.
    pub fn load(&self, more: impl FnOnce(&mut Config)) -> Result<Setup> {
        Setup::load(self.config.as_deref(), |config| {
            config.game = self.game.clone().or(config.game.take());
            config.profile = self.profile.clone().or(config.profile.take());
            config.rules = self.rules.clone().or(config.rules.take());
            if self.map.is_some() {
                (config.map, config.rotation, config.rounds_per_map) =
                    (self.map.clone(), Vec::new(), 0);
            }
            if self.mode.is_some() {
                config.mode = self.mode.clone();
                for entry in &mut config.rotation {
                    entry.mode = None;
                    entry.plays = None;
                }
            }
            more(config);
        })
    }

    /// A recording's own settings, with what a flag names in their place. Another program's
    /// capture has none, and gets the config's.
    pub fn for_capture(&self, header: Option<&Header>) -> Result<Sources> {
        let has_flags = self.config.is_some()
            || self.game.is_some()
            || self.profile.is_some()
            || self.rules.is_some();
        if let (Some(header), false) = (header, has_flags) {
            return Ok(header.sources.clone());
        }
        let mut setup = self.load(|_| ())?;
        if header.is_none() || self.game.is_some() {
            setup.load_game_for_client()?;
        }
        let (Some(header), given) = (header, setup.sources.clone()) else {
            return Ok(setup.sources);
        };
        let mut sources = header.sources.clone();
        if self.profile.is_some() {
            sources.profile = given.profile;
        }
        if self.rules.is_some() {
            sources.rules.scripts.extend(given.rules.scripts);
        }
        if self.config.is_some() {
            // The recorded commands make the reservations, and the recording holds just its map.
            let Config { map, mode, mut rotation, plays, .. } = sources.config;
            for entry in &mut rotation {
                entry.teams = given.config.teams.or(entry.teams);
                entry.spawn = given.config.spawn.or(entry.spawn);
                entry.geometry = given.config.geometry.or(entry.geometry);
            }
            sources.config =
                Config { map, mode, rotation, plays, reservations: Vec::new(), ..given.config };
        }
        if let Some(game) = given.game {
            sources.game =
                Some(Description { maps: sources.game.unwrap_or_default().maps, ..game });
        }
        Ok(sources)
    }
}
