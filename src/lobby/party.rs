//! A party, and its ready check as one state machine.

use serde::{Deserialize, Serialize};

use super::catalog::Offer;
use super::member::{Member, MemberId};
use crate::base::text::list;
use crate::base::{Moment, Seconds};
use crate::sim::Presence;

pub const MAX_PARTY: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartyId(pub i64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opponents {
    #[default]
    Queue,
    /// Its members play each other.
    Party,
    Bots,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choice {
    /// An offer's id. `None` takes any.
    pub arena: Option<String>,
    pub opponents: Opponents,
}

/// What of a party outlasts a restart. The store holds it with these keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartyRecord {
    /// The leader first, and then by arrival.
    pub members: Vec<MemberId>,
    /// What its link holds.
    pub code: Option<String>,
    pub choice: Choice,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PartyState {
    /// It is in the queue while all are ready.
    NoServer {
        queued_since: Option<Moment>,
    },
    /// `taken` counts the seats that its match was made with.
    Starting {
        since: Moment,
        taken: usize,
    },
    Live,
    ShuttingDown,
}

/// Why a start has ended before its match went live.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(super) enum CallOff {
    #[error("The start was called off: {} did not get into the game in time.", list(.0))]
    Late(Vec<String>),
    #[error("The start was called off: the other players did not get into the game in time.")]
    OthersLate,
    #[error("The start was called off: a player has left, and the teams are not full.")]
    Short,
}

impl PartyState {
    pub const IDLE: Self = Self::NoServer { queued_since: None };

    pub fn word(self) -> &'static str {
        match self {
            Self::NoServer { .. } => "no_server",
            Self::Starting { .. } => "starting",
            Self::Live => "live",
            Self::ShuttingDown => "shutting_down",
        }
    }

    /// By the members' seats as the server has them now. Only the queue makes the other move, from
    /// `NoServer` to `Starting`.
    pub fn next(
        self,
        members: &[&Member],
        start_seconds: Seconds,
        now: Moment,
    ) -> Result<Self, CallOff> {
        let seat = members.iter().find_map(|it| it.held());
        let has_seats = members.iter().any(|it| it.has_seat());
        Ok(match (self, seat) {
            (Self::NoServer { queued_since }, None) => {
                let are_ready = members.iter().all(|it| it.is_ready);
                Self::NoServer { queued_since: are_ready.then(|| queued_since.unwrap_or(now)) }
            }
            (Self::ShuttingDown, None) if !has_seats => Self::IDLE,
            (_, None) => Self::ShuttingDown,
            (_, Some(seat)) if seat.is_ending => Self::ShuttingDown,
            (_, Some(seat)) if seat.has_been_live => Self::Live,
            (Self::Starting { taken, .. }, Some(seat)) if seat.taken < taken => {
                return Err(CallOff::Short);
            }
            (Self::Starting { since, .. }, Some(_)) if now >= since + start_seconds => {
                let is_late =
                    |it: &&&Member| it.held().is_some_and(|it| it.presence != Presence::Loaded);
                let late: Vec<_> =
                    members.iter().filter(is_late).map(|it| it.profile.name.clone()).collect();
                return Err(if late.is_empty() {
                    CallOff::OthersLate
                } else {
                    CallOff::Late(late)
                });
            }
            (Self::Starting { .. }, Some(_)) => self,
            // The seats have moved to the next map, or the server has restarted.
            (_, Some(seat)) => Self::Starting { since: now, taken: seat.taken },
        })
    }
}

#[derive(Debug)]
pub(super) struct Party {
    pub record: PartyRecord,
    pub state: PartyState,
    pub notice: Option<String>,
}

impl Party {
    pub fn new(record: PartyRecord) -> Self {
        Self { record, state: PartyState::IDLE, notice: None }
    }

    pub fn size(&self) -> usize {
        self.record.members.len()
    }

    pub fn is_led_by(&self, member: MemberId) -> bool {
        self.record.members.first() == Some(&member)
    }

    pub fn queued_since(&self) -> Option<Moment> {
        if let PartyState::NoServer { queued_since } = self.state { queued_since } else { None }
    }

    /// Fails with the reason why it cannot play there.
    pub fn check(&self, offer: &Offer, has_bots: bool) -> Result<(), &'static str> {
        let (Choice { arena, opponents }, size) = (&self.record.choice, self.size());
        let problem = match opponents {
            _ if arena.as_ref().is_some_and(|it| *it != offer.id) => {
                "that map is not hosted any more"
            }
            _ if size > offer.players() => "the party has more members than the match has seats",
            Opponents::Party if !has_bots && size != even_count(size, offer) => {
                "the party cannot be shared out over even teams"
            }
            Opponents::Party => return Ok(()),
            _ if size > offer.team_size => {
                "the party is larger than a team; it can play each other instead"
            }
            Opponents::Bots if !has_bots => "this server has no bots",
            _ => return Ok(()),
        };
        Err(problem)
    }
}

/// The fewest players, from `people` up, that make even teams with someone to fight.
pub(super) fn even_count(people: usize, offer: &Offer) -> usize {
    people
        .max(1 + usize::from(offer.needs_opponents))
        .next_multiple_of(offer.teams)
        .min(offer.players())
}
