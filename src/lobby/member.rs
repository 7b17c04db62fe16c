//! A member who is in the lobby, and their seat.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::Moment;
use crate::server::PrivateSeat;
use crate::settings::config::AvatarId;
use crate::sim::Presence;

/// A browser lets a hidden tab ask only once a minute.
const OFFLINE_AFTER: Duration = Duration::from_secs(90);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(30 * 60);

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
    Leaving,
}

#[derive(Debug)]
pub(super) struct Member {
    pub profile: Profile,
    pub is_ready: bool,
    pub last_seen: Moment,
    pub seat: MemberSeat,
}

impl Member {
    pub fn new(profile: Profile, now: Moment) -> Self {
        Self { profile, is_ready: false, last_seen: now, seat: MemberSeat::None }
    }

    pub fn has_seat(&self) -> bool {
        !matches!(self.seat, MemberSeat::None)
    }

    pub fn held(&self) -> Option<&PrivateSeat> {
        if let MemberSeat::Held { seat, .. } = &self.seat { Some(seat) } else { None }
    }

    pub fn leave_seat(&mut self) {
        if self.has_seat() {
            self.seat = MemberSeat::Leaving;
        }
    }

    pub fn is_playing(&self) -> bool {
        self.held().is_some_and(|it| it.presence == Presence::Loaded)
    }

    pub fn is_online(&self, now: Moment) -> bool {
        now.since(self.last_seen) < OFFLINE_AFTER
    }

    pub fn is_forgotten(&self, now: Moment) -> bool {
        !self.has_seat() && now.since(self.last_seen) >= FORGOTTEN_AFTER
    }
}
