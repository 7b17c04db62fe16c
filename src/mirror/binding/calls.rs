//! Binds the profile's calls, in both directions.

use super::binder::Binder;
use super::{BindOutcome, BindingReport, ValueSource};
use crate::base::IVec3;
use crate::base::text::list;
use crate::settings::Settings;
use crate::settings::profile::{
    ActorKind, CallRule, Fact, Parameter, RequestRule, RpcHandler, Trigger,
};
use crate::ue3::schema::{Class, Direction, Field, Function, Handle};
use crate::ue3::wire::{Coding, Value};
use crate::world::{ActorId, ValueError, WorldValue, check_call_size};

/// A call that the server makes on a player.
#[derive(Debug)]
pub struct BoundCall {
    pub trigger: Trigger,
    pub on: ActorKind,
    pub handle: Handle,
    pub arguments: Vec<ValueSource>,
    pub is_reliable: bool,
}

impl BoundCall {
    /// Whether it fits a bunch with this chat line and player's name, whatever the other facts are.
    pub fn check_size(
        &self,
        class: &Class,
        text: &str,
        name: &str,
        settings: &Settings,
    ) -> Result<(), ValueError> {
        let widest = |source: &ValueSource| -> WorldValue {
            match source {
                ValueSource::Fixed(value) | ValueSource::WhileLive { live: value, .. } => {
                    value.clone()
                }
                ValueSource::Actor(_) | ValueSource::Fact(Fact::Speaker) => {
                    Value::of_actor(ActorId::default())
                }
                ValueSource::Fact(Fact::ServerName) => {
                    Value::Text(settings.config.server_name.clone())
                }
                ValueSource::Fact(Fact::Name) => Value::Text(name.into()),
                ValueSource::Fact(Fact::Text) => Value::Text(text.into()),
                ValueSource::Fact(Fact::Location | Fact::Velocity) => Value::Vector(IVec3::MAX),
                ValueSource::Fact(Fact::Facing) => Value::Rotator([u16::MAX; 3]),
                ValueSource::Fact(_) | ValueSource::Stat(_) => Value::Int(1),
            }
        };
        let arguments: Vec<_> = self.arguments.iter().map(widest).collect();
        check_call_size(class, self.handle, &arguments, &settings.profile.wire)
    }

    /// Whether every player is sent the same arguments.
    pub fn is_alike_for_all(&self) -> bool {
        let is_shared = |source: &ValueSource| {
            matches!(source, ValueSource::Fixed(_) | ValueSource::Fact(Fact::Speaker | Fact::Text))
        };
        self.arguments.iter().all(is_shared)
    }

    /// Whether its size depends on what a player has typed.
    pub fn has_players_text(&self) -> bool {
        self.arguments.iter().any(|it| matches!(it, ValueSource::Fact(Fact::Name | Fact::Text)))
    }
}

/// A client's call that the server acts on.
#[derive(Debug)]
pub(super) struct BoundRequest {
    pub on: ActorKind,
    pub handle: Handle,
    pub handler: RpcHandler<usize>,
}

impl Binder<'_> {
    pub fn bind_call(&self, rule: &CallRule, calls: &mut Vec<BoundCall>) -> BindingReport {
        self.attempt(&rule.name, rule.confirmed, rule.required, || {
            let (on, handle, function) = self.function(rule.on, &rule.name, Direction::Server)?;
            if rule.with.len() > function.parameters.len() {
                return Err(BindOutcome::Misfit(format!(
                    "too many arguments for {}",
                    Field::Function(function.clone())
                )));
            }
            let arguments = rule.with.iter().zip(&function.parameters);
            let arguments =
                arguments.map(|(spec, parameter)| self.source(spec, self.class(on), parameter));
            let arguments = arguments.collect::<Result<_, _>>().map_err(BindOutcome::Misfit)?;
            let call = BoundCall {
                trigger: rule.when,
                on,
                handle,
                arguments,
                is_reliable: function.reliable,
            };
            call.check_size(self.class(on), "", "", self.settings)
                .map_err(|it| BindOutcome::TooLarge(it.to_string()))?;
            calls.push(call);
            Ok(self.describe(on, handle))
        })
    }

    pub fn bind_request(
        &self,
        rule: &RequestRule,
        requests: &mut Vec<BoundRequest>,
    ) -> BindingReport {
        self.attempt(&rule.name, true, rule.required, || {
            let (on, handle, Function { parameters, .. }) =
                self.function(None, &rule.name, Direction::Client)?;
            let find = |wanted: &Parameter, coding: Coding| {
                let fitting =
                    wanted.position_in(parameters).filter(|&at| parameters[at].coding == coding);
                fitting.ok_or_else(|| {
                    BindOutcome::Misfit(format!(
                        "no {coding} parameter {wanted} among ({})",
                        list(parameters)
                    ))
                })
            };
            let handler = match &rule.means {
                RpcHandler::Move { stamp, location, view, dual } => RpcHandler::Move {
                    stamp: find(stamp, Coding::Float)?,
                    location: find(location, Coding::Vector)?,
                    view: find(view, Coding::Int)?,
                    dual: *dual,
                },
                RpcHandler::Say { text, team } => {
                    RpcHandler::Say { text: find(text, Coding::Text)?, team: *team }
                }
                RpcHandler::OldMove => RpcHandler::OldMove,
                RpcHandler::Spectating => RpcHandler::Spectating,
                RpcHandler::Loaded => RpcHandler::Loaded,
            };
            requests.push(BoundRequest { on, handle, handler });
            Ok(self.describe(on, handle))
        })
    }

    fn function(
        &self,
        on: Option<ActorKind>,
        name: &str,
        wrong_direction: Direction,
    ) -> Result<(ActorKind, Handle, &Function), BindOutcome> {
        let mut kinds =
            ActorKind::SEARCH_ORDER.into_iter().filter(|&kind| on.is_none_or(|on| on == kind));
        match kinds
            .find_map(|kind| self.class(kind).function(name).map(|(handle, it)| (kind, handle, it)))
        {
            None => Err(BindOutcome::Missing(
                self.class(on.unwrap_or(ActorKind::Controller)).describe_missing(name),
            )),
            Some((_, _, function)) if function.to == wrong_direction => {
                Err(BindOutcome::Misfit("it is a call in the other direction".into()))
            }
            Some(found) => Ok(found),
        }
    }

    fn describe(&self, on: ActorKind, handle: Handle) -> String {
        format!("{} (handle {})", self.class(on).name(), handle.0)
    }
}
