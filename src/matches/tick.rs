//! A match's tick, from deadlines to datagrams.

use std::net::SocketAddr;
use std::time::Duration;

use super::facts::CallContext;
use super::seat::Player;
use super::{Match, Occupant, Seat};
use crate::base::Vec3;
use crate::connection::Context;
use crate::rules::Rules;
use crate::settings::profile::Trigger;
use crate::world::{Body, MapState, Viewer};

impl Match {
    pub fn tick(&mut self, context: &mut Context, transmit: &mut dyn FnMut(SocketAddr, &[u8])) {
        self.check_connections(context);
        self.release_overdue_seats(context.now);
        self.close_if_played_out(context);
        self.add_wanted_bot(context);
        if self.has_rules {
            self.scripting.rules.iter().for_each(Rules::begin_tick);
            self.read_bodies(context);
        }
        self.advance_phase(context);
        self.move_walkers(context);
        if self.has_rules {
            self.tick_fight(context);
        }
        for seat_index in 0..self.seats.len() {
            self.update_player(seat_index, context);
        }
        self.update_fields(context);
        self.flush(context, transmit);
        self.world.end_tick();
    }

    /// What need not be done every tick. Call it between ticks.
    pub fn sweep(&mut self, context: &Context) {
        let ping_step = self.arena.settings.profile.play.ping_milliseconds;
        for seat in self.seats.values_mut() {
            let Occupant::Player(player) = &mut seat.occupant else { continue };
            player.connection.traffic.sample(context.now);
            if player.possession.is_some() {
                seat.ping = player.connection.link.round_trip().as_millis().min(u16::MAX.into())
                    as u16
                    / ping_step;
            }
        }
        self.sweep_fight();
        self.leavers_chat.retain(|_, bucket| !bucket.is_full(context.now));
        let views = || self.seats.values().filter_map(Seat::possession).map(|it| &it.view);
        self.world.forget_destroyed(|actor| views().any(|view| view.needs(actor)));
    }

    /// The server stood still for `span`, and the players did not.
    pub fn note_server_pause(&mut self, span: Duration, context: &Context) {
        for player in self.seats.values_mut().filter_map(Seat::player_mut) {
            player.connection.note_server_pause(span, context.now);
            if let Some(possession) = &mut player.possession {
                possession.moves.note_server_pause(
                    span,
                    &context.settings.config.movement,
                    context.now,
                );
            }
        }
    }

    fn check_connections(&mut self, context: &mut Context) {
        let mut closed = Vec::new();
        for Seat { id, occupant, .. } in self.seats.values_mut() {
            let Occupant::Player(player) = occupant else { continue };
            let calls_waiting =
                player.possession.as_ref().map_or(0, |it| it.view.reliable_calls_waiting());
            player.connection.check(calls_waiting, context);
            closed.extend(player.connection.is_closed().then_some(*id));
        }
        closed.into_iter().for_each(|id| self.leave(id, context));
    }

    fn move_walkers(&mut self, context: &Context) {
        let seconds = context.settings.config.tick().as_secs_f32();
        self.walkers.retain_mut(|(id, walker)| {
            let Some(actor) = self.world.get(*id) else { return false };
            // A fight moves its own bots.
            if self.has_rules && self.bindings[*id].template.kind.is_some() {
                return true;
            }
            let (mut body, speed) =
                (actor.body.unwrap_or_default(), self.bindings[*id].template.ground_speed(actor));
            walker.walk(&mut body, speed, seconds, &self.arena.terrain, &mut self.rng);
            self.world.set_body(*id, body);
            true
        });
    }

    /// Answers the newest move, and queues what else is due to one player.
    #[inline]
    fn update_player(&mut self, seat_index: usize, context: &Context) {
        let (settings, now) = (&self.arena.settings, context.now);
        let Seat { id, team, pawn, occupant: Occupant::Player(ref mut player), .. } =
            self.seats[seat_index]
        else {
            return;
        };
        let Player { connection, was_sent_map, possession: Some(possession), .. } = &mut **player
        else {
            return;
        };
        if self.uses_placed_actor
            && settings.profile.handshake.uses_after_join
            && !std::mem::replace(was_sent_map, true)
        {
            self.arena
                .level
                .package
                .iter()
                .for_each(|map| connection.send_uses(map, &context.settings));
        }
        let map = match *was_sent_map {
            false => MapState::Absent,
            true if connection.has_every_package() => MapState::Resolved,
            true => MapState::Announced,
        };
        possession.view.set_viewer(Viewer {
            seat: id,
            team,
            has_loaded: possession.has_loaded,
            map,
        });
        let is_clock_due = now >= possession.next_clock;
        if is_clock_due {
            possession.next_clock = now + settings.profile.play.clock_seconds;
        }
        let (answer, has_chat) = (possession.moves.take_answer(), !possession.chat.is_empty());
        if possession.moves.is_in_outage(now) {
            self.world.set_body(pawn, Body { velocity: Vec3::ZERO, ..self.body_of(pawn) });
        }
        if let Some(answer) = answer {
            self.answer_move(id, answer, context);
        }
        if has_chat {
            self.send_chat(id, context);
        }
        if is_clock_due {
            self.trigger(id, Trigger::Clock, CallContext::default(), context);
        }
    }

    fn flush(&mut self, context: &mut Context, transmit: &mut dyn FnMut(SocketAddr, &[u8])) {
        self.prefetch_for_flush(0);
        self.encoder.note_changes(&self.world);
        for seat_index in 0..self.seats.len() {
            self.prefetch_for_flush(seat_index + 1);
            let (world, encoder, now) = (&self.world, &mut self.encoder, context.now);
            let Some(Player { connection, possession, .. }) = self.seats[seat_index].player_mut()
            else {
                continue;
            };
            let Some(possession) = possession else {
                connection.flush(context, transmit);
                continue;
            };
            connection.flush_with(context, transmit, |link, buffer, transmit| {
                possession.view.flush(world, encoder, link, now, buffer, transmit);
            });
            if possession.view.has_begun_join_sequence() {
                connection.progress.note_join_sequence_sent();
            }
        }
    }
}
