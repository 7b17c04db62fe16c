//! One place in a match: whose it is, its actors, and who controls its pawn now.

use std::collections::BTreeSet;
use std::net::IpAddr;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::chat_queue::ChatQueue;
use super::{MatchId, SpotId};
use crate::base::{Moment, TokenBucket};
use crate::connection::Connection;
use crate::gameplay::fight::EntityId;
use crate::gameplay::{Attendee, MoveValidator, Presence};
use crate::replication::View;
use crate::settings::config::{Reservation, SeatId, TeamId};
use crate::settings::profile::ActorKind;
use crate::world::ActorId;

/// In the order of their ids.
pub(super) type Seats = IndexMap<SeatId, Seat, foldhash::fast::FixedState>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeatRef {
    pub in_match: MatchId,
    pub seat: SeatId,
}

/// How a seat was got, which decides how it is found again and how long it is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Claim {
    /// From the config: never released.
    Permanent,
    Reserved,
    /// Reserved before the server last started, and not claimed since.
    Restored,
    /// Carried over from the last map for someone who had dropped out. Nobody waits for them.
    Dropped,
    /// For a client inside this process, so it is of no use after a restart.
    Transient,
    WalkIn {
        address: IpAddr,
        asked_name: Option<String>,
    },
    Bot,
}

/// Someone who is to get a seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guest {
    pub reservation: Reservation,
    pub claim: Claim,
}

impl Guest {
    pub fn all(party: &[Reservation], claim: &Claim) -> Vec<Self> {
        party.iter().map(|it| Self { reservation: it.clone(), claim: claim.clone() }).collect()
    }
}

#[derive(Debug)]
pub enum Occupant {
    /// The pawn stands and waits. The seat is released at `until`.
    Placeholder {
        until: Option<Moment>,
    },
    Player(Box<Player>),
    Bot,
}

#[derive(Debug)]
pub struct Player {
    pub connection: Connection,
    pub(super) seated_at: Moment,
    pub(super) was_sent_map: bool,
    /// `None` until JOIN.
    pub(super) possession: Option<Possession>,
}

impl Player {
    pub fn has_joined(&self) -> bool {
        self.possession.is_some()
    }
}

/// A player's own controller, and all that comes with controlling the pawn.
#[derive(Debug)]
pub(super) struct Possession {
    pub controller: ActorId,
    pub has_loaded: bool,
    pub moves: MoveValidator,
    pub view: View,
    pub next_clock: Moment,
    pub chat: ChatQueue,
}

/// The facts of a seat that can change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SeatState {
    team: TeamId,
    ping: u16,
    has_loaded: bool,
    controller: Option<ActorId>,
}

#[derive(Debug)]
pub struct Seat {
    pub id: SeatId,
    pub name: String,
    pub team: TeamId,
    pub reservation: Reservation,
    pub claim: Claim,
    pub occupant: Occupant,
    /// Where its latest player connected from.
    pub address: Option<IpAddr>,
    pub(super) has_played: bool,
    /// Its character's, whose fields its actors have.
    pub(super) look: Option<String>,
    pub(super) spot: SpotId,
    pub(super) ping: u16,
    pub(super) chat_lines: TokenBucket,
    pub(super) fighter: EntityId,
    pub(super) info: ActorId,
    pub(super) pawn: ActorId,
    /// The other actors that it owns.
    pub(super) owned: BTreeSet<ActorId>,
    /// What its actors' fields were last set from.
    pub(super) fields_set_from: Option<SeatState>,
}

impl Seat {
    pub fn is_bot(&self) -> bool {
        matches!(self.occupant, Occupant::Bot)
    }

    #[inline]
    pub fn player(&self) -> Option<&Player> {
        if let Occupant::Player(player) = &self.occupant { Some(player) } else { None }
    }

    #[inline]
    pub(super) fn player_mut(&mut self) -> Option<&mut Player> {
        if let Occupant::Player(player) = &mut self.occupant { Some(player) } else { None }
    }

    pub fn connection(&self) -> Option<&Connection> {
        Some(&self.player()?.connection)
    }

    #[inline]
    pub(super) fn possession(&self) -> Option<&Possession> {
        self.player()?.possession.as_ref()
    }

    #[inline]
    pub(super) fn possession_mut(&mut self) -> Option<&mut Possession> {
        self.player_mut()?.possession.as_mut()
    }

    #[inline]
    pub fn has_loaded(&self) -> bool {
        self.is_bot() || self.possession().is_some_and(|it| it.has_loaded)
    }

    /// Whether it is kept for a player who has been in it.
    pub(super) fn is_in_grace(&self) -> bool {
        self.has_played && matches!(self.occupant, Occupant::Placeholder { .. })
    }

    /// Whether it has a player, or had one whose grace has not run out.
    pub fn is_in_use(&self) -> bool {
        match self.occupant {
            Occupant::Placeholder { until } => self.has_played && until.is_some(),
            Occupant::Player(_) => true,
            Occupant::Bot => false,
        }
    }

    /// The seat's own actor of this kind. The match state is nobody's.
    #[inline]
    pub fn actor(&self, kind: ActorKind) -> Option<ActorId> {
        match kind {
            ActorKind::MatchState => None,
            ActorKind::PlayerInfo => Some(self.info),
            ActorKind::Controller => Some(self.possession()?.controller),
            ActorKind::Pawn => Some(self.pawn),
        }
    }

    /// Its own two or three actors, and then the others that it owns.
    pub(super) fn actors(&self) -> impl Iterator<Item = ActorId> {
        ActorKind::ALL
            .into_iter()
            .filter_map(|kind| self.actor(kind))
            .chain(self.owned.iter().copied())
    }

    #[inline]
    pub(super) fn state(&self) -> SeatState {
        let controller = self.actor(ActorKind::Controller);
        SeatState { team: self.team, ping: self.ping, has_loaded: self.has_loaded(), controller }
    }

    pub fn attendee(&self, now: Moment) -> Attendee {
        let presence = match &self.occupant {
            Occupant::Bot => Presence::Bot,
            Occupant::Placeholder { .. } if self.has_played => Presence::Away,
            Occupant::Placeholder { until } => Presence::Expected { is_permanent: until.is_none() },
            Occupant::Player(player) if !self.has_loaded() => {
                Presence::Loading { since: player.seated_at }
            }
            Occupant::Player(player) if player.connection.liveness.has_stopped(now) => {
                Presence::Away
            }
            Occupant::Player(_) => Presence::Loaded,
        };
        let Reservation { team, group, .. } = self.reservation;
        Attendee { presence, team: self.team, is_team_fixed: team.is_some(), group }
    }
}
