//! One place in a match, and whose it is.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::{ArenaId, MatchId, SpotId};
use crate::base::{Moment, TokenBucket};
use crate::settings::config::{Reservation, SeatId};
use crate::sim::EntityId;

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
pub struct Seat {
    pub id: SeatId,
    pub fighter: EntityId,
    pub reservation: Reservation,
    pub claim: Claim,
    /// Where its latest player connected from.
    pub address: Option<IpAddr>,
    /// A seat that is left without a player is released then. `None`: never.
    pub(super) kept_until: Option<Moment>,
    /// When its first player connected.
    pub(super) claimed_at: Option<Moment>,
    /// A client has joined in it.
    pub(super) has_played: bool,
    pub(super) spot: SpotId,
    pub(super) chat_lines: TokenBucket,
}

impl Seat {
    pub fn is_bot(&self) -> bool {
        self.claim == Claim::Bot
    }

    pub fn is_walk_in(&self) -> bool {
        matches!(self.claim, Claim::WalkIn { .. })
    }
}

/// The terms of a match that takes nobody but those whom it was opened for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Private {
    /// Bots are added until this many seats are taken.
    pub fill_to: usize,
    /// It closes after its first result.
    pub is_played_once: bool,
    /// The queue has brought several parties together. It begins with all of them or not at all.
    #[serde(default)]
    pub is_queued: bool,
}

/// The people of a match that has closed, who are to go on in the rotation's next entry.
#[derive(Debug)]
pub struct Moving {
    pub from: Option<ArenaId>,
    pub teams: u8,
    pub guests: Vec<Guest>,
    pub private: Option<Private>,
}
