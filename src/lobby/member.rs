//! A member who is in the lobby, and their seat.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::rating::Rating;
use crate::base::{Moment, Seconds};
use crate::matches::SeatRef;
use crate::server::PrivateSeat;
use crate::settings::config::AvatarId;
use crate::sim::Presence;

/// A browser lets a hidden tab ask only once a minute.
const OFFLINE_AFTER: Duration = Duration::from_secs(90);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(30 * 60);
/// Whoever leaves this soon after a fight has begun has left at its start.
const START_OF_FIGHT_SECONDS: u32 = 30;
/// A member who has not even connected by then is not put back into the queue.
const TIME_TO_CONNECT: Duration = Duration::from_secs(20);
/// After this, those who wait for a start may give up, and those who hold it up are to blame.
const TIME_TO_WAIT_FOR_START: Duration = Duration::from_secs(60);
/// A shorter absence from a fight is taken for a hiccup.
const MIN_ABSENCE: Duration = Duration::from_secs(5);
/// Each early leave in a row lengthens the wait, up to this many times the first.
const MAX_COUNTED_LEAVES: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MemberId(pub i64);

/// A member and their chosen character, as the store has them.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub id: MemberId,
    pub name: String,
    pub avatar: AvatarId,
    pub character: String,
    /// By mode, for those that the member has a rated result in.
    pub ratings: BTreeMap<String, Rating>,
}

#[derive(Debug, Default)]
pub(super) enum MemberSeat {
    #[default]
    None,
    /// The server has been asked for it.
    Requested { line_at: Moment },
    /// The member is shown its line from `line_at` on.
    Held { seat: Box<PrivateSeat>, line_at: Moment, launch: u64 },
    /// The server is to release it.
    Leaving { is_own_choice: bool },
}

/// How a member has stood in their seat. It outlasts the seat by one step, to tell who has spoilt
/// a start.
#[derive(Clone, Copy, Debug)]
struct Sighting {
    at: Moment,
    presence: Presence,
    /// These two are sums, so that coming and going resets neither.
    time_in_game: Duration,
    time_awaited: Duration,
    /// When they dropped out, if that was as a queued fight began and they have not come back.
    dropped_early_at: Option<Moment>,
}

impl Sighting {
    fn first(seat: &PrivateSeat, now: Moment) -> Self {
        Self {
            at: now,
            presence: seat.presence,
            time_in_game: Duration::ZERO,
            time_awaited: Duration::ZERO,
            dropped_early_at: None,
        }
    }

    fn followed_by(mut self, seat: &PrivateSeat, now: Moment) -> Self {
        match self.presence {
            Presence::Loaded => self.time_in_game += now.since(self.at),
            _ => self.time_awaited += now.since(self.at),
        }
        let is_out_of_fight = seat.is_undecided && seat.presence != Presence::Loaded;
        let dropped_at = self.dropped_early_at.or(is_at_start(seat).then_some(now));
        let dropped_early_at = dropped_at.filter(|_| is_out_of_fight);
        Self { at: now, presence: seat.presence, dropped_early_at, ..self }
    }
}

/// What a member's part was in a start that another has called off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Blame {
    None,
    /// They may be away from the machine, so they must get ready again.
    Slow,
    Absent,
}

#[derive(Debug)]
pub(super) struct Member {
    pub profile: Profile,
    pub is_ready: bool,
    pub last_seen: Moment,
    pub seat: MemberSeat,
    /// How many of the queue's matches in a row the member has left at the start.
    early_leaves: u32,
    held_back_until: Moment,
    sighting: Option<Sighting>,
}

impl Member {
    pub fn new(profile: Profile, now: Moment) -> Self {
        Self {
            profile,
            is_ready: false,
            last_seen: now,
            seat: MemberSeat::None,
            early_leaves: 0,
            held_back_until: now,
            sighting: None,
        }
    }

    pub fn has_seat(&self) -> bool {
        !matches!(self.seat, MemberSeat::None)
    }

    pub fn held(&self) -> Option<&PrivateSeat> {
        if let MemberSeat::Held { seat, .. } = &self.seat { Some(seat) } else { None }
    }

    pub fn leave_seat(&mut self, is_own_choice: bool) {
        if matches!(self.seat, MemberSeat::Requested { .. } | MemberSeat::Held { .. }) {
            self.seat = MemberSeat::Leaving { is_own_choice };
        }
    }

    pub fn hold_back(&mut self, leaver_seconds: Seconds, now: Moment) {
        self.early_leaves = (self.early_leaves + 1).min(MAX_COUNTED_LEAVES);
        self.held_back_until = now + leaver_seconds.0 * self.early_leaves;
    }

    /// Until the member may queue for other players again.
    pub fn held_back_seconds(&self, now: Moment) -> Option<u64> {
        (now < self.held_back_until)
            .then(|| self.held_back_until.since(now).as_secs_f64().ceil() as u64)
    }

    pub fn blame(&self) -> Blame {
        let Some(Sighting { presence, time_awaited: waited, .. }) = self.sighting else {
            return Blame::None;
        };
        match presence {
            Presence::Expected { .. } | Presence::Away if waited >= TIME_TO_WAIT_FOR_START => {
                Blame::Absent
            }
            Presence::Expected { .. } | Presence::Away if waited >= TIME_TO_CONNECT => Blame::Slow,
            Presence::Loading { .. } if waited >= TIME_TO_WAIT_FOR_START => Blame::Slow,
            _ => Blame::None,
        }
    }

    /// Takes the seat as the server has it now. Returns it if it is to be released.
    pub fn follow(
        &mut self,
        found: Option<PrivateSeat>,
        leaver_seconds: Seconds,
        now: Moment,
    ) -> Option<SeatRef> {
        if self.is_playing() {
            self.last_seen = now;
        }
        self.is_ready &= found.is_none() && self.is_online(now);
        if !self.has_seat() {
            self.sighting = None;
        }
        if self.has_left_early(found.as_ref(), now) {
            self.sighting = None;
            self.hold_back(leaver_seconds, now);
        }
        let before = std::mem::take(&mut self.seat);
        let seat = Box::new(found?);
        let (line_at, launch, earlier) = match before {
            MemberSeat::Leaving { .. } => {
                self.seat = MemberSeat::Leaving { is_own_choice: false };
                return Some(seat.seat_ref);
            }
            MemberSeat::Held { seat: former, line_at, launch }
                if former.seat_ref == seat.seat_ref =>
            {
                (line_at, launch, self.sighting)
            }
            MemberSeat::Requested { line_at } => (line_at, 0, None),
            MemberSeat::Held { .. } | MemberSeat::None => (now, 0, None),
        };
        let earlier = earlier.unwrap_or_else(|| Sighting::first(&seat, now));
        self.sighting = Some(earlier.followed_by(&seat, now));
        if seat.is_queued && seat.seconds_fought.is_none() && seat.presence == Presence::Loaded {
            self.early_leaves = 0;
        }
        self.seat = MemberSeat::Held { seat, line_at, launch };
        None
    }

    fn has_left_early(&self, seat: Option<&PrivateSeat>, now: Moment) -> bool {
        let dropped_at = self.sighting.and_then(|last| last.dropped_early_at);
        let (MemberSeat::Leaving { is_own_choice: true }, Some(seat)) = (&self.seat, seat) else {
            let is_too_late_to_return = seat.is_none_or(|seat| !seat.is_undecided);
            return is_too_late_to_return
                && dropped_at.is_some_and(|at| now.since(at) >= MIN_ABSENCE);
        };
        let has_waited =
            self.sighting.is_some_and(|last| last.time_in_game >= TIME_TO_WAIT_FOR_START);
        let was_kept_waiting =
            has_waited && seat.presence == Presence::Loaded && !seat.has_been_live;
        dropped_at.is_some() || (is_at_start(seat) && !was_kept_waiting)
    }

    pub fn is_playing(&self) -> bool {
        self.held().is_some_and(|it| it.presence == Presence::Loaded)
    }

    pub fn is_online(&self, now: Moment) -> bool {
        now.since(self.last_seen) < OFFLINE_AFTER
    }

    pub fn is_forgotten(&self, now: Moment) -> bool {
        !self.has_seat()
            && now >= self.held_back_until
            && now.since(self.last_seen) >= FORGOTTEN_AFTER
    }
}

/// Whether the seat is in a queued match that has not begun, or has only just.
fn is_at_start(seat: &PrivateSeat) -> bool {
    seat.is_queued && seat.seconds_fought.is_some_and(|span| span < START_OF_FIGHT_SECONDS)
}
