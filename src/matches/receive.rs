//! Takes a player's datagram in: decodes all of it, and only then acts.

use super::decoder::{ClientMessage, DecodeBuffers, RpcDecoder};
use super::{Match, MatchEvent, Occupant, Seat};
use crate::base::prefetch;
use crate::connection::{Context, Diagnosis, DisconnectReason, ReportedCalls};
use crate::gameplay::Move;
use crate::rules::Event;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::ue3::handshake::HandshakeState;
use crate::ue3::wire::Datagram;

impl Match {
    #[inline]
    pub fn handle_datagram(
        &mut self,
        id: SeatId,
        datagram: &Datagram,
        buffers: &mut DecodeBuffers,
        context: &mut Context,
    ) {
        let Some((seat_index, _, Seat { occupant: Occupant::Player(player), .. })) =
            self.seats.get_full_mut(&id)
        else {
            return;
        };
        prefetch(&**player);
        let mut decoder = RpcDecoder {
            seat: id,
            view: player.possession.as_ref().map(|possession| &possession.view),
            world: &self.world,
            bindings: &self.bindings,
            mode: &self.arena.mode,
            max_letters: context.settings.config.limits.string_length,
            reported: context.reported_calls,
            scripting: self.has_rules.then_some(&self.scripting),
            buffers,
        };
        let control = player
            .connection
            .receive(datagram, context, |bunch, counters| decoder.decode(bunch, counters));

        buffers
            .messages
            .drain(..)
            .for_each(|message| self.handle_message(seat_index, message, context));
        let Some(player) = self.seats[seat_index].player_mut() else { return };
        player.connection.handle_control(control, context);
        match player.connection.state() {
            HandshakeState::Joined if player.possession.is_none() => self.handle_join(id, context),
            HandshakeState::Closed => self.leave(id, context),
            _ => {}
        }
    }

    #[inline]
    fn handle_message(&mut self, seat_index: usize, message: ClientMessage, context: &mut Context) {
        let seat = &mut self.seats[seat_index];
        let id = seat.id;
        let Some(player) = seat.player_mut().filter(|player| !player.connection.is_closed()) else {
            return;
        };
        let (connection, Some(possession)) = (&mut player.connection, &mut player.possession)
        else {
            return;
        };
        if !matches!(message, ClientMessage::Report { .. } | ClientMessage::ChannelClosed(_)) {
            connection.progress.note_call(!matches!(message, ClientMessage::Skipped(Some(_))));
        }
        let is_move = matches!(message, ClientMessage::Move { .. } | ClientMessage::OldMove);
        let shows_loaded =
            is_move && !possession.has_loaded && !self.arena.mode.has_loaded_request();
        match message {
            ClientMessage::Move { client_move, is_dual } => {
                connection.progress.note_move(is_dual);
                self.handle_move(seat_index, client_move, context);
            }
            ClientMessage::Spectating => connection.progress.note_spectating(),
            ClientMessage::Loaded => self.note_loaded(id, context),
            ClientMessage::Say { text, team } => self.say(id, &text, team, context),
            ClientMessage::Report { call, is_move } => {
                if context.reported_calls != ReportedCalls::None {
                    let report =
                        self.describe_call(&self.seats[seat_index], &call, is_move, context);
                    self.output
                        .events
                        .extend(report.map(|it| MatchEvent::ClientCall(Box::new(it))));
                }
                if !is_move {
                    self.tell_rules(Event::Call { player: self.seats[seat_index].fighter, call });
                }
            }
            ClientMessage::Skipped(Some(diagnosis)) => connection.diagnose(*diagnosis, context),
            ClientMessage::ChannelClosed(channel) => {
                if let Some(actor) =
                    possession.view.handle_close(channel).and_then(|it| self.world.get(it))
                {
                    connection.diagnose(
                        Diagnosis::ClosedChannel { class: actor.class.path.clone() },
                        context,
                    );
                }
            }
            ClientMessage::LongString => connection.close(DisconnectReason::LONG_STRING, context),
            ClientMessage::OldMove | ClientMessage::Skipped(None) => {}
        }
        if shows_loaded {
            self.note_loaded(id, context);
        }
    }

    #[inline]
    fn handle_move(&mut self, seat_index: usize, client_move: Move, context: &Context) {
        let Seat { occupant: Occupant::Player(player), pawn, spot, fighter, .. } =
            &mut self.seats[seat_index]
        else {
            return;
        };
        let (Some(possession), Some(actor)) = (&mut player.possession, self.world.get(*pawn))
        else {
            return;
        };
        let moves = &mut possession.moves;
        if moves.is_relocation_unacked()
            && possession.view.is_move_answer_acked(&player.connection.link)
        {
            moves.note_relocation_acked();
        }
        let mut body = actor.body.unwrap_or_default();
        let mut ground_speed = self.arena.mode.template(ActorKind::Pawn).ground_speed(actor);
        if self.has_rules
            && let Some(slowed) = self.scripting.fight.get(*fighter).filter(|it| it.pace() < 1.0)
        {
            ground_speed = slowed.ground_speed * slowed.pace();
        }
        moves.validate(
            client_move,
            &mut body,
            ground_speed,
            &context.settings.config.movement,
            context.now,
        );
        if body.location.z < self.arena.kill_z {
            body = self.arena.spot(*spot).pawn_body;
            moves.note_relocated();
        }
        self.world.set_body(*pawn, body);
    }
}
