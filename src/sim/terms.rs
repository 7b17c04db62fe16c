//! What a mode declares of how its matches are fought.

use serde::Serialize;

/// How a match is fought, as its scripts have said.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms {
    /// The name of the mode's script. Without one, players only walk.
    pub mode: Option<String>,
    pub sides: Sides,
    pub arrivals: Arrivals,
}

/// How players are put on sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sides {
    /// A side is a team's number.
    #[default]
    Teams,
    /// A side is a player's number.
    FreeForAll,
    /// Everyone is on side 0.
    Together,
}

impl Sides {
    pub const ALL: [Self; 3] = [Self::Teams, Self::FreeForAll, Self::Together];

    pub fn word(self) -> &'static str {
        ["teams", "free_for_all", "together"][self as usize]
    }
}

/// When a player who arrives in a round begins to fight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrivals {
    #[default]
    AtOnce,
    NextRound,
}

impl Arrivals {
    pub const ALL: [Self; 2] = [Self::AtOnce, Self::NextRound];

    pub fn word(self) -> &'static str {
        ["at_once", "next_round"][self as usize]
    }
}
