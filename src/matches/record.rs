//! What is kept of a fight that has ended. `docs/lobby-api.md` explains each key.

use serde::Serialize;

use crate::settings::config::{AvatarId, GroupId, Reservation};
use crate::sim::{Side, Standing};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MatchRecord<Player = PlayerRecord> {
    pub map: String,
    pub mode: String,
    pub seconds: u32,
    pub winner: Option<Side>,
    pub reason: String,
    /// It is the first fight of a match that the queue made, and it began with a person in every seat.
    pub is_rated: bool,
    pub players: Vec<Player>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlayerRecord {
    #[serde(skip)]
    pub avatar: Option<AvatarId>,
    /// Those who came as one party share it.
    #[serde(skip)]
    pub group: Option<GroupId>,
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
    pub(super) fn of(standing: Standing, reservation: Option<&Reservation>) -> Self {
        let Standing { name, side, is_bot, has_won, has_left, score, kills, deaths, .. } = standing;
        let avatar = reservation.and_then(|reservation| reservation.avatar_id);
        let group = reservation.and_then(|reservation| reservation.group);
        Self { avatar, group, name, side, is_bot, has_won, has_left, score, kills, deaths }
    }
}
