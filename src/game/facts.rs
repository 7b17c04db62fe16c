//! Turns what the game knows into the values of fields and the arguments of calls.

use super::cast::ValueSource;
use super::{BoundMode, BoundSettings, Mail, Phase, Seat};
use crate::base::Moment;
use crate::base::whole_units;
use crate::replicate::{ActorId, Call, Content, World};
use crate::settings::profile::{ActorKind, Fact, Trigger};
use crate::ue3::wire::Value;

/// What a call is about, beyond the seat that it goes to.
#[derive(Clone, Copy, Default)]
pub(super) struct CallContext<'a> {
    pub stamp: f32,
    pub speaker: Option<ActorId>,
    pub text: &'a str,
}

#[derive(Clone, Copy)]
pub(super) struct Facts<'a> {
    pub rules: &'a BoundSettings,
    pub cast: &'a BoundMode,
    pub match_state: ActorId,
    pub phase: Phase,
    pub has_been_live: bool,
    pub now: Moment,
}

impl Facts<'_> {
    pub fn actor(&self, seat: Option<&Seat>, part: ActorKind) -> Option<ActorId> {
        if part == ActorKind::MatchState { Some(self.match_state) } else { seat?.actor(part) }
    }

    /// Sets the `wanted` slots of one actor. The world ignores those that have not changed.
    #[inline]
    pub fn publish(
        &self,
        world: &mut World,
        seat: Option<&Seat>,
        part: ActorKind,
        wanted: impl Fn(&ValueSource) -> bool,
    ) {
        let Some(actor) = self.actor(seat, part) else { return };
        for (slot, supply) in
            self.cast.supplies[part as usize].iter().filter(|(_, supply)| wanted(supply))
        {
            if let Some(content) = self.content(supply, seat, CallContext::default()) {
                // Fixed values were checked at start-up and names are short, so all of them fit.
                let _ = world.set(actor, *slot, &content);
            }
        }
    }

    pub fn publish_seat(
        &self,
        world: &mut World,
        seat: &Seat,
        wanted: impl Fn(&ValueSource) -> bool,
    ) {
        for part in [ActorKind::PlayerInfo, ActorKind::Controller, ActorKind::Pawn] {
            self.publish(world, Some(seat), part, &wanted);
        }
    }

    /// The calls that `cue` makes on one player.
    #[inline]
    pub fn calls(
        &self,
        cue: Trigger,
        seat: &Seat,
        occasion: CallContext,
    ) -> impl Iterator<Item = Call> {
        self.cast.calls.iter().filter(move |call| call.cue == cue).filter_map(move |call| {
            let argument =
                |supply| self.content(supply, Some(seat), occasion).unwrap_or(Value::Zero.into());
            let (actor, arguments) =
                (self.actor(Some(seat), call.part)?, call.arguments.iter().map(argument).collect());
            Some(Call { actor, handle: call.handle, arguments, reliable: call.reliable })
        })
    }

    #[inline]
    pub fn cue(&self, cue: Trigger, seat: &Seat, occasion: CallContext, mail: &mut Mail) {
        if let (Some(peer), Some(_)) = (seat.peer(), seat.actor(ActorKind::Controller)) {
            mail.calls.extend(self.calls(cue, seat, occasion).map(|call| (peer, call)));
        }
    }

    /// Nothing where there is nothing to say yet.
    fn content(
        &self,
        supply: &ValueSource,
        seat: Option<&Seat>,
        occasion: CallContext,
    ) -> Option<Content> {
        Some(match supply {
            ValueSource::Fixed(value) => value.clone().into(),
            ValueSource::Actor(part) => Content::Actor(self.actor(seat, *part)?),
            ValueSource::WhileLive { live, .. } if matches!(self.phase, Phase::Live { .. }) => {
                live.clone().into()
            }
            ValueSource::WhileLive { after, .. } => {
                self.has_been_live.then(|| after.clone().into())?
            }
            ValueSource::Fact(Fact::Speaker) => Content::Actor(occasion.speaker?),
            ValueSource::Fact(fact) => self.value(*fact, seat, occasion)?.into(),
        })
    }

    fn value(&self, fact: Fact, seat: Option<&Seat>, occasion: CallContext) -> Option<Value> {
        let config = &self.rules.config;
        let limit = || config.time_limit_seconds.0.as_secs() as u32;
        let count = |number: u32| Value::Int(number as i32);
        Some(match fact {
            Fact::ServerName => Value::Text(config.server_name.clone()),
            Fact::HasBegun => {
                Value::Bool(matches!(self.phase, Phase::Live { .. } | Phase::Over { .. }))
            }
            Fact::IsOver => Value::Bool(matches!(self.phase, Phase::Over { .. })),
            Fact::Elapsed => count(self.phase.elapsed(self.now)),
            Fact::Remaining => count(limit().saturating_sub(self.phase.elapsed(self.now))),
            Fact::LimitMinutes => count(limit().div_ceil(60)),
            Fact::Name => Value::Text(seat?.name.clone()),
            Fact::PlayerId => count(seat?.id.0),
            Fact::AvatarId => Value::Int(seat?.reservation.avatar_id.map_or(0, |id| id.0)),
            Fact::Team => Value::Int(seat?.team.0.into()),
            Fact::Group => Value::Int(seat?.reservation.group.map_or(0, |id| id.0)),
            Fact::Ping => Value::Int(seat?.ping.into()),
            Fact::IsBot => Value::Bool(seat?.is_bot()),
            Fact::IsReady => Value::Bool(seat?.has_loaded()),
            Fact::Location => Value::Vector(whole_units(seat?.body.location)),
            Fact::Velocity => Value::Vector(whole_units(seat?.body.velocity)),
            Fact::Facing => Value::Rotator([0, seat?.body.facing.yaw, 0]),
            Fact::ViewPitch => Value::Int((seat?.body.facing.pitch >> 8).into()),
            Fact::X => Value::Float(seat?.body.location.x),
            Fact::Y => Value::Float(seat?.body.location.y),
            Fact::Z => Value::Float(seat?.body.location.z),
            Fact::Clock => Value::Double(self.now.elapsed().as_secs_f64()),
            Fact::MoveStamp => Value::Float(occasion.stamp),
            Fact::Text => Value::Text(occasion.text.into()),
            Fact::Speaker => return None,
        })
    }
}

/// Groups of slots that change together.
impl ValueSource {
    pub fn follows_body(&self) -> bool {
        use Fact::*;
        matches!(self, Self::Fact(Location | Velocity | Facing | ViewPitch | X | Y | Z))
    }

    pub fn follows_clock(&self) -> bool {
        matches!(self, Self::Fact(Fact::Elapsed | Fact::Remaining))
    }

    pub fn follows_phase(&self) -> bool {
        matches!(self, Self::WhileLive { .. } | Self::Fact(Fact::HasBegun | Fact::IsOver))
            || self.follows_clock()
    }

    pub fn follows_control(&self) -> bool {
        matches!(self, Self::Actor(_) | Self::Fact(Fact::IsReady | Fact::Ping))
    }
}
