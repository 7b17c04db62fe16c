//! Makes the profile's calls to one player, and the host's calls.

use std::rc::Rc;

use super::binding::{BoundCall, ValueSource};
use super::facts::Facts;
use super::properties::parse_value;
use super::{CallContext, ChatLine, CommandError, Mirror, Notice, OutgoingCall, Receivers, Target};
use crate::replication::{Delivery, SharedCall};
use crate::settings::config::SeatId;
use crate::settings::profile::{ActorKind, Trigger};
use crate::sim::{MoveAnswer, Relocated, Sim};
use crate::ue3::schema::{Field, Literal};
use crate::world::{ActorId, Call, WorldValue};

/// The profile's calls for `triggers`, in order.
pub fn triggered(
    mirror: &mut Mirror,
    sim: &Sim,
    seat: SeatId,
    triggers: &[Trigger],
    of_call: CallContext,
) -> Vec<OutgoingCall> {
    encode(mirror, sim, seat, triggers, |_| true, of_call)
}

/// Makes those calls of the join again that are on the pawn or name it.
pub(super) fn hand_over_pawn(mirror: &mut Mirror, sim: &Sim, seat: SeatId) {
    let of_call = CallContext { uptime: sim.now + sim.clock_lead, ..CallContext::default() };
    let concerns_pawn = |call: &BoundCall| {
        call.on == ActorKind::Pawn || call.arguments.contains(&ValueSource::Actor(ActorKind::Pawn))
    };
    for call in encode(mirror, sim, seat, &[Trigger::Joined], concerns_pawn, of_call) {
        mirror.queue(OutgoingCall { delivery: Delivery::JoinSequence, ..call });
    }
}

fn encode(
    mirror: &mut Mirror,
    sim: &Sim,
    seat: SeatId,
    triggers: &[Trigger],
    is_wanted: impl Fn(&BoundCall) -> bool,
    of_call: CallContext,
) -> Vec<OutgoingCall> {
    let mut calls = Vec::new();
    let keep = |call, delivery| calls.push((call, delivery));
    build(mirror, sim, seat, triggers, is_wanted, of_call, keep);
    let world = mirror.world();
    let encode = |(Call { actor, handle, arguments }, delivery)| {
        let call = SharedCall::new(&world.get(actor)?.class, handle, &arguments, world.wire());
        Some(OutgoingCall { to: seat, actor, call: Rc::new(call), delivery })
    };
    calls.into_iter().filter_map(encode).collect()
}

/// A line is encoded for its first listener, and the others get the same bits where the profile allows.
pub fn chat(
    mirror: &mut Mirror,
    sim: &Sim,
    seat: SeatId,
    line: &ChatLine,
    of_call: CallContext,
) -> Vec<OutgoingCall> {
    let of_call = CallContext { speaker: line.speaker, text: &line.text, ..of_call };
    if !mirror.venue().mode.calls(Trigger::Chat).all(BoundCall::is_alike_for_all) {
        return triggered(mirror, sim, seat, &[Trigger::Chat], of_call);
    }
    let encoded = line.calls.get_or_init(|| {
        let calls = triggered(mirror, sim, seat, &[Trigger::Chat], of_call);
        calls
            .into_iter()
            .filter_map(|call| Some((mirror.binding(call.actor)?.template.kind?, call)))
            .collect()
    });
    let for_listener = |(kind, first): &(ActorKind, OutgoingCall)| {
        let actor = mirror.find(Target::by_kind(*kind, Some(seat))).ok()?;
        Some(OutgoingCall { to: seat, actor, call: first.call.clone(), delivery: first.delivery })
    };
    encoded.iter().filter_map(for_listener).collect()
}

/// Hands `send` the calls that answer a move.
#[inline]
pub fn move_answer(
    mirror: &mut Mirror,
    sim: &Sim,
    seat: SeatId,
    answer: MoveAnswer,
    of_call: CallContext,
    mut send: impl FnMut(Call, Delivery),
) {
    // With no correction to send, an ack at least keeps the client from doubling its moves.
    let correction = || {
        if mirror.venue().mode.has_call(Trigger::BadMove) {
            Trigger::BadMove
        } else {
            Trigger::GoodMove
        }
    };
    let (triggers, move_stamp): (&[_], _) = match answer {
        MoveAnswer::Ack(stamp) => (&[Trigger::GoodMove], stamp),
        MoveAnswer::Correction(stamp)
        | MoveAnswer::Relocation(stamp, Relocated::Dropped | Relocated::Pushed) => {
            (&[correction()], stamp)
        }
        MoveAnswer::Relocation(stamp, Relocated::Placed) => {
            (&[correction(), Trigger::Placed], stamp)
        }
    };
    let must_arrive = matches!(answer, MoveAnswer::Relocation(..));
    let of_call = CallContext { move_stamp, ..of_call };
    let send = |call, delivery| send(call, if must_arrive { Delivery::Reliable } else { delivery });
    build(mirror, sim, seat, triggers, |_| true, of_call, send);
}

#[inline]
fn build(
    mirror: &mut Mirror,
    sim: &Sim,
    seat: SeatId,
    triggers: &[Trigger],
    is_wanted: impl Fn(&BoundCall) -> bool,
    of_call: CallContext,
    mut send: impl FnMut(Call, Delivery),
) {
    let mut dropped = Vec::new();
    let Some(actors) = mirror.links().seat(seat) else { return };
    let player = Some(actors.identity.fighter);
    let facts = Facts {
        config: mirror.newest_config(),
        sim,
        links: mirror.links(),
        seat: Some(actors),
        entity: player,
        subject: player,
        of_call,
    };
    let venue = mirror.venue();
    let triggered = triggers.iter().flat_map(|&trigger| venue.mode.calls(trigger));
    for bound in triggered.filter(|call| is_wanted(call)) {
        let class = || venue.mode.class(bound.on);
        if bound.has_players_text()
            && let Some(player) = sim.fighters().get(actors.identity.fighter)
            && let Err(error) =
                bound.check_size(class(), of_call.text, &player.name, &venue.settings)
        {
            let function = class().field(bound.handle).map_or("", Field::name).into();
            dropped.push(Notice::CallDropped { function, error });
            continue;
        }
        if let Some(call) = facts.call(bound) {
            send(call, Delivery::as_declared(bound.is_reliable));
        }
    }
    for notice in dropped {
        mirror.notify(notice);
    }
}

/// The host's call goes to the player in `target`'s seat, or else to all who see the actor.
/// Without a seat, `pawn` and the like mean each player's own.
pub fn call_by_name(
    mirror: &mut Mirror,
    target: Target,
    function: &str,
    arguments: &[Literal],
) -> Result<(), CommandError> {
    let is_each_players_own =
        target.seat.is_none() && target.actor.is_some_and(|kind| kind != ActorKind::MatchState);
    target.seat.map_or(Ok(()), |seat| mirror.links().check_seat(seat))?;
    let shared = (!is_each_players_own).then(|| mirror.find(target)).transpose()?;
    let mut calls = Vec::new();
    for actors in mirror.links().seats() {
        let seat = actors.viewer.seat;
        if let Some(id) = shared.or_else(|| actors.actor(target.actor?))
            && target.seat.is_none_or(|wanted| wanted == seat)
            && mirror.world().get(id).is_some_and(|actor| actors.sees(id, actor))
        {
            calls.push((seat, parse_call(mirror, id, function, arguments, seat)?));
        }
    }
    if calls.is_empty() {
        return Err(CommandError::invalid("no player is there to receive the call"));
    }
    for (seat, call) in calls {
        mirror.call(call, Receivers::One(seat)).map_err(CommandError::invalid)?;
    }
    Ok(())
}

fn parse_call(
    mirror: &Mirror,
    actor: ActorId,
    name: &str,
    arguments: &[Literal],
    receiver: SeatId,
) -> Result<Call, CommandError> {
    let class =
        &mirror.world().get(actor).ok_or_else(|| CommandError::invalid("the actor is gone"))?.class;
    let (handle, function) =
        class.function(name).ok_or_else(|| CommandError::Invalid(class.describe_missing(name)))?;
    function.check_call_to_client(arguments.len()).map_err(CommandError::Invalid)?;
    let arguments =
        arguments.iter().zip(&function.parameters).map(|(literal, parameter)| match literal {
            Literal::Blank(()) => Ok(WorldValue::Zero),
            _ => parse_value(mirror, literal, parameter, Some(receiver)),
        });
    let mut call = Call { actor, handle, arguments: arguments.collect::<Result<_, _>>()? };
    mirror.world().check_call(&mut call).map_err(CommandError::invalid)?;
    Ok(call)
}
