//! Turns what the simulation knows into the values of fields and the arguments of calls.

use super::binding::{BoundCall, ValueSource};
use super::links::{Links, SeatActors};
use crate::base::{Body, Moment, whole_units};
use crate::settings::config::Config;
use crate::settings::profile::{ActorKind, Fact};
use crate::sim::{EntityId, Fighter, Phase, Sim};
use crate::ue3::wire::Value;
use crate::world::{ActorId, Call, WorldValue};

/// What exists only while a call is made.
#[derive(Clone, Copy, Default)]
pub struct CallContext<'a> {
    pub uptime: Moment,
    pub move_stamp: f32,
    pub speaker: Option<ActorId>,
    pub text: &'a str,
}

#[derive(Clone, Copy)]
pub(super) struct Facts<'a> {
    pub config: &'a Config,
    pub sim: &'a Sim,
    pub links: &'a Links,
    /// The seat that owns the actor.
    pub seat: Option<&'a SeatActors>,
    /// Whose body and whose stats the actor shows.
    pub entity: Option<EntityId>,
    pub subject: Option<EntityId>,
    pub of_call: CallContext<'a>,
}

impl Facts<'_> {
    #[inline]
    pub fn actor(&self, kind: ActorKind) -> Option<ActorId> {
        if kind == ActorKind::MatchState {
            Some(self.links.match_state)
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
            ValueSource::Stat(stat) => {
                Some(Value::Double(self.sim.fighters().get(self.subject?)?.stat(*stat)))
            }
            ValueSource::Actor(kind) => self.actor(*kind).map(Value::of_actor),
            ValueSource::WhileLive { live, .. } if self.sim.phase().is_live() => Some(live.clone()),
            ValueSource::WhileLive { after, .. } => {
                self.sim.contest().has_been_live().then(|| after.clone())
            }
        }
    }

    fn player(&self) -> Option<&Fighter> {
        self.sim.fighters().get(self.seat?.identity.fighter)
    }

    #[inline]
    fn fact(&self, fact: Fact) -> Option<WorldValue> {
        use Fact::*;
        let Self { config, sim, seat, of_call, .. } = *self;
        let limit = || sim.time_limit(config).0.as_secs() as u32;
        let count = |number: u32| Value::Int(number as i32);
        Some(match fact {
            ServerName => Value::Text(config.server_name.clone()),
            HasBegun => Value::Bool(matches!(sim.phase(), Phase::Live { .. } | Phase::Over { .. })),
            IsOver => Value::Bool(matches!(sim.phase(), Phase::Over { .. })),
            Elapsed => count(sim.phase().elapsed(sim.now)),
            Remaining => count(limit().saturating_sub(sim.phase().elapsed(sim.now))),
            LimitMinutes => count(limit().div_ceil(60)),
            Name => Value::Text(self.player()?.name.clone()),
            PlayerId => count(seat?.viewer.seat.0),
            AvatarId => Value::Int(seat?.identity.avatar.map_or(0, |id| id.0)),
            AnyAvatarId => Value::Int(self.links.avatar_id(sim.fighters().get(self.subject?)?).0),
            Team => Value::Int(self.player()?.team()?.0.into()),
            Group => Value::Int(seat?.identity.group.map_or(0, |id| id.0)),
            Ping => Value::Int(seat?.ping.into()),
            IsBot => Value::Bool(self.player()?.is_bot()),
            IsReady => Value::Bool(seat?.viewer.has_loaded || self.player()?.is_bot()),
            Location | Velocity | Facing | ViewPitch | X | Y | Z => {
                let body = self.entity.and_then(|id| sim.entities.body_of(id));
                let is_upright = self.entity.is_some_and(|id| sim.fighters().get(id).is_some());
                return body_fact(fact, &body.unwrap_or_default(), is_upright);
            }
            Clock => Value::Double(of_call.uptime.elapsed().as_secs_f64()),
            MoveStamp => Value::Float(of_call.move_stamp),
            Text => Value::Text(of_call.text.into()),
            Speaker => Value::of_actor(of_call.speaker?),
        })
    }
}

/// `None` for a fact that is not of a body. The pitch of a body that `is_upright` is only its view's.
#[inline]
pub(super) fn body_fact(fact: Fact, body: &Body, is_upright: bool) -> Option<WorldValue> {
    Some(match fact {
        Fact::Location => Value::Vector(whole_units(body.location)),
        Fact::Velocity => Value::Vector(whole_units(body.velocity)),
        Fact::Facing => {
            Value::Rotator(if is_upright { body.upright() } else { *body }.facing.to_rotator())
        }
        Fact::ViewPitch => Value::Int((body.facing.pitch >> 8).into()),
        Fact::X => Value::Float(body.location.x),
        Fact::Y => Value::Float(body.location.y),
        Fact::Z => Value::Float(body.location.z),
        _ => return None,
    })
}
