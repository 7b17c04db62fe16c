//! The scripts, compiled once for all matches, and which mode class plays which.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::once;
use super::script::{Script, compile_all};
use crate::base::text::{did_you_mean, list};
use crate::settings::Settings;
use crate::settings::config::{File, RotationEntry, SetupError};
use crate::settings::profile::Profile;
use crate::settings::rules::{
    EMBEDDED_SCRIPTS, NO_MODE, ScriptKind, mode_of_class, mode_of_script,
};
use crate::sim::Rulebook;

/// Besides the embedded ones, and those that replace them.
const MAX_SCRIPTS: usize = 64;

#[derive(Debug, PartialEq)]
pub struct RuleSet {
    pub rulebook: Rulebook,
    pub(super) scripts: Arc<[Script]>,
    /// What the scripts in `once/` have printed.
    pub printed: Vec<String>,
    pub has_own_scripts: bool,
    config_plays: BTreeMap<String, String>,
    profile_plays: BTreeMap<String, String>,
}

impl RuleSet {
    pub fn compile(settings: &Settings) -> Result<Self, SetupError> {
        let sources = &settings.sources.rules;
        let mut texts = sources.all_scripts();
        let is_added = |path: &&&str| EMBEDDED_SCRIPTS.iter().all(|(known, _)| known != *path);
        let added = texts.keys().filter(is_added).count();
        if added > MAX_SCRIPTS {
            let reason = format!("you have added {added} scripts; {MAX_SCRIPTS} is the limit");
            return Err(File::Script.error(&[], reason));
        }
        if settings.config.minimal {
            texts.retain(|path, _| ScriptKind::of(path).is_some_and(|kind| kind.serves_loading()));
        }
        let blame_script = |reason| File::Script.error(&[], reason);
        let scripts: Arc<[_]> = compile_all(texts).map_err(blame_script)?.into();
        let combat = sources.combat(settings.is_practice());
        let once::Loaded { combat, printed } =
            once::run(&scripts, combat, &settings.packages.catalog).map_err(blame_script)?;
        combat.validate()?;
        let rules = Self {
            rulebook: Rulebook::new(combat),
            scripts: if settings.config.minimal { [].into() } else { scripts },
            printed,
            has_own_scripts: sources.has_own_scripts(),
            config_plays: settings.config.plays.clone(),
            profile_plays: settings.profile.plays.clone(),
        };
        if !sources.is_complete && !rules.scripts.is_empty() {
            rules.check_plays(settings)?;
        }
        Ok(rules)
    }

    /// The embedded profile may name classes of another game than the one that is hosted, and so
    /// may a copy of it.
    fn check_plays(&self, settings: &Settings) -> Result<(), SetupError> {
        let is_own =
            |(class, mode): &(_, _)| Profile::embedded().plays.get::<String>(*class) != Some(*mode);
        let own_profile = settings
            .sources
            .profile
            .plays
            .iter()
            .flatten()
            .filter(is_own)
            .map(|entry| (File::Profile, entry));
        for (file, (class, mode)) in
            self.config_plays.iter().map(|entry| (File::Config, entry)).chain(own_profile)
        {
            let is_known =
                settings.packages.catalog.entry(class).map(drop).map_err(|error| error.to_string());
            let outcome =
                self.check_mode(mode).and(if settings.is_practice() { Ok(()) } else { is_known });
            outcome.map_err(|reason| file.error(&["plays", class], reason))?;
        }
        for mode in settings.rotation.iter().flat_map(|entry| &entry.plays) {
            self.check_mode(mode).map_err(|reason| File::Config.error(&["plays", mode], reason))?;
        }
        Ok(())
    }

    pub(super) fn check_mode(&self, mode: &str) -> Result<(), String> {
        let known =
            || self.scripts.iter().filter_map(|it| mode_of_script(&it.path)).chain([NO_MODE]);
        let missing = || {
            format!(
                "no script in rules/modes/ is named {mode}{} (there are: {})",
                did_you_mean(mode, known()),
                list(known())
            )
        };
        known().any(|it| it == mode).then_some(()).ok_or_else(missing)
    }

    /// The entry has the last word, and then the config. A script goes before the profile.
    pub fn mode_for<'a>(
        &'a self,
        entry: &'a RotationEntry,
        by_script: Option<&'a str>,
    ) -> Option<&'a str> {
        let class = entry.mode.as_deref().unwrap_or_default();
        let mode = entry
            .plays
            .as_deref()
            .or_else(|| mode_of_class(&self.config_plays, class))
            .or(by_script)
            .or_else(|| mode_of_class(&self.profile_plays, class));
        mode.filter(|mode| self.mode_script(mode).is_some())
    }

    /// The embedded scripts do nothing where players only walk, so such a match is spared them.
    pub fn runs_in(&self, entry: &RotationEntry) -> bool {
        !self.scripts.is_empty() && (self.has_own_scripts || self.mode_for(entry, None).is_some())
    }

    pub(super) fn mode_script(&self, mode: &str) -> Option<&Script> {
        self.scripts.iter().find(|script| mode_of_script(&script.path) == Some(mode))
    }

    /// An owner's own come last, so that theirs is the last word on a property.
    pub(super) fn adapters(&self) -> Vec<&Script> {
        let mut adapters: Vec<_> =
            self.scripts.iter().filter(|script| script.is(ScriptKind::Adapter)).collect();
        adapters
            .sort_by_key(|script| EMBEDDED_SCRIPTS.iter().all(|(path, _)| *path != script.path));
        adapters
    }

    /// The paths of the modes that the owner has written.
    pub fn own_modes(&self) -> impl Iterator<Item = &str> {
        let own = self.scripts.iter().filter(|script| !script.is_embedded);
        own.map(|script| script.path.as_str()).filter(|path| mode_of_script(path).is_some())
    }

    pub(super) fn is_embedded(&self, path: &str) -> bool {
        self.scripts.iter().any(|script| script.path == path && script.is_embedded)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.scripts.iter().map(|script| script.path.as_str())
    }
}
