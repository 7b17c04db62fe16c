//! What the host can tell a running server.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::{Placement, SeatPlan};
use crate::base::{AddressRange, NameKey, Vec3};
use crate::connection::{Restriction, RestrictionKind};
use crate::matches::{MatchId, SeatRef};
use crate::mirror::{SpawnRequest, Target};
use crate::settings::config::{Reservation, SeatId, TeamId};
use crate::settings::{Changes, Sources};
use crate::ue3::schema::Literal;
use crate::world::{ActorNumber, Visibility};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AdminCommand {
    Reserve {
        party: Vec<Reservation>,
        placement: Placement,
        #[serde(rename = "standing")]
        is_permanent: bool,
    },
    /// For the lobby, and for a seat that is played from a page.
    Place(SeatPlan),
    /// Keeps walk-ins from these names, or lets them have them again.
    ProtectNames {
        names: Vec<NameKey>,
        is_on: bool,
    },
    AddBot {
        in_match: MatchId,
    },
    /// Frees a seat, whoever has it.
    Release {
        in_match: MatchId,
        seat: SeatId,
    },
    /// As `Release`, where the lobby gives a seat up.
    Withdraw {
        in_match: MatchId,
        seat: SeatId,
    },
    Kick {
        peer: SocketAddr,
    },
    Restrict(RestrictionKind, Restriction),
    /// Without a name, every ban of the address. An empty name means the one that has none.
    Unban {
        address: AddressRange,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
    },
    /// The name is as for `Unban`.
    Unmute {
        address: AddressRange,
        name: Option<String>,
    },
    /// Lifts the bans and mutes that end by this time, in seconds since 1970.
    Expire(i64),
    /// Lets the fights finish and begins no other, or takes that back.
    Drain {
        is_on: bool,
    },
    /// To one match, or to all.
    Announce {
        in_match: Option<MatchId>,
        text: String,
    },
    Start {
        in_match: MatchId,
    },
    End {
        in_match: MatchId,
    },
    Set {
        in_match: MatchId,
        target: Target,
        field: String,
        value: Literal,
    },
    Call {
        in_match: MatchId,
        target: Target,
        function: String,
        arguments: Vec<Literal>,
    },
    Spawn {
        in_match: MatchId,
        request: SpawnRequest,
    },
    Destroy {
        in_match: MatchId,
        target: Target,
    },
    Teleport {
        in_match: MatchId,
        target: Target,
        location: Vec3,
        yaw: Option<u16>,
    },
    Show {
        in_match: MatchId,
        target: Target,
        visible_to: Visibility,
    },
    /// Replaces the settings. `at_once` also sends players who walk their actors afresh.
    Reload {
        sources: Box<Sources>,
        at_once: bool,
    },
    Shutdown,
}

impl AdminCommand {
    pub(super) fn named_match(&self) -> Option<MatchId> {
        use AdminCommand::*;
        match *self {
            AddBot { in_match }
            | Release { in_match, .. }
            | Withdraw { in_match, .. }
            | Start { in_match }
            | End { in_match }
            | Set { in_match, .. }
            | Call { in_match, .. }
            | Spawn { in_match, .. }
            | Destroy { in_match, .. }
            | Teleport { in_match, .. }
            | Show { in_match, .. } => Some(in_match),
            Announce { in_match, .. } => in_match,
            Reserve { ref placement, .. } | Place(SeatPlan { ref placement, .. }) => {
                placement.in_match
            }
            ProtectNames { .. }
            | Kick { .. }
            | Restrict(..)
            | Unban { .. }
            | Unmute { .. }
            | Expire(_)
            | Drain { .. }
            | Reload { .. }
            | Shutdown => None,
        }
    }

    /// The properties that it sets, as they were written.
    pub fn fields(&self) -> Vec<&str> {
        match self {
            Self::Set { field, .. } => vec![field],
            Self::Spawn { request, .. } => request.properties.keys().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }

    /// The texts in it that may name a class.
    pub fn texts(&self) -> Vec<&str> {
        let (mut texts, literals): (_, Vec<_>) = match self {
            Self::Set { value, .. } => (Vec::new(), vec![value]),
            Self::Call { arguments, .. } => (Vec::new(), arguments.iter().collect()),
            Self::Spawn { request, .. } => {
                (Vec::from_iter(request.class.as_deref()), request.properties.values().collect())
            }
            _ => return Vec::new(),
        };
        literals
            .into_iter()
            .for_each(|literal| literal.for_each_text(&mut |text| texts.push(text)));
        texts
    }

    pub fn placed_actor(&self) -> Option<&str> {
        if let Self::Spawn { request, .. } = self { request.placed.as_deref() } else { None }
    }
}

/// What a command has made.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub seats: Vec<NewSeat>,
    pub actor: Option<ActorNumber>,
    pub reloaded: Option<Reloaded>,
    /// How many players an announcement goes to.
    pub listeners: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reloaded {
    #[serde(flatten)]
    pub changes: Changes,
    /// The matches that have sent their actors afresh.
    pub matches_changed: Vec<MatchId>,
    /// Those that will when they can.
    pub matches_waiting: Vec<MatchId>,
    /// Those that play on as they are, and take no newcomers.
    pub matches_retired: Vec<MatchId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NewSeat {
    pub seat_ref: SeatRef,
    pub name: String,
    pub team: TeamId,
}
