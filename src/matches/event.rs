//! What a match tells whoever runs the server.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{ArenaId, MatchRecord};
use crate::base::text::list;
use crate::connection::Who;
use crate::geometry::TouchedSolids;
use crate::mirror::Notice;
use crate::rules::{GamePart, ScriptError};
use crate::settings::config::{AvatarId, SeatId, TeamId};
use crate::sim::character::{Character, Revision};
use crate::sim::{Outcome, Phase, Side};
use crate::ue3::schema::Literal;
use crate::world::ActorNumber;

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
    /// A player's line has been dropped.
    Muted {
        address: IpAddr,
        name: String,
    },
    /// A line from the host or from a script has no speaker.
    Chat {
        speaker: Option<String>,
        is_from_rules: bool,
        text: String,
        team: bool,
    },
    ClientCall(Box<ClientCall>),
    Result(FightResult),
    /// These three are for the store. It answers the first two by `Input::Character`.
    LoadCharacter {
        seat: SeatId,
        avatar: AvatarId,
        if_new: Box<Character>,
    },
    SaveCharacter {
        seat: SeatId,
        avatar: AvatarId,
        expected: Revision,
        character: Box<Character>,
    },
    Finished(Box<MatchRecord>),
    ScriptError(ScriptError),
    ScriptPrint(String),
    /// No Luau state could be made, so the match has no rules.
    RulesFailed(String),
    /// For the first time in this match.
    GamePartUsed(GamePart),
    /// These have stopped one of its rays for the first time, so a recording must hold them.
    SolidsTouched(TouchedSolids),
    Notice(Notice),
    /// A panic has ended the match. The text is the panic's.
    Failed(String),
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

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FightResult {
    /// `None` for a draw.
    pub side: Option<Side>,
    pub winners: Vec<String>,
    pub reason: String,
}

impl FightResult {
    pub(super) fn of(outcome: &Outcome) -> Self {
        let winners = outcome.winners().map(|winner| winner.name.clone()).collect();
        Self { side: outcome.side, winners, reason: outcome.reason.clone() }
    }
}

impl fmt::Display for FightResult {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.side {
            None => out.write_str("a draw")?,
            Some(Side::MONSTERS) => out.write_str("a win for the monsters")?,
            Some(_) => write!(out, "a win for {}", list(&self.winners))?,
        }
        if self.reason.is_empty() { Ok(()) } else { write!(out, ": {}", self.reason) }
    }
}
