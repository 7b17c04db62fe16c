//! The settings with their defaults filled in and their game linked.

use std::sync::Arc;

use super::config::{Avatars, Config, File, RotationEntry, SetupError};
use super::profile::Profile;
use super::rules::mode_of_class;
use super::{LikelyMode, Sources, practice_game};
use crate::ue3::schema::{Class, Description, HandleEdit, PackageMap};
use crate::ue3::wire::{Member, Value};

const PRACTICE_MAP: &str = "Practice_Yard";
const PRACTICE_FIGHT_MAP: &str = "Practice_Arena";
const PRACTICE_MODE: &str = "GOGame.PracticeGame";

/// What WELCOME names.
#[derive(Clone, Debug)]
pub struct MapAndMode {
    pub map: String,
    pub mode: String,
}

#[derive(Debug)]
pub struct Settings {
    /// As given, less the game, which `packages` now holds.
    pub sources: Sources,
    pub config: Config,
    pub profile: Profile,
    pub avatars: Avatars,
    pub packages: Arc<PackageMap>,
    /// The config's rotation or its one map, with every entry's mode filled in.
    pub rotation: Vec<RotationEntry>,
    /// With no game files: what other clients than headless ones are told.
    pub advertised: Option<MapAndMode>,
}

impl Settings {
    pub fn new(mut sources: Sources) -> Result<Self, SetupError> {
        sources.config.validate()?;
        let (config, profile) = (sources.config.clone(), Profile::with(&sources.profile));
        profile.validate()?;
        let mut rotation = config.rotation_or(&profile.play.map);
        for entry in &mut rotation {
            choose_mode(entry, &sources, &profile)?;
        }
        let advertised = sources.game.is_none().then(|| MapAndMode {
            map: Description::map_name(&rotation[0].map).into(),
            mode: rotation[0].mode.clone().unwrap_or_default(),
        });
        let game = sources.game.take().unwrap_or_else(|| switch_to_practice(&mut rotation));
        let catalog = profile.catalog(game);
        for class in profile.handles.keys() {
            catalog
                .entry(class)
                .map_err(|error| File::Profile.error(&["handles", class], error))?;
        }
        for class in profile.handle_edits.iter().map(HandleEdit::class) {
            let own_fields =
                catalog.entry(class).and_then(|(path, it)| catalog.own_fields(path, it));
            own_fields.map_err(|error| File::Profile.error(&["handle_edits", class], error))?;
        }
        let packages = profile.package_map(catalog);
        let packages = Arc::new(packages.map_err(|it| File::Profile.error(&["packages:"], it))?);
        let avatars = avatars_of(&sources);
        Ok(Self { sources, config, profile, avatars, packages, rotation, advertised })
    }

    pub fn is_practice(&self) -> bool {
        self.advertised.is_some()
    }

    /// What these were made from, with a copy of the game.
    pub fn whole_sources(&self) -> Sources {
        Sources { game: (!self.is_practice()).then(|| self.game().clone()), ..self.sources.clone() }
    }

    /// What a client has in a property of the class before it is sent anything.
    pub fn default_value<A>(&self, class: &Class, property: &Member) -> Value<A> {
        let literal = self.game().default_of(&class.path, &property.name);
        literal.and_then(|it| it.to_constant(property, &self.packages).ok()).unwrap_or_default()
    }

    pub fn game(&self) -> &Description {
        &self.packages.catalog.description
    }
}

/// A new character gets no item that the owner has removed.
pub(super) fn avatars_of(sources: &Sources) -> Avatars {
    if let Some(own) = &sources.avatars {
        return own.clone();
    }
    let mut avatars = Avatars::embedded().clone();
    if let Some(bag) =
        avatars.everyone.bag.as_mut().filter(|_| sources.rules.combat.removed.is_some())
    {
        let items = sources.rules.combat(false).items;
        bag.retain(|(item, _)| items.contains_key(item));
    }
    avatars
}

/// A map whose name says that it is of another kind never gets the profile's mode by default.
fn choose_mode(
    entry: &mut RotationEntry,
    sources: &Sources,
    profile: &Profile,
) -> Result<(), SetupError> {
    let chosen = entry
        .mode
        .take()
        .or(sources.config.mode.clone())
        .or_else(|| sources.map_file(&entry.map).mode);
    let map = Description::map_name(&entry.map);
    let game = sources.game.as_ref().filter(|game| chosen.is_none() && game.map(map).is_some());
    let likely = game.map(|game| LikelyMode::of(map, game, profile)).unwrap_or_default();
    entry.mode = Some(match (likely.kind, likely.class) {
        (None, _) => chosen.unwrap_or_else(|| profile.play.mode.clone()),
        (Some(kind), Some(class)) => {
            if mode_of_class(&sources.config.plays, class)
                .or(mode_of_class(&profile.plays, class))
                .is_none()
            {
                entry.plays.get_or_insert_with(|| kind.plays.clone());
            }
            class.into()
        }
        (Some(kind), None) => {
            let reason = format!(
                "{map} is a map for {0}, and no mode class of the game has that name. Say which class it plays, as in `rotation: [(map: \"{map}\", mode: \"CLASS\", plays: \"{1}\")]`; `furyd fields GameInfo` lists them",
                kind.word, kind.plays
            );
            return Err(File::Config.error(&[map], reason));
        }
    });
    Ok(())
}

/// Points the entries that the practice game lacks at its own map and mode.
fn switch_to_practice(rotation: &mut [RotationEntry]) -> Description {
    let game = practice_game();
    for entry in rotation {
        let class = entry.mode.as_ref().and_then(|mode| game.class(mode));
        let own_mode = class.map(|(path, _)| path).filter(|path| game.is_a(path, PRACTICE_MODE));
        let mode = own_mode.unwrap_or(PRACTICE_MODE);
        if game.map(&entry.map).is_none() {
            entry.map =
                if mode == PRACTICE_MODE { PRACTICE_MAP } else { PRACTICE_FIGHT_MAP }.into();
        }
        entry.mode = Some(mode.into());
    }
    game
}
