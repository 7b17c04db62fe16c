//! Which players see an actor.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::settings::config::{SeatId, TeamId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    #[default]
    Everyone,
    Owner,
    /// Each player, once that player has loaded.
    Loaded,
    Team(TeamId),
    Seats(BTreeSet<SeatId>),
}

/// What visibility depends on, of one player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    pub seat: SeatId,
    pub team: TeamId,
    pub has_loaded: bool,
    pub map: MapState,
}

/// Whether the map is in a client's package map, without which no placed actor resolves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapState {
    Absent,
    /// USES is out, and HAVE has not come.
    Announced,
    Resolved,
}

impl Visibility {
    pub(super) fn includes(&self, viewer: &Viewer, is_owner: bool) -> bool {
        match self {
            Self::Everyone => true,
            Self::Owner => is_owner,
            Self::Loaded => viewer.has_loaded,
            Self::Team(team) => *team == viewer.team,
            Self::Seats(seats) => seats.contains(&viewer.seat),
        }
    }
}
