//! What a match tells whoever runs the server.

use std::fmt;
use std::net::SocketAddr;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::ArenaId;
use crate::connection::Who;
use crate::gameplay::Phase;
use crate::settings::config::{SeatId, TeamId};
use crate::ue3::schema::Literal;
use crate::world::{ActorNumber, ValueError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MatchId(pub u32);

impl fmt::Display for MatchId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum MatchEvent {
    Opened(ArenaId),
    Phase(Phase),
    /// Its actors are sent afresh, by the settings that were loaded last.
    Rebound,
    /// The match has taken the connection over.
    Seated {
        peer: SocketAddr,
    },
    Joined {
        who: Who,
    },
    /// A seat that nobody was in has been given up.
    Released {
        name: String,
    },
    TeamChanged {
        name: String,
        team: TeamId,
    },
    /// An announcement has no speaker.
    Chat {
        speaker: Option<String>,
        text: String,
        team: bool,
    },
    ClientCall(Box<ClientCall>),
    /// One of the profile's `other_actors` fields does not suit a class that was spawned.
    FieldLeftOut {
        class: String,
        reason: String,
    },
    /// One of the profile's calls was not sent.
    CallDropped {
        function: String,
        error: ValueError,
    },
}

/// A call that a player has made, as the admin API shows it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClientCall {
    #[serde(rename = "match")]
    pub in_match: MatchId,
    /// Of the server's uptime.
    pub seconds: f64,
    pub seat: SeatId,
    pub name: String,
    pub actor: ActorNumber,
    pub class: String,
    pub function: String,
    pub arguments: IndexMap<String, Literal>,
    #[serde(skip)]
    pub is_move: bool,
}
