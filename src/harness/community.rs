//! The simulated network with a real store and the lobby, all on one thread and in virtual time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use tempfile::TempDir;

use super::network::Network;
use crate::base::{CheckedName, Moment};
use crate::lobby::{Addresses, Catalog, Lobby, LobbyError, MemberId, MemberView, PartyRequest};
use crate::server::{AdminCommand, Event, Input};
use crate::settings::Sources;
use crate::settings::config::AvatarId;
use crate::store::{Backlog, FILE_NAME, SignUp, Store};

const STEP: Duration = Duration::from_millis(100);

/// Its events go to `Network::events` as usual. Take them out only by [`Community::take_events`].
pub struct Community {
    pub net: Network,
    pub lobby: Lobby,
    pub store: Store,
    /// Those who have the page open.
    pub visitors: Vec<MemberId>,
    /// While it is set, nothing reaches the store or comes back but by the methods that say so.
    pub is_store_held: bool,
    from_store: VecDeque<Input>,
    backlog: Backlog,
    events_seen: usize,
    seed: u64,
    folder: TempDir,
}

impl Community {
    pub fn new(sources: Sources, seed: u64) -> Result<Self> {
        Self::start(sources, seed, tempfile::tempdir()?)
    }

    /// Ends it as `kill -9` would, and starts it again. The clients are gone.
    pub fn kill_and_restart(self) -> Result<Self> {
        drop(self.store);
        let restarted =
            Self::start(self.net.server.settings().whole_sources(), self.seed + 1, self.folder)?;
        Ok(Self { visitors: self.visitors, is_store_held: self.is_store_held, ..restarted })
    }

    fn start(sources: Sources, seed: u64, folder: TempDir) -> Result<Self> {
        let (store, mut net) =
            (Store::open(&folder.path().join(FILE_NAME))?, Network::new(sources, seed)?);
        let (settings, mut backlog, mut rng) =
            (net.server.settings().clone(), Backlog::default(), Rng::with_seed(seed));
        let stored = store.game(settings.config.claim_seconds.0)?;
        backlog.plans.extend(stored.restore(&mut net.server, |warning| panic!("{warning}")));
        let mut lobby = Lobby::new(
            Arc::new(Catalog::new(settings)),
            Box::new(move || format!("{:032x}", rng.u128(..))),
        );
        for (id, record, profiles) in store.parties()? {
            lobby.restore(id, record, profiles, Moment::START);
        }
        let (visitors, from_store) = Default::default();
        let mut community = Self {
            net,
            lobby,
            store,
            visitors,
            is_store_held: false,
            from_store,
            backlog,
            events_seen: 0,
            seed,
            folder,
        };
        community.step_lobby()?;
        Ok(community)
    }

    /// The member has the page open from now on.
    pub fn sign_up(&mut self, name: &str) -> Result<MemberId> {
        let (name, character) = (CheckedName::new(name)?, self.lobby.catalog.new_character());
        self.net.command(AdminCommand::ProtectNames { names: vec![name.key()], is_on: true })?;
        let id = self.store.sign_up(&SignUp {
            name,
            invitation: None,
            character,
            max_members: u32::MAX,
        })?;
        self.lobby.visit(self.store.profile(id)?, self.net.now());
        self.visitors.push(id);
        Ok(id)
    }

    /// The member chooses a new character of this name, and deletes the one that they had.
    pub fn replace_character(&mut self, member: MemberId, name: &str) -> Result<AvatarId> {
        let old = self.store.profile(member)?.avatar;
        let character = self.lobby.catalog.new_character();
        let new = self.store.add_character(member, &CheckedName::new(name)?, &character)?.id;
        self.store.choose_character(member, new)?;
        self.store.delete_character(member, old)?;
        self.lobby.update_profile(self.store.profile(member)?);
        Ok(new)
    }

    /// As the member or the host does by the API.
    pub fn delete_account(&mut self, member: MemberId) -> Result<()> {
        let profile = self.store.profile(member)?;
        let names = self.store.delete_member(member)?.freed;
        self.net.command(AdminCommand::ProtectNames { names, is_on: false })?;
        self.lobby.expel(&profile);
        self.visitors.retain(|&visitor| visitor != member);
        Ok(())
    }

    pub fn ask(&mut self, member: MemberId, request: PartyRequest) -> Result<(), LobbyError> {
        self.lobby.handle_request(member, request, self.net.now())
    }

    pub fn view(&self, member: MemberId) -> Option<MemberView> {
        let addresses = Addresses {
            game: "192.0.2.1:7777".into(),
            lobby: "http://192.0.2.1:7778".into(),
            fingerprint: None,
        };
        self.lobby.view(member, &addresses, self.net.now())
    }

    pub fn run(&mut self, span: Duration) -> Result<()> {
        let end = self.net.now() + span;
        while self.net.now() < end {
            self.net.run(STEP.min(end.since(self.net.now())));
            self.step_lobby()?;
            if !self.is_store_held {
                self.let_store_write();
                self.let_store_answer();
            }
        }
        Ok(())
    }

    fn step_lobby(&mut self) -> Result<()> {
        let (settings, now) = (self.net.server.settings(), self.net.now());
        if !Arc::ptr_eq(settings, &self.lobby.catalog.settings) {
            self.lobby.catalog = Arc::new(Catalog::new(settings.clone()));
        }
        for &id in &self.visitors {
            self.lobby.visit(self.store.profile(id)?, now);
        }
        for command in self.lobby.step(self.net.server.occupancy(), now) {
            if let Err(error) = self.net.command(command.clone()) {
                self.lobby.handle_failure(&command, &error.to_string());
            }
        }
        self.backlog.parties.extend(self.lobby.take_changes());
        Ok(())
    }

    /// A write that fails is answered or tried again, as by the store's thread.
    pub fn let_store_write(&mut self) {
        let new = self.net.events.iter().skip(self.events_seen);
        for event in new.filter(|it| Store::wants(it)).cloned() {
            let _ = self
                .store
                .handle_event(event, &mut self.backlog, |answer| self.from_store.push_back(answer));
        }
        self.events_seen = self.net.events.len();
        let _ = self.store.write_backlog(&mut self.backlog);
    }

    /// The events that the store has had.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.net.events.drain(..std::mem::take(&mut self.events_seen)).collect()
    }

    pub fn let_store_answer(&mut self) {
        self.from_store.drain(..).for_each(|answer| drop(self.net.input(answer)));
    }
}
