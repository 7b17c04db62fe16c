//! What the store must hold, worked out from what the game has said.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};

use crate::lobby::MemberId;
use crate::matches::{Guest, MatchEvent, MatchId, MatchRecord};
use crate::server::Event;
use crate::settings::config::AvatarId;
use crate::sim::Phase;
use crate::store::{ResultFilter, Store};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Totals {
    played: i64,
    won: i64,
    kills: i64,
    deaths: i64,
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// Of every character and member that there has been.
    owners: HashMap<AvatarId, MemberId>,
    totals: BTreeMap<MemberId, Totals>,
    results: i64,
    seated: HashMap<MatchId, Vec<Guest>>,
    /// The characters with which each fight that is on has begun.
    owed_a_result: HashMap<MatchId, Vec<AvatarId>>,
}

impl Ledger {
    pub fn note_character(&mut self, avatar: AvatarId, member: MemberId) {
        self.owners.insert(avatar, member);
        self.totals.entry(member).or_default();
    }

    /// The fights that were on begin afresh.
    pub fn note_restart(&mut self) {
        self.seated.clear();
        self.owed_a_result.clear();
    }

    /// Fails unless a fight gives each character that it began with exactly one result.
    pub fn note(&mut self, event: &Event, has_fights: bool) -> Result<()> {
        match event {
            Event::ReservationsChanged { in_match, plan } => {
                self.seated
                    .insert(*in_match, plan.iter().flat_map(|plan| plan.guests.clone()).collect());
            }
            Event::Match { id, event: MatchEvent::Released { name } } => {
                let seated = self.seated.entry(*id).or_default();
                seated.retain(|guest| guest.reservation.name.as_ref() != Some(name));
            }
            Event::Match { id, event: MatchEvent::Phase(Phase::Live { .. }) } if has_fights => {
                let seated = self.seated.get(id).into_iter().flatten();
                let avatars = seated.filter_map(|guest| guest.reservation.avatar_id).collect();
                let unpaid = self.owed_a_result.insert(*id, avatars);
                ensure!(unpaid.is_none(), "a fight of match {id} has had no result");
            }
            Event::Match { id, event: MatchEvent::Phase(Phase::Closed) } => {
                ensure!(!self.owed_a_result.contains_key(id), "match {id} closed with no result");
            }
            Event::Match { id, event: MatchEvent::Finished(record) } => {
                let mut owed = self.owed_a_result.remove(id).context("a result of no fight")?;
                let mut named: Vec<_> =
                    record.players.iter().filter_map(|player| player.avatar).collect();
                owed.sort();
                named.sort();
                ensure!(
                    owed == named,
                    "match {id} began with {owed:?}, and its result has {named:?}"
                );
                self.note_result(record);
            }
            _ => {}
        }
        Ok(())
    }

    fn note_result(&mut self, record: &MatchRecord) {
        self.results += 1;
        for player in &record.players {
            let Some(member) = player.avatar.and_then(|avatar| self.owners.get(&avatar)) else {
                continue;
            };
            let totals = self.totals.entry(*member).or_default();
            totals.played += 1;
            totals.won += i64::from(player.has_won);
            totals.kills += i64::from(player.kills);
            totals.deaths += i64::from(player.deaths);
        }
    }

    pub fn check_results(&self, store: &Store) -> Result<()> {
        let newest =
            store.results(ResultFilter::default())?.first().map_or(0, |result| result.id.0);
        ensure!(newest == self.results, "the store has {newest} results of {}", self.results);
        for (&member, due) in &self.totals {
            let own = store.leaderboard(member)?.own.context("a member has no figures")?;
            let stored =
                Totals { played: own.played, won: own.won, kills: own.kills, deaths: own.deaths };
            ensure!(stored == *due, "{member:?} has {stored:?} in the store, and not {due:?}");
        }
        Ok(())
    }
}

/// `line` is from `gifts.luau`. The bag of a walk-in or of a deleted character is not stored.
pub fn check_bag(line: &str, store: &Store) -> Result<()> {
    let (told, name) = line.split_once(' ').with_context(|| format!("garbled: {line:?}"))?;
    let Some(member) = store.owner_of_name(name)? else { return Ok(()) };
    for named in store.characters_of(member)?.iter().filter(|character| character.name == name) {
        let stored = named.character.revision.0;
        ensure!(
            stored >= told.parse()?,
            "{name} was told of revision {told}, and the store has {stored}"
        );
    }
    Ok(())
}
