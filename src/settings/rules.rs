//! The rule scripts as text, and the numbers that go with them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::combat::{Combat, CombatChanges};
use crate::base::Merge;
use crate::base::text::{names, strip_suffix};

/// By their paths below `data/rules/`.
pub const EMBEDDED_SCRIPTS: [(&str, &str); 8] = [
    ("fury.luau", include_str!("../../data/rules/fury.luau")),
    ("practice.luau", include_str!("../../data/rules/practice.luau")),
    ("lib/team_score.luau", include_str!("../../data/rules/lib/team_score.luau")),
    ("modes/bloodbath.luau", include_str!("../../data/rules/modes/bloodbath.luau")),
    ("modes/carnage.luau", include_str!("../../data/rules/modes/carnage.luau")),
    ("modes/elimination.luau", include_str!("../../data/rules/modes/elimination.luau")),
    ("modes/hunt.luau", include_str!("../../data/rules/modes/hunt.luau")),
    ("modes/vortex.luau", include_str!("../../data/rules/modes/vortex.luau")),
];

/// For editors. furyd runs no file whose name ends as this one's does.
pub const TYPE_DEFINITIONS: (&str, &str) =
    ("furyd.d.luau", include_str!("../../data/rules/furyd.d.luau"));

/// What `plays` gives a mode class whose players only walk.
pub const NO_MODE: &str = "none";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuleSources {
    /// Each adds to the embedded scripts, or replaces the one with its path.
    pub scripts: BTreeMap<String, String>,
    pub combat: CombatChanges,
    /// Nothing embedded is added. So a recording replays by the rules that it was played by.
    pub is_complete: bool,
}

impl RuleSources {
    pub fn none() -> Self {
        Self { is_complete: true, ..Self::default() }
    }

    pub fn all_scripts(&self) -> BTreeMap<&str, &str> {
        let embedded = EMBEDDED_SCRIPTS.into_iter().filter(|_| !self.is_complete);
        embedded.chain(self.scripts.iter().map(|(name, text)| (&**name, &**text))).collect()
    }

    /// Whether any script that runs in a match is not the embedded one.
    pub fn has_own_scripts(&self) -> bool {
        let mut in_matches = self.scripts.iter().filter(|(path, _)| runs_in_matches(path));
        in_matches.any(|(path, text)| !EMBEDDED_SCRIPTS.contains(&(path, text)))
    }

    /// The numbers, before any script has changed them.
    pub fn combat(&self, is_practice: bool) -> Combat {
        match self.is_complete && !self.scripts.is_empty() {
            true => Combat::default().changed_by(&self.combat),
            false if is_practice => Combat::embedded_for_practice().changed_by(&self.combat),
            false => Combat::embedded().changed_by(&self.combat),
        }
    }

    /// `combat` has what the scripts in `once/` have defined, so neither they nor their tables are needed.
    pub fn completed(&self, combat: &Combat) -> Self {
        let scripts = self.all_scripts().into_iter().filter(|(path, _)| runs_in_matches(path));
        Self {
            scripts: scripts.map(|(path, text)| (path.into(), text.into())).collect(),
            combat: combat.changes_from(&Combat::default()).unwrap_or_default(),
            is_complete: true,
        }
    }
}

/// A script's folder says when it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptKind {
    Adapter,
    Mode,
    Module,
    Once,
}

impl ScriptKind {
    /// `None` for a folder whose scripts would never run.
    pub fn of(path: &str) -> Option<Self> {
        match path.split_once('/') {
            None => Some(Self::Adapter),
            Some(("lib", _)) => Some(Self::Module),
            Some((_, rest)) if rest.contains('/') => None,
            Some(("modes", _)) => Some(Self::Mode),
            Some(("once", _)) => Some(Self::Once),
            Some(_) => None,
        }
    }

    /// Whether the numbers may depend on it. They are loaded even where no match runs a script.
    pub fn serves_loading(self) -> bool {
        matches!(self, Self::Once | Self::Module)
    }
}

fn runs_in_matches(path: &str) -> bool {
    ScriptKind::of(path) != Some(ScriptKind::Once)
}

/// `hunt` of `modes/hunt.luau`.
pub fn mode_of_script(path: &str) -> Option<&str> {
    strip_suffix(path.strip_prefix("modes/")?, ".luau")
}

/// The mode that `plays` gives a class. The longest key counts, so `GOGame.Class` wins over `Class`.
pub fn mode_of_class<'a>(plays: &'a BTreeMap<String, String>, class: &str) -> Option<&'a str> {
    let entries = plays.iter().filter(|(key, _)| names(class, key));
    entries.max_by_key(|(key, _)| key.len()).map(|(_, mode)| mode.as_str())
}
