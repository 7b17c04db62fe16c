//! A fighter's copy of its character, and the requests that wait for the store.

use serde::{Deserialize, Serialize};

use crate::base::Vec3;
use crate::gameplay::character::{Change, ChangeResult, Character, Revision};
use crate::settings::combat::{Combat, MAX_AMOUNT};

/// What a fight asks of the store. It has one question open for each fighter at most.
#[derive(Clone, Debug, PartialEq)]
pub enum CharacterQuery {
    Load,
    /// Only if the stored one still has that revision.
    Save {
        expected: Revision,
        character: Character,
    },
}

/// Recordings hold these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CharacterAnswer {
    /// To a load, and to a save that expected another revision.
    Stored(Character),
    Saved,
    Failed,
}

#[derive(Clone, Debug)]
pub struct CharacterRequest {
    /// `None` takes any.
    pub expected: Option<Revision>,
    pub change: Change,
    /// Where the loot lay that it gives. The loot goes back there if the request fails.
    pub loot_at: Option<Vec3>,
}

#[derive(Debug, Default)]
pub(super) enum OpenQuery {
    #[default]
    None,
    Load,
    Save {
        character: Character,
        results: Vec<(CharacterRequest, ChangeResult)>,
    },
}

#[derive(Debug, Default)]
pub(super) struct CharacterState {
    /// As the store last confirmed it. Nobody is shown more than that.
    pub confirmed: Option<Character>,
    pub waiting: Vec<CharacterRequest>,
    pub open: OpenQuery,
}

impl CharacterState {
    pub fn can_send(&self) -> bool {
        !self.waiting.is_empty() && matches!(self.open, OpenQuery::None)
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && matches!(self.open, OpenQuery::None)
    }
}

/// The sum of what a fighter wears.
#[derive(Debug, Default)]
pub(super) struct Bonuses {
    pub health: u32,
    pub power: f32,
    pub armour: f32,
    pub abilities: Vec<String>,
}

impl Bonuses {
    pub fn of(character: &Character, combat: &Combat) -> Self {
        let mut sum = Self::default();
        for item in character.worn(combat) {
            sum.health = (sum.health + item.health).min(MAX_AMOUNT);
            sum.power += item.power;
            // Each piece takes its share of what the others let through.
            sum.armour += item.armour * (1.0 - sum.armour);
            for ability in &item.grants {
                sum.abilities.extend((!sum.abilities.contains(ability)).then(|| ability.clone()));
            }
        }
        sum
    }
}
