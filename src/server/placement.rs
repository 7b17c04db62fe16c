//! Who is to be seated, and where.

use serde::{Deserialize, Serialize};

use crate::base::text::{names, same};
use crate::matches::{Arena, Guest, MatchId, Private};
use crate::ue3::schema::Description;

/// Where someone wants to play. Whatever is left out, the matchmaker chooses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Placement {
    pub in_match: Option<MatchId>,
    pub map: Option<String>,
    pub mode: Option<String>,
    /// Tells entries of the rotation apart that have the same map and mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seats: Option<usize>,
}

impl Placement {
    pub fn on(arena: &Arena) -> Self {
        let (map, mode) = (Some(arena.map.clone()), Some(arena.mode.path.clone()));
        Self { in_match: None, map, mode, seats: Some(arena.seats) }
    }

    pub(super) fn allows(&self, arena: &Arena) -> bool {
        self.map.as_ref().is_none_or(|map| same(Description::map_name(map), &arena.map))
            && self.mode.as_ref().is_none_or(|mode| names(&arena.mode.path, mode))
            && self.seats.is_none_or(|seats| seats == arena.seats)
    }
}

/// People who get seats in one match, all or none. The store and recordings hold it with these keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeatPlan {
    pub guests: Vec<Guest>,
    pub placement: Placement,
    /// If set, a match is opened for them alone.
    pub private: Option<Private>,
}
