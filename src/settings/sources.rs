//! The settings as a user gave them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::config::{Avatars, Config, MapFile};
use super::profile::ProfileChanges;
use super::rules::RuleSources;
use crate::base::ron_text::RonText;
use crate::base::text::same;
use crate::ue3::schema::Description;

/// Whatever is absent is taken from the embedded files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sources {
    pub config: Config,
    pub profile: ProfileChanges,
    pub avatars: Option<Avatars>,
    pub maps: BTreeMap<String, MapFile>,
    pub rules: RuleSources,
    /// Without one, the practice game is hosted.
    pub game: Option<Description>,
}

impl Sources {
    pub fn map_file(&self, map: &str) -> MapFile {
        let map = Description::map_name(map);
        let own = self.maps.iter().find(|(name, _)| same(name, map));
        own.map_or_else(|| MapFile::embedded(map), |(_, file)| file.clone())
    }
}

/// A small game of this project's own, so that everything runs without game files.
pub fn practice_game() -> Description {
    static GAME: LazyLock<Description> = LazyLock::new(|| {
        let text = RonText::new("data/practice.ron", include_str!("../../data/practice.ron"));
        text.parse().expect("the embedded practice game is valid")
    });
    GAME.clone()
}
