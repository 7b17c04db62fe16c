//! Leaderboards, and one member's figures. `docs/lobby-api.md` explains each key.

use rusqlite::Row;
use serde::Serialize;

use super::database::{Store, StoreResult};
use super::error::Refusal;
use super::ratings::read_rating;
use crate::lobby::MemberId;

const LEADERS: u32 = 50;

/// Of two who are level, the earlier member comes first.
#[derive(Debug, Serialize)]
pub struct Leaderboard {
    pub top: Vec<Ranking>,
    pub own: Option<Ranking>,
}

#[derive(Debug, Serialize)]
pub struct Ranking {
    /// `None` before a first result.
    pub rank: Option<i64>,
    pub name: String,
    pub played: i64,
    pub won: i64,
    pub kills: i64,
    pub deaths: i64,
    /// In points, on the board of one mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<i64>,
}

#[derive(Debug, Serialize)]
pub struct Career {
    #[serde(flatten)]
    overall: Ranking,
    joined: i64,
    ratings: Vec<ModeRanking>,
}

#[derive(Debug, Serialize)]
struct ModeRanking {
    mode: String,
    #[serde(flatten)]
    ranking: Ranking,
}

impl Ranking {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        let [played, won, kills, deaths] = [2, 3, 4, 5].map(|column| row.get(column));
        Ok(Self {
            rank: row.get(0)?,
            name: row.get(1)?,
            played: played?,
            won: won?,
            kills: kills?,
            deaths: deaths?,
            rating: None,
        })
    }

    fn read_rated(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self { rating: Some(read_rating(row)?.points()), ..Self::read(row)? })
    }
}

fn numbered(top: Vec<Ranking>) -> Vec<Ranking> {
    (1..).zip(top).map(|(rank, ranking)| Ranking { rank: Some(rank), ..ranking }).collect()
}

impl Store {
    /// Its figures count every result, but its order goes by rated wins, and then by points gained.
    pub fn leaderboard(&self, own: MemberId) -> StoreResult<Leaderboard> {
        let sql = "SELECT NULL, name, played, won, kills, deaths FROM members
            WHERE played > 0 AND is_deleted = 0 ORDER BY rated_won DESC, points_gained DESC, id LIMIT ?";
        let top = numbered(self.all(sql, [LEADERS], Ranking::read)?);
        Ok(Leaderboard { top, own: self.overall_ranking(own)? })
    }

    /// By rating. Its figures count the mode's rated results alone.
    pub fn mode_leaderboard(&self, mode: &str, own: MemberId) -> StoreResult<Leaderboard> {
        let sql = "SELECT NULL, name, rated.played, rated.won, rated.kills, rated.deaths, skill, uncertainty
            FROM ratings AS rated JOIN members ON id = member
            WHERE mode = ? AND is_listed = 1 ORDER BY skill DESC, member LIMIT ?";
        let top = numbered(self.all(sql, (mode, LEADERS), Ranking::read_rated)?);
        Ok(Leaderboard { top, own: self.mode_ranking(mode, own)? })
    }

    pub fn career(&self, member: MemberId) -> StoreResult<Career> {
        let overall = self.overall_ranking(member)?.ok_or(Refusal::NotFound("member"))?;
        let joined = self.count("SELECT joined FROM members WHERE id = ?", [member.0])?;
        let mut ratings = Vec::new();
        for mode in self.profile(member)?.ratings.into_keys() {
            let ranking = self.mode_ranking(&mode, member)?;
            ratings.extend(ranking.map(|ranking| ModeRanking { mode, ranking }));
        }
        Ok(Career { overall, joined, ratings })
    }

    fn overall_ranking(&self, member: MemberId) -> StoreResult<Option<Ranking>> {
        let sql = "SELECT CASE WHEN played > 0 THEN (
                SELECT count(*) FROM members WHERE played > 0 AND is_deleted = 0
                AND rated_won >= own.rated_won
                AND (rated_won, points_gained, -id) >= (own.rated_won, own.points_gained, -own.id)
            ) END, name, played, won, kills, deaths FROM members AS own WHERE id = ?";
        self.one(sql, [member.0], Ranking::read)
    }

    fn mode_ranking(&self, mode: &str, member: MemberId) -> StoreResult<Option<Ranking>> {
        let sql = "SELECT (
                SELECT count(*) FROM ratings WHERE mode = own.mode AND is_listed = 1
                AND skill >= own.skill AND (skill > own.skill OR member <= own.member)
            ), name, own.played, own.won, own.kills, own.deaths, skill, uncertainty
            FROM ratings AS own JOIN members ON id = member WHERE member = ? AND mode = ?";
        self.one(sql, (member.0, mode), Ranking::read_rated)
    }
}
