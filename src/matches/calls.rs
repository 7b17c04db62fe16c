//! Calls to players: those that the profile makes, and those that the host makes.

use smallvec::SmallVec;

use super::facts::{CallContext, Facts};
use super::{CommandError, Match, MatchEvent, Seat, Target};
use crate::base::Moment;
use crate::connection::Context;
use crate::gameplay::MoveAnswer;
use crate::replication::Delivery;
use crate::settings::config::SeatId;
use crate::settings::profile::{ActorKind, Trigger};
use crate::ue3::schema::{Field, Literal};
use crate::world::{ActorId, Call, WorldValue};

type Calls = SmallVec<[(Call, Delivery); 1]>;

pub(super) fn as_declared(is_reliable: bool) -> Delivery {
    if is_reliable { Delivery::Reliable } else { Delivery::Unreliable }
}

impl Match {
    /// Sends the profile's calls for `trigger` to one player.
    pub(super) fn trigger(
        &mut self,
        id: SeatId,
        trigger: Trigger,
        of_call: CallContext,
        context: &Context,
    ) {
        let calls = self.build_calls(id, &[trigger], of_call, context);
        self.queue_calls(id, calls, context.now);
    }

    /// A player who joins late gets the calls of the present phase too.
    pub(super) fn send_join_sequence(&mut self, id: SeatId, context: &Context) {
        let triggers: Vec<_> = [Trigger::Joined, Trigger::Clock, Trigger::Placed]
            .into_iter()
            .chain(self.phase_trigger())
            .collect();
        let calls = self.build_calls(id, &triggers, CallContext::default(), context);
        self.queue_calls(
            id,
            calls.into_iter().map(|(call, _)| (call, Delivery::JoinSequence)),
            context.now,
        );
    }

    #[inline]
    pub(super) fn answer_move(&mut self, id: SeatId, answer: MoveAnswer, context: &Context) {
        // With no correction to send, an ack at least keeps the client from doubling its moves.
        let correction = || {
            if self.arena.mode.has_call(Trigger::BadMove) {
                Trigger::BadMove
            } else {
                Trigger::GoodMove
            }
        };
        let (triggers, move_stamp): (&[_], _) = match answer {
            MoveAnswer::Ack(stamp) => (&[Trigger::GoodMove], stamp),
            MoveAnswer::Correction(stamp) => (&[correction()], stamp),
            MoveAnswer::Relocation(stamp) => (&[correction(), Trigger::Placed], stamp),
        };
        let mut calls = self.build_calls(
            id,
            triggers,
            CallContext { move_stamp, ..CallContext::default() },
            context,
        );
        if let MoveAnswer::Relocation(_) = answer {
            calls.iter_mut().for_each(|(_, delivery)| *delivery = Delivery::Reliable);
        }
        if let Some(possession) = self.seats.get_mut(&id).and_then(Seat::possession_mut) {
            possession.view.answer_move(calls.into_iter(), context.now);
        }
    }

    #[inline]
    fn build_calls(
        &mut self,
        id: SeatId,
        triggers: &[Trigger],
        of_call: CallContext,
        context: &Context,
    ) -> Calls {
        let (mut calls, mode) = (Calls::new(), &self.arena.mode);
        let Some(seat) = self.seats.get(&id).filter(|seat| seat.possession().is_some()) else {
            return calls;
        };
        let facts = Facts {
            context,
            of_match: self.facts,
            seat: Some(seat),
            body: self.pawn_body(seat),
            of_call,
        };
        for bound in triggers.iter().flat_map(|&trigger| mode.calls(trigger)) {
            let class = mode.class(bound.on);
            if bound.has_players_text()
                && let Err(error) =
                    bound.check_size(class, of_call.text, &seat.name, &self.arena.settings)
            {
                let function = class.field(bound.handle).map_or("", Field::name).into();
                self.output.events.push(MatchEvent::CallDropped { function, error });
                continue;
            }
            calls.extend(facts.call(bound).map(|call| (call, as_declared(bound.is_reliable))));
        }
        calls
    }

    fn queue_calls(
        &mut self,
        id: SeatId,
        calls: impl IntoIterator<Item = (Call, Delivery)>,
        now: Moment,
    ) {
        if let Some(possession) = self.seats.get_mut(&id).and_then(Seat::possession_mut) {
            calls
                .into_iter()
                .for_each(|(call, delivery)| possession.view.call(call, delivery, now));
        }
    }

    /// The host's call goes to the player in `target`'s seat, or else to all who see the actor.
    /// Without a seat, `pawn` and the like mean each player's own.
    pub fn call(
        &mut self,
        target: Target,
        function: &str,
        arguments: &[Literal],
        context: &Context,
    ) -> Result<(), CommandError> {
        let is_each_players_own =
            target.seat.is_none() && target.actor.is_some_and(|kind| kind != ActorKind::MatchState);
        target.seat.into_iter().try_for_each(|seat| self.check_seat(seat))?;
        let shared = (!is_each_players_own).then(|| self.find_actor(target)).transpose()?;
        let mut calls = Vec::new();
        for seat in self.seats().filter(|seat| target.seat.is_none_or(|id| id == seat.id)) {
            let (Some(possession), Some(id)) =
                (seat.possession(), shared.or_else(|| seat.actor(target.actor?)))
            else {
                continue;
            };
            if self.world.get(id).is_some_and(|actor| possession.view.may_see(id, actor)) {
                calls.push((seat.id, self.parse_call(id, function, arguments, seat.id)?));
            }
        }
        if calls.is_empty() {
            return Err(CommandError::invalid("no player is there to receive the call"));
        }
        calls.into_iter().for_each(|(seat, call)| self.queue_calls(seat, [call], context.now));
        Ok(())
    }

    fn parse_call(
        &self,
        actor: ActorId,
        name: &str,
        arguments: &[Literal],
        receiver: SeatId,
    ) -> Result<(Call, Delivery), CommandError> {
        let class = &self.bindings[actor].template.class;
        let (handle, function) = class
            .function(name)
            .ok_or_else(|| CommandError::Invalid(class.describe_missing(name)))?;
        function.check_call_to_client(arguments.len()).map_err(CommandError::Invalid)?;
        let arguments =
            arguments.iter().zip(&function.parameters).map(|(literal, parameter)| match literal {
                Literal::Blank(()) => Ok(WorldValue::Zero),
                _ => self.parse_value(literal, parameter, Some(receiver)),
            });
        let mut call = Call { actor, handle, arguments: arguments.collect::<Result<_, _>>()? };
        self.world.check_call(&mut call).map_err(CommandError::invalid)?;
        Ok((call, as_declared(function.reliable)))
    }
}
