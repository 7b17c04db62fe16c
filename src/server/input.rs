//! All that enters a server besides datagrams and the time. Recordings hold these, so replays repeat them.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::{AdminCommand, SeatPlan};
use crate::base::{Moment, NameKey};
use crate::matches::MatchId;
use crate::settings::config::SeatId;
use crate::sim::CharacterAnswer;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    /// From the host or the lobby.
    Command(AdminCommand),
    /// The store's answer to a question about a character.
    Character {
        in_match: MatchId,
        seat: SeatId,
        answer: CharacterAnswer,
    },
    /// The seats of a match that has moved to the next map, or of one from before a restart.
    CarryOver(SeatPlan),
    /// The process was held up. Game time stands still until this moment.
    SkipTo(Moment),
    /// A recording has no list of bans, mutes or members, as those name people of other matches.
    /// It has these three where one of them has acted.
    MetBan {
        address: IpAddr,
    },
    MetMute {
        address: IpAddr,
        name: String,
    },
    MetMembersName(NameKey),
}

impl Input {
    pub fn command(&self) -> Option<&AdminCommand> {
        if let Self::Command(command) = self { Some(command) } else { None }
    }
}
