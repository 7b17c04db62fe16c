//! What a fight tells the rules.

use std::sync::Arc;

use serde::Serialize;

use crate::base::Vec3;
use crate::gameplay::character::ChangeResult;
use crate::settings::combat::Ability;

/// A fighter, a projectile or a pickup. Never used twice in one match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct EntityId(pub u32);

/// Fighters of one side are allies, and all others are enemies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(transparent)]
pub struct Side(pub i32);

impl Side {
    pub const MONSTERS: Self = Self(-1);
}

/// How players are put on sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sides {
    /// A side is a team's number.
    #[default]
    Teams,
    /// A side is a seat's number.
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

/// In the order in which a use is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NotFighting,
    Dead,
    Stunned,
    Casting,
    EmptySlot,
    Cooldown,
    Charges,
    NoTarget,
    WrongTarget,
    Range,
}

impl Refusal {
    pub fn word(self) -> &'static str {
        match self {
            Self::NotFighting => "not_fighting",
            Self::Dead => "dead",
            Self::Stunned => "stunned",
            Self::Casting => "casting",
            Self::EmptySlot => "empty_slot",
            Self::Cooldown => "cooldown",
            Self::Charges => "charges",
            Self::NoTarget => "no_target",
            Self::WrongTarget => "wrong_target",
            Self::Range => "range",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Use {
    pub fighter: EntityId,
    /// From 1, as on the keyboard. A client may name any.
    pub slot: i64,
    /// For a combo, the step that is due.
    pub ability: Option<Arc<Ability>>,
    pub target: Option<EntityId>,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub source: Option<EntityId>,
    pub victim: EntityId,
    pub ability: Option<Arc<Ability>>,
    /// By how much health has changed.
    pub amount: u32,
    /// What a shield has taken besides.
    pub absorbed: u32,
}

#[derive(Clone, Debug)]
pub struct Death {
    pub blow: Hit,
    /// Each attacker, with the damage that they dealt in this life of the victim.
    pub attackers: Vec<(EntityId, u32)>,
}

/// How a round or a match has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// `None` for a draw.
    pub winner: Option<Side>,
    pub reason: String,
}

#[derive(Clone, Debug)]
pub enum FightEvent {
    Used(Use),
    Refused(Use, Refusal),
    /// A use with a cast time was accepted, and then did not land.
    Interrupted(Use, Refusal),
    Launched {
        projectile: EntityId,
        location: Vec3,
        by: Use,
    },
    Damaged(Hit),
    Healed(Hit),
    Died(Death),
    Respawned(EntityId),
    /// Something that a client may be shown of this fighter is different.
    Changed(EntityId),
    MonsterSpawned(EntityId),
    PickupAppeared {
        pickup: EntityId,
        kind: String,
        location: Vec3,
    },
    PickedUp {
        fighter: EntityId,
        pickup: EntityId,
        kind: String,
        location: Vec3,
    },
    CharacterLoaded(EntityId),
    /// To a request that concerns the player's character.
    Answered {
        player: EntityId,
        action: &'static str,
        result: ChangeResult,
    },
    RoundStarted(u32),
    RoundEnded(Outcome),
    Ended(Outcome),
}
