//! The scripts, compiled once for all matches, and which mode class plays which.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::ScriptError;
use super::error::split_place;
use super::sandbox;
use crate::base::text::{Escaped, did_you_mean, list, names};
use crate::settings::Settings;
use crate::settings::config::{File, RotationEntry, SetupError};
use crate::settings::profile::Profile;
use crate::settings::rules::{EMBEDDED_SCRIPTS, NO_MODE, mode_of_script};
use crate::sim::Rulebook;

pub const MAX_SCRIPT_BYTES: usize = 256 << 10;
/// Besides the embedded ones, and those that replace them.
const MAX_SCRIPTS: usize = 64;
const COMPILER_STACK_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Script {
    pub path: String,
    pub is_embedded: bool,
    /// Always compiled here. Luau does not check bytecode, so none is ever taken from outside.
    pub bytecode: Vec<u8>,
}

#[derive(Debug, PartialEq)]
pub struct RuleSet {
    pub rulebook: Rulebook,
    pub(super) scripts: Vec<Script>,
    pub has_own_scripts: bool,
    config_plays: BTreeMap<String, String>,
    profile_plays: BTreeMap<String, String>,
}

impl RuleSet {
    pub fn compile(settings: &Settings) -> Result<Self, SetupError> {
        let sources = &settings.sources.rules;
        let (combat, mut texts) = (sources.combat(), sources.all_scripts());
        combat.validate()?;
        if settings.config.minimal {
            texts.clear();
        }
        let is_added = |path: &&&str| EMBEDDED_SCRIPTS.iter().all(|(known, _)| known != *path);
        let added = texts.keys().filter(is_added).count();
        if added > MAX_SCRIPTS {
            let reason = format!("you have added {added} scripts; {MAX_SCRIPTS} is the limit");
            return Err(File::Script.error(&[], reason));
        }
        let rules = Self {
            rulebook: Rulebook::new(combat),
            scripts: compile_all(texts).map_err(|reason| File::Script.error(&[], reason))?,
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
        // The longest key, so that `GOGame.Class` wins over `Class`.
        let look_up = |plays: &'a BTreeMap<String, String>| {
            let entries = plays.iter().filter(|(key, _)| names(class, key));
            entries.max_by_key(|(key, _)| key.len()).map(|(_, mode)| mode.as_str())
        };
        let mode = entry
            .plays
            .as_deref()
            .or_else(|| look_up(&self.config_plays))
            .or(by_script)
            .or_else(|| look_up(&self.profile_plays));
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
            self.scripts.iter().filter(|script| mode_of_script(&script.path).is_none()).collect();
        adapters
            .sort_by_key(|script| EMBEDDED_SCRIPTS.iter().all(|(path, _)| *path != script.path));
        adapters
    }

    pub(super) fn is_embedded(&self, path: &str) -> bool {
        self.scripts.iter().any(|script| script.path == path && script.is_embedded)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.scripts.iter().map(|script| script.path.as_str())
    }
}

/// On an owner's script, Luau's parser can recurse deeper than the stack of a main thread on
/// Windows allows. The C library keeps a thread's stack after its end, so the embedded ones get none.
fn compile_all(texts: BTreeMap<&str, &str>) -> Result<Vec<Script>, String> {
    static EMBEDDED: LazyLock<Vec<Result<Script, String>>> =
        LazyLock::new(|| EMBEDDED_SCRIPTS.iter().map(|(path, text)| compile(path, text)).collect());
    let position = |path, text| EMBEDDED_SCRIPTS.iter().position(|it| *it == (path, text));
    let work = || {
        let script = |(&path, &text)| {
            position(path, text).map_or_else(|| compile(path, text), |at| EMBEDDED[at].clone())
        };
        texts.iter().map(script).collect()
    };
    if texts.iter().all(|(path, text)| position(path, text).is_some()) {
        return work();
    }
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| format!("the scripts cannot be compiled: {error}"))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn compile(path: &str, text: &str) -> Result<Script, String> {
    let path_shown = Escaped(path);
    if text.len() > MAX_SCRIPT_BYTES {
        return Err(format!(
            "{path_shown} has {} bytes; {MAX_SCRIPT_BYTES} is the limit",
            text.len()
        ));
    }
    // The text is compiled as it was written first, so that a syntax error speaks of that.
    let compiler = sandbox::compiler();
    match compiler.compile(text).and_then(|_| compiler.compile(sandbox::order_loops(text))) {
        Ok(bytecode) => Ok(Script {
            path: path.into(),
            is_embedded: EMBEDDED_SCRIPTS.contains(&(path, text)),
            bytecode,
        }),
        Err(mlua::Error::SyntaxError { message, .. })
            if let Some((place, message)) = split_place(
                &format!("{path}:{}", message.trim_start_matches(':')),
                [path].into_iter(),
            ) =>
        {
            Err(ScriptError::new(place, message).to_string())
        }
        Err(other) => Err(format!("{path_shown}: {other}")),
    }
}
