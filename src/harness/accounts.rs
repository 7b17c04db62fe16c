//! What chat and the database say of a match's result, to be compared with what the API says.

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::matches::{FightResult, MatchEvent};
use crate::server::Event;
use crate::sim::Side;
use crate::store::{Backlog, FILE_NAME, ResultFilter, Store};

pub(super) struct Accounts {
    /// The line with which the rules have announced the result.
    announcement: Option<String>,
    store: Store,
    _folder: TempDir,
}

impl Accounts {
    pub fn open() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let store = Store::open(&folder.path().join(FILE_NAME))?;
        Ok(Self { announcement: None, store, _folder: folder })
    }

    pub fn note(&mut self, event: &Event) -> Result<()> {
        match event {
            Event::Match { event: MatchEvent::Chat { text, is_from_rules: true, .. }, .. }
                if text.contains(" the match") =>
            {
                self.announcement.get_or_insert(text.clone());
            }
            Event::Match { event: MatchEvent::Finished(_), .. } => {
                let mut backlog = Backlog::default();
                self.store.handle_event(event.clone(), &mut backlog, drop)?;
                self.store.write_backlog(&mut backlog)?;
            }
            _ => {}
        }
        Ok(())
    }

    pub fn check(&self, result: &FightResult) -> Result<()> {
        let stored = self
            .store
            .results(ResultFilter::default())?
            .pop()
            .context("no result is stored")?
            .record;
        let winners =
            stored.players.iter().map(|stored| &stored.player).filter(|player| player.has_won);
        let winners: Vec<_> = winners.map(|player| player.name.clone()).collect();
        ensure!(
            stored.winner == result.side && winners == result.winners,
            "the database has {stored:?}, and the API {result:?}"
        );
        let due = match (result.side, &result.winners[..]) {
            (None, []) => "Nobody wins".to_owned(),
            (Some(Side::MONSTERS), []) => "The monsters win".to_owned(),
            (None, _) | (_, []) => anyhow::bail!("the side and the winners differ: {result:?}"),
            (_, [only]) => format!("{only} wins"),
            (_, [first, others @ ..]) if others.len() > 2 => {
                format!("{first} and {} others win", others.len())
            }
            (_, all) => format!("{} win", all.join(" and ")),
        };
        let line = self.announcement.as_deref().unwrap_or_default();
        ensure!(
            line.starts_with(&format!("{due} the match")),
            "chat has {line:?}, and the API {result:?}"
        );
        Ok(())
    }
}
