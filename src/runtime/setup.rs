//! Loads the files that a person edits, and binds them to the game.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;

use super::files;
use super::misplaced::refuse_misplaced_files;
use crate::base::ron_text::RonText;
use crate::base::text::{same, strip_suffix};
use crate::install::{Install, InstallReader, Problem, is_description};
use crate::matches::BoundSettings;
use crate::settings::IndexWorking;
use crate::settings::Sources;
use crate::settings::config::{Config, File, SetupError};
use crate::settings::profile::Profile;
use crate::ue3::schema::{Description, MapEntry};

pub const CONFIG_FILE: &str = "furyd.ron";

/// Whether a configured map that cannot be read is an error.
#[derive(Clone, Copy, PartialEq)]
enum Maps {
    Optional,
    Needed,
}

#[derive(Debug, Default)]
pub struct Setup {
    pub sources: Sources,
    /// What was wrong in the install without stopping the start.
    pub problems: Vec<Problem>,
    /// Kept, so that a later error can show its line.
    texts: Vec<(File, RonText)>,
}

impl Setup {
    /// Reads the config and the files beside it, but not yet the game. `flags` has the last word.
    pub fn load(config_file: Option<&Path>, flags: impl FnOnce(&mut Config)) -> Result<Self> {
        let mut setup = Self::default();
        let mut config = setup.load_config(config_file)?;

        flags(&mut config);
        refuse_misplaced_files(home_of(config_file), config_file, &config)?;
        let or_beside =
            |given: &Option<PathBuf>, usual| given_or_beside(config_file, given.as_ref(), usual);
        let profile = Self::profile_file(config_file, config.profile.as_ref());
        setup.sources.profile = setup.parse(File::Profile, profile.as_deref())?.unwrap_or_default();
        setup.sources.avatars = setup
            .parse(File::Avatars, or_beside(&config.avatars, "data/avatars.ron").as_deref())?;
        if let Some(folder) = or_beside(&config.maps, "maps") {
            setup.load_map_files(&folder)?;
        }
        setup.sources.rules.combat = setup
            .parse(File::Combat, or_beside(&config.combat, "data/combat.ron").as_deref())?
            .unwrap_or_default();
        if let Some(folder) = or_beside(&config.rules, "data/rules") {
            setup.sources.rules.scripts = super::scripts::read_scripts(&folder)?;
        }
        config.validate().map_err(|error| setup.explain(&error))?;
        config.validate_for_play().map_err(|error| setup.explain(&error))?;
        setup.sources.config = config;
        setup.profile().validate().map_err(|error| setup.explain(&error))?;
        Ok(setup)
    }

    /// Reads only the config, for commands that a fault in another file must not stop.
    pub fn config_alone(config_file: Option<&Path>) -> Result<Config> {
        Self::default().load_config(config_file)
    }

    /// The config's state folder, or the usual one if the config cannot be read.
    pub fn state_folder(config_file: Option<&Path>) -> PathBuf {
        let usual = |_| home_of(config_file).join(Config::default().state);
        Self::config_alone(config_file).map_or_else(usual, |config| config.state)
    }

    /// The user's profile, if there is one.
    pub fn profile_file(config_file: Option<&Path>, given: Option<&PathBuf>) -> Option<PathBuf> {
        given_or_beside(config_file, given, "data/fury.ron")
    }

    fn load_config(&mut self, file: Option<&Path>) -> Result<Config> {
        let default_file = Some(Path::new(CONFIG_FILE)).filter(|path| path.exists());
        let mut config: Config =
            self.parse(File::Config, file.or(default_file))?.unwrap_or_default();
        config.paths_mut().for_each(|path| *path = home_of(file).join(&*path));
        Ok(config)
    }

    pub fn config(&self) -> &Config {
        &self.sources.config
    }

    pub fn profile(&self) -> Profile {
        Profile::with(&self.sources.profile)
    }

    /// Reads the configured game, if any. Of an install's maps only those in use are read.
    pub fn load_game(&mut self) -> Result<()> {
        self.load_game_with(Maps::Needed)
    }

    /// As [`Setup::load_game`], but a map that cannot be read is left out: the server chooses the
    /// map, and a client needs it only for placed actors.
    pub fn load_game_for_client(&mut self) -> Result<()> {
        self.load_game_with(Maps::Optional)
    }

    fn load_game_with(&mut self, maps: Maps) -> Result<()> {
        let Some(path) = self.config().game.clone() else { return Ok(()) };
        if is_description(&path, &self.profile().layout) {
            let game = self.parse(File::Game, Some(&path))?;
            game.into_iter().for_each(|game| self.set_game(game));
            return Ok(());
        }
        let profile = self.profile();
        let install = Install::find(&path, &profile)?;
        let rotation = self.config().rotation_or(&profile.play.map);
        let in_use =
            |map: &str| rotation.iter().any(|it| same(Description::map_name(&it.map), map));
        let mut reader = InstallReader::new(&install, &profile);
        reader.read_scripts(drop);
        reader.read_maps(in_use);
        if maps == Maps::Needed {
            reader.read_tables();
        }
        let (mut game, problems) = (reader.game, reader.problems);
        let packages = profile.package_order(&game);
        let is_needed = |name: &String| {
            (maps == Maps::Needed && in_use(name))
                || packages.iter().any(|package| same(package, name))
        };
        if let Some(problem) =
            problems.iter().find(|problem| problem.lost.as_ref().is_some_and(is_needed))
        {
            bail!("{}", problem.text);
        }
        // The others are listed, empty, so that an error can say which maps there are.
        for name in install.maps.keys().cloned() {
            game.maps.entry(name).or_insert_with(MapEntry::default);
        }
        self.problems = problems;
        self.set_game(game);
        Ok(())
    }

    /// Also settles what the game's own numbers can, unless the user's profile has said it.
    pub fn set_game(&mut self, game: Description) {
        let profile = self.profile();
        let settled = IndexWorking::of(&profile, &game).and_then(|working| working.settled());
        if let Some(rule) = settled.filter(|&it| it != profile.numbering.indexes_by_net_objects) {
            self.sources
                .profile
                .numbering
                .get_or_insert_default()
                .indexes_by_net_objects
                .get_or_insert(rule);
        }
        self.sources.game = Some(game);
    }

    /// Takes the game that was loaded; without one it is the practice game that is bound.
    pub fn bind(&mut self) -> Result<Arc<BoundSettings>> {
        let game = self.sources.game.take();
        BoundSettings::bind(Sources { game, ..self.sources.clone() })
            .map(Arc::new)
            .map_err(|error| self.explain(&error))
    }

    /// With the line and a caret, if the fault is in a file of the user's.
    pub fn explain(&self, error: &SetupError) -> anyhow::Error {
        let near: Vec<_> = error.near.iter().map(String::as_str).collect();
        let is_it = |file: &File| match (file, &error.file) {
            (File::Map(ours), File::Map(blamed)) => same(ours, blamed),
            (file, blamed) => file == blamed,
        };
        match self.texts.iter().find(|(file, _)| is_it(file)) {
            Some((_, text)) => text.error_near(&near, &error.message).into(),
            None => anyhow!("{error}"),
        }
    }

    fn parse<T: DeserializeOwned>(&mut self, file: File, path: Option<&Path>) -> Result<Option<T>> {
        let Some(path) = path else { return Ok(None) };
        let mut text = files::read_ron(path)?;
        if file == File::Config {
            text = text.with_plain_paths(&Config::PATH_KEYS);
        }
        let parsed = text.parse()?;
        if file != File::Game {
            text.check_keys_are_distinct()?;
        }
        self.texts.push((file, text));
        Ok(Some(parsed))
    }

    fn load_map_files(&mut self, folder: &Path) -> Result<()> {
        ensure!(folder.is_dir(), "the folder of map files, {}, is not there", folder.display());
        for entry in folder.read_dir()?.flatten() {
            let path = entry.path();
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_misnamed = |ending: &&str| strip_suffix(&name, ending).is_some();
            ensure!(
                ![".ron.txt", ".ron.ron"].iter().any(is_misnamed),
                "{} would not be read; a map file's name ends in .ron, once",
                path.display()
            );
            let Some(map) = strip_suffix(&name, ".ron") else { continue };
            let file = self.parse(File::Map(map.into()), Some(&path))?;
            let map = Description::map_name(map);
            ensure!(
                self.sources.maps.keys().all(|known| !same(known, map)),
                "{} is a second file for the map {map}; keep one of the two",
                path.display()
            );
            self.sources.maps.insert(map.into(), file.unwrap_or_default());
        }
        Ok(())
    }
}

fn home_of(config_file: Option<&Path>) -> &Path {
    config_file.and_then(Path::parent).unwrap_or(Path::new(""))
}

fn given_or_beside(
    config_file: Option<&Path>,
    given: Option<&PathBuf>,
    usual: &str,
) -> Option<PathBuf> {
    given.cloned().or(Some(home_of(config_file).join(usual)).filter(|it| it.exists()))
}
