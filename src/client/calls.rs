//! The calls that the client makes: moves, chat, and any other by name.

use super::readiness::Readiness;
use super::{Client, MoveMode};
use crate::base::{Moment, Vec3, whole_units};
use crate::settings::profile::{Parameter, RpcHandler};
use crate::ue3::schema::{Function, Shown, write_call};
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId, Reference, Value};

impl Client {
    /// Whether the pawn is possessed and the server has answered a move.
    pub fn is_walking(&self) -> bool {
        self.movement.acked.is_some()
    }

    pub(super) fn walk(&mut self, now: Moment) {
        let readiness = if self.options.is_silent {
            self.world.readiness(&self.assets.profile)
        } else {
            Readiness::Ready
        };
        if self.movement.mode == MoveMode::NoCalls
            || self.is_stranded()
            || matches!(readiness, Readiness::NoController | Readiness::LoadingScreen)
        {
            return;
        }
        let Some((_, pawn)) = self.world.pawn().filter(|_| readiness == Readiness::Ready) else {
            self.request(|handler| (*handler == RpcHandler::Spectating).then(Vec::new));
            return;
        };
        let start = self.movement.location.unwrap_or_else(|| self.standing_place(pawn.opened_at));
        let controller = self.world.controller().map(|(channel, _)| channel);
        if std::mem::replace(&mut self.loaded_as, controller) != controller {
            self.request(|handler| (*handler == RpcHandler::Loaded).then(Vec::new));
        }
        self.fight(now);
        let place = self.movement.step(start, now);
        let (newest, facing, is_behind) =
            (self.movement.newest, self.movement.facing, self.movement.lacks_acks());
        let mut send = |as_dual: bool| {
            self.request(|handler| match handler {
                RpcHandler::Move { stamp, location, view, dual } if *dual == as_dual => Some(vec![
                    (stamp, Value::Float(newest)),
                    (location, Value::Vector(whole_units(place))),
                    (view, Value::Int(facing.to_view())),
                ]),
                _ => None,
            })
        };
        if !(is_behind && send(true)) {
            send(false);
        }
    }

    /// A silent client whose profile sends no health of 0 is one that never gets over it.
    fn is_stranded(&mut self) -> bool {
        let controller = self.world.controller().map(|(channel, _)| channel);
        if self.options.is_silent
            && !self.assets.profile.play.zero_health
            && self.health() == Some(0)
        {
            self.stranded_as = controller;
        }
        self.stranded_as.take_if(|stranded| Some(*stranded) != controller);
        self.stranded_as.is_some()
    }

    /// A pawn that spawns on a marker comes to stand above it. One that was left elsewhere stands already.
    fn standing_place(&self, opened_at: Vec3) -> Vec3 {
        let level = self.assets.catalog.description.map(&self.map).map(|(_, level)| level);
        let mut markers =
            level.into_iter().flat_map(|level| level.starts.iter().chain(&level.path_nodes));
        let is_on_marker = markers.any(|marker| whole_units(marker.at) == whole_units(opened_at));
        opened_at + if is_on_marker { self.assets.profile.play.stand_offset() } else { Vec3::ZERO }
    }

    /// Returns false if the client has no controller yet, or the line does not fit a bunch.
    pub fn say(&mut self, line: &str, to_team: bool) -> bool {
        self.request(|handler| match handler {
            RpcHandler::Say { text, team } if *team == to_team => {
                Some(vec![(text, Value::Text(line.into()))])
            }
            _ => None,
        })
    }

    /// Makes the first of the profile's requests that `fill` has arguments for.
    fn request(&mut self, fill: impl Fn(&RpcHandler) -> Option<Vec<(&Parameter, Value)>>) -> bool {
        let assets = self.assets.clone();
        let Some((name, given)) =
            assets.profile.all_requests().find_map(|rule| Some((&rule.name, fill(&rule.means)?)))
        else {
            return false;
        };
        self.call_on_controller(name, |function| {
            let mut values = vec![Value::Zero; function.parameters.len()];
            for (parameter, value) in given {
                if let Some(position) = parameter.position_in(&function.parameters) {
                    values[position] = value;
                }
            }
            values
        })
    }

    /// A call that has arrived, for people. `None` for those of the profile, which every client gets.
    pub fn show_call(
        &self,
        channel: ChannelId,
        function: &str,
        arguments: &[Value],
    ) -> Option<String> {
        let (class, profile) = (&self.world.actors.get(&channel)?.class, &self.assets.profile);
        let (_, called) =
            class.function(function).filter(|_| profile.call_rule(function).is_none())?;
        let name_of = |reference| match reference {
            Reference::Actor(channel) => {
                let player = self.world.players(profile).find(|it| it.1 == channel).map(|it| it.0);
                player
                    .or_else(|| Some(self.world.actors.get(&channel)?.class.name()))
                    .unwrap_or("none")
                    .into()
            }
            Reference::Static(index) => format!("object {}", index.0),
            Reference::None => "none".into(),
        };
        Some(called.name.clone() + &Shown::members(&called.parameters, arguments, &name_of))
    }

    pub fn call_on_controller(
        &mut self,
        name: &str,
        arguments: impl FnOnce(&Function) -> Vec<Value>,
    ) -> bool {
        let controller = self.world.controller().map(|(channel, _)| channel);
        controller.is_some_and(|channel| self.call(channel, name, arguments))
    }

    /// Calls a function of the actor on `channel`, with arguments by position.
    pub fn call(
        &mut self,
        channel: ChannelId,
        name: &str,
        arguments: impl FnOnce(&Function) -> Vec<Value>,
    ) -> bool {
        let Some(actor) = self.world.actors.get(&channel) else { return false };
        let Some((handle, function)) = actor.class.function(name) else { return false };
        let (wire, mut payload) = (&self.assets.profile.wire, BitWriter::default());
        write_call(&actor.class, handle, arguments(function).iter(), wire, &mut payload);
        let fits = payload.len() <= wire.max_payload_bits();
        match (fits, function.reliable) {
            (true, true) => _ = self.link.send(BunchHeader::on(channel), &payload),
            (true, false) => self.unreliable.push((channel, payload)),
            (false, _) => {}
        }
        fits
    }
}
