//! Reads ratings, and changes them by a result. The migration uses it too, so it takes a connection.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use crate::lobby::{Entrant, MemberId, Rating, rate};
use crate::matches::PlayerRecord;
use crate::sim::Side;

/// Of `result_players`, under the name `player`.
pub(super) const PLAYER_COLUMNS: &str =
    "player.name, side, is_bot, has_won, has_left, score, player.kills, player.deaths";

/// A row of `result_players`.
pub(super) struct Participant {
    pub position: i64,
    pub member: Option<MemberId>,
    pub player: PlayerRecord,
}

pub(super) fn read_rating(row: &Row) -> Result<Rating> {
    Ok(Rating { skill: row.get("skill")?, uncertainty: row.get("uncertainty")? })
}

pub(super) fn ratings_of(
    database: &Connection,
    member: MemberId,
) -> Result<BTreeMap<String, Rating>> {
    let mut query =
        database.prepare_cached("SELECT mode, skill, uncertainty FROM ratings WHERE member = ?")?;
    query.query_map([member.0], |row| Ok((row.get("mode")?, read_rating(row)?)))?.collect()
}

/// Leaves the result unrated if a person in it is no member, or if its sides were no contest.
pub(super) fn rate_result(
    database: &Connection,
    result: i64,
    mode: &str,
    participants: &[Participant],
) -> Result<()> {
    let people: Vec<_> = participants.iter().filter(|person| !person.player.is_bot).collect();
    let members: Option<Vec<_>> = people.iter().map(|person| person.member).collect();
    let Some(members) = members else { return Ok(()) };
    let mut entrants = Vec::new();
    for (person, &member) in people.iter().zip(&members) {
        entrants.push(Entrant { player: &person.player, rating: rating(database, member, mode)? });
    }
    let Some(ratings) = rate(&entrants) else { return Ok(()) };
    for (index, person) in people.iter().enumerate() {
        let change = ratings[index].points() - entrants[index].rating.points();
        add_game(database, members[index], mode, ratings[index], &person.player)?;
        let sql = "UPDATE members SET rated_won = rated_won + ?, points_gained = points_gained + ? WHERE id = ?";
        database.prepare_cached(sql)?.execute((person.player.has_won, change, members[index].0))?;
        let sql = "UPDATE result_players SET rating_change = ? WHERE result = ? AND position = ?";
        database.prepare_cached(sql)?.execute((change, result, person.position))?;
    }
    database.prepare_cached("UPDATE results SET is_rated = 1 WHERE id = ?")?.execute([result])?;
    Ok(())
}

fn rating(database: &Connection, member: MemberId, mode: &str) -> Result<Rating> {
    let sql = "SELECT skill, uncertainty FROM ratings WHERE member = ? AND mode = ?";
    let stored =
        database.prepare_cached(sql)?.query_row((member.0, mode), read_rating).optional()?;
    Ok(stored.unwrap_or_default())
}

fn add_game(
    database: &Connection,
    member: MemberId,
    mode: &str,
    Rating { skill, uncertainty }: Rating,
    PlayerRecord { has_won, kills, deaths, .. }: &PlayerRecord,
) -> Result<()> {
    let sql = "INSERT INTO ratings
        VALUES (?1, ?2, ?3, ?4, 1, ?5, ?6, ?7, (SELECT NOT is_deleted FROM members WHERE id = ?1))
        ON CONFLICT DO UPDATE SET skill = ?3, uncertainty = ?4,
            played = played + 1, won = won + ?5, kills = kills + ?6, deaths = deaths + ?7";
    let values = params![member.0, mode, skill, uncertainty, has_won, kills, deaths];
    database.prepare_cached(sql)?.execute(values)?;
    Ok(())
}

/// Of a row that begins with [`PLAYER_COLUMNS`].
pub(super) fn read_player(row: &Row) -> Result<PlayerRecord> {
    Ok(PlayerRecord {
        avatar: None,
        group: None,
        name: row.get(0)?,
        side: Side(row.get(1)?),
        is_bot: row.get(2)?,
        has_won: row.get(3)?,
        has_left: row.get(4)?,
        score: row.get(5)?,
        kills: row.get(6)?,
        deaths: row.get(7)?,
    })
}
