//! What the server tells whoever runs it.

use std::net::{IpAddr, SocketAddr};

use serde::Serialize;

use super::{Input, SeatPlan};
use crate::base::{AddressRange, Moment, NameKey};
use crate::connection::{ConnectionEvent, RestrictionKind};
use crate::matches::{MatchEvent, MatchId};
use crate::rules::ScriptError;

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Connection(ConnectionEvent),
    Match {
        id: MatchId,
        event: MatchEvent,
    },
    /// An address keeps sending bunches, but has no connection.
    Stray {
        peer: SocketAddr,
    },
    RestrictionsChanged,
    Expired {
        kind: RestrictionKind,
        address: AddressRange,
    },
    /// A ban is about to take a seat away.
    SeatBanned {
        in_match: MatchId,
        address: IpAddr,
    },
    /// What would seat those of a match again who have a key. `None` once there is nobody.
    ReservationsChanged {
        in_match: MatchId,
        plan: Option<Box<SeatPlan>>,
    },
    /// A walk-in has asked for a member's name.
    NameRefused {
        at: Moment,
        name: NameKey,
    },
    /// An input has been taken, by one match or by the whole server.
    Input {
        at: Moment,
        input: Box<Input>,
        in_match: Option<MatchId>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct ScriptErrorRecord {
    /// The first in which it came up.
    #[serde(rename = "match")]
    pub in_match: MatchId,
    #[serde(flatten)]
    pub error: ScriptError,
}
