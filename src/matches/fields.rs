//! Keeps the profile's fields up to date, on whichever actors have them.

use super::Match;
use super::binding::{BoundField, FieldGroup};
use super::facts::{Facts, RoundState};
use crate::connection::Context;
use crate::settings::profile::ActorKind;
use crate::world::ActorId;

impl Match {
    /// Sets the fields whose facts have changed since the last call.
    pub fn update_fields(&mut self, context: &Context) {
        let mut actors = std::mem::take(&mut self.moved);
        self.world.take_moved(&mut actors);
        self.add_actors_with_pawn_fields(&mut actors);
        actors.drain(..).for_each(|id| self.set_fields(id, FieldGroup::Body, context));

        for seat in self.seats.values_mut() {
            let state = Some(seat.state());
            if std::mem::replace(&mut seat.fields_set_from, state) != state {
                actors.extend(seat.actors());
            }
        }
        actors.drain(..).for_each(|id| self.set_fields(id, FieldGroup::Seat, context));

        let state =
            Some(RoundState { phase: self.phase(), elapsed: self.phase().elapsed(context.now) });
        if std::mem::replace(&mut self.fields_set_from, state) != state {
            actors.extend(self.bindings.keys());
        }
        actors.drain(..).for_each(|id| self.set_fields(id, FieldGroup::Round, context));
        self.moved = actors;
    }

    /// A profile may put a pawn's location on its player info or its controller.
    fn add_actors_with_pawn_fields(&self, moved: &mut Vec<ActorId>) {
        for kind in [ActorKind::PlayerInfo, ActorKind::Controller] {
            if !self.arena.mode.template(kind).fields(FieldGroup::Body).is_empty() {
                moved.extend(self.seats.values().filter_map(|seat| seat.actor(kind)));
            }
        }
    }

    pub(super) fn set_all_fields(&mut self, id: ActorId, context: &Context) {
        FieldGroup::ALL.into_iter().for_each(|group| self.set_fields(id, group, context));
    }

    /// The world ignores those that have not changed.
    #[inline]
    pub(super) fn set_fields(&mut self, id: ActorId, group: FieldGroup, context: &Context) {
        let Some(binding) =
            self.bindings.get(id).filter(|it| !it.template.fields(group).is_empty())
        else {
            return;
        };
        let facts =
            Facts::of_actor(id, &binding.template, &self.world, &self.seats, self.facts, context);
        for BoundField { handle, property, source } in binding.template.fields(group) {
            if let (Some(value), false) = (facts.value(source), binding.overridden.contains(handle))
            {
                // Types and constants were checked when they were bound, and names are short.
                let _ = self.world.set_declared(id, *property, &value);
            }
        }
    }
}
