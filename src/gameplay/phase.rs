//! The phases of a match, as one state machine.

use super::Attendance;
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

    pub fn ended(self, now: Moment) -> Self {
        Self::Over { since: now, lasted: self.elapsed(now) }
    }

    /// When it ends by the clock, if it does.
    pub fn deadline(self, config: &Config) -> Option<Moment> {
        let limit = config.time_limit_seconds;
        match self {
            Self::Countdown { until } => Some(until),
            Self::Live { since } if !limit.0.is_zero() => Some(since + limit),
            Self::Over { since, .. } => Some(since + config.intermission_seconds),
            _ => None,
        }
    }

    /// `attendance` is asked only before play, where it matters.
    pub fn next(
        self,
        attendance: impl FnOnce() -> Attendance,
        config: &Config,
        now: Moment,
    ) -> Self {
        let is_due = self.deadline(config).is_some_and(|deadline| now >= deadline);
        match self {
            Self::Waiting { since } => {
                let attendance = attendance();
                match attendance.has_loaded_person.then(|| since.unwrap_or(now)) {
                    Some(since) if is_ready(attendance, since, config, now) => {
                        Self::Countdown { until: now + config.countdown_seconds }
                    }
                    since => Self::Waiting { since },
                }
            }
            Self::Countdown { .. } => match attendance() {
                Attendance { has_opponents: true, has_loaded_person: true, .. } if is_due => {
                    Self::Live { since: now }
                }
                Attendance { has_opponents: true, has_loaded_person: true, .. } => self,
                _ => Self::Waiting { since: None },
            },
            Self::Live { .. } if is_due => self.ended(now),
            Self::Over { .. } if is_due => Self::Waiting { since: None },
            _ => self,
        }
    }
}

/// A reservation that will be released holds the match up until then. One that never will is
/// waited for like a slow loader.
fn is_ready(attendance: Attendance, waiting_since: Moment, config: &Config, now: Moment) -> bool {
    let has_timed_out = |since: Moment| now >= since + config.wait_seconds;
    attendance.has_opponents
        && !attendance.awaits_reservation
        && (!attendance.awaits_permanent_reservation || has_timed_out(waiting_since))
        && attendance.loading_since.is_none_or(has_timed_out)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::gameplay::Presence::*;
    use crate::gameplay::{Attendee, Presence};
    use crate::settings::config::TeamId;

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
        let waiting = Phase::Waiting { since: Some(Moment::START) };
        for (third, at_once, after_the_wait) in [
            (Away, "countdown", "countdown"),
            (Loading { since: Moment::START }, "waiting", "countdown"),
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
