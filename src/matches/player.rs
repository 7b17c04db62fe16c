//! One connected client in a match: what it sends, and what it is sent.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use super::chat_queue::ChatQueue;
use super::decoder::{ClientMessage, DecodeBuffers, RpcDecoder};
use super::play::Play;
use super::{ClientCall, MatchEvent, MatchId};
use crate::base::{Moment, prefetch};
use crate::connection::{
    Connection, Context, ControlMessage, Diagnosis, DisconnectReason, ReportedCalls,
};
use crate::mirror::{CallContext, ChatLine, OutgoingCall, calls};
use crate::replication::{Channels, Delivery, Encoder, JoinActors, View};
use crate::rules::Event;
use crate::settings::config::SeatId;
use crate::settings::profile::Trigger;
use crate::sim::{EntityId, MoveValidator, Phase};
use crate::ue3::wire::{ChannelId, Datagram};
use crate::world::{ActorId, Call, MapState, Viewer};

/// A client that has this many calls waiting is sent no further unreliable one. Too many reliable
/// ones end the connection.
const MAX_CALLS_WAITING: usize = 256;
const CHAT_WARNING_INTERVAL: Duration = Duration::from_secs(10);

/// What a player has from JOIN on.
#[derive(Debug)]
struct Possession {
    view: View,
    has_loaded: bool,
    next_clock: Moment,
    chat: ChatQueue,
}

#[derive(Debug)]
pub(super) struct Player {
    pub connection: Connection,
    pub seat: SeatId,
    pub fighter: EntityId,
    pub seated_at: Moment,
    was_sent_map: bool,
    next_chat_warning: Moment,
    possession: Option<Possession>,
}

/// What the profile calls this phase, if it has calls for it.
pub(super) fn trigger_for(phase: Phase) -> Option<Trigger> {
    match phase {
        Phase::Live { .. } => Some(Trigger::Live),
        Phase::Over { .. } => Some(Trigger::Over),
        Phase::Waiting { .. } | Phase::Countdown { .. } | Phase::Closed => None,
    }
}

fn call_context(context: &Context) -> CallContext<'static> {
    CallContext { uptime: context.uptime, ..CallContext::default() }
}

impl Player {
    /// Takes over a connection that has sent LOGIN, and sends it USES and WELCOME.
    pub fn welcome(
        mut connection: Connection,
        seat: SeatId,
        fighter: EntityId,
        play: &Play,
        context: &Context,
    ) -> Self {
        let venue = play.mirror().venue();
        let map = venue.level.package.as_ref().filter(|_| play.mirror().uses_placed_actor());
        for package in venue.settings.packages.packages().chain(map) {
            connection.send_uses(package, &context.settings);
        }
        connection.send_welcome(&venue.map, &venue.mode.path, context);
        connection.name = play.sim().fighters().get(fighter).map(|own| own.name.clone());
        Self {
            connection,
            seat,
            fighter,
            seated_at: context.now,
            was_sent_map: map.is_some(),
            next_chat_warning: Moment::START,
            possession: None,
        }
    }

    #[inline]
    pub fn has_joined(&self) -> bool {
        self.possession.is_some()
    }

    pub fn has_loaded(&self) -> bool {
        self.possession.as_ref().is_some_and(|possession| possession.has_loaded)
    }

    #[inline]
    pub fn view(&self) -> Option<&View> {
        self.possession.as_ref().map(|possession| &possession.view)
    }

    #[inline]
    pub fn prefetch_for_datagram(&self, play: &Play) {
        if let Some(fighter) = play.sim().fighters().get(self.fighter) {
            prefetch(fighter);
        }
        prefetch(&self.connection);
    }

    #[inline]
    pub fn prefetch_possession(&self) {
        prefetch(&self.possession);
    }

    #[inline]
    pub fn prefetch_for_flush(&self) {
        if let Some(view) = self.view() {
            view.prefetch_for_flush();
        }
    }

    /// Gives the client a controller and its pawn, and queues the join sequence.
    pub fn possess(&mut self, channels: Channels, play: &mut Play, context: &Context) {
        let (mirror, sim) = play.parts_mut();
        let can_correct = mirror.venue().mode.has_call(Trigger::BadMove);
        let next_clock = context.now + mirror.venue().settings.profile.play.clock_seconds;
        let match_state = mirror.links().match_state;
        sim.possess(
            self.fighter,
            MoveValidator::new(&context.settings.config.movement, can_correct, context.now),
        );
        let Some(seat) = mirror.possess(sim, self.seat) else { return };
        let controller = seat.controller.unwrap_or_default();
        let actors = JoinActors { match_state, info: seat.info, controller, pawn: seat.pawn };
        let viewer = seat.viewer;
        let view = View::new(mirror.world(), channels, viewer, actors);
        self.possession =
            Some(Possession { view, has_loaded: false, next_clock, chat: ChatQueue::default() });
        self.connection.progress.note_spawned();

        // A player who joins late gets the calls of the present phase too.
        let mut triggers = vec![Trigger::Joined, Trigger::Clock, Trigger::Placed];
        triggers.extend(trigger_for(sim.phase()));
        for call in calls::triggered(mirror, sim, self.seat, &triggers, call_context(context)) {
            self.queue(OutgoingCall { delivery: Delivery::JoinSequence, ..call }, context.now);
        }
        play.tell_rules(Event::Joined(self.fighter));
    }

    /// Closes every actor's channel. A later possession goes on from the numbers that are returned.
    pub fn dispossess(&mut self) -> Option<Channels> {
        Some(self.possession.take()?.view.close_all(&mut self.connection.link))
    }

    /// Leaves the datagram's messages in `buffers`, and acts on none of them.
    #[inline]
    pub fn decode(
        &mut self,
        datagram: &Datagram,
        play: &Play,
        buffers: &mut DecodeBuffers,
        context: &mut Context,
    ) -> Vec<ControlMessage> {
        // A match that has panicked in the middle of a datagram has left its messages behind.
        buffers.messages.clear();
        let mut decoder = RpcDecoder {
            seat: self.seat,
            view: self.possession.as_ref().map(|possession| &possession.view),
            play,
            max_letters: context.settings.config.limits.string_length,
            reported: context.reported_calls,
            buffers,
        };
        self.connection
            .receive(datagram, context, |bunch, counters| decoder.decode(bunch, counters))
    }

    /// Returns false if the message is not to be acted on. Chat is left to the caller.
    #[inline]
    pub fn handle_message(
        &mut self,
        message: &ClientMessage,
        in_match: MatchId,
        play: &mut Play,
        context: &mut Context,
    ) -> bool {
        let connection = &mut self.connection;
        let Some(possession) = self.possession.as_mut().filter(|_| !connection.is_closed()) else {
            return false;
        };
        if !matches!(message, ClientMessage::Report { .. } | ClientMessage::ChannelClosed(_)) {
            connection.progress.note_call(!matches!(message, ClientMessage::Skipped(Some(_))));
        }
        let is_move = matches!(message, ClientMessage::Move { .. } | ClientMessage::OldMove);
        let shows_loaded = !possession.has_loaded
            && (matches!(message, ClientMessage::Loaded)
                || (is_move && !play.mirror().venue().mode.has_loaded_request()));
        match message {
            &ClientMessage::Move { client_move, is_dual } => {
                connection.progress.note_move(is_dual);
                let config = &context.settings.config;
                // Its view of the others is half a round trip and a tick old, and its use takes the other half.
                let lag = || connection.link.round_trip() + config.tick();
                let has_acked_answer = || possession.view.is_move_answer_acked(&connection.link);
                let lag = if play.has_rules() { lag() } else { Duration::ZERO };
                if let Some(steering) = play.sim_mut().steering(self.fighter) {
                    let is_against_map =
                        steering.handle_move(client_move, lag, &config.movement, has_acked_answer);
                    context.counters.moves_against_map += u64::from(is_against_map);
                }
            }
            ClientMessage::Spectating => connection.progress.note_spectating(),
            ClientMessage::Report { call, is_move } => {
                if context.reported_calls != ReportedCalls::None
                    && let Some(report) = self.describe(call, *is_move, in_match, play, context)
                {
                    play.report(MatchEvent::ClientCall(Box::new(report)));
                }
                if !*is_move {
                    play.tell_rules(Event::Call { player: self.fighter, call: call.clone() });
                }
            }
            ClientMessage::Skipped(Some(diagnosis)) => {
                connection.diagnose((**diagnosis).clone(), context)
            }
            ClientMessage::ChannelClosed(channel) => {
                if let Some(actor) = possession
                    .view
                    .handle_close(*channel)
                    .and_then(|id| play.mirror().world().get(id))
                {
                    connection.diagnose(
                        Diagnosis::ClosedChannel { class: actor.class.path.clone() },
                        context,
                    );
                }
            }
            ClientMessage::LongString => connection.close(DisconnectReason::LONG_STRING, context),
            ClientMessage::Loaded
            | ClientMessage::Say { .. }
            | ClientMessage::OldMove
            | ClientMessage::Skipped(None) => {}
        }
        if shows_loaded {
            self.note_loaded(play, context);
        }
        true
    }

    fn note_loaded(&mut self, play: &mut Play, context: &Context) {
        if let Some(possession) = &mut self.possession {
            possession.has_loaded = true;
        }
        let (mirror, sim) = play.parts_mut();
        sim.note_loaded(self.fighter);
        mirror.note_loaded(sim, self.seat);
        self.trigger(Trigger::Loaded, play, context);
        play.tell_rules(Event::Loaded(self.fighter));
    }

    fn describe(
        &self,
        call: &Call,
        is_move: bool,
        in_match: MatchId,
        play: &Play,
        context: &Context,
    ) -> Option<ClientCall> {
        let world = play.mirror().world();
        let packages = &play.mirror().venue().settings.packages;
        let actor = world.get(call.actor)?;
        let function = actor.class.function_at(call.handle)?;
        let arguments = function.parameters.iter().zip(&call.arguments);
        let arguments = arguments.map(|(parameter, value)| {
            (parameter.name.clone(), world.to_literal(value, parameter, packages))
        });
        Some(ClientCall {
            in_match,
            seconds: context.uptime.elapsed().as_secs_f64(),
            seat: self.seat,
            name: self.connection.name.clone()?,
            actor: actor.number,
            class: actor.class.path.clone(),
            function: function.name.clone(),
            arguments: arguments.collect(),
            is_move,
        })
    }

    /// Sends the profile's calls for `trigger`.
    pub fn trigger(&mut self, trigger: Trigger, play: &mut Play, context: &Context) {
        let (mirror, sim) = play.parts_mut();
        if self.has_joined() {
            for call in calls::triggered(mirror, sim, self.seat, &[trigger], call_context(context))
            {
                self.queue(call, context.now);
            }
        }
    }

    #[inline]
    pub fn queue(&mut self, OutgoingCall { actor, call, delivery, .. }: OutgoingCall, now: Moment) {
        if let Some(Possession { view, .. }) = &mut self.possession
            && (delivery != Delivery::Unreliable || view.calls_waiting() < MAX_CALLS_WAITING)
        {
            view.call(actor, call, delivery, now);
        }
    }

    pub fn hear(&mut self, line: &Rc<ChatLine>) {
        if let Some(possession) = &mut self.possession {
            possession.chat.push(line.clone());
        }
    }

    /// Returns false if the player has been warned lately, so that a flood is not answered with one.
    pub fn take_chat_warning(&mut self, now: Moment) -> bool {
        let is_due = now >= self.next_chat_warning;
        if is_due {
            self.next_chat_warning = now + CHAT_WARNING_INTERVAL;
        }
        is_due
    }

    pub fn channel_of(&self, actor: ActorId) -> Option<ChannelId> {
        self.view()?.channel_of(actor)
    }

    /// Answers the newest move, and queues what else is due.
    #[inline]
    pub fn update(&mut self, play: &mut Play, context: &Context) {
        let Some(possession) = &mut self.possession else { return };
        let (mirror, sim) = play.parts_mut();
        let venue = mirror.venue();
        let now = context.now;
        if mirror.uses_placed_actor()
            && venue.settings.profile.handshake.uses_after_join
            && !std::mem::replace(&mut self.was_sent_map, true)
            && let Some(map) = &venue.level.package
        {
            self.connection.send_uses(map, &context.settings);
        }
        let map = match self.was_sent_map {
            false => MapState::Absent,
            true if self.connection.has_every_package() => MapState::Resolved,
            true => MapState::Announced,
        };
        if let Some(seat) = mirror.links().seat(self.seat) {
            possession.view.set_viewer(Viewer { map, ..seat.viewer });
            possession.view.set_pawn(seat.pawn);
        }
        let is_clock_due = now >= possession.next_clock;
        if is_clock_due {
            possession.next_clock = now + venue.settings.profile.play.clock_seconds;
        }
        if let Some(answer) = sim.steering(self.fighter).and_then(|steering| steering.take_answer())
        {
            possession.view.begin_move_answer();
            let send = |call, delivery| possession.view.add_to_move_answer(call, delivery, now);
            calls::move_answer(mirror, sim, self.seat, answer, call_context(context), send);
        }
        if !possession.chat.is_empty() && possession.view.reliable_calls_waiting() == 0 {
            for line in possession.chat.take_lines(&self.connection.link) {
                // A line whose speaker is gone would pass for the host's.
                if line.speaker.is_none_or(|info| mirror.world().get(info).is_some()) {
                    for call in calls::chat(mirror, sim, self.seat, &line, call_context(context)) {
                        self.queue(call, now);
                    }
                }
            }
        }
        if is_clock_due {
            self.trigger(Trigger::Clock, play, context);
        }
    }

    #[inline]
    pub fn flush(
        &mut self,
        play: &Play,
        encoder: &mut Encoder,
        context: &mut Context,
        transmit: &mut dyn FnMut(SocketAddr, &[u8]),
    ) {
        let Some(Possession { view, .. }) = &mut self.possession else {
            return self.connection.flush(context, transmit);
        };
        let now = context.now;
        self.connection.flush_with(context, transmit, |link, buffer, transmit| {
            view.flush(play.mirror().world(), encoder, link, now, buffer, transmit);
        });
        if view.has_begun_join_sequence() {
            self.connection.progress.note_join_sequence_sent();
        }
    }
}
