//! The mode that a map's name suggests, as `EL1_Mortem` does `GOCombatGameEL1`.

use super::profile::{MapKind, Profile};
use crate::base::text::{leaf, same};
use crate::ue3::schema::Description;

#[derive(Clone, Debug, Default)]
pub struct LikelyMode<'a> {
    pub class: Option<&'a str>,
    /// For a prefix that the profile knows.
    pub kind: Option<&'a MapKind>,
}

impl<'a> LikelyMode<'a> {
    pub fn of(map: &str, game: &'a Description, profile: &'a Profile) -> Self {
        let Some((prefix, _)) = map.split_once('_').filter(|(prefix, _)| !prefix.is_empty()) else {
            return Self::default();
        };
        let kind =
            profile.map_kinds.iter().find(|(known, _)| same(known, prefix)).map(|(_, kind)| kind);
        let heirs =
            game.class("Engine.GameInfo").map(|(path, _)| game.heirs(path)).unwrap_or_default();
        let modes = heirs.into_iter().filter(|class| game.classes[*class].is_spawnable());
        let by_prefix = modes.clone().filter(|class| class.ends_with(&prefix.to_uppercase()));
        let has_word = |class: &&str| {
            kind.is_some_and(|kind| leaf(class).to_lowercase().contains(&kind.word.to_lowercase()))
        };
        let shortest = |class: &&str| leaf(class).len();
        let class =
            by_prefix.min_by_key(shortest).or_else(|| modes.filter(has_word).min_by_key(shortest));
        Self { class, kind }
    }
}
