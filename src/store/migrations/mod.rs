//! Brings a database of any released format up to date.

use rusqlite::{Result, Row, Transaction};
use rusqlite_migration::{HookResult, M, Migrations};

use super::ratings::{PLAYER_COLUMNS, Participant, rate_result, read_player};
use crate::base::SecretHash;
use crate::lobby::MemberId;

/// A database's format is the number of migrations that it has had.
pub(super) const LATEST_FORMAT: i64 = 2;

/// Add to these, and change none.
pub(super) fn migrations() -> Migrations<'static> {
    Migrations::new(vec![
        M::up(include_str!("1.sql")),
        M::up_with_hook(include_str!("2.sql"), |database: &Transaction| -> HookResult {
            hash_party_codes(database)?;
            Ok(rate_stored_results(database)?)
        }),
    ])
}

fn hash_party_codes(database: &Transaction) -> Result<()> {
    let sql = "SELECT id, record ->> 'code' FROM parties WHERE record ->> 'code' IS NOT NULL";
    let codes: Vec<(i64, String)> =
        database.prepare(sql)?.query_map((), |row| row.try_into())?.collect::<Result<_>>()?;
    for (party, code) in codes {
        let hash = serde_json::json!(SecretHash::of(&code)).to_string();
        let sql = "UPDATE parties SET record = json_set(json_remove(record, '$.code'), '$.code_hash', json(?)) WHERE id = ?";
        database.execute(sql, (hash, party))?;
    }
    Ok(())
}

/// Format 1 does not say who came as a party. It rates what members fought among themselves, with
/// no bots but those that took a leaver's seat.
fn rate_stored_results(database: &Transaction) -> Result<()> {
    let read = |row: &Row| {
        let member: Option<i64> = row.get("member")?;
        let position = row.get("position")?;
        Ok(Participant { position, member: member.map(MemberId), player: read_player(row)? })
    };
    let results: Vec<(i64, String)> = database
        .prepare("SELECT id, mode FROM results ORDER BY id")?
        .query_map((), |row| row.try_into())?
        .collect::<Result<_>>()?;
    let sql = format!(
        "SELECT {PLAYER_COLUMNS}, member, position FROM result_players AS player WHERE result = ?"
    );
    let mut of_result = database.prepare(&sql)?;
    for (result, mode) in results {
        let participants: Vec<_> = of_result.query_map([result], read)?.collect::<Result<_>>()?;
        let players = || participants.iter().map(|participant| &participant.player);
        let bots = players().filter(|player| player.is_bot).count();
        let leavers = players().filter(|player| !player.is_bot && player.has_left).count();
        if bots <= leavers {
            rate_result(database, result, &mode, &participants)?;
        }
    }
    Ok(())
}
