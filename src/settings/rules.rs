//! The rule scripts as text, and the numbers that go with them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::combat::{Combat, CombatChanges};
use crate::base::Merge;
use crate::base::text::strip_suffix;

/// By their paths below `data/rules/`.
pub const EMBEDDED_SCRIPTS: [(&str, &str); 5] = [
    ("fury.luau", include_str!("../../data/rules/fury.luau")),
    ("practice.luau", include_str!("../../data/rules/practice.luau")),
    ("modes/bloodbath.luau", include_str!("../../data/rules/modes/bloodbath.luau")),
    ("modes/elimination.luau", include_str!("../../data/rules/modes/elimination.luau")),
    ("modes/hunt.luau", include_str!("../../data/rules/modes/hunt.luau")),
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

    pub fn has_own_scripts(&self) -> bool {
        self.scripts.iter().any(|(name, text)| !EMBEDDED_SCRIPTS.contains(&(name, text)))
    }

    pub fn combat(&self) -> Combat {
        match self.is_complete && !self.scripts.is_empty() {
            true => Combat::default().changed_by(&self.combat),
            false => Combat::embedded().changed_by(&self.combat),
        }
    }

    pub fn completed(&self) -> Self {
        let scripts = self.all_scripts().into_iter().map(|(name, text)| (name.into(), text.into()));
        Self {
            scripts: scripts.collect(),
            combat: self.combat().changes_from(&Combat::default()).unwrap_or_default(),
            is_complete: true,
        }
    }
}

/// `hunt` of `modes/hunt.luau`.
pub fn mode_of_script(path: &str) -> Option<&str> {
    strip_suffix(path.strip_prefix("modes/")?, ".luau")
}
