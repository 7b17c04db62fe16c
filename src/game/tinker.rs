//! Setting a field or making a call by name on a live actor, to try a guess without a restart.

use serde::{Deserialize, Serialize};

use super::cast::Setting;
use super::{Mail, Match, SeatId};
use crate::base::Moment;
use crate::base::text::same;
use crate::replicate::{ActorId, Call, Content, SetError};
use crate::settings::profile::ActorKind;
use crate::ue3::schema::{Direction, Literal};
use crate::ue3::wire::{Coding, Member};

/// One of a match's actors. The match state needs no seat.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub actor: ActorKind,
    pub seat: Option<SeatId>,
}

impl Match {
    pub(super) fn apply(
        &mut self,
        seat: Option<SeatId>,
        settings: &[Setting],
    ) -> Result<(), SetError> {
        for Setting { part, handle, element, value } in settings {
            let actor = self.find(Target { actor: *part, seat }).map_err(|_| SetError::Gone)?;
            self.world.set_property(actor, *handle, *element, &value.clone().into())?;
            if (*part, Some(*handle)) == (ActorKind::Pawn, self.arena().cast.speed_handle)
                && let Some(position) = seat.and_then(|id| self.position(id))
            {
                self.seats[position].ground_speed = (value.number() as f32).max(1.0);
            }
        }
        Ok(())
    }

    pub fn set_field(
        &mut self,
        target: Target,
        name: &str,
        literal: &Literal,
    ) -> Result<(), String> {
        let (actor, cast) = (self.find(target)?, &self.arena().cast);
        if let Some((handle, member)) = cast.class(target.actor).property(name)
            && let Some(other) = self.named_actor(target.seat, member, literal)?
        {
            return self
                .world
                .set_property(actor, handle, 0, &Content::Actor(other))
                .map_err(|error| error.to_string());
        }
        let settings = cast.settings(target.actor, name, literal, &self.scene.rules)?;
        self.apply(target.seat, &settings).map_err(|error| error.to_string())
    }

    /// The call goes to the seat's player, or without a seat to every player.
    pub fn call(
        &self,
        target: Target,
        name: &str,
        arguments: &[Literal],
        mail: &mut Mail,
    ) -> Result<(), String> {
        let (actor, class) = (self.find(target)?, self.arena().cast.class(target.actor));
        let (handle, function) = class.function(name).ok_or_else(|| class.lacks(name))?;
        if function.to == Direction::Server || arguments.len() > function.parameters.len() {
            return Err(format!(
                "the server cannot make that call: it is {}",
                class.fields[usize::from(handle.0)]
            ));
        }
        let argument = |(literal, parameter): (&Literal, &Member)| match self.named_actor(
            target.seat,
            parameter,
            literal,
        )? {
            Some(actor) => Ok(Content::Actor(actor)),
            None if *literal == Literal::Blank(()) => Ok(Content::Value(Default::default())),
            None => literal.to_value(parameter, &self.scene.rules.packages).map(Content::Value),
        };
        let arguments =
            arguments.iter().zip(&function.parameters).map(argument).collect::<Result<_, _>>()?;
        let call = Call { actor, handle, arguments, reliable: true };
        if !self.world.fits(&call) {
            return Err(SetError::TooLarge.to_string());
        }
        let seats = self.seats.iter().filter(|seat| target.seat.is_none_or(|id| id == seat.id));
        let peers: Vec<_> =
            seats.filter_map(|seat| seat.actor(ActorKind::Controller).and(seat.peer())).collect();
        mail.calls.extend(peers.iter().map(|&peer| (peer, call.clone())));
        if peers.is_empty() { Err("no player is there to receive the call".into()) } else { Ok(()) }
    }

    fn find(&self, target: Target) -> Result<ActorId, String> {
        let seat = target.seat.and_then(|id| self.seat(id));
        let actor = self.scene.facts(Moment::START).actor(seat, target.actor);
        actor.ok_or_else(|| format!("that seat has no {:?} now", target.actor))
    }

    /// For an object value, `"pawn"` and the like stand for the same seat's actors.
    fn named_actor(
        &self,
        seat: Option<SeatId>,
        member: &Member,
        literal: &Literal,
    ) -> Result<Option<ActorId>, String> {
        let (Coding::Object(base), Some(name), 1) = (&member.coding, literal.text(), member.count)
        else {
            return Ok(None);
        };
        let Some(part) = ActorKind::ALL
            .into_iter()
            .find(|part| same(&format!("{part:?}"), &name.replace('_', "")))
        else {
            return Ok(None);
        };
        let class = &self.arena().cast.class(part).path;
        if !self.scene.rules.packages.catalog.description.is_a(class, base) {
            return Err(format!("{member} cannot hold a {class}"));
        }
        self.find(Target { actor: part, seat }).map(Some)
    }
}
