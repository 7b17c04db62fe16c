//! The guesses of `data/probe.ron`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::Merge;
use crate::base::ron_text::RonText;
use crate::connection::Symptom;
use crate::settings::profile::{Profile, ProfileChanges};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Guess {
    cost: u32,
    when: (Symptom, Symptom),
    options: Vec<ProfileChanges>,
}

/// Two choices of one group are alternatives, and are never tried together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Listed(usize),
    Packages,
    Off,
    Handles,
}

/// One change that may mend a symptom.
#[derive(Clone, Debug)]
pub struct Choice {
    pub group: Group,
    /// Lower is likelier.
    pub cost: u32,
    pub changes: ProfileChanges,
}

/// The options for `symptom` that differ from `profile`, the likeliest first.
pub fn listed_guesses(symptom: Symptom, profile: &Profile) -> Vec<Choice> {
    static GUESSES: LazyLock<Vec<Guess>> = LazyLock::new(|| {
        RonText::new("data/probe.ron", include_str!("../../data/probe.ron"))
            .parse()
            .expect("the embedded guesses are valid")
    });
    let mut choices = Vec::new();
    for (position, guess) in
        GUESSES.iter().enumerate().filter(|(_, it)| (it.when.0..=it.when.1).contains(&symptom))
    {
        let changes = guess
            .options
            .iter()
            .filter_map(|option| profile.changed_by(option).changes_from(profile));
        choices.extend(changes.zip(guess.cost..).map(|(changes, cost)| Choice {
            group: Group::Listed(position),
            cost,
            changes,
        }));
    }
    choices.sort_by_key(|choice| choice.cost);
    choices
}
