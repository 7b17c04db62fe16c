//! What the simulation tells the rules and the mirror.

use std::sync::Arc;
use std::time::Duration;

use super::character::ChangeResult;
use super::statuses::ActiveStatus;
use super::{AbilityId, EntityId, Outcome, Phase, Side};
use crate::base::Vec3;

/// Why an ability was not used, in the order in which a use is checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    NotFighting,
    Dead,
    Stunned,
    Silenced,
    Casting,
    EmptySlot,
    Cooldown,
    Charges,
    Energy,
    NoTarget,
    WrongTarget,
    Range,
    Sight,
    /// A hook has refused it, for this reason.
    ByHook(Arc<str>),
}

impl Refusal {
    pub fn word(&self) -> &str {
        match self {
            Self::NotFighting => "not_fighting",
            Self::Dead => "dead",
            Self::Stunned => "stunned",
            Self::Silenced => "silenced",
            Self::Casting => "casting",
            Self::EmptySlot => "empty_slot",
            Self::Cooldown => "cooldown",
            Self::Charges => "charges",
            Self::Energy => "energy",
            Self::NoTarget => "no_target",
            Self::WrongTarget => "wrong_target",
            Self::Range => "range",
            Self::Sight => "sight",
            Self::ByHook(reason) => reason,
        }
    }
}

/// Why a lasting effect has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusEnd {
    Expired,
    /// A shield has taken all that it could.
    UsedUp,
    Dispelled,
    /// The life or the round is over.
    Cleared,
}

impl StatusEnd {
    pub fn word(self) -> &'static str {
        ["expired", "used_up", "dispelled", "cleared"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Use {
    pub fighter: EntityId,
    /// From 1, as on the keyboard. A client may name any.
    pub slot: i64,
    /// For a combo, the step that is due.
    pub ability: Option<AbilityId>,
    pub target: Option<EntityId>,
    /// These three are the ability's, unless a hook has changed them.
    pub energy: u32,
    pub cooldown: Duration,
    pub cast_time: Duration,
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
    /// These two are only for a use with a cast time.
    CastStarted(Use),
    CastFinished(Use),
    /// A use with a cast time was accepted, and then did not land.
    Interrupted(Use, Refusal),
    Launched {
        projectile: EntityId,
        location: Vec3,
        by: Use,
    },
    /// A use has reached its target. What it does follows.
    Landed(Use),
    /// An effect that is renewed starts again.
    StatusStarted(EntityId, ActiveStatus),
    StatusEnded(EntityId, ActiveStatus, StatusEnd),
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
    TeamChanged(EntityId),
    Scored(Side, i32),
    Entered {
        fighter: EntityId,
        zone: EntityId,
    },
    Exited {
        fighter: EntityId,
        zone: EntityId,
    },
    CarriableAppeared(EntityId),
    Taken {
        fighter: EntityId,
        carriable: EntityId,
    },
    Dropped {
        fighter: EntityId,
        carriable: EntityId,
    },
    /// A carriable is back at its home.
    Returned(EntityId),
    CharacterLoaded(EntityId),
    /// The answer to a request that concerns the player's character.
    Answered {
        player: EntityId,
        action: &'static str,
        /// The key of a value that was to be stored.
        key: Option<String>,
        result: ChangeResult,
    },
    RoundStarted(u32),
    RoundEnded(Arc<Outcome>),
    Ended(Arc<Outcome>),
}
