//! Results: writing one, and reading pages of them. `docs/lobby-api.md` explains each key.

use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::accounts::FORMER_MEMBER;
use super::database::{Store, StoreResult};
use super::ratings::{PLAYER_COLUMNS, Participant, rate_result, read_player};
use crate::lobby::MemberId;
use crate::matches::{MatchRecord, PlayerRecord};
use crate::sim::Side;

const RESULTS_PER_PAGE: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ResultId(pub i64);

#[derive(Debug, Serialize)]
pub struct StoredResult {
    pub id: ResultId,
    pub ended: i64,
    #[serde(flatten)]
    pub record: MatchRecord<StoredPlayer>,
}

#[derive(Debug, Serialize)]
pub struct StoredPlayer {
    #[serde(flatten)]
    pub player: PlayerRecord,
    /// The present name of the member whose character it was.
    pub member: Option<String>,
    pub rating_change: Option<i64>,
}

/// Which page of results is wanted.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResultFilter {
    pub member: Option<MemberId>,
    pub before: Option<ResultId>,
    /// With this, the page begins at the oldest that follows.
    pub after: Option<ResultId>,
}

impl Store {
    /// `ended` is in seconds since 1970.
    pub fn add_result(&self, record: &MatchRecord, ended: i64) -> StoreResult {
        let MatchRecord { map, mode, seconds, winner, reason, is_rated, players } = record;
        self.transaction(|| {
            let insert =
                "INSERT INTO results (ended, map, mode, seconds, winner, reason) VALUES (?, ?, ?, ?, ?, ?)";
            let winner = winner.map(|side| side.0);
            let id = self.insert(insert, (ended, map, mode, seconds, winner, reason))?;
            let mut participants = Vec::new();
            for (position, player) in (0..).zip(players) {
                let member = self.add_player(id, position, player)?;
                participants.push(Participant { position, member, player: player.clone() });
            }
            if *is_rated {
                rate_result(self.connection(), id, mode, &participants)?;
            }
            Ok(())
        })
    }

    /// Returns the member whose character it is, or was.
    fn add_player(
        &self,
        result: i64,
        position: i64,
        player: &PlayerRecord,
    ) -> StoreResult<Option<MemberId>> {
        let PlayerRecord {
            avatar,
            name,
            side,
            is_bot,
            has_won,
            has_left,
            score,
            kills,
            deaths,
            ..
        } = player;
        let count = "UPDATE members SET played = played + 1, won = won + ?1, kills = kills + ?2, deaths = deaths + ?3
            WHERE id = coalesce(
                (SELECT member FROM characters WHERE avatar = ?4),
                (SELECT member FROM former_characters WHERE avatar = ?4)
            ) RETURNING id, is_deleted";
        let counted = (has_won, kills, deaths, avatar.map(|avatar| avatar.0));
        let owner: Option<(i64, bool)> = self.one(count, counted, |row| row.try_into())?;
        let member = owner.map(|(id, _)| id);
        let name =
            if owner.is_some_and(|(_, is_deleted)| is_deleted) { FORMER_MEMBER } else { name };
        let values = params![
            result, position, member, name, side.0, is_bot, has_won, has_left, score, kills, deaths
        ];
        self.run(
            "INSERT INTO result_players VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            values,
        )?;
        Ok(member.map(MemberId))
    }

    /// One page. The newest comes first, unless the filter has `after`.
    pub fn results(&self, filter: ResultFilter) -> StoreResult<Vec<StoredResult>> {
        let order = if filter.after.is_some() { "ASC" } else { "DESC" };
        let source = match filter.member {
            Some(_) => "SELECT DISTINCT result AS id FROM result_players WHERE member = ?4 AND",
            None => "SELECT id FROM results WHERE ?4 IS NULL AND",
        };
        let sql = format!("{source} id > ?1 AND id < ?2 ORDER BY id {order} LIMIT ?3");
        let after = filter.after.map_or(0, |id| id.0);
        let before = filter.before.map_or(i64::MAX, |id| id.0);
        let values = (after, before, RESULTS_PER_PAGE, filter.member.map(|member| member.0));
        let ids: Vec<i64> = self.all(&sql, values, |row| row.get(0))?;
        ids.into_iter().filter_map(|id| self.result(id).transpose()).collect()
    }

    fn result(&self, id: i64) -> StoreResult<Option<StoredResult>> {
        let sql = format!(
            "SELECT {PLAYER_COLUMNS}, nullif(members.name, ''), rating_change FROM result_players AS player
            LEFT JOIN members ON members.id = member WHERE result = ? ORDER BY position"
        );
        let players = self.all(&sql, [id], |row| {
            Ok(StoredPlayer {
                player: read_player(row)?,
                member: row.get(8)?,
                rating_change: row.get(9)?,
            })
        })?;
        let read = |row: &Row| {
            let (ended, map, mode, seconds, winner, reason, is_rated) = row.try_into()?;
            let winner = Option::map(winner, Side);
            let record = MatchRecord { map, mode, seconds, winner, reason, is_rated, players };
            Ok(StoredResult { id: ResultId(id), ended, record })
        };
        let sql =
            "SELECT ended, map, mode, seconds, winner, reason, is_rated FROM results WHERE id = ?";
        self.one(sql, [id], read)
    }
}
