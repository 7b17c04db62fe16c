//! Writes the rows of the table into their properties.

use super::Venue;
use super::binding::{ActorTemplate, BoundField, FieldGroup, PropertyPath, ValueSource};
use super::facts::{CallContext, Facts, body_fact};
use super::links::Links;
use super::links::SeatActors;
use super::table::{ActorBinding, Table};
use crate::base::Body;
use crate::settings::config::{Config, SeatId};
use crate::settings::profile::ActorKind;
use crate::settings::stat::Stat;
use crate::sim::{EntityChange, Sim};
use crate::ue3::schema::Handle;
use crate::ue3::wire::Value;
use crate::world::{ActorId, World, WorldValue};

/// All that a copy is made from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub sim: &'a Sim,
    pub config: &'a Config,
    pub venue: &'a Venue,
    pub table: &'a Table,
    pub links: &'a Links,
}

impl<'a> Source<'a> {
    pub fn facts(self, world: &World, id: ActorId) -> Option<Facts<'a>> {
        let binding = self.table.get(id)?;
        Some(Facts {
            config: self.config,
            sim: self.sim,
            links: self.links,
            seat: world.get(id)?.owner.and_then(|seat| self.links.seat(seat)),
            entity: binding.entity,
            subject: binding.subject,
            of_call: CallContext::default(),
        })
    }
}

/// The world ignores the values that have not changed.
pub(super) struct Copier<'a> {
    pub from: Source<'a>,
    pub to: &'a mut World,
}

impl Copier<'_> {
    /// Copies what has changed of an entity to each actor that shows it.
    #[inline]
    pub fn copy_change(&mut self, EntityChange { id, player, body, stats }: EntityChange) {
        let Source { links, venue, .. } = self.from;
        let seat = player.and_then(|number| links.seat(SeatId(number)));
        let Some(shown) = seat.map(|seat| seat.pawn).or_else(|| links.follower_or_prop(id)) else {
            return;
        };
        if let Some(body) = body {
            self.to.set_body(shown, if seat.is_some() { body.upright() } else { body });
            self.copy_body(shown, &body);
            // A profile may put a pawn's location on its player info or its controller.
            for kind in [ActorKind::PlayerInfo, ActorKind::Controller] {
                if !venue.mode.template(kind).fields(FieldGroup::Body).is_empty()
                    && let Some(other) = seat.and_then(|seat| seat.actor(kind))
                {
                    self.copy_body(other, &body);
                }
            }
        }
        if stats.is_empty() {
            return;
        }
        let is_dirty = |field: &BoundField| match field.source {
            ValueSource::Stat(stat) => stats.contains(stat),
            _ => false,
        };
        let Some(seat) = seat else { return self.copy_stats(shown, is_dirty) };
        for id in seat.actors() {
            self.copy_stats(id, is_dirty);
        }
    }

    pub fn copy_all(&mut self, id: ActorId) {
        for group in FieldGroup::ALL {
            self.copy_group(id, group);
        }
    }

    /// It leaves out the properties that were given a value by hand.
    pub fn copy_group(&mut self, id: ActorId, group: FieldGroup) {
        if group == FieldGroup::Stat {
            return self.copy_stats(id, |_| true);
        }
        let Some(ActorBinding { template, overridden, .. }) = self.from.table.get(id) else {
            return;
        };
        for field in template.fields(group) {
            if !overridden.contains(&field.path.handle)
                && let Some(facts) = self.from.facts(self.to, id)
                && let Some(value) = self.value_of(id, field, &facts)
            {
                self.set_field(id, template, field, value);
            }
        }
    }

    /// A property that has been sent once is kept up to date, whatever has become of the player's arms.
    fn value_of(&self, id: ActorId, field: &BoundField, facts: &Facts) -> Option<WorldValue> {
        let is_held_back = matches!(field.source, ValueSource::WhileLive { needs_arms: true, .. })
            && self.to.get(id)?.value(field.path.handle, field.path.element).is_none()
            && !self.is_armed(facts.seat?);
        if is_held_back { None } else { facts.value(&field.source) }
    }

    fn is_armed(&self, seat: &SeatActors) -> bool {
        self.from.venue.mode.arms.are_set(|kind| self.to.get(seat.actor(kind)?))
    }

    /// A row that has nothing to say yet gives the value that the client began with.
    pub fn copy_property(&mut self, id: ActorId, handle: Handle) {
        let Some(ActorBinding { template, .. }) = self.from.table.get(id) else { return };
        let Some(facts) = self.from.facts(self.to, id) else { return };
        for field in template.sources_of(handle) {
            let value = match (self.value_of(id, field, &facts), &field.source) {
                (None, ValueSource::WhileLive { after, .. }) => after.clone(),
                (value, _) => value.unwrap_or_default(),
            };
            self.set_field(id, template, field, value);
        }
    }

    pub fn copy_stats(&mut self, id: ActorId, is_wanted: impl Fn(&BoundField) -> bool) {
        let Source { table, sim, .. } = self.from;
        let Some(ActorBinding { template, subject, .. }) = table.get(id) else { return };
        let Some(fighter) = subject.and_then(|subject| sim.fighters().get(subject)) else { return };
        for field in template.fields(FieldGroup::Stat).iter().filter(|field| is_wanted(field)) {
            let ValueSource::Stat(stat) = field.source else { continue };
            // A client has its class's speed already, so it is sent nothing unconfirmed until it must be.
            let is_known = stat == Stat::Speed
                && template.speed_handle == Some(field.path.handle)
                && fighter.speed() == template.default_speed
                && self.to.get(id).is_some_and(|actor| actor.value(field.path.handle, 0).is_none());
            let avoids_zero = template.stock_health == Some(field.path.handle)
                && !self.from.venue.settings.profile.play.zero_health;
            let value = if avoids_zero { fighter.stat(stat).max(1.0) } else { fighter.stat(stat) };
            if !is_known {
                self.set_field(id, template, field, Value::Double(value));
            }
        }
    }

    /// Stops a pawn that is to be a corpse, and empties its references to its seat's other actors.
    pub fn lay_to_rest(&mut self, id: ActorId) {
        let Some(ActorBinding { template, .. }) = self.from.table.get(id) else { return };
        let body = self.to.get(id).and_then(|actor| actor.body).unwrap_or_default();
        self.copy_body(id, &body.stopped());
        for field in template.fields(FieldGroup::Seat) {
            if matches!(field.source, ValueSource::Actor(_)) {
                self.set_field(id, template, field, Value::Zero);
            }
        }
    }

    #[inline]
    fn copy_body(&mut self, id: ActorId, body: &Body) {
        let Some(binding) = self.from.table.get(id) else { return };
        for field in binding.template.fields(FieldGroup::Body) {
            if let (ValueSource::Fact(fact), Some(property)) = (&field.source, field.property)
                && let Some(value) = body_fact(*fact, body, binding.template.kind.is_some())
            {
                // The types were checked when they were bound.
                let _ = self.to.set_declared(id, property, &value);
            }
        }
    }

    /// A row that names a member leaves the struct's other members as they are.
    fn set_field(
        &mut self,
        id: ActorId,
        template: &ActorTemplate,
        field: &BoundField,
        mut value: WorldValue,
    ) {
        let PropertyPath { handle, element, ref steps } = field.path;
        if !steps.is_empty() {
            let held = self.to.get(id).and_then(|actor| actor.value(handle, element)).cloned();
            let mut whole =
                held.unwrap_or_else(|| default_element(self.from.venue, template, handle, element));
            field.path.replace_in(&mut whole, value);
            value = whole;
        }
        // Types and constants were checked when they were bound, and names are short.
        let _ = match field.property {
            Some(property) => self.to.set_declared(id, property, &value),
            None => self.to.set(id, handle, element, &value),
        };
    }
}

/// What a client has in one element of a property before it is sent anything.
pub(super) fn default_element(
    venue: &Venue,
    template: &ActorTemplate,
    handle: Handle,
    element: u16,
) -> WorldValue {
    let Some(member) = template.class.property_at(handle) else { return Value::Zero };
    let default = venue.settings.default_value(&template.class, member);
    let default = if member.count > 1 { default.item(element.into()) } else { &default };
    member.coding.convert(default, &venue.settings.profile.wire).unwrap_or_default()
}
