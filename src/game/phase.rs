//! The phases of a match, as one state machine.

use super::{Control, Seat};
use crate::base::Moment;
use crate::settings::config::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Players can already walk. `since` is when the first of them had loaded.
    Waiting {
        since: Option<Moment>,
    },
    Countdown {
        until: Moment,
    },
    Live {
        since: Moment,
    },
    Over {
        since: Moment,
        lasted: u32,
    },
    Closed,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting { .. } => "waiting",
            Self::Countdown { .. } => "countdown",
            Self::Live { .. } => "live",
            Self::Over { .. } => "over",
            Self::Closed => "closed",
        }
    }

    /// Whole seconds of play in this round.
    pub fn elapsed(self, now: Moment) -> u32 {
        match self {
            Self::Live { since } => now.since(since).as_secs() as u32,
            Self::Over { lasted, .. } => lasted,
            _ => 0,
        }
    }

    pub(super) fn ended(self, now: Moment) -> Self {
        Self::Over { since: now, lasted: self.elapsed(now) }
    }

    pub(super) fn next(self, seats: &[Seat], config: &Config, now: Moment) -> Self {
        let limit = config.time_limit_seconds;
        match self {
            _ if seats.iter().all(Seat::is_bot) => Self::Closed,
            Self::Waiting { since } => {
                let anyone = seats.iter().any(|seat| seat.has_loaded() && !seat.is_bot());
                let since = anyone.then(|| since.unwrap_or(now));
                if since.is_some_and(|since| all_ready(seats, since, config, now)) {
                    Self::Countdown { until: now + config.countdown_seconds }
                } else {
                    Self::Waiting { since }
                }
            }
            Self::Countdown { .. } if seats.len() < 2 => Self::Waiting { since: None },
            Self::Countdown { until } if now >= until => Self::Live { since: now },
            Self::Live { since } if !limit.0.is_zero() && now >= since + limit => self.ended(now),
            Self::Over { since, .. } if now >= since + config.intermission_seconds => {
                Self::Waiting { since: None }
            }
            unchanged => unchanged,
        }
    }
}

/// A seat that will be released holds the match up until then. One that never will is waited for
/// like a slow loader, unless that would leave a player with nobody to meet.
fn all_ready(seats: &[Seat], waiting_since: Moment, config: &Config, now: Moment) -> bool {
    let timed_out = |since: Moment| now >= since + config.wait_seconds;
    let present = seats.iter().filter(|seat| seat.is_bot() || seat.peer().is_some()).count();
    let is_ready = |seat: &Seat| match &seat.control {
        Control::Placeholder { until } => until.is_none() && timed_out(waiting_since),
        Control::Arriving { since, .. } => timed_out(*since),
        Control::Player(player) => player.has_loaded || timed_out(player.since),
        Control::Bot(_) => true,
    };
    present >= 2 && seats.iter().all(is_ready)
}
