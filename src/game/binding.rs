//! Looks each of the profile's and the avatars' names up in the game, and checks its type.

use std::fmt;

use super::cast::{BoundCall, Setting, ValueSource};
use super::{BoundMode, BoundSettings};
use crate::base::text::{list, same};
use crate::replicate::encoded_size;
use crate::settings::config::{Avatar, File, SetupError};
use crate::settings::profile::{
    ActorKind, Audience, CallRule, Fact, FieldRule, Parameter, RequestRule, RpcHandler, Trigger,
    ValueSpec,
};
use crate::ue3::schema::{Direction, Field, Function, Handle, Literal};
use crate::ue3::wire::{Coding, Member, Reference, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Found(String),
    Off,
    Missing(String),
    Ambiguous(String),
    /// It is there, but cannot carry what the profile gives it.
    Misfit(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub name: String,
    pub outcome: Outcome,
    pub confirmed: bool,
    pub required: bool,
}

impl Binding {
    pub fn failed(&self) -> bool {
        !matches!(self.outcome, Outcome::Found(_) | Outcome::Off)
    }

    pub fn stops_the_start(&self) -> bool {
        self.required && self.failed()
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Outcome::Found(detail)
        | Outcome::Missing(detail)
        | Outcome::Ambiguous(detail)
        | Outcome::Misfit(detail)) = &self.outcome
        else {
            return write!(out, "{}: switched off", self.name);
        };
        write!(out, "{}: {detail}", self.name)
    }
}

pub(super) struct Binder<'a> {
    pub cast: &'a mut BoundMode,
    pub rules: &'a BoundSettings,
}

impl Binder<'_> {
    pub fn bind_profile(&mut self) {
        let profile = &self.rules.profile;
        let mut fields: Vec<_> = profile.all_fields().collect();
        // One wrong value garbles the rest of its bunch, and a rotator ends one.
        fields.sort_by_key(|rule| (!rule.confirmed, rule.value == ValueSpec::Fact(Fact::Facing)));
        for rule in fields {
            let name = rule
                .name
                .as_ref()
                .or(rule.holding.as_ref())
                .map_or("a field without `name` or `holding`", |it| it);
            self.attempt(name, rule.confirmed, rule.required, |binder| {
                binder.bind_field(rule, name)
            });
        }
        for rule in profile.all_calls() {
            self.attempt(&rule.name, rule.confirmed, rule.required, |binder| {
                binder.bind_call(rule)
            });
        }
        for rule in &profile.requests {
            self.attempt(&rule.name, true, rule.required, |binder| binder.bind_request(rule));
        }
    }

    fn attempt(
        &mut self,
        name: &str,
        confirmed: bool,
        required: bool,
        bind: impl FnOnce(&mut Self) -> Result<String, Outcome>,
    ) {
        let is_off = self.rules.profile.is_off(name) || (self.rules.config.minimal && !confirmed);
        let outcome = if is_off {
            Outcome::Off
        } else {
            bind(self).map_or_else(|failure| failure, Outcome::Found)
        };
        self.cast.bindings.push(Binding { name: name.into(), outcome, confirmed, required });
    }

    fn bind_field(&mut self, rule: &FieldRule, name: &str) -> Result<String, Outcome> {
        let mut found = Vec::new();
        for part in ActorKind::ALL.into_iter().filter(|&part| rule.on.is_none_or(|on| on == part)) {
            let class = self.cast.class(part).clone();
            let holders = class.handles().filter_map(|(handle, field)| match field {
                Field::Property(member @ Member { coding: Coding::Enum(of), .. }) => {
                    of.entries.iter().any(|entry| same(entry, name)).then_some((handle, member))
                }
                _ => None,
            });
            let matches: Vec<_> = if rule.name.is_some() {
                class.property(name).into_iter().collect()
            } else {
                holders.collect()
            };
            match matches[..] {
                [] => {}
                [(_, member)] if self.rules.profile.is_off(&member.name) => {
                    return Err(Outcome::Off);
                }
                [(handle, member)] => {
                    self.add_slots(rule, part, handle, member).map_err(Outcome::Misfit)?;
                    found.push(format!("{}.{} (handle {})", class.name(), member.name, handle.0));
                }
                _ => {
                    let names = list(matches.iter().map(|(_, member)| &member.name));
                    return Err(Outcome::Ambiguous(format!(
                        "{} has several fields that hold it: {names}",
                        class.path
                    )));
                }
            }
        }
        match (found.is_empty(), &rule.name) {
            (false, _) => Ok(list(found)),
            (true, Some(_)) => Err(Outcome::Missing(
                self.cast.class(rule.on.unwrap_or(ActorKind::Pawn)).lacks(name),
            )),
            (true, None) => Err(Outcome::Missing("no replicated enum has that entry".into())),
        }
    }

    fn add_slots(
        &mut self,
        rule: &FieldRule,
        part: ActorKind,
        handle: Handle,
        member: &Member,
    ) -> Result<(), String> {
        let roles = self.rules.profile.roles[&part];
        let pair = |owner: u8, others: u8| {
            [(Audience::Owner, owner), (Audience::Others, others)]
                .map(|(audience, role)| (audience, ValueSpec::Fixed(Literal::Int(role.into()))))
                .to_vec()
        };
        let sources = match &rule.value {
            ValueSpec::Role => pair(roles.owner.0, roles.others.0),
            ValueSpec::RemoteRole => pair(roles.owner.1, roles.others.1),
            source => vec![(rule.to, source.clone())],
        };
        for (audience, source) in sources {
            let supplies = match self.supply(&source, part, member)? {
                ValueSource::Fixed(value) => {
                    let settings = self.cast.split(part, handle, member, value, self.rules)?;
                    settings
                        .into_iter()
                        .map(|it| (it.element, ValueSource::Fixed(it.value)))
                        .collect()
                }
                supply => vec![(0, supply)],
            };
            for (element, supply) in supplies {
                let slot = self.cast.blueprints[part as usize].add_slot(handle, element, audience);
                self.cast.supplies[part as usize]
                    .push((slot.map_err(|error| error.to_string())?, supply));
            }
        }
        Ok(())
    }

    fn supply(
        &mut self,
        source: &ValueSpec,
        part: ActorKind,
        member: &Member,
    ) -> Result<ValueSource, String> {
        let packages = &self.rules.packages;
        let game = &packages.catalog.description;
        let default = game.default_of(&self.cast.class(part).path, &member.name);
        let default =
            default.and_then(|literal| literal.to_value(member, packages).ok()).unwrap_or_default();
        let holds = |part: ActorKind| matches!(&member.coding, Coding::Object(base) if game.is_a(&self.cast.class(part).path, base));
        let (supply, fits) = match source {
            ValueSpec::Fixed(literal) => {
                return self.value(literal, member).map(ValueSource::Fixed);
            }
            ValueSpec::ModeClass => {
                return self
                    .value(&Literal::Text(self.cast.mode.clone()), member)
                    .map(ValueSource::Fixed);
            }
            ValueSpec::WhileLive(literal) => (
                ValueSource::WhileLive { live: self.value(literal, member)?, after: default },
                true,
            ),
            ValueSpec::ClassDefault => (ValueSource::Fixed(default), member.coding.can_be_sent()),
            ValueSpec::Role | ValueSpec::RemoteRole => {
                return Err("roles are for fields, not for calls".into());
            }
            ValueSpec::Actor(part) => (ValueSource::Actor(*part), holds(*part)),
            ValueSpec::Fact(fact) => {
                let fits = match fact {
                    Fact::ServerName | Fact::Name | Fact::Text => member.coding == Coding::Text,
                    Fact::Location | Fact::Velocity => member.coding == Coding::Vector,
                    Fact::Facing => member.coding == Coding::Rotator,
                    Fact::Speaker => holds(ActorKind::PlayerInfo),
                    _ => member.coding.is_number(),
                };
                (ValueSource::Fact(*fact), fits)
            }
        };
        if fits && member.count == 1 {
            Ok(supply)
        } else {
            Err(format!("{member} cannot carry {source:?}"))
        }
    }

    fn value(&mut self, literal: &Literal, member: &Member) -> Result<Value, String> {
        let value = literal.to_value(member, &self.rules.packages)?;
        self.note_classes(&value);
        Ok(value)
    }

    fn note_classes(&mut self, value: &Value) {
        match value {
            Value::Object(Reference::Static(index)) => {
                self.cast.classes_named.extend(self.rules.packages.name_of(*index))
            }
            Value::List(items) => items.iter().for_each(|item| self.note_classes(item)),
            _ => {}
        }
    }

    fn function(
        &self,
        on: Option<ActorKind>,
        name: &str,
        wrong_way: Direction,
    ) -> Result<(ActorKind, Handle, Function), Outcome> {
        let mut parts =
            ActorKind::SEARCH_ORDER.into_iter().filter(|&part| on.is_none_or(|on| on == part));
        let found = parts.find_map(|part| {
            self.cast.class(part).function(name).map(|(handle, it)| (part, handle, it))
        });
        match found {
            None => Err(Outcome::Missing(
                self.cast.class(on.unwrap_or(ActorKind::Controller)).lacks(name),
            )),
            Some((_, _, function)) if function.to == wrong_way => {
                Err(Outcome::Misfit("it is a call in the other direction".into()))
            }
            Some((part, handle, function)) => Ok((part, handle, function.clone())),
        }
    }

    fn place_of(&self, part: ActorKind, handle: Handle) -> String {
        format!("{} (handle {})", self.cast.class(part).name(), handle.0)
    }

    fn bind_call(&mut self, rule: &CallRule) -> Result<String, Outcome> {
        let (part, handle, function) = self.function(rule.on, &rule.name, Direction::Server)?;
        if rule.with.len() > function.parameters.len() {
            return Err(Outcome::Misfit(format!(
                "too many arguments for {}",
                Field::Function(function)
            )));
        }
        let arguments = rule
            .with
            .iter()
            .zip(&function.parameters)
            .map(|(source, to)| self.supply(source, part, to));
        let arguments = arguments.collect::<Result<_, _>>().map_err(Outcome::Misfit)?;
        let reliable =
            function.reliable || !matches!(rule.when, Trigger::GoodMove | Trigger::BadMove);
        self.cast.calls.push(BoundCall { cue: rule.when, part, handle, arguments, reliable });
        Ok(self.place_of(part, handle))
    }

    fn bind_request(&mut self, rule: &RequestRule) -> Result<String, Outcome> {
        let (part, handle, Function { parameters, .. }) =
            self.function(None, &rule.name, Direction::Client)?;
        let find = |wanted: &Parameter, coding: Coding| {
            let fitting = wanted
                .position_in(&parameters)
                .filter(|&position| parameters[position].coding == coding);
            fitting.ok_or_else(|| {
                Outcome::Misfit(format!(
                    "no {coding} parameter {wanted:?} among ({})",
                    list(&parameters)
                ))
            })
        };
        let meaning = match &rule.means {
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
        self.cast.requests.push((part, handle, meaning));
        Ok(self.place_of(part, handle))
    }

    /// A mistake in the user's own store is an error; the embedded one only uses what is there.
    pub fn bind_avatars(&mut self) -> Result<(), SetupError> {
        let (rules, store) = (self.rules, &self.rules.avatars);
        let by_id = store.avatars.iter().map(|(id, avatar)| (Some(*id), avatar));
        for (id, Avatar { pawn, player_info, .. }) in
            [(None, &store.everyone)].into_iter().chain(by_id)
        {
            let mut outfit = self.cast.outfits.get(&None).cloned().unwrap_or_default();
            let mut trial = self.cast.blueprints.clone();
            for (part, fields) in [(ActorKind::Pawn, pawn), (ActorKind::PlayerInfo, player_info)] {
                for (name, literal) in fields.iter().filter(|(name, _)| !rules.profile.is_off(name))
                {
                    let label = id.map_or("everyone".into(), |id| id.0.to_string());
                    let fail = |reason: String| {
                        File::Avatars.error(&[&label, name], format!("avatar {label}: {reason}"))
                    };
                    match self.cast.settings(part, name, literal, rules) {
                        Ok(settings) => outfit.extend(settings),
                        Err(reason) if rules.has_own_avatars() => return Err(fail(reason)),
                        Err(_) => {}
                    }
                    for it in &outfit {
                        trial[it.part as usize]
                            .slots_for(it.handle, it.element)
                            .map_err(|error| fail(error.to_string()))?;
                    }
                }
            }
            outfit.iter().for_each(|setting| self.note_classes(&setting.value));
            if !rules.config.minimal {
                self.cast.outfits.insert(id, outfit);
            }
        }
        Ok(())
    }
}

impl BoundMode {
    /// What giving `literal` to the property `name` comes to.
    pub(super) fn settings(
        &self,
        part: ActorKind,
        name: &str,
        literal: &Literal,
        rules: &BoundSettings,
    ) -> Result<Vec<Setting>, String> {
        let class = self.class(part);
        let (handle, member) = class.property(name).ok_or_else(|| class.lacks(name))?;
        self.split(part, handle, member, literal.to_value(member, &rules.packages)?, rules)
    }

    /// A fixed array travels one element at a time.
    fn split(
        &self,
        part: ActorKind,
        handle: Handle,
        member: &Member,
        value: Value,
        rules: &BoundSettings,
    ) -> Result<Vec<Setting>, String> {
        let elements = match value {
            Value::List(elements) if member.count > 1 => elements,
            single => vec![single],
        };
        let setting = |(element, value)| match encoded_size(
            self.class(part),
            handle,
            &value,
            &rules.profile.wire,
        ) {
            Ok(_) => Ok(Setting { part, handle, element, value }),
            Err(error) => Err(format!("{}: {error}", member.name)),
        };
        (0..).zip(elements).map(setting).collect()
    }
}
