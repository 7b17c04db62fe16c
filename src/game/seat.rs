//! One place in a match: whose it is, its pawn, and who controls that pawn now.

use std::net::{IpAddr, SocketAddr};

use serde::{Deserialize, Serialize};

use super::bot::Walker;
use super::movement::MoveJudge;
use crate::base::{Facing, Moment, TokenBucket, Vec3};
use crate::replicate::{ActorId, OwnerId};
use crate::settings::config::{Reservation, TeamId};
use crate::settings::profile::ActorKind;

/// Counted from 1 within a match, and never used twice there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SeatId(pub u32);

impl SeatId {
    pub fn owner(self) -> OwnerId {
        OwnerId(self.0)
    }
}

/// How a seat was come by, which decides how it is found again and how long it is kept.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Claim {
    /// From the config: never released.
    Standing,
    Reserved,
    WalkIn {
        address: IpAddr,
        asked_name: Option<String>,
    },
    Bot,
}

#[derive(Debug)]
pub enum Control {
    /// The pawn stands and waits. The seat is released at `until`.
    Placeholder {
        until: Option<Moment>,
    },
    /// Checked in and loading the map; the placeholder still has the pawn.
    Arriving {
        peer: SocketAddr,
        since: Moment,
    },
    Player(Player),
    Bot(Walker),
}

#[derive(Debug)]
pub struct Player {
    pub(super) peer: SocketAddr,
    pub(super) since: Moment,
    pub(super) controller: ActorId,
    pub(super) has_loaded: bool,
    pub(super) judge: MoveJudge,
    pub(super) next_clock: Moment,
    pub(super) chat: TokenBucket,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    pub location: Vec3,
    pub velocity: Vec3,
    pub facing: Facing,
}

#[derive(Debug)]
pub struct Seat {
    pub id: SeatId,
    pub name: String,
    pub team: TeamId,
    pub reservation: Reservation,
    pub control: Control,
    pub body: Body,
    pub(super) claim: Claim,
    pub(super) has_played: bool,
    pub(super) spot: usize,
    pub(super) home: Body,
    /// The body as the world last heard of it.
    pub(super) shown: Body,
    pub(super) ground_speed: f32,
    pub(super) ping: u16,
    pub(super) info: ActorId,
    pub(super) pawn: ActorId,
}

impl Seat {
    pub fn peer(&self) -> Option<SocketAddr> {
        match self.control {
            Control::Arriving { peer, .. } | Control::Player(Player { peer, .. }) => Some(peer),
            Control::Placeholder { .. } | Control::Bot(_) => None,
        }
    }

    pub fn is_bot(&self) -> bool {
        matches!(self.control, Control::Bot(_))
    }

    pub fn has_loaded(&self) -> bool {
        matches!(self.control, Control::Bot(_) | Control::Player(Player { has_loaded: true, .. }))
    }

    pub(super) fn player_mut(&mut self) -> Option<&mut Player> {
        if let Control::Player(player) = &mut self.control { Some(player) } else { None }
    }

    /// The seat's own actor for `part`; the match state is nobody's.
    pub fn actor(&self, part: ActorKind) -> Option<ActorId> {
        match (part, &self.control) {
            (ActorKind::PlayerInfo, _) => Some(self.info),
            (ActorKind::Pawn, _) => Some(self.pawn),
            (ActorKind::Controller, Control::Player(player)) => Some(player.controller),
            _ => None,
        }
    }
}
