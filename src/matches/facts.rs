//! Turns what a match knows into the values of fields and the arguments of calls.

use super::binding::{ActorTemplate, BoundCall, ValueSource};
use super::seat::{Seat, Seats};
use crate::base::whole_units;
use crate::connection::Context;
use crate::gameplay::Phase;
use crate::settings::profile::{ActorKind, Fact};
use crate::ue3::wire::Value;
use crate::world::{ActorId, Body, Call, World, WorldValue};

/// What the whole match shares.
#[derive(Clone, Copy, Debug)]
pub(super) struct MatchFacts {
    pub match_state: ActorId,
    pub phase: Phase,
    pub has_been_live: bool,
}

/// The facts of a match that can change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RoundState {
    pub phase: Phase,
    pub elapsed: u32,
}

/// What exists only while a call is made.
#[derive(Clone, Copy, Default)]
pub(super) struct CallContext<'a> {
    pub move_stamp: f32,
    pub speaker: Option<ActorId>,
    pub text: &'a str,
}

#[derive(Clone, Copy)]
pub(super) struct Facts<'a> {
    pub context: &'a Context,
    pub of_match: MatchFacts,
    pub seat: Option<&'a Seat>,
    /// The actor's own, or for one of a seat's three actors the pawn's.
    pub body: Body,
    pub of_call: CallContext<'a>,
}

impl<'a> Facts<'a> {
    #[inline]
    pub fn of_actor(
        id: ActorId,
        template: &ActorTemplate,
        world: &World,
        seats: &'a Seats,
        of_match: MatchFacts,
        context: &'a Context,
    ) -> Self {
        let seat = world.get(id).and_then(|actor| seats.get(&actor.owner?));
        let body_of = seat.filter(|_| template.kind.is_some()).map_or(id, |seat| seat.pawn);
        let body = world.get(body_of).and_then(|actor| actor.body).unwrap_or_default();
        Self { context, of_match, seat, body, of_call: CallContext::default() }
    }

    #[inline]
    pub fn actor(&self, kind: ActorKind) -> Option<ActorId> {
        if kind == ActorKind::MatchState {
            Some(self.of_match.match_state)
        } else {
            self.seat?.actor(kind)
        }
    }

    #[inline]
    pub fn call(&self, call: &BoundCall) -> Option<Call> {
        let arguments = call.arguments.iter().map(|source| self.value(source).unwrap_or_default());
        Some(Call {
            actor: self.actor(call.on)?,
            handle: call.handle,
            arguments: arguments.collect(),
        })
    }

    /// Returns `None` where there is nothing to say yet.
    #[inline]
    pub fn value(&self, source: &ValueSource) -> Option<WorldValue> {
        match source {
            ValueSource::Fixed(value) => Some(value.clone()),
            ValueSource::Fact(fact) => self.fact(*fact),
            ValueSource::Actor(kind) => self.actor(*kind).map(Value::of_actor),
            ValueSource::WhileLive { live, .. }
                if matches!(self.of_match.phase, Phase::Live { .. }) =>
            {
                Some(live.clone())
            }
            ValueSource::WhileLive { after, .. } => {
                self.of_match.has_been_live.then(|| after.clone())
            }
        }
    }

    #[inline]
    fn fact(&self, fact: Fact) -> Option<WorldValue> {
        let Self { context, of_match: MatchFacts { phase, .. }, seat, body, of_call } = *self;
        let limit = || context.settings.config.time_limit_seconds.0.as_secs() as u32;
        let count = |number: u32| Value::Int(number as i32);
        Some(match fact {
            Fact::ServerName => Value::Text(context.settings.config.server_name.clone()),
            Fact::HasBegun => Value::Bool(matches!(phase, Phase::Live { .. } | Phase::Over { .. })),
            Fact::IsOver => Value::Bool(matches!(phase, Phase::Over { .. })),
            Fact::Elapsed => count(phase.elapsed(context.now)),
            Fact::Remaining => count(limit().saturating_sub(phase.elapsed(context.now))),
            Fact::LimitMinutes => count(limit().div_ceil(60)),
            Fact::Name => Value::Text(seat?.name.clone()),
            Fact::PlayerId => count(seat?.id.0),
            Fact::AvatarId => Value::Int(seat?.reservation.avatar_id.map_or(0, |id| id.0)),
            Fact::Team => Value::Int(seat?.team.0.into()),
            Fact::Group => Value::Int(seat?.reservation.group.map_or(0, |id| id.0)),
            Fact::Ping => Value::Int(seat?.ping.into()),
            Fact::IsBot => Value::Bool(seat?.is_bot()),
            Fact::IsReady => Value::Bool(seat?.has_loaded()),
            Fact::Location => Value::Vector(whole_units(body.location)),
            Fact::Velocity => Value::Vector(whole_units(body.velocity)),
            Fact::Facing => Value::Rotator([0, body.facing.yaw, 0]),
            Fact::ViewPitch => Value::Int((body.facing.pitch >> 8).into()),
            Fact::X => Value::Float(body.location.x),
            Fact::Y => Value::Float(body.location.y),
            Fact::Z => Value::Float(body.location.z),
            Fact::Clock => Value::Double(context.uptime.elapsed().as_secs_f64()),
            Fact::MoveStamp => Value::Float(of_call.move_stamp),
            Fact::Text => Value::Text(of_call.text.into()),
            Fact::Speaker => Value::of_actor(of_call.speaker?),
        })
    }
}
