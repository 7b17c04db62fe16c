//! What the store must hold, worked out from what the game has said.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use crate::lobby::MemberId;
use crate::matches::MatchRecord;
use crate::settings::config::AvatarId;
use crate::store::{Refusal, Store, StoreError};

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// Results, wins, kills and deaths.
    totals: HashMap<AvatarId, [u64; 4]>,
    results: i64,
}

impl Ledger {
    pub fn note_result(&mut self, record: &MatchRecord) {
        self.results += 1;
        for player in &record.players {
            let Some(totals) = player.avatar.map(|it| self.totals.entry(it).or_default()) else {
                continue;
            };
            let new = [1, player.has_won.into(), player.kills, player.deaths];
            totals.iter_mut().zip(new).for_each(|(total, new)| *total += u64::from(new));
        }
    }

    pub fn check_results(
        &self,
        members: impl Iterator<Item = MemberId>,
        store: &Store,
    ) -> Result<()> {
        let newest = store.results(None, None)?.first().map_or(0, |it| it.id.0);
        ensure!(newest == self.results, "the store has {newest} results of {}", self.results);
        for member in members {
            let ranking = serde_json::to_value(store.leaderboard(member)?)?;
            let stored =
                ["played", "won", "kills", "deaths"].map(|key| ranking["own"][key].as_u64());
            let due = self.totals.get(&store.profile(member)?.avatar).copied().unwrap_or_default();
            ensure!(
                stored == due.map(Some),
                "{member:?} has {stored:?} in the store, and not {due:?}"
            );
        }
        Ok(())
    }
}

/// `line` is from `gifts.luau`. A walk-in's bag is not stored.
pub fn check_bag(line: &str, store: &Store) -> Result<()> {
    let (told, name) = line.split_once(' ').with_context(|| format!("garbled: {line:?}"))?;
    let member = match store.member_named(name) {
        Err(StoreError::Refused(Refusal::NotFound(_))) => return Ok(()),
        found => found?,
    };
    let stored = store.character_of(member, store.profile(member)?.avatar)?.character.revision.0;
    ensure!(
        stored >= told.parse()?,
        "{name} was told of revision {told}, and the store has {stored}"
    );
    Ok(())
}
