//! The settings that a match runs by, and how it moves to those that were loaded after it opened.

use std::sync::Arc;

use super::play::Play;
use super::players::Players;
use super::{Arena, ArenaId, BoundSettings, MatchEvent};
use crate::connection::{Context, Symptom};

/// What has become of a match at a reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReloadOutcome {
    /// Nothing that it sends has changed.
    Unaffected,
    Rebound,
    Waiting,
    Retired,
}

/// How a match stands to the settings that were loaded last.
#[derive(Debug)]
enum Standing {
    Current,
    /// The match takes these once its actors can be sent afresh.
    Pending(Arc<BoundSettings>, ArenaId),
    /// They lack its arena, so it takes no newcomers.
    Retired,
}

#[derive(Debug)]
pub(super) struct MatchSettings {
    settings: Arc<BoundSettings>,
    arena: ArenaId,
    standing: Standing,
}

impl MatchSettings {
    pub fn new(settings: Arc<BoundSettings>, arena: ArenaId) -> Self {
        Self { settings, arena, standing: Standing::Current }
    }

    #[inline]
    pub fn arena(&self) -> &Arena {
        self.settings.arena(self.arena)
    }

    /// Its arena in the settings that were loaded last, if they have it.
    #[inline]
    pub fn arena_id(&self) -> Option<ArenaId> {
        match self.standing {
            Standing::Current => Some(self.arena),
            Standing::Pending(_, arena) => Some(arena),
            Standing::Retired => None,
        }
    }

    /// `sends_alike` is given the match's present settings. With `at_once`, players who walk are sent
    /// their actors afresh too, and the actors that the host spawned are lost. Every match takes new
    /// rules at once.
    pub fn reload(
        &mut self,
        newest: &Arc<BoundSettings>,
        sends_alike: impl FnOnce(&Arc<BoundSettings>) -> bool,
        at_once: bool,
        players: &mut Players,
        play: &mut Play,
        context: &Context,
    ) -> ReloadOutcome {
        let counterpart = newest.counterpart(self.arena());
        let alike = counterpart.filter(|_| sends_alike(&self.settings));
        let (mirror, sim) = play.parts_mut();
        mirror.reload(
            newest.unbound.clone(),
            alike.map(|id| newest.arena(id).venue(&newest.unbound)),
            sim,
        );
        let outcome = match (counterpart, alike) {
            (None, _) => {
                self.standing = Standing::Retired;
                ReloadOutcome::Retired
            }
            (_, Some(arena)) => {
                play.adopt_arena(newest.arena(arena), newest);
                *self = Self::new(newest.clone(), arena);
                ReloadOutcome::Unaffected
            }
            (Some(arena), None) => {
                self.standing = Standing::Pending(newest.clone(), arena);
                if self.rebind_if_possible(at_once, players, play, context) {
                    ReloadOutcome::Rebound
                } else {
                    ReloadOutcome::Waiting
                }
            }
        };
        let arena = counterpart.map_or(self.arena(), |id| newest.arena(id));
        play.reload_rules(&newest.rules, &arena.entry);
        outcome
    }

    /// Replaces the world with one of the pending settings. Seats, bodies and the fight stay.
    pub fn rebind_if_possible(
        &mut self,
        at_once: bool,
        players: &mut Players,
        play: &mut Play,
        context: &Context,
    ) -> bool {
        let Standing::Pending(next, arena) = &self.standing else { return false };
        // Neither a USES line nor the opening of a placed actor can be taken back.
        let has_same_packages = next.packages.packages().eq(self.settings.packages.packages());
        let is_possible =
            !play.mirror().uses_placed_actor() && (has_same_packages || players.is_empty());
        let is_stalled =
            players.iter().all(|player| player.connection.progress.symptom() < Symptom::DualMoves);
        if !is_possible || !(at_once || (is_stalled && !play.has_hosts_actors())) {
            return false;
        }
        *self = Self::new(next.clone(), *arena);
        let joined = players.dispossess_all();
        play.rebuild(self.arena(), &self.settings.unbound);
        for (seat, channels) in joined {
            if let Some(player) = players.get_mut(seat) {
                player.possess(channels, play, context);
            }
        }
        play.report(MatchEvent::Rebound);
        play.start_rules(self.settings.rules.clone());
        true
    }
}
