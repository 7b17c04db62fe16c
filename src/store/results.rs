//! Results, and the leaderboard that is summed from them. `docs/lobby-api.md` explains each key.

use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::database::{Store, StoreResult};
use crate::lobby::MemberId;
use crate::matches::{MatchRecord, PlayerRecord};
use crate::sim::Side;

const RESULTS_A_PAGE: u32 = 20;
const LEADERS: u32 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ResultId(pub i64);

#[derive(Debug, Serialize)]
pub struct StoredResult {
    pub id: ResultId,
    pub ended: i64,
    #[serde(flatten)]
    pub record: MatchRecord,
}

#[derive(Debug, Serialize)]
pub struct Leaderboard {
    top: Vec<Ranking>,
    own: Option<Ranking>,
}

#[derive(Debug, Serialize)]
struct Ranking {
    /// `None` before a first result.
    rank: Option<i64>,
    name: String,
    played: i64,
    won: i64,
    kills: i64,
    deaths: i64,
}

impl Store {
    /// `ended` is in seconds since 1970.
    pub fn add_result(&self, record: &MatchRecord, ended: i64) -> StoreResult {
        self.transaction(|| {
            let MatchRecord { map, mode, seconds, winner, reason, players } = record;
            let insert =
                "INSERT INTO results (ended, map, mode, seconds, winner, reason) VALUES (?, ?, ?, ?, ?, ?)";
            let winner = winner.map(|side| side.0);
            let id = self.insert(insert, (ended, map, mode, seconds, winner, reason))?;
            (0..)
                .zip(players)
                .try_for_each(|(position, player)| self.add_player(id, position, player))
        })
    }

    fn add_player(&self, result: i64, position: i64, player: &PlayerRecord) -> StoreResult {
        let PlayerRecord { avatar, name, side, is_bot, has_won, has_left, score, kills, deaths } =
            player;
        let count = "UPDATE members SET played = played + 1, won = won + ?, kills = kills + ?, deaths = deaths + ?
            WHERE id = (SELECT member FROM characters WHERE avatar = ?) RETURNING id";
        let member: Option<i64> =
            self.one(count, (has_won, kills, deaths, avatar.map(|it| it.0)), |row| row.get(0))?;
        let values = params![
            result, position, member, name, side.0, is_bot, has_won, has_left, score, kills, deaths
        ];
        self.run("INSERT INTO result_players VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
            .map(drop)
    }

    /// One page, the newest first.
    pub fn results(
        &self,
        of: Option<MemberId>,
        before: Option<ResultId>,
    ) -> StoreResult<Vec<StoredResult>> {
        let (before, id) = (before.map_or(i64::MAX, |it| it.0), |row: &Row| row.get(0));
        let ids: Vec<i64> = match of {
            None => self.all(
                "SELECT id FROM results WHERE id < ? ORDER BY id DESC LIMIT ?",
                (before, RESULTS_A_PAGE),
                id,
            )?,
            Some(member) => {
                let sql = "SELECT DISTINCT result FROM result_players WHERE member = ? AND result < ? ORDER BY result DESC LIMIT ?";
                self.all(sql, (member.0, before, RESULTS_A_PAGE), id)?
            }
        };
        ids.into_iter().filter_map(|id| self.result(id).transpose()).collect()
    }

    fn result(&self, id: i64) -> StoreResult<Option<StoredResult>> {
        let sql = "SELECT name, side, is_bot, has_won, has_left, score, kills, deaths FROM result_players WHERE result = ? ORDER BY position";
        let players = self.all(sql, [id], |row| {
            let (name, side, is_bot, has_won, has_left, score, kills, deaths) = row.try_into()?;
            Ok(PlayerRecord {
                avatar: None,
                name,
                side: Side(side),
                is_bot,
                has_won,
                has_left,
                score,
                kills,
                deaths,
            })
        })?;
        self.one(
            "SELECT ended, map, mode, seconds, winner, reason FROM results WHERE id = ?",
            [id],
            |row| {
                let (ended, map, mode, seconds, winner, reason): (_, _, _, _, Option<i32>, _) =
                    row.try_into()?;
                let record =
                    MatchRecord { map, mode, seconds, winner: winner.map(Side), reason, players };
                Ok(StoredResult { id: ResultId(id), ended, record })
            },
        )
    }

    /// Of two who are level, the earlier member comes first.
    pub fn leaderboard(&self, own: MemberId) -> StoreResult<Leaderboard> {
        let read = |row: &Row| {
            let (rank, name, played, won, kills, deaths) = row.try_into()?;
            Ok(Ranking { rank, name, played, won, kills, deaths })
        };
        let top = "SELECT NULL, name, played, won, kills, deaths FROM members WHERE played > 0 ORDER BY won DESC, kills DESC, id LIMIT ?";
        let top = (1..)
            .zip(self.all(top, [LEADERS], read)?)
            .map(|(rank, it)| Ranking { rank: Some(rank), ..it });
        let mine = "SELECT CASE WHEN played > 0 THEN (
                SELECT count(*) FROM members WHERE played > 0 AND (won, kills, -id) >= (own.won, own.kills, -own.id)
            ) END, name, played, won, kills, deaths FROM members AS own WHERE id = ?";
        Ok(Leaderboard { top: top.collect(), own: self.one(mine, [own.0], read)? })
    }
}
