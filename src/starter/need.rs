//! What a client is reported to need before it can fight, and a name that may be the one for it.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Weapon,
    Hotbar,
    CombatValues,
    Cooldowns,
    Commands,
    Score,
    Inventory,
    AbilityUse,
}

impl Need {
    pub const ALL: [Self; 8] = [
        Self::Weapon,
        Self::Hotbar,
        Self::CombatValues,
        Self::Cooldowns,
        Self::Commands,
        Self::Score,
        Self::Inventory,
        Self::AbilityUse,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Weapon => "the weapon: the tables and the pawn's fields that name one",
            Self::Hotbar => "the hotbar: a call with all its slots",
            Self::CombatValues => "combat values: an actor that the player info refers to",
            Self::Cooldowns => "cooldowns: an actor that the pawn refers to",
            Self::Commands => "commands: an actor that the controller refers to",
            Self::Score => "the score: an actor with a phase",
            Self::Inventory => "the inventory, and the object that holds the rules",
            Self::AbilityUse => {
                "the use of an ability: a call to the server that takes a target or a command"
            }
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    #[serde(rename = "for")]
    pub need: Need,
    pub path: String,
    pub why: String,
    /// Those that can be spawned for it.
    pub classes: Vec<String>,
    /// Commands that show how the game uses it.
    pub read: Vec<String>,
}
