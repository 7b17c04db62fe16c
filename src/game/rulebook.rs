//! Everything that is settled at start-up: the config and the profile, bound to a game.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Arena, ArenaId, Binding, BoundMode};
use crate::base::text::{names, same};
use crate::settings::config::{Avatars, Config, File, MapFile, RotationEntry, SetupError};
use crate::settings::profile::{ClassSource, Profile, ProfileChanges};
use crate::ue3::schema::{Description, PackageMap};

const PRACTICE_MAP: &str = "Practice_Yard";
const PRACTICE_MODE: &str = "GOGame.PracticeGame";

/// What a user gave. Whatever is absent is taken from the embedded files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sources {
    pub config: Config,
    pub profile: ProfileChanges,
    pub avatars: Option<Avatars>,
    pub maps: BTreeMap<String, MapFile>,
    /// Without one, the practice game is hosted.
    pub game: Option<Description>,
}

impl Sources {
    pub fn map_file(&self, map: &str) -> MapFile {
        let map = Description::map_name(map);
        let own = self.maps.iter().find(|(name, _)| same(name, map));
        own.map_or_else(|| MapFile::embedded(map), |(_, file)| file.clone())
    }

    /// The venue's own mode, the config's, the map file's or the profile's.
    pub fn mode_of(&self, entry: &RotationEntry, profile: &Profile) -> String {
        let chosen = entry.mode.clone().or_else(|| self.config.mode.clone());
        chosen
            .or_else(|| self.map_file(&entry.map).mode)
            .unwrap_or_else(|| profile.play.mode.clone())
    }
}

#[derive(Debug)]
pub struct BoundSettings {
    /// As given, less the game, which `packages` now holds.
    sources: Sources,
    pub config: Config,
    pub profile: Profile,
    pub avatars: Avatars,
    pub packages: Arc<PackageMap>,
    pub arenas: Vec<Arena>,
    /// With no game files: the map and mode that other clients than headless ones are told.
    pub advertised_map: Option<(String, String)>,
}

impl BoundSettings {
    pub fn bind(sources: Sources) -> Result<Self, SetupError> {
        let (mut rules, entries) = Self::without_arenas(sources)?;
        rules.arenas =
            entries.iter().map(|entry| Arena::bind(entry, &rules)).collect::<Result<_, _>>()?;
        rules.arenas[0].check_reservations(&rules.config.reservations)?;
        Ok(rules)
    }

    /// Enough for [`BoundMode::scan`] but not for a server, with the venues that are yet to be bound.
    pub fn without_arenas(mut sources: Sources) -> Result<(Self, Vec<RotationEntry>), SetupError> {
        sources.config.validate()?;
        let (config, profile) = (sources.config.clone(), Profile::with(&sources.profile));
        profile.wire.validate().map_err(|reason| File::Profile.error(&["wire"], reason))?;
        let mut entries = config.entries(&profile.play.map);
        for entry in &mut entries {
            entry.mode = Some(sources.mode_of(entry, &profile));
        }
        let (game, advertised_map) = match sources.game.take() {
            Some(game) => (game, None),
            None => {
                let first = (
                    Description::map_name(&entries[0].map).into(),
                    entries[0].mode.clone().unwrap_or_default(),
                );
                (practise(&mut entries), Some(first))
            }
        };
        let catalog = profile.catalog(game);
        for class in profile.handles.keys() {
            catalog
                .entry(class)
                .map_err(|error| File::Profile.error(&["handles", class], error))?;
        }
        let packages = profile
            .package_map(catalog)
            .map_err(|error| File::Profile.error(&["packages:"], error))?;
        let avatars = sources.avatars.clone().unwrap_or_else(Avatars::embedded);
        let packages = Arc::new(packages);
        Ok((
            Self {
                sources,
                config,
                profile,
                avatars,
                packages,
                arenas: Vec::new(),
                advertised_map,
            },
            entries,
        ))
    }

    pub fn arena(&self, id: ArenaId) -> &Arena {
        &self.arenas[id.0]
    }

    pub fn is_practice(&self) -> bool {
        self.advertised_map.is_some()
    }

    pub(super) fn map_file(&self, map: &str) -> MapFile {
        self.sources.map_file(map)
    }

    pub(super) fn has_own_avatars(&self) -> bool {
        self.sources.avatars.is_some()
    }

    /// How each of the profile's names fared, once each.
    pub fn bindings(&self) -> Vec<&Binding> {
        let mut all = Vec::new();
        for binding in self.arenas.iter().flat_map(|arena| &arena.cast.bindings) {
            if !all.contains(&binding) {
                all.push(binding);
            }
        }
        all
    }

    /// The least that makes this server again for one arena, with no paths and no reservations.
    pub fn excerpt(&self, id: ArenaId) -> Sources {
        let (arena, mut sources) = (self.arena(id), self.sources.clone());
        let (map, mode) =
            self.advertised_map.clone().unwrap_or((arena.map.clone(), arena.cast.mode.clone()));
        let config = &mut sources.config;
        config.paths_mut().for_each(|path| path.clear());
        (config.reservations, config.public_address) = (Vec::new(), None);
        if self.is_practice() {
            return sources;
        }
        (config.map, config.rotation) =
            (None, vec![RotationEntry { map, mode: Some(mode), seats: Some(arena.seats) }]);
        let BoundMode { classes_named, .. } = &arena.cast;
        let classes = classes_named.iter().chain(self.profile.handles.keys()).cloned().collect();
        let mode_keys = self.profile.classes.values().filter_map(|source| match source {
            ClassSource::FromMode(key) => Some(key),
            ClassSource::Named(_) => None,
        });
        let keys = mode_keys
            .chain([&self.profile.play.ground_speed, &self.profile.numbering.initial_rotation]);
        let keys: Vec<_> = keys.map(String::as_str).collect();
        sources.game =
            Some(self.packages.catalog.description.excerpt(&classes, &keys, Some(&arena.map)));
        sources
    }
}

/// Points the venues that the practice game lacks at its own map and mode.
fn practise(entries: &mut [RotationEntry]) -> Description {
    let game = Description::practice();
    for entry in entries {
        if game.map(&entry.map).is_none() {
            entry.map = PRACTICE_MAP.into();
        }
        if !entry.mode.as_ref().is_some_and(|mode| names(PRACTICE_MODE, mode)) {
            entry.mode = Some(PRACTICE_MODE.into());
        }
    }
    game
}
