//! A party, and its ready check as one state machine.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::catalog::Offer;
use super::member::{Blame, Member, MemberId};
use crate::base::{Moment, Seconds, SecretHash};
use crate::sim::Presence;

pub const MAX_PARTY: usize = 16;
/// A seat that is this near to being given up counts as late, so that its member is the one blamed.
const LAST_MOMENTS: Duration = Duration::from_secs(2);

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
    /// Narrows "any" down to the offers of one [`Offer::mode_name`].
    pub mode: Option<String>,
    pub opponents: Opponents,
}

impl Choice {
    pub(super) fn takes(&self, offer: &Offer) -> bool {
        self.arena.as_ref().is_none_or(|id| *id == offer.id)
            && self.mode.as_ref().is_none_or(|mode| mode == offer.mode_name())
    }
}

/// What of a party outlasts a restart. The store holds it with these keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartyRecord {
    /// The leader first, and then by arrival.
    pub members: Vec<MemberId>,
    /// Of the code that its link holds.
    pub code_hash: Option<SecretHash>,
    pub choice: Choice,
}

/// Sorts the queue: first those whose start was spoilt, and then by the time of waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct QueuePlace {
    pub is_new: bool,
    pub since: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PartyState {
    /// It is in the queue while all are ready.
    NoServer {
        place: Option<QueuePlace>,
    },
    Starting {
        since: Moment,
        /// The seats that its match was made with.
        taken: usize,
        /// The queue has brought several parties together.
        is_queued: bool,
        /// Nobody has left the match or changed the party since.
        can_requeue: bool,
    },
    Live,
    ShuttingDown,
}

/// Why a start has ended before its match went live.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum CallOff {
    /// These members did not get into the game in time.
    Late {
        members: Vec<MemberId>,
        are_held_back: bool,
    },
    OthersLate,
    /// A player has left, and no bot takes the seat.
    Short,
    /// Someone of another party has left the queue's match, or never came.
    Abandoned,
}

impl PartyState {
    pub const IDLE: Self = Self::NoServer { place: None };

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
        let seat = members.iter().find_map(|member| member.held());
        let has_seats = members.iter().any(|member| member.has_seat());
        Ok(match (self, seat) {
            (Self::NoServer { place }, None) => {
                let are_ready = members.iter().all(|member| member.is_ready);
                let last = QueuePlace { is_new: true, since: now };
                Self::NoServer { place: are_ready.then(|| place.unwrap_or(last)) }
            }
            (Self::Starting { is_queued: true, can_requeue, .. }, None) => match blamed(members) {
                Some(late) => return Err(late),
                None if can_requeue => return Err(CallOff::Abandoned),
                None => Self::ShuttingDown,
            },
            (Self::ShuttingDown, None) if !has_seats => Self::IDLE,
            (_, None) => Self::ShuttingDown,
            (_, Some(seat)) if seat.is_ending => Self::ShuttingDown,
            (_, Some(seat)) if seat.has_been_live => Self::Live,
            (Self::Starting { since, taken, .. }, Some(seat)) => {
                let is_due = now >= since + start_seconds;
                let late = late_members(members, is_due);
                // The server itself closes a queued match that anyone has left.
                match seat.is_queued {
                    is_queued if !late.is_empty() => {
                        return Err(CallOff::Late { members: late, are_held_back: is_queued });
                    }
                    false if seat.taken < taken => return Err(CallOff::Short),
                    false if is_due => return Err(CallOff::OthersLate),
                    _ => self,
                }
            }
            // The seats have moved to the next map, or the server has restarted.
            (_, Some(seat)) => Self::Starting {
                since: now,
                taken: seat.taken,
                is_queued: seat.is_queued,
                can_requeue: true,
            },
        })
    }
}

/// Whoever kept the leaver waiting must not be sent to the front of the queue for it.
fn blamed(members: &[&Member]) -> Option<CallOff> {
    let worst =
        members.iter().map(|member| member.blame()).max().filter(|worst| *worst > Blame::None)?;
    let blamed = members.iter().filter(|member| member.blame() == worst);
    let members = blamed.map(|member| member.profile.id).collect();
    Some(CallOff::Late { members, are_held_back: worst == Blame::Absent })
}

fn late_members(members: &[&Member], is_due: bool) -> Vec<MemberId> {
    let is_late = |member: &&&Member| {
        member.held().is_some_and(|seat| {
            let is_expiring = seat.time_left.is_some_and(|left| left < LAST_MOMENTS);
            seat.presence != Presence::Loaded && (is_due || (seat.is_queued && is_expiring))
        })
    };
    members.iter().filter(is_late).map(|member| member.profile.id).collect()
}

#[derive(Debug)]
pub(super) struct Party {
    pub record: PartyRecord,
    /// What its link holds. After a restart only the record's hash is left of it.
    pub code: Option<String>,
    pub state: PartyState,
    pub notice: Option<String>,
}

impl Party {
    pub fn new(record: PartyRecord) -> Self {
        Self { record, code: None, state: PartyState::IDLE, notice: None }
    }

    pub fn size(&self) -> usize {
        self.record.members.len()
    }

    pub fn is_led_by(&self, member: MemberId) -> bool {
        self.record.members.first() == Some(&member)
    }

    pub fn place(&self) -> Option<QueuePlace> {
        if let PartyState::NoServer { place } = self.state { place } else { None }
    }

    pub fn time_queued(&self, now: Moment) -> Option<Duration> {
        self.place().map(|place| now.since(place.since))
    }

    /// For a party that has changed, or given up, since it got ready.
    pub fn forbid_requeue(&mut self) {
        if let PartyState::Starting { can_requeue, .. } = &mut self.state {
            *can_requeue = false;
        }
    }

    /// Fails with the reason why it cannot play there.
    pub fn check(&self, offer: &Offer, has_bots: bool) -> Result<(), Unplayable> {
        let size = self.size();
        Err(match self.record.choice.opponents {
            _ if !self.record.choice.takes(offer) => Unplayable::NotHosted,
            _ if size > offer.players() => Unplayable::TooFewSeats(offer.players()),
            Opponents::Party if !has_bots && size != even_count(size, offer) => Unplayable::Uneven,
            Opponents::Party => return Ok(()),
            _ if size > offer.team_size => Unplayable::LargerThanTeam(offer.team_size),
            Opponents::Bots if !has_bots => Unplayable::NoBots,
            _ => return Ok(()),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Unplayable {
    #[error("that map is not hosted any more")]
    NotHosted,
    #[error("the party has more members than the match has seats, which is {0}")]
    TooFewSeats(usize),
    #[error("the party cannot be shared out over even teams")]
    Uneven,
    #[error("the party is larger than a team, which has {0}; it can play each other instead")]
    LargerThanTeam(usize),
    #[error("this server has no bots")]
    NoBots,
}

/// The fewest players, from `people` up, that make even teams with someone to fight.
pub(super) fn even_count(people: usize, offer: &Offer) -> usize {
    people
        .max(1 + usize::from(offer.needs_opponents))
        .next_multiple_of(offer.teams)
        .min(offer.players())
}
