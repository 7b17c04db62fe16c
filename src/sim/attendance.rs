//! Who is in a match, as far as phases and teams care.

use crate::base::Moment;
use crate::settings::config::{GroupId, TeamId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    /// A reservation that nobody has claimed yet. A permanent one is never released.
    Expected {
        is_permanent: bool,
    },
    Loading {
        since: Moment,
        is_walk_in: bool,
    },
    Loaded,
    /// The player has left or fallen silent, and may come back.
    Away,
    Bot,
}

impl Presence {
    pub fn is_present(self) -> bool {
        matches!(self, Self::Loading { .. } | Self::Loaded | Self::Bot)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Attendee {
    pub presence: Presence,
    pub team: TeamId,
    /// Its reservation names the team.
    pub is_team_fixed: bool,
    pub group: Option<GroupId>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Attendance {
    pub has_loaded_person: bool,
    /// Two are present who are on different teams, or any two where there is just one team.
    pub has_opponents: bool,
    pub awaits_reservation: bool,
    pub awaits_permanent_reservation: bool,
    /// When the last of those with a reservation arrived who are still loading.
    pub reserved_loading_since: Option<Moment>,
    pub walk_in_loading_since: Option<Moment>,
}

impl Attendance {
    pub fn of(attendees: impl IntoIterator<Item = Attendee>, teams: u8) -> Self {
        let mut all = Self::default();
        let mut first_team = None;
        for Attendee { presence, team, .. } in attendees {
            match presence {
                Presence::Expected { is_permanent: true } => {
                    all.awaits_permanent_reservation = true
                }
                Presence::Expected { is_permanent: false } => all.awaits_reservation = true,
                Presence::Loading { since, is_walk_in: true } => {
                    all.walk_in_loading_since = all.walk_in_loading_since.max(Some(since));
                }
                Presence::Loading { since, is_walk_in: false } => {
                    all.reserved_loading_since = all.reserved_loading_since.max(Some(since));
                }
                Presence::Loaded => all.has_loaded_person = true,
                Presence::Away | Presence::Bot => {}
            }
            if presence.is_present() {
                all.has_opponents |= first_team.is_some_and(|first| first != team || teams == 1);
                first_team.get_or_insert(team);
            }
        }
        all
    }
}
