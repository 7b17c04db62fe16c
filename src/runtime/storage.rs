//! Connects the game to the store: what is read at the start, and what is written as it happens.

use std::path::Path;
use std::task::{self, Poll};

use anyhow::{Context, Result};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::database;
use crate::base::text::Escaped;
use crate::connection::{Restriction, Restrictions};
use crate::lobby::{PartyId, PartyRecord, Profile};
use crate::server::{Event, Input, Server};
use crate::settings::config::Config;
use crate::store::{FILE_NAME, Store, StoreError, StoreHandle, StoreThreads, StoredGame};

pub struct Storage {
    /// Until the lobby takes them.
    pub parties: Vec<(PartyId, PartyRecord, Vec<Profile>)>,
    /// Until [`Storage::restore`].
    game: StoredGame,
    threads: StoreThreads,
    /// It holds one answer for each seat at most.
    answers: (UnboundedSender<Input>, UnboundedReceiver<Input>),
}

impl Storage {
    /// Each of `mutes` gets its character's name, which a restore may have changed.
    pub fn open(folder: &Path, config: &Config, mutes: &mut Restrictions) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let store = database::open(folder)?;
        let open = || -> Result<Self, StoreError> {
            *mutes = mutes.iter().map(|mute| renamed(mute, &store)).collect::<Result<_, _>>()?;
            let (parties, game) = (store.parties()?, store.game(config.claim_seconds.0)?);
            Ok(Self {
                parties,
                game,
                threads: StoreThreads::start(store, &path)?,
                answers: mpsc::unbounded_channel(),
            })
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    pub fn finish(mut self) -> Result<()> {
        Ok(self.threads.finish()?)
    }

    pub fn handle(&self) -> &StoreHandle {
        &self.threads.handle
    }

    /// Gives a server that has just started its members' names and its reservations back.
    pub fn restore(&mut self, server: &mut Server) {
        let changes = std::mem::take(&mut self.game)
            .restore(server, |text| tracing::warn!("{}", Escaped(&text)));
        self.handle().add_to_backlog(|backlog| backlog.plans.extend(changes));
    }

    /// If there is none, the next one wakes `task`.
    pub fn poll_answer(&mut self, task: &mut task::Context) -> Option<Input> {
        match self.answers.1.poll_recv(task) {
            Poll::Ready(answer) => answer,
            Poll::Pending => None,
        }
    }

    /// Never waits.
    pub fn take_event(&self, event: Event) {
        if Store::wants(&event) {
            let answers = self.answers.0.clone();
            self.handle().handle_event(event, move |answer| drop(answers.send(answer)));
        }
    }
}

fn renamed(mute: &Restriction, store: &Store) -> Result<Restriction, StoreError> {
    let Some(avatar) = mute.avatar_id else { return Ok(mute.clone()) };
    let name = store.name_of_character(avatar)?.or_else(|| mute.name.clone());
    Ok(Restriction { name, ..mute.clone() })
}
