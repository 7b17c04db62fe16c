//! Moves a running match to settings that were loaded after it opened.

use std::sync::Arc;

use super::binding::FieldGroup;
use super::bound_settings::BoundSettings;
use super::event::MatchEvent;
use super::seat::Seat;
use super::state::{ArenaRef, Match, ReloadState};
use crate::connection::{Context, Symptom};
use crate::replication::Encoder;
use crate::rules::Rules;
use crate::settings::profile::ActorKind;
use crate::world::Visibility;

/// What has become of a match at a reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReloadOutcome {
    /// Nothing that it sends has changed.
    Unaffected,
    Rebound,
    Waiting,
    Retired,
}

impl Match {
    /// `sends_alike` is given the match's present settings. With `at_once`, players who walk are
    /// sent their actors afresh too, and the actors that the host spawned are lost. Every match takes
    /// new rules at once, and one in which a handler is switched off starts its rules afresh.
    pub fn reload(
        &mut self,
        settings: &Arc<BoundSettings>,
        sends_alike: impl FnOnce(&Arc<BoundSettings>) -> bool,
        at_once: bool,
        context: &Context,
    ) -> ReloadOutcome {
        let outcome = self.take_settings(settings, sends_alike, at_once, context);
        if settings.rules != self.scripting.set || self.has_switched_off_rules() {
            self.start_rules(settings.rules.clone(), context);
        }
        outcome
    }

    pub fn has_switched_off_rules(&self) -> bool {
        self.scripting.rules.as_ref().is_some_and(Rules::has_switched_off)
    }

    fn take_settings(
        &mut self,
        settings: &Arc<BoundSettings>,
        sends_alike: impl FnOnce(&Arc<BoundSettings>) -> bool,
        at_once: bool,
        context: &Context,
    ) -> ReloadOutcome {
        self.output.has_vacancy_changed = true;
        let Some(id) = settings.counterpart(&self.arena) else {
            self.reload = ReloadState::Retired;
            return ReloadOutcome::Retired;
        };
        let arena = ArenaRef { settings: settings.clone(), id };
        if sends_alike(&self.arena.settings) {
            (self.arena, self.reload) = (arena, ReloadState::Current);
            for actor in self.bindings.keys().collect::<Vec<_>>() {
                self.set_fields(actor, FieldGroup::Constant, context);
            }
            return ReloadOutcome::Unaffected;
        }
        self.reload = ReloadState::Pending(arena);
        self.take_pending_settings(at_once, context);
        if matches!(self.reload, ReloadState::Current) {
            ReloadOutcome::Rebound
        } else {
            ReloadOutcome::Waiting
        }
    }

    pub(super) fn take_pending_settings(&mut self, at_once: bool, context: &Context) {
        let ReloadState::Pending(next) = &self.reload else { return };
        let connections = || self.seats().filter_map(Seat::connection);
        // Neither a USES line nor the opening of a placed actor can be taken back.
        let has_same_packages =
            next.settings.packages.packages().eq(self.arena.settings.packages.packages());
        let is_possible =
            !self.uses_placed_actor && (has_same_packages || connections().next().is_none());
        let disturbs_nothing = connections().all(|it| it.progress.symptom() < Symptom::DualMoves)
            && self
                .bindings
                .iter()
                .all(|(id, it)| it.template.kind.is_some() || self.scripting.spawned.contains(&id));
        if is_possible
            && (at_once || disturbs_nothing)
            && let ReloadState::Pending(next) =
                std::mem::replace(&mut self.reload, ReloadState::Current)
        {
            self.rebind(next, context);
        }
    }

    /// Replaces the world with one of the new settings. Seats, places and the round stay.
    fn rebind(&mut self, arena: ArenaRef, context: &Context) {
        let bodies: Vec<_> = self.seats().map(|seat| (seat.id, self.pawn_body(seat))).collect();
        let mut channels = Vec::new();
        for seat in self.seats.values_mut() {
            let id = seat.id;
            seat.owned.clear();
            seat.fields_set_from = None;
            if let Some(player) = seat.player_mut()
                && let Some(possession) = player.possession.take()
            {
                channels.push((id, possession.view.close_all(&mut player.connection.link)));
            }
        }
        self.world = self.world.successor(arena.settings.profile.wire);
        (self.arena, self.encoder, self.fields_set_from) = (arena, Encoder::default(), None);
        (self.bindings, self.other_templates, self.walkers) = Default::default();

        self.facts.match_state =
            self.spawn_of_kind(ActorKind::MatchState, None, Visibility::Everyone, None);
        self.set_all_fields(self.facts.match_state, context);
        for (id, body) in bodies {
            (self.seats[&id].info, self.seats[&id].pawn) = self.spawn_info_and_pawn(id, body);
            self.set_up_seat_actors(id, context);
        }
        channels.into_iter().for_each(|(id, channels)| self.possess(id, channels, context));
        self.output.events.push(MatchEvent::Rebound);
        // Their actors have gone with the old world.
        self.scripting.spawned.clear();
        self.scripting.replaced.clear();
        self.scripting.shown.clear();
        self.start_rules(self.arena.settings.rules.clone(), context);
    }
}
