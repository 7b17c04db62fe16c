//! What the simulation tells the rules and the mirror.

use std::sync::Arc;

use super::character::ChangeResult;
use super::{AbilityId, EntityId, Outcome, Phase};
use crate::base::Vec3;

/// Why an ability was not used, in the order in which a use is checked.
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
    Sight,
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
            Self::Sight => "sight",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub fighter: EntityId,
    /// From 1, as on the keyboard. A client may name any.
    pub slot: i64,
    /// For a combo, the step that is due.
    pub ability: Option<AbilityId>,
    pub target: Option<EntityId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub source: Option<EntityId>,
    pub victim: EntityId,
    pub ability: Option<AbilityId>,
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

#[derive(Clone, Debug)]
pub enum SimEvent {
    Phase(Phase),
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
    /// All the deaths of a tick, so that a mode can judge them together.
    Deaths(Vec<Death>),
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
    /// The answer to a request that concerns the player's character.
    Answered {
        player: EntityId,
        action: &'static str,
        result: ChangeResult,
    },
    RoundStarted(u32),
    RoundEnded(Arc<Outcome>),
    Ended(Arc<Outcome>),
}
