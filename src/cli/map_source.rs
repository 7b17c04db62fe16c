//! Reads one map, with as much of its game as is at hand.

use std::path::Path;

use anyhow::{Result, bail};

use super::options::SetupFlags;
use crate::base::text::same;
use crate::geometry::Walking;
use crate::install::{Install, InstallReader, Problem, is_description};
use crate::runtime::Setup;
use crate::settings::config::MovementLimits;
use crate::settings::practice_game;
use crate::settings::profile::Profile;
use crate::ue3::schema::Description;

pub struct MapSource {
    pub name: String,
    /// It lacks the map if that was not found.
    pub game: Description,
    pub profile: Profile,
    pub limits: MovementLimits,
    pub problems: Vec<Problem>,
}

impl MapSource {
    /// A map of the configured game, or else of the practice game.
    pub fn named(name: &str, flags: &SetupFlags) -> Result<Self> {
        let mut setup = flags.load(|config| {
            config.map = Some(name.into());
            config.rotation.clear();
            config.rounds_per_map = 0;
        })?;
        setup.load_game_for_client()?;
        let game = setup.sources.game.take().unwrap_or_else(practice_game);
        let problems = std::mem::take(&mut setup.problems);
        Ok(Self::new(Description::map_name(name).into(), game, problems, &setup))
    }

    /// Its meshes and its class defaults come from the configured install, the one that it lies in,
    /// or its own folder.
    pub fn of_file(file: &Path, flags: &SetupFlags) -> Result<Self> {
        let setup = flags.load(|_| ())?;
        let profile = setup.profile();
        let mut install = match setup
            .config()
            .game
            .as_ref()
            .filter(|game| !is_description(game, &profile.layout))
        {
            Some(game) => Install::find(game, &profile)?,
            None => {
                Install::find(file, &profile).unwrap_or_else(|_| Install::around(file, &profile))
            }
        };
        let name = install.adopt_map(file);
        let mut reader = InstallReader::new(&install, &profile);
        reader.read_scripts(drop);
        reader.read_maps(|map| same(map, &name));
        if reader.game.map(&name).is_none()
            && let Some(problem) = reader.problems.last()
        {
            bail!("{}", problem.text);
        }
        Ok(Self::new(name, reader.game, reader.problems, &setup))
    }

    fn new(name: String, game: Description, problems: Vec<Problem>, setup: &Setup) -> Self {
        Self { name, game, profile: setup.profile(), limits: setup.config().movement, problems }
    }

    pub fn walking(&self) -> Walking {
        Walking::of(&self.game, &self.profile)
    }
}
