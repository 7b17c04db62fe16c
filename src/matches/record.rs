//! What is kept of a fight that has ended. `docs/lobby-api.md` explains each key.

use serde::Serialize;

use crate::settings::config::AvatarId;
use crate::sim::{Side, Standing};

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

impl PlayerRecord {
    pub(super) fn of(standing: &Standing, avatar: Option<AvatarId>) -> Self {
        let Standing { ref name, side, is_bot, has_won, has_left, score, kills, deaths, .. } =
            *standing;
        Self { avatar, name: name.clone(), side, is_bot, has_won, has_left, score, kills, deaths }
    }
}
