//! Keeps a world's actors in step with a simulation.

use std::sync::Arc;

use super::binding::{ActorTemplate, FieldGroup, PropertyPath};
use super::copy::{Copier, Source, default_element};
use super::facts::Facts;
use super::links::{Links, SeatActors};
use super::outbox::Outbox;
use super::relay::Relays;
use super::table::{ActorBinding, Table, TemplateId};
use super::{
    CommandError, Declaration, Identity, Notice, OutgoingCall, Receivers, Relay, Target, Venue,
};
use crate::base::{Body, prefetch};
use crate::settings::Settings;
use crate::settings::config::{Config, SeatId};
use crate::settings::profile::ActorKind;
use crate::settings::stat::Stat;
use crate::sim::{EntityChange, EntityId, Phase, Sim, SimEvent};
use crate::ue3::schema::Handle;
use crate::ue3::wire::Value;
use crate::world::{
    ActorId, Call, MapState, NewActor, ValueError, Viewer, Visibility, World, WorldValue,
    check_property,
};

const MAX_CORPSES_PER_SEAT: usize = 3;

/// Change the simulation, and then [`Mirror::update`] this. After that, take its calls.
#[derive(Debug)]
pub struct Mirror {
    world: World,
    table: Table,
    links: Links,
    venue: Venue,
    /// The settings that were loaded last. The venue keeps those that its actors were made by.
    newest: Arc<Settings>,
    relays: Relays,
    outbox: Outbox,
    /// The phase and its second, as they were last copied.
    copied_round: Option<(Phase, u32)>,
    /// The entities whose actors were destroyed. Each goes too, unless another actor follows it soon.
    abandoned: Vec<EntityId>,
    uses_placed_actor: bool,
    changes: Vec<EntityChange>,
}

impl Mirror {
    pub fn new(venue: Venue, newest: Arc<Settings>, sim: &Sim) -> Self {
        Self::in_world(World::new(venue.settings.profile.wire), venue, newest, sim)
    }

    fn in_world(world: World, venue: Venue, newest: Arc<Settings>, sim: &Sim) -> Self {
        let mut mirror = Self {
            links: Links::new(world.wire()),
            world,
            table: Table::new(&venue.mode),
            venue,
            newest,
            relays: Relays::default(),
            outbox: Outbox::default(),
            copied_round: None,
            abandoned: Vec::new(),
            uses_placed_actor: false,
            changes: Vec::new(),
        };
        let match_state = mirror.spawn_of_kind(ActorKind::MatchState, None, None, None);
        mirror.links.match_state = match_state;
        mirror.copier(sim).copy_all(match_state);
        mirror
    }

    /// Replaces the world with one of another venue. Each seat gets a new info and a new pawn, and
    /// all other actors are lost.
    pub fn rebuild(&mut self, venue: Venue, sim: &mut Sim) {
        let world = self.world.successor(venue.settings.profile.wire);
        let old = std::mem::replace(self, Self::in_world(world, venue, self.newest.clone(), sim));
        for prop in old.links.props() {
            sim.entities.remove(prop);
        }
        for seat in old.links.seats() {
            sim.entities.set_speed(
                seat.identity.fighter,
                self.venue.mode.template(ActorKind::Pawn).default_speed,
            );
            self.add_seat(sim, seat.viewer.seat, seat.identity.clone());
        }
    }

    /// Takes settings that were loaded later, with a venue whose actors are sent just like this one's.
    pub fn reload(&mut self, newest: Arc<Settings>, alike: Option<Venue>, sim: &Sim) {
        self.newest = newest;
        if let Some(venue) = alike {
            self.venue = venue;
            let mut copier = self.copier(sim);
            for id in copier.from.table.actors() {
                copier.copy_group(id, FieldGroup::Constant);
                copier.copy_stats(id, |field| !field.path.steps.is_empty());
            }
        }
    }

    #[inline]
    pub fn world(&self) -> &World {
        &self.world
    }

    #[inline]
    pub fn links(&self) -> &Links {
        &self.links
    }

    #[inline]
    pub fn venue(&self) -> &Venue {
        &self.venue
    }

    #[inline]
    pub(super) fn newest_config(&self) -> &Config {
        &self.newest.config
    }

    #[inline]
    pub fn binding(&self, id: ActorId) -> Option<&ActorBinding> {
        self.table.get(id)
    }

    pub fn find(&self, target: Target) -> Result<ActorId, CommandError> {
        self.links.find(target, &self.world)
    }

    pub fn is_bound_by_profile(&self, id: ActorId, handle: Handle) -> bool {
        self.table.is_bound_by_profile(id, handle)
    }

    #[inline]
    pub fn uses_placed_actor(&self) -> bool {
        self.uses_placed_actor
    }

    #[inline]
    pub fn prefetch(&self, id: ActorId) {
        if let Some(binding) = self.table.get(id) {
            prefetch(binding);
        }
        if let Some(actor) = self.world.get_even_destroyed(id) {
            prefetch(actor);
        }
    }

    /// Makes the relayed calls, and copies all that has changed since the last update.
    #[inline]
    pub fn update(&mut self, sim: &mut Sim) {
        self.relays.send(&self.world, &self.links, sim, &mut self.outbox);
        for entity in
            self.abandoned.drain(..).filter(|&entity| self.links.follower(entity).is_none())
        {
            sim.entities.remove(entity);
        }
        let mut changes = std::mem::take(&mut self.changes);
        sim.entities.take_changes(&mut changes);
        for change in changes.drain(..) {
            self.copy_change(sim, change);
        }
        self.changes = changes;
        let gone =
            self.links.followers().filter(|(entity, _)| sim.entities.body_of(*entity).is_none());
        for (_, actor) in gone.collect::<Vec<_>>() {
            self.remove(sim, actor);
        }
        let round = Some((sim.phase(), sim.phase().elapsed(sim.now)));
        if std::mem::replace(&mut self.copied_round, round) != round {
            let mut copier = self.copier(sim);
            for id in copier.from.table.actors() {
                copier.copy_group(id, FieldGroup::Round);
            }
        }
    }

    /// Copies the stats that the actor shows now, and not at the next update.
    pub fn catch_up(&mut self, sim: &mut Sim, id: ActorId) {
        let subject = self.table.get(id).and_then(|binding| sim.fighters().get(binding.subject?));
        if let Some((id, player)) = subject.map(|fighter| (fighter.id, fighter.number())) {
            let stats = sim.entities.take_changed_stats(id);
            self.copy_change(sim, EntityChange { id, player, body: None, stats });
        }
    }

    /// Call it once every connection has been sent the world's changes.
    #[inline]
    pub fn end_tick(&mut self) {
        self.world.end_tick();
    }

    pub fn forget_destroyed(&mut self, is_needed: impl FnMut(ActorId) -> bool) {
        self.world.forget_destroyed(is_needed);
    }
}

/// Calls, and what adapters declare.
impl Mirror {
    /// Returns how many players the call goes to.
    pub fn call(&mut self, call: Call, to: Receivers) -> Result<usize, ValueError> {
        self.outbox.send(
            &self.world,
            call,
            self.links.seats().filter(|seat| to.includes(seat.viewer.seat)),
        )
    }

    #[inline]
    pub fn take_calls(&mut self) -> impl Iterator<Item = OutgoingCall> {
        self.outbox.calls.drain(..)
    }

    #[inline]
    pub fn take_notices(&mut self) -> impl Iterator<Item = Notice> {
        self.outbox.notices.drain(..)
    }

    pub(super) fn queue(&mut self, call: OutgoingCall) {
        self.outbox.calls.push(call);
    }

    pub fn notify(&mut self, notice: Notice) {
        self.outbox.notices.push(notice);
    }

    #[inline]
    pub fn note_event(&mut self, event: &SimEvent) {
        self.relays.note(event);
    }

    pub fn relay(&mut self, relay: Relay) -> Result<(), String> {
        self.relays.add(relay)
    }

    /// Returns how many actors it applies to now.
    pub fn declare(&mut self, sim: &Sim, declaration: Declaration) -> Result<usize, String> {
        let path = declaration.path.clone();
        let actors = self.table.declare(declaration)?;
        for &id in &actors {
            self.copier(sim).copy_stats(id, |field| field.path == path);
        }
        Ok(actors.len())
    }

    /// Each property that a declaration has filled gets back what it would hold without.
    pub fn clear_declarations(&mut self, sim: &Sim) {
        self.relays.clear();
        for (id, path) in self.table.clear_declarations() {
            if self
                .world
                .get(id)
                .is_some_and(|actor| actor.value(path.handle, path.element).is_some())
            {
                let usual = self.usual_value(sim, id, path.handle, path.element);
                self.set_by_hand(id, path.handle, [(path.element, usual)]);
                if self.avatar_value(id, path.handle).is_none() {
                    self.restore(sim, id, path.handle);
                }
            }
        }
    }

    /// What an element holds if neither the table nor a script gives it a value.
    fn usual_value(&self, sim: &Sim, id: ActorId, handle: Handle, element: u16) -> WorldValue {
        let Some(binding) = self.table.get(id) else { return Value::Zero };
        let fighter = binding.entity.and_then(|entity| sim.fighters().get(entity));
        if let Some(fighter) = fighter.filter(|_| binding.template.speed_handle == Some(handle)) {
            return Value::Float(fighter.base_speed);
        }
        let given =
            self.avatar_value(id, handle).and_then(|elements| elements.get(usize::from(element)));
        given
            .cloned()
            .unwrap_or_else(|| default_element(&self.venue, &binding.template, handle, element))
    }
}

/// Seats.
impl Mirror {
    /// Spawns the player info and the pawn.
    pub fn add_seat(&mut self, sim: &mut Sim, seat: SeatId, identity: Identity) {
        let Some(player) = sim.fighters().get(identity.fighter) else { return };
        let team = player.team().unwrap_or_default();
        let info = self.spawn_of_kind(ActorKind::PlayerInfo, Some(seat), Some(player.id), None);
        let pawn =
            self.spawn_of_kind(ActorKind::Pawn, Some(seat), Some(player.id), Some(player.body()));
        let viewer = Viewer { seat, team, has_loaded: false, map: MapState::Absent };
        self.links.add_seat(SeatActors {
            identity,
            viewer,
            ping: 0,
            info,
            pawn,
            controller: None,
            owned: [].into(),
            corpses: Vec::new(),
        });
        self.copier(sim).copy_all(info);
        self.copier(sim).copy_all(pawn);
        self.dress(sim, seat);
    }

    /// Spawns the controller of a client that has joined.
    pub fn possess(&mut self, sim: &mut Sim, seat: SeatId) -> Option<&SeatActors> {
        let &SeatActors { info, pawn, identity: Identity { fighter, .. }, .. } =
            self.links.seat(seat)?;
        self.remove_corpses(sim, seat);
        // The new player cannot walk without these references, whatever the host has tried on the last.
        self.table.hand_back_references(info);
        self.table.hand_back_references(pawn);
        let controller = self.spawn_of_kind(
            ActorKind::Controller,
            Some(seat),
            Some(fighter),
            sim.entities.body_of(fighter),
        );
        self.change_seat(sim, seat, |actors| actors.controller = Some(controller));
        self.copier(sim).copy_all(controller);
        self.links.seat(seat)
    }

    /// The old pawn stays where it is. It shows nobody from now on, and is nobody's pawn.
    pub(super) fn replace_pawn(&mut self, sim: &mut Sim, seat: SeatId) {
        let Some(&SeatActors { pawn: old, identity: Identity { fighter, .. }, .. }) =
            self.links.seat(seat)
        else {
            return;
        };
        self.catch_up(sim, old);
        self.copier(sim).lay_to_rest(old);
        self.table.make_corpse(old);
        let body = sim.entities.body_of(fighter).map(Body::upright);
        let pawn = self.spawn_of_kind(ActorKind::Pawn, Some(seat), Some(fighter), body);
        let mut oldest = None;
        self.change_seat(sim, seat, |actors| {
            actors.pawn = pawn;
            actors.corpses.push(old);
            oldest =
                (actors.corpses.len() > MAX_CORPSES_PER_SEAT).then(|| actors.corpses.remove(0));
        });
        if let Some(oldest) = oldest {
            self.remove(sim, oldest);
        }
        self.copier(sim).copy_all(pawn);
        let speed = sim.fighters().get(fighter).map(|player| player.base_speed);
        self.dress(sim, seat);
        sim.entities.set_speed(fighter, speed.unwrap_or_default());
    }

    pub fn note_loaded(&mut self, sim: &Sim, seat: SeatId) {
        self.change_seat(sim, seat, |actors| actors.viewer.has_loaded = true);
    }

    pub fn set_ping(&mut self, sim: &Sim, seat: SeatId, ping: u16) {
        if self.links.seat(seat).is_some_and(|actors| actors.ping != ping) {
            self.change_seat(sim, seat, |actors| actors.ping = ping);
        }
    }

    pub fn set_look(&mut self, sim: &mut Sim, seat: SeatId) {
        let Some(SeatActors { identity, .. }) = self.links.seat_mut(seat) else { return };
        let Some(character) = sim.character(identity.fighter) else { return };
        if identity.look != character.look || identity.parts != character.parts {
            identity.look.clone_from(&character.look);
            identity.parts.clone_from(&character.parts);
            self.dress(sim, seat);
        }
    }

    /// A client that joins would be sent the seat's corpses as pawns of its own.
    fn remove_corpses(&mut self, sim: &mut Sim, seat: SeatId) {
        let corpses = self.links.seat_mut(seat).map(|actors| std::mem::take(&mut actors.corpses));
        for id in corpses.unwrap_or_default() {
            self.remove(sim, id);
        }
    }

    /// The seat's client has gone.
    pub fn vacate(&mut self, sim: &mut Sim, seat: SeatId) {
        if let Some(controller) = self.links.seat(seat).and_then(|actors| actors.controller) {
            self.remove(sim, controller);
        }
        self.change_seat(sim, seat, |actors| {
            actors.controller = None;
            actors.viewer.has_loaded = false;
            actors.ping = 0;
        });
    }

    /// What the seat owns goes with it, unless that is part of the map.
    pub fn remove_seat(&mut self, sim: &mut Sim, seat: SeatId) {
        self.remove_corpses(sim, seat);
        for id in self.links.remove_seat(seat).iter().flat_map(SeatActors::actors) {
            if self.world.get(id).is_some_and(|actor| actor.is_placed()) {
                self.world.clear_owner(id);
                self.table.forget_subject(id);
            } else {
                self.destroy(sim, id);
            }
        }
    }

    /// The elements that the avatar store gives this property of a seat's actor.
    pub fn avatar_value(&self, id: ActorId, handle: Handle) -> Option<&[WorldValue]> {
        let kind = self.table.get(id)?.template.kind?;
        let identity = &self.links.seat(self.world.get(id)?.owner?)?.identity;
        let values = self.venue.mode.avatar_values(identity.avatar, identity.look.as_deref());
        Some(&values.filter(|value| value.on == kind && value.handle == handle).last()?.elements)
    }

    /// Gives the pawn and the player info the values of their avatar and their look.
    fn dress(&mut self, sim: &mut Sim, seat: SeatId) {
        let Some(&SeatActors { info, pawn, ref identity, .. }) = self.links.seat(seat) else {
            return;
        };
        let fighter = identity.fighter;
        let mode = self.venue.mode.clone();
        let parts = mode.part_values(&identity.parts);
        for value in mode.avatar_values(identity.avatar, identity.look.as_deref()) {
            let id = if value.on == ActorKind::Pawn { pawn } else { info };
            self.set_by_hand(id, value.handle, (0..).zip(value.elements.clone()));
            if id == pawn && mode.template(ActorKind::Pawn).speed_handle == Some(value.handle) {
                sim.entities
                    .set_speed(fighter, value.elements.first().map_or(0.0, Value::number) as f32);
            }
            self.copier(sim).copy_stats(id, |field| field.path.handle == value.handle);
        }
        for part in parts {
            let id = if part.on == ActorKind::Pawn { pawn } else { info };
            self.set_part(id, &part.path, part.value.clone());
            self.copier(sim).copy_stats(id, |field| field.path.handle == part.path.handle);
        }
    }

    /// Leaves the rest of the property as it is. A value that no longer fits with it is left out.
    fn set_part(&mut self, id: ActorId, path: &PropertyPath, value: WorldValue) {
        let (Some(actor), Some(binding)) = (self.world.get(id), self.table.get(id)) else { return };
        let &PropertyPath { handle, element, .. } = path;
        let mut whole = (actor.value(handle, element).cloned())
            .unwrap_or_else(|| default_element(&self.venue, &binding.template, handle, element));
        path.replace_in(&mut whole, value);
        if let Ok(whole) = check_property(&actor.class, handle, element, &whole, self.world.wire())
        {
            self.set_by_hand(id, handle, [(element, whole)]);
        }
    }

    fn change_seat(&mut self, sim: &Sim, seat: SeatId, change: impl FnOnce(&mut SeatActors)) {
        let Some(actors) = self.links.seat_mut(seat) else { return };
        change(actors);
        for id in actors.actors().collect::<Vec<_>>() {
            self.copier(sim).copy_group(id, FieldGroup::Seat);
        }
    }

    fn spawn_of_kind(
        &mut self,
        kind: ActorKind,
        owner: Option<SeatId>,
        player: Option<EntityId>,
        body: Option<Body>,
    ) -> ActorId {
        let is_private = kind == ActorKind::Controller
            || (owner.is_some() && self.venue.settings.config.minimal);
        let visibility = if is_private { Visibility::Owner } else { Visibility::Everyone };
        let id =
            self.world.spawn(self.table.template(kind.into()).new_actor(owner, visibility, body));
        self.table.bind(id, kind.into(), player, player);
        id
    }
}

/// Actors that are of no [`ActorKind`].
impl Mirror {
    pub(super) fn template_for(
        &mut self,
        class: &str,
    ) -> Result<(TemplateId, Arc<ActorTemplate>), String> {
        let id = self.table.template_for(class, &self.venue, &mut self.outbox.notices)?;
        Ok((id, self.table.template(id).clone()))
    }

    pub fn check_spawnable(&mut self, class: &str) -> Result<(), String> {
        self.template_for(class).map(drop)
    }

    /// The caller copies its fields.
    pub(super) fn add(
        &mut self,
        new: NewActor,
        template: TemplateId,
        entity: EntityId,
        is_prop: bool,
    ) -> ActorId {
        let owner = new.owner;
        let owners_fighter =
            owner.and_then(|seat| self.links.seat(seat)).map(|seat| seat.identity.fighter);
        let id = self.world.spawn(new);
        self.uses_placed_actor |= self.world.get(id).is_some_and(|actor| actor.is_placed());
        self.table.bind(
            id,
            template,
            Some(entity),
            if is_prop { owners_fighter } else { Some(entity) },
        );
        self.links.add(id, entity, is_prop, owner);
        id
    }

    /// Destroys the actor, and with it the monster, the projectile or the pickup that it follows.
    pub(super) fn destroy(&mut self, sim: &mut Sim, id: ActorId) {
        let subject = self.table.get(id).and_then(|binding| binding.subject);
        self.abandoned.extend(subject.filter(|&entity| self.links.follower(entity) == Some(id)));
        self.remove(sim, id);
    }

    /// Takes the actor away, and leaves what it follows alone.
    pub fn remove(&mut self, sim: &mut Sim, id: ActorId) {
        let owner = self.world.get(id).and_then(|actor| actor.owner);
        let binding = self.table.unbind(id).filter(|binding| binding.template.kind.is_none());
        if let Some(entity) = binding.and_then(|binding| binding.entity)
            && self.links.remove(id, entity, owner)
        {
            sim.entities.remove(entity);
        }
        self.world.destroy(id);
    }

    pub fn set_visibility(&mut self, id: ActorId, visibility: Visibility) {
        self.world.set_visibility(id, visibility);
    }
}

/// Copying.
impl Mirror {
    /// Sets values that have been checked. The profile leaves the property alone from then on.
    pub(super) fn set_by_hand(
        &mut self,
        id: ActorId,
        handle: Handle,
        elements: impl IntoIterator<Item = (u16, WorldValue)>,
    ) {
        self.table.note_set_by_hand(id, handle);
        for (element, value) in elements {
            let outcome = self.world.set(id, handle, element, &value);
            debug_assert_eq!(outcome, Ok(()));
        }
    }

    /// Hands a property back to the table.
    pub fn restore(&mut self, sim: &Sim, id: ActorId, handle: Handle) {
        self.table.hand_back(id, handle);
        self.copier(sim).copy_property(id, handle);
    }

    pub(super) fn facts<'a>(&'a self, sim: &'a Sim, id: ActorId) -> Option<Facts<'a>> {
        let Self { world, table, links, venue, newest, .. } = self;
        Source { sim, config: &newest.config, venue, table, links }.facts(world, id)
    }

    #[inline]
    pub(super) fn copier<'a>(&'a mut self, sim: &'a Sim) -> Copier<'a> {
        let Self { world, table, links, venue, newest, .. } = self;
        Copier { from: Source { sim, config: &newest.config, venue, table, links }, to: world }
    }

    #[inline]
    fn copy_change(&mut self, sim: &Sim, change: EntityChange) {
        self.copier(sim).copy_change(change);
        if change.stats.contains(Stat::Team)
            && let Some(number) = change.player
            && let Some(team) = sim.fighters().get(change.id).and_then(|player| player.team())
        {
            self.change_seat(sim, SeatId(number), |actors| actors.viewer.team = team);
        }
    }
}
