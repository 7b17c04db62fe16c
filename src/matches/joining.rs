//! A person in a seat: arriving, possessing the pawn, and leaving it.

use super::binding::ValueSource;
use super::chat_queue::ChatQueue;
use super::facts::CallContext;
use super::seat::{Player, Possession};
use super::{Claim, Match, MatchEvent, Occupant, Seat};
use crate::base::{Moment, Vec3};
use crate::connection::{Connection, Context, DisconnectReason};
use crate::gameplay::MoveValidator;
use crate::replication::{Channels, JoinActors, View};
use crate::rules::Event;
use crate::settings::config::SeatId;
use crate::settings::profile::{ActorKind, Trigger};
use crate::world::{Body, MapState, Viewer, Visibility};

impl Match {
    /// Takes over a connection that has sent LOGIN, and sends it USES and WELCOME. Any connection
    /// that had the seat is closed.
    pub fn admit(&mut self, id: SeatId, mut connection: Connection, context: &mut Context) {
        self.connection_mut(id)
            .into_iter()
            .for_each(|old| old.close(DisconnectReason::TakenOver, context));
        self.vacate(id, None, context.now);
        self.take_pending_settings(false, context);
        let Some(seat) = self.seats.get_mut(&id) else { return };
        let (peer, now) = (connection.peer, context.now);
        let map = self.arena.level.package.as_ref().filter(|_| self.uses_placed_actor);
        for package in self.arena.settings.packages.packages().chain(map) {
            connection.send_uses(package, &context.settings);
        }
        connection.send_welcome(&self.arena.map, &self.arena.mode.path, context);
        connection.name = Some(seat.name.clone());
        if matches!(seat.claim, Claim::Restored | Claim::Dropped) {
            seat.claim = Claim::Reserved;
        }
        let player =
            Player { connection, seated_at: now, was_sent_map: map.is_some(), possession: None };
        (seat.occupant, seat.address) =
            (Occupant::Player(Box::new(player)), Some(peer.ip().to_canonical()));
        let left_behind = seat.address.and_then(|address| self.leavers_chat.get(&address));
        if let Some(bucket) = left_behind.filter(|it| it.left(now) < seat.chat_lines.left(now)) {
            seat.chat_lines = *bucket;
        }
        self.output.events.push(MatchEvent::Seated { peer });
        self.output.has_vacancy_changed = true;
    }

    /// At JOIN the player's own controller replaces the placeholder.
    pub(super) fn handle_join(&mut self, id: SeatId, context: &mut Context) {
        let Some(who) = self.seat(id).and_then(Seat::connection).map(Connection::who) else {
            return;
        };
        context.counters.joins += 1;
        self.output.events.push(MatchEvent::Joined { who });
        self.possess(id, Channels::new(self.world.wire()), context);
    }

    pub(super) fn possess(&mut self, id: SeatId, channels: Channels, context: &Context) {
        let Some(seat) = self.seats.get(&id) else { return };
        let (info, pawn, team, now) = (seat.info, seat.pawn, seat.team, context.now);
        let controller = self.spawn_of_kind(
            ActorKind::Controller,
            Some(id),
            Visibility::Owner,
            Some(self.body_of(pawn)),
        );
        for actor in [info, pawn] {
            // The new player cannot walk without these, whatever the host has tried on the last.
            let binding = &mut self.bindings[actor];
            let is_reference = |handle| {
                binding
                    .template
                    .sources_of(handle)
                    .any(|it| matches!(it.source, ValueSource::Actor(_)))
            };
            binding.overridden.retain(|&handle| !is_reference(handle));
        }
        let seat = &mut self.seats[&id];
        seat.has_played = true;
        let fighter = seat.fighter;
        let Some(player) = seat.player_mut() else { return };
        let viewer = Viewer { seat: id, team, has_loaded: false, map: MapState::Absent };
        player.possession = Some(Possession {
            controller,
            has_loaded: false,
            moves: MoveValidator::new(&context.settings.config.movement, now),
            view: View::new(
                &self.world,
                channels,
                viewer,
                JoinActors { match_state: self.facts.match_state, info, controller, pawn },
            ),
            next_clock: now + self.arena.settings.profile.play.clock_seconds,
            chat: ChatQueue::default(),
        });
        player.connection.progress.note_spawned();
        self.set_all_fields(controller, context);
        self.send_join_sequence(id, context);
        self.tell_rules(Event::Joined(fighter));
    }

    pub(super) fn note_loaded(&mut self, id: SeatId, context: &Context) {
        let possession = self.seats.get_mut(&id).and_then(Seat::possession_mut);
        if possession.is_some_and(|it| !std::mem::replace(&mut it.has_loaded, true)) {
            self.trigger(id, Trigger::Loaded, CallContext::default(), context);
            let fighter = self.seats[&id].fighter;
            self.scripting.fight.change(fighter).into_iter().for_each(|it| it.is_in_play = true);
            self.tell_rules(Event::Loaded(fighter));
        }
    }

    pub fn disconnect(&mut self, id: SeatId, reason: DisconnectReason, context: &mut Context) {
        if let Some(connection) = self.connection_mut(id) {
            connection.close(reason, context);
            self.leave(id, context);
        }
    }

    /// The seat's connection has closed. A placeholder keeps the pawn where it stands, for a while.
    pub(super) fn leave(&mut self, id: SeatId, context: &Context) {
        let (Some(seat), config, now) =
            (self.seats.get(&id), &context.settings.config, context.now)
        else {
            return;
        };
        let until = match (&seat.claim, seat.has_played) {
            (Claim::Permanent, _) => None,
            // Nobody else could have the seat, and the game takes a while to start again.
            _ if self.private.is_some() => Some(now + config.claim_seconds),
            (_, true) => Some(now + config.grace_seconds),
            (Claim::Reserved, false) => Some(now + config.claim_seconds),
            (_, false) => {
                self.vacate(id, None, now);
                return drop(self.remove_seat(id));
            }
        };
        self.vacate(id, until, now);
    }

    /// Hands the seat's closed connection, if it has one, back to the server.
    fn vacate(&mut self, id: SeatId, until: Option<Moment>, now: Moment) {
        let Some(seat) = self.seats.get_mut(&id) else { return };
        let Occupant::Player(player) =
            std::mem::replace(&mut seat.occupant, Occupant::Placeholder { until })
        else {
            return;
        };
        if let Some(address) = seat.address {
            let kept = self.leavers_chat.entry(address).or_insert(seat.chat_lines);
            if seat.chat_lines.left(now) < kept.left(now) {
                *kept = seat.chat_lines;
            }
        }
        seat.ping = 0;
        let (pawn, fighter) = (seat.pawn, seat.fighter);
        self.world.set_body(pawn, Body { velocity: Vec3::ZERO, ..self.body_of(pawn) });
        if let Some(possession) = &player.possession {
            self.remove_actor(possession.controller);
            self.tell_rules(Event::Left(fighter));
        }
        self.output.closed.push(player.connection);
        self.output.has_vacancy_changed = true;
    }
}
