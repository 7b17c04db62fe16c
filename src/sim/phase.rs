//! The phases of a match, as one state machine.

use super::Attendance;
use crate::base::{Moment, Seconds};
use crate::settings::config::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Players can already walk.
    Waiting {
        /// When the first of them had loaded.
        since: Option<Moment>,
        /// Since then only latecomers have kept the countdown from beginning.
        held_since: Option<Moment>,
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

impl Default for Phase {
    fn default() -> Self {
        Self::Waiting { since: None, held_since: None }
    }
}

impl Phase {
    #[inline]
    pub fn is_live(self) -> bool {
        matches!(self, Self::Live { .. })
    }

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

    pub fn ended(self, now: Moment) -> Self {
        Self::Over { since: now, lasted: self.elapsed(now) }
    }

    /// When it ends by the clock, if it does.
    pub(super) fn deadline(self, config: &Config, limit: Seconds) -> Option<Moment> {
        match self {
            Self::Countdown { until } => Some(until),
            Self::Live { since } if !limit.0.is_zero() => Some(since + limit),
            Self::Over { since, .. } => Some(since + config.intermission_seconds),
            _ => None,
        }
    }

    /// `attendance` is asked only before play, where it matters. A live match is for its play to end.
    pub fn next(
        self,
        attendance: impl FnOnce() -> Attendance,
        config: &Config,
        now: Moment,
    ) -> Self {
        let is_due =
            self.deadline(config, Seconds::default()).is_some_and(|deadline| now >= deadline);
        match self {
            Self::Waiting { since, held_since } => {
                let attendance = attendance();
                let since = attendance.has_loaded_person.then(|| since.unwrap_or(now));
                let could_begin = attendance.has_loaded_person && attendance.has_opponents;
                let held_since = could_begin.then(|| held_since.unwrap_or(now));
                match since.zip(held_since) {
                    Some((since, held)) if is_ready(attendance, since, held, config, now) => {
                        Self::Countdown { until: now + config.countdown_seconds }
                    }
                    _ => Self::Waiting { since, held_since },
                }
            }
            Self::Countdown { .. } => match attendance() {
                Attendance { has_opponents: true, has_loaded_person: true, .. } if is_due => {
                    Self::Live { since: now }
                }
                Attendance { has_opponents: true, has_loaded_person: true, .. } => self,
                _ => Self::default(),
            },
            Self::Over { .. } if is_due => Self::default(),
            _ => self,
        }
    }
}

/// Each latecomer is waited for, but however many come and go, the wait as a whole has an end.
fn is_ready(
    attendance: Attendance,
    since: Moment,
    held_since: Moment,
    config: &Config,
    now: Moment,
) -> bool {
    let has_had_time_to_load = |from: Moment| now >= from + config.wait_seconds;
    let claims_end = held_since + config.claim_seconds;
    let Attendance { reserved_loading_since, walk_in_loading_since, .. } = attendance;
    (!attendance.awaits_reservation || now >= claims_end)
        && (!attendance.awaits_permanent_reservation || has_had_time_to_load(since))
        && reserved_loading_since
            .is_none_or(|arrived| has_had_time_to_load(arrived.min(claims_end)))
        && walk_in_loading_since.is_none_or(|arrived| has_had_time_to_load(arrived.min(held_since)))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::settings::config::TeamId;
    use crate::sim::Presence::*;
    use crate::sim::{Attendee, Presence};

    fn after(phase: Phase, seconds: u64, seats: &[(Presence, u8)]) -> &'static str {
        let attendee = |&(presence, team)| Attendee {
            presence,
            team: TeamId(team),
            is_team_fixed: false,
            group: None,
        };
        let now = Moment::START + Duration::from_secs(seconds);
        phase.next(|| Attendance::of(seats.iter().map(attendee), 2), &Config::default(), now).name()
    }

    #[test]
    fn who_holds_the_countdown_up_and_for_how_long() {
        let waiting =
            Phase::Waiting { since: Some(Moment::START), held_since: Some(Moment::START) };
        for (third, at_once, after_the_wait) in [
            (Away, "countdown", "countdown"),
            (Loading { since: Moment::START, is_walk_in: false }, "waiting", "countdown"),
            (
                Loading { since: Moment::START + Duration::from_secs(89), is_walk_in: true },
                "waiting",
                "countdown",
            ),
            (Expected { is_permanent: true }, "waiting", "countdown"),
            (Expected { is_permanent: false }, "waiting", "waiting"),
        ] {
            let seats = [(Loaded, 0), (Bot, 1), (third, 1)];
            assert_eq!(
                [0, 90].map(|at| after(waiting, at, &seats)),
                [at_once, after_the_wait],
                "{third:?}"
            );
        }
    }

    #[test]
    fn nothing_goes_live_without_a_person_and_an_opponent() {
        let countdown = Phase::Countdown { until: Moment::START };
        assert_eq!(after(countdown, 0, &[(Loaded, 0), (Loaded, 1)]), "live");
        assert_eq!(after(countdown, 0, &[(Loaded, 0), (Away, 1)]), "waiting");
        assert_eq!(after(countdown, 0, &[(Loaded, 0), (Loaded, 0)]), "waiting");
        assert_eq!(after(countdown, 0, &[(Away, 0), (Bot, 0), (Bot, 1)]), "waiting");
    }
}
