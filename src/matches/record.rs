//! What is kept of a fight that has ended. `docs/lobby-api.md` explains each key.

use serde::Serialize;

use crate::gameplay::fight::Side;
use crate::settings::config::AvatarId;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MatchRecord {
    pub map: String,
    pub mode: String,
    pub seconds: u32,
    pub winner: Option<Side>,
    pub reason: String,
    pub players: Vec<PlayerRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlayerRecord {
    #[serde(skip)]
    pub avatar: Option<AvatarId>,
    pub name: String,
    pub side: Side,
    pub is_bot: bool,
    pub has_won: bool,
    pub has_left: bool,
    pub score: i32,
    pub kills: u32,
    pub deaths: u32,
}
