//! What the host can still look up after it has happened: chat lines, and who has left.

use std::collections::VecDeque;
use std::net::IpAddr;

use serde::Serialize;

use crate::matches::MatchId;
use crate::settings::config::AvatarId;

const CHAT_LINES_KEPT: usize = 100;
const DEPARTURES_KEPT: usize = 100;

/// A chat line, as the status keeps it.
#[derive(Clone, Debug, Serialize)]
pub struct ChatRecord {
    #[serde(rename = "match")]
    pub in_match: MatchId,
    /// Of the server's uptime.
    pub seconds: u64,
    pub speaker: Option<String>,
    pub is_from_rules: bool,
    pub text: String,
    pub team: bool,
    /// The copies of one announcement to all matches share this number.
    pub broadcast: Option<u64>,
}

/// A player whose connection has ended.
#[derive(Clone, Debug, Serialize)]
pub struct Departure {
    pub name: String,
    pub address: IpAddr,
    pub avatar_id: Option<AvatarId>,
    /// Of the server's uptime.
    pub seconds: u64,
}

/// Both lists have the oldest first.
#[derive(Debug, Default)]
pub(super) struct History {
    pub chat: VecDeque<ChatRecord>,
    pub departures: VecDeque<Departure>,
}

impl History {
    /// A spare copy of an announcement makes room before any line is lost.
    pub fn note_line(&mut self, line: ChatRecord) {
        if self.chat.len() == CHAT_LINES_KEPT {
            let is_spare = |&position: &usize| {
                let broadcast = self.chat[position].broadcast;
                broadcast.is_some() && broadcast == self.chat[position - 1].broadcast
            };
            self.chat.remove((1..CHAT_LINES_KEPT).find(is_spare).unwrap_or(0));
        }
        self.chat.push_back(line);
    }

    /// Someone who comes and goes is listed once, and so cannot push the others out.
    pub fn note_departure(&mut self, new: Departure) {
        self.departures.retain(|old| old.name != new.name || old.address != new.address);
        if self.departures.len() == DEPARTURES_KEPT {
            self.departures.pop_front();
        }
        self.departures.push_back(new);
    }
}
