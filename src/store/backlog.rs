//! What has happened already, and is written as soon as it can be: reservations, parties, results
//! and the use of sign-ins.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use serde::Serialize;

use super::database::{Store, StoreResult};
use super::error::{Refusal, StoreError};
use super::sign_ins::SignInId;
use crate::lobby::{PartyId, PartyRecord, Profile};
use crate::matches::{MatchId, MatchRecord};
use crate::server::SeatPlan;

/// Beyond this, a store that cannot write drops the oldest.
const MAX_RESULTS_WAITING: usize = 10_000;
/// How often stored reservations are marked as still held.
pub(super) const RENEWAL_INTERVAL: Duration = Duration::from_secs(60);

/// `None` deletes.
#[derive(Debug, Default)]
pub struct Backlog {
    pub plans: BTreeMap<MatchId, Option<SeatPlan>>,
    pub parties: BTreeMap<PartyId, Option<PartyRecord>>,
    pub used_sign_ins: BTreeSet<SignInId>,
    results: VecDeque<EndedMatch>,
    dropped_results: usize,
}

#[derive(Debug)]
struct EndedMatch {
    record: MatchRecord,
    /// In seconds since 1970.
    ended: i64,
}

impl Backlog {
    pub(super) fn add_result(&mut self, record: MatchRecord) {
        if self.results.len() == MAX_RESULTS_WAITING {
            tracing::warn!("a result is lost, as {MAX_RESULTS_WAITING} are waiting for the disk");
            self.results.pop_front();
            self.dropped_results += 1;
        }
        self.results.push_back(EndedMatch { record, ended: jiff::Timestamp::now().as_second() });
    }

    /// What would be lost if the server stopped now, in words.
    pub(super) fn losses(&self) -> Option<String> {
        let counts = [
            (self.results.len() + self.dropped_results, "result(s)"),
            (self.parties.len(), "change(s) to parties"),
            (self.plans.len(), "change(s) to reservations"),
        ];
        let lost = counts.iter().filter(|(count, _)| *count > 0);
        let lost: Vec<_> = lost.map(|(count, kind)| format!("{count} {kind}")).collect();
        (!lost.is_empty()).then(|| lost.join(" and "))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.plans.is_empty()
            && self.parties.is_empty()
            && self.results.is_empty()
            && self.used_sign_ins.is_empty()
    }
}

impl Store {
    /// Empties the backlog, or leaves all of it for another try.
    pub fn write_backlog(&self, backlog: &mut Backlog) -> StoreResult {
        if backlog.is_empty() {
            return Ok(());
        }
        self.transaction(|| {
            for (id, plan) in &backlog.plans {
                let write = "REPLACE INTO reservations (in_match, plan) VALUES (?, ?)";
                self.write_or_delete(
                    id.0.into(),
                    plan,
                    write,
                    "DELETE FROM reservations WHERE in_match = ?",
                )?;
            }
            for (id, record) in &backlog.parties {
                self.write_or_delete(
                    id.0,
                    record,
                    "REPLACE INTO parties VALUES (?, ?)",
                    "DELETE FROM parties WHERE id = ?",
                )?;
            }
            backlog.used_sign_ins.iter().try_for_each(|&id| self.note_use(id))?;
            backlog
                .results
                .iter()
                .try_for_each(|result| self.add_result(&result.record, result.ended))
        })?;
        *backlog = Backlog { dropped_results: backlog.dropped_results, ..Backlog::default() };
        Ok(())
    }

    fn write_or_delete(
        &self,
        id: i64,
        value: &Option<impl Serialize>,
        write: &str,
        delete: &str,
    ) -> StoreResult<usize> {
        match value {
            Some(value) => self.run(write, (id, serde_json::to_string(value)?)),
            None => self.run(delete, [id]),
        }
    }

    /// Of each match of the last run. The plan is `None` if the server has been down for longer
    /// than `kept`, by when the seats would have been given up.
    pub(super) fn plans(&self, kept: Duration) -> StoreResult<Vec<(MatchId, Option<SeatPlan>)>> {
        let sql = "SELECT in_match, iif(seen + ? >= unixepoch(), plan, NULL) FROM reservations ORDER BY in_match";
        let rows: Vec<(_, Option<String>)> =
            self.all(sql, [(kept + RENEWAL_INTERVAL).as_secs() as i64], |row| row.try_into())?;
        let read = |(id, plan): (_, Option<String>)| {
            Ok((MatchId(id), plan.map(|it| serde_json::from_str(&it)).transpose()?))
        };
        rows.into_iter().map(read).collect()
    }

    pub(super) fn renew_plans(&self) -> StoreResult {
        self.run("UPDATE reservations SET seen = unixepoch()", ()).map(drop)
    }

    /// Each with its members' profiles. A crash can have left someone in one who is gone since.
    pub fn parties(&self) -> StoreResult<Vec<(PartyId, PartyRecord, Vec<Profile>)>> {
        let rows: Vec<(_, String)> =
            self.all("SELECT id, record FROM parties", (), |row| row.try_into())?;
        let mut parties = Vec::new();
        for (id, record) in rows {
            let record: PartyRecord = serde_json::from_str(&record)?;
            let mut profiles = Vec::new();
            for &member in &record.members {
                match self.profile(member) {
                    Err(StoreError::Refused(Refusal::NotFound(_))) => {}
                    found => profiles.push(found?),
                }
            }
            parties.push((PartyId(id), record, profiles));
        }
        Ok(parties)
    }
}
