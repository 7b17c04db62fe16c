//! What scripts can have handlers for.

use crate::sim::{EntityId, SimEvent};
use crate::world::Call;

/// As `furyd.on` takes them.
pub const EVENT_NAMES: [&str; 28] = [
    "opened",
    "seated",
    "joined",
    "loaded",
    "left",
    "unseated",
    "chat",
    "call",
    "phase",
    "time_up",
    "used",
    "refused",
    "interrupted",
    "launched",
    "damaged",
    "healed",
    "died",
    "deaths",
    "respawned",
    "changed",
    "monster_spawned",
    "pickup_appeared",
    "picked_up",
    "character_loaded",
    "answered",
    "round_started",
    "round_ended",
    "ended",
];

#[derive(Clone, Debug)]
pub enum Event {
    /// All scripts have started, so the mode is known.
    Opened,
    /// The events that say how things stand are over. No handler gets this one.
    CaughtUp,
    Seated(EntityId),
    Joined(EntityId),
    Loaded(EntityId),
    Left(EntityId),
    Unseated(EntityId),
    Chat {
        player: EntityId,
        text: String,
        to_team: bool,
    },
    /// A chat line that begins as a script has asked for.
    Command {
        player: EntityId,
        text: String,
    },
    Call {
        player: EntityId,
        call: Box<Call>,
    },
    TimeUp,
    Sim(SimEvent),
}

impl Event {
    pub(super) fn name(&self) -> &'static str {
        use SimEvent::*;
        match self {
            Self::Opened => "opened",
            Self::CaughtUp => "caught_up",
            Self::Seated(_) => "seated",
            Self::Joined(_) => "joined",
            Self::Loaded(_) => "loaded",
            Self::Left(_) => "left",
            Self::Unseated(_) => "unseated",
            Self::Chat { .. } => "chat",
            Self::Command { .. } => "command",
            Self::Call { .. } => "call",
            Self::Sim(Phase(_)) => "phase",
            Self::TimeUp => "time_up",
            Self::Sim(Used(_)) => "used",
            Self::Sim(Refused(..)) => "refused",
            Self::Sim(Interrupted(..)) => "interrupted",
            Self::Sim(Launched { .. }) => "launched",
            Self::Sim(Damaged(_)) => "damaged",
            Self::Sim(Healed(_)) => "healed",
            Self::Sim(Died(_)) => "died",
            Self::Sim(Deaths(_)) => "deaths",
            Self::Sim(Respawned(_)) => "respawned",
            Self::Sim(Changed(_)) => "changed",
            Self::Sim(MonsterSpawned(_)) => "monster_spawned",
            Self::Sim(PickupAppeared { .. }) => "pickup_appeared",
            Self::Sim(PickedUp { .. }) => "picked_up",
            Self::Sim(CharacterLoaded(_)) => "character_loaded",
            Self::Sim(Answered { .. }) => "answered",
            Self::Sim(RoundStarted(_)) => "round_started",
            Self::Sim(RoundEnded(_)) => "round_ended",
            Self::Sim(Ended(_)) => "ended",
        }
    }

    /// The player whose client has sent it, and could send it again and again.
    pub(super) fn sender(&self) -> Option<EntityId> {
        match self {
            Self::Chat { player, .. }
            | Self::Command { player, .. }
            | Self::Call { player, .. } => Some(*player),
            _ => None,
        }
    }

    /// The player who has brought it about, by sending it or by coming and going under a name.
    pub(super) fn instigator(&self) -> Option<EntityId> {
        use Event::*;
        match self {
            Seated(id) | Joined(id) | Loaded(id) | Left(id) | Unseated(id) => Some(*id),
            _ => self.sender(),
        }
    }

    /// The entity without which a handler could do nothing with it.
    pub(super) fn subject(&self) -> Option<EntityId> {
        use SimEvent::*;
        match self {
            Self::Seated(id) | Self::Joined(id) | Self::Loaded(id) | Self::Left(id) => Some(*id),
            Self::Chat { player, .. }
            | Self::Command { player, .. }
            | Self::Call { player, .. } => Some(*player),
            Self::Sim(Used(made) | Refused(made, _) | Interrupted(made, _)) => Some(made.fighter),
            Self::Sim(Damaged(hit) | Healed(hit)) => Some(hit.victim),
            Self::Sim(Died(death)) => Some(death.blow.victim),
            Self::Sim(
                Respawned(id)
                | Changed(id)
                | MonsterSpawned(id)
                | CharacterLoaded(id)
                | Answered { player: id, .. },
            ) => Some(*id),
            Self::Sim(
                Launched { projectile: id, .. }
                | PickupAppeared { pickup: id, .. }
                | PickedUp { fighter: id, .. },
            ) => Some(*id),
            _ => None,
        }
    }

    /// Whether it says how things stand. Scripts that start in a running match get these anew.
    pub fn is_repeated_at_reload(&self) -> bool {
        use SimEvent::*;
        matches!(
            self,
            Self::Opened
                | Self::CaughtUp
                | Self::Seated(_)
                | Self::Joined(_)
                | Self::Loaded(_)
                | Self::Sim(
                    Phase(_)
                        | Changed(_)
                        | MonsterSpawned(_)
                        | PickupAppeared { .. }
                        | CharacterLoaded(_)
                )
        )
    }
}
