//! What scripts can have handlers for.

use crate::base::Vec3;
use crate::sim::{EntityId, SimEvent};
use crate::world::Call;

/// As `furyd.on` takes them.
pub const EVENT_NAMES: [&str; 42] = [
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
    "cast_started",
    "cast_finished",
    "interrupted",
    "launched",
    "landed",
    "effect_started",
    "effect_ended",
    "damaged",
    "healed",
    "died",
    "deaths",
    "respawned",
    "new_pawn",
    "team_changed",
    "changed",
    "monster_spawned",
    "pickup_appeared",
    "picked_up",
    "entered",
    "exited",
    "carriable_appeared",
    "taken",
    "dropped",
    "returned",
    "scored",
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
    NewPawn(EntityId),
    /// A script has emitted it.
    Own {
        name: String,
        arguments: Vec<Plain>,
    },
    Sim(SimEvent),
}

/// An argument of a script's own event. It belongs to no Luau state, so it outlasts a reload.
#[derive(Clone, Debug)]
pub enum Plain {
    Nil,
    Boolean(bool),
    Number(f64),
    Text(Vec<u8>),
    Vector(Vec3),
    Fighter(EntityId),
    Table(Vec<(Plain, Plain)>),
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
            Self::NewPawn(_) => "new_pawn",
            Self::Own { .. } => "own",
            Self::Sim(CastStarted(_)) => "cast_started",
            Self::Sim(CastFinished(_)) => "cast_finished",
            Self::Sim(Landed(_)) => "landed",
            Self::Sim(StatusStarted(..)) => "effect_started",
            Self::Sim(StatusEnded(..)) => "effect_ended",
            Self::Sim(TeamChanged(_)) => "team_changed",
            Self::Sim(Scored(..)) => "scored",
            Self::Sim(Entered { .. }) => "entered",
            Self::Sim(Exited { .. }) => "exited",
            Self::Sim(CarriableAppeared(_)) => "carriable_appeared",
            Self::Sim(Taken { .. }) => "taken",
            Self::Sim(Dropped { .. }) => "dropped",
            Self::Sim(Returned(_)) => "returned",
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

    /// The entities without which a handler could do nothing with it.
    pub(super) fn subjects(&self) -> [Option<EntityId>; 2] {
        use SimEvent::*;
        let subject = match self {
            Self::Seated(id)
            | Self::Joined(id)
            | Self::Loaded(id)
            | Self::Left(id)
            | Self::NewPawn(id) => *id,
            Self::Chat { player, .. }
            | Self::Command { player, .. }
            | Self::Call { player, .. } => *player,
            Self::Sim(
                Used(made)
                | Refused(made, _)
                | CastStarted(made)
                | CastFinished(made)
                | Interrupted(made, _)
                | Landed(made),
            ) => made.fighter,
            Self::Sim(Damaged(hit) | Healed(hit)) => hit.victim,
            Self::Sim(Died(death)) => death.blow.victim,
            Self::Sim(
                Respawned(id)
                | Changed(id)
                | TeamChanged(id)
                | StatusStarted(id, _)
                | StatusEnded(id, ..)
                | MonsterSpawned(id)
                | CharacterLoaded(id)
                | CarriableAppeared(id)
                | Returned(id)
                | Answered { player: id, .. }
                | Launched { projectile: id, .. }
                | PickupAppeared { pickup: id, .. }
                | PickedUp { fighter: id, .. },
            ) => *id,
            // A mode must hear of these even if the fighter has left.
            Self::Sim(Exited { zone: id, .. } | Dropped { carriable: id, .. }) => *id,
            Self::Sim(Entered { fighter, zone: thing } | Taken { fighter, carriable: thing }) => {
                return [Some(*fighter), Some(*thing)];
            }
            _ => return [None; 2],
        };
        [Some(subject), None]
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
                        | CarriableAppeared(_)
                        | CharacterLoaded(_)
                )
        )
    }
}
