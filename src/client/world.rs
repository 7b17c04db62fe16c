//! The client's copy of the replicated world. It is strict: what the retail client would swallow
//! in silence is an error here.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::ClientEvent;
use super::movement::Movement;
use crate::base::Vec3;
use crate::base::text::same;
use crate::settings::profile::{
    ActorKind, Fact, Profile, RequestRule, RpcHandler, Trigger, ValueSpec,
};
use crate::ue3::link::PacketId;
use crate::ue3::schema::{Class, Direction, Field, Function, Handle, PackageMap};
use crate::ue3::schema::{Opening, read_body, read_handle};
use crate::ue3::wire::{Bunch, ChannelId, Reference, Value};

#[derive(Debug)]
pub struct ClientActor {
    pub class: Arc<Class>,
    /// Where it spawned, or where it stands in the map.
    pub opened_at: Vec3,

    /// By handle and element, each with the packet that brought it: an older one must not win.
    values: BTreeMap<(Handle, u16), (Value, PacketId)>,
}

impl ClientActor {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.element(name, 0)
    }

    pub fn element(&self, name: &str, element: u16) -> Option<&Value> {
        self.values.get(&(self.class.property(name)?.0, element)).map(|(value, _)| value)
    }

    /// The value of the field that the profile fills from `source`.
    pub(super) fn carrying(
        &self,
        kind: ActorKind,
        source: &ValueSpec,
        profile: &Profile,
    ) -> Option<&Value> {
        let mut settings = profile
            .all_fields()
            .filter(|rule| rule.on.is_none_or(|on| on == kind) && rule.value == *source);
        settings.find_map(|rule| self.get(rule.name.as_ref()?))
    }

    pub fn location(&self, profile: &Profile) -> Vec3 {
        let sent = self.carrying(ActorKind::Pawn, &ValueSpec::Fact(Fact::Location), profile);
        sent.map_or(self.opened_at, |value| value.vector().as_vec3())
    }
}

#[derive(Debug, Default)]
pub struct ClientWorld {
    pub actors: BTreeMap<ChannelId, ClientActor>,
    pub(super) packages: Option<Arc<PackageMap>>,
    controller: Option<ChannelId>,
    pawn: Option<ChannelId>,
    /// The functions that were called since the controller opened.
    called: BTreeSet<String>,
    ever_opened: BTreeSet<ChannelId>,
    arguments: Vec<Value>,
}

impl ClientWorld {
    pub fn controller(&self) -> Option<(ChannelId, &ClientActor)> {
        Some((self.controller?, self.actors.get(&self.controller?)?))
    }

    /// The pawn that this client has been told to possess.
    pub fn pawn(&self) -> Option<(ChannelId, &ClientActor)> {
        Some((self.pawn?, self.actors.get(&self.pawn?)?))
    }

    pub(super) fn was_called(&self, function: &str) -> bool {
        self.called.iter().any(|it| same(it, function))
    }

    pub fn follow(&self, value: &Value) -> Option<&ClientActor> {
        if let Value::Object(Reference::Actor(channel)) = value {
            self.actors.get(channel)
        } else {
            None
        }
    }

    /// Every pawn whose player's name has arrived.
    pub fn players<'a>(
        &'a self,
        profile: &'a Profile,
    ) -> impl Iterator<Item = (&'a str, ChannelId, &'a ClientActor)> {
        let class = self.pawn().map(|(_, pawn)| &pawn.class);
        let pawns = self
            .actors
            .iter()
            .filter(move |(_, actor)| class.is_some_and(|it| Arc::ptr_eq(it, &actor.class)));
        pawns.filter_map(move |(channel, pawn)| {
            let info =
                pawn.carrying(ActorKind::Pawn, &ValueSpec::Actor(ActorKind::PlayerInfo), profile)?;
            Some((self.name_in(info, profile)?, *channel, pawn))
        })
    }

    fn name_in(&self, info: &Value, profile: &Profile) -> Option<&str> {
        self.follow(info)?
            .carrying(ActorKind::PlayerInfo, &ValueSpec::Fact(Fact::Name), profile)
            .map(Value::text)
    }

    pub(super) fn receive(
        &mut self,
        packet: PacketId,
        Bunch { header, mut payload }: Bunch,
        profile: &Profile,
        movement: &mut Movement,
        events: &mut Vec<ClientEvent>,
    ) -> Result<(), String> {
        let channel = header.channel;
        if header.open {
            let opening = Opening::read(&mut payload, self.packages.as_deref(), &profile.wire);
            self.open(
                channel,
                opening.map_err(|error| format!("opening channel {channel}: {error}"))?,
                profile,
                events,
            )?;
        }
        let Some(class) = self.actors.get(&channel).map(|actor| actor.class.clone()) else {
            return if header.is_reliable() {
                Err(format!("channel {channel} is not open"))
            } else {
                Ok(())
            };
        };
        while !payload.is_empty() {
            let (handle, field) = read_handle(&class, &mut payload)
                .map_err(|error| format!("{}: {error}", class.path))?;
            let blame = |problem: String| format!("{}.{}: {problem}", class.path, field.name());
            let element = read_body(field, &mut payload, &profile.wire, &mut self.arguments);
            let element = element.map_err(|error| blame(error.to_string()))?.unwrap_or(0);
            if self.arguments.iter().any(|it| it.any_actor(|to| !self.ever_opened.contains(&to))) {
                return Err(blame("names a channel that is not open yet".into()));
            }
            for argument in &mut self.arguments {
                clear_references(argument, |to| !self.actors.contains_key(&to));
            }
            match field {
                Field::Function(function) if function.to == Direction::Server => {
                    return Err(blame("not a client's".into()));
                }
                Field::Function(function) => {
                    self.on_call(channel, function, profile, movement, events)
                }
                Field::Property(_) => {
                    let (Some(actor), Some(value)) =
                        (self.actors.get_mut(&channel), self.arguments.pop())
                    else {
                        continue;
                    };
                    let known =
                        actor.values.entry((handle, element)).or_insert((Value::Zero, packet));
                    if packet >= known.1 {
                        *known = (value, packet);
                    }
                }
            }
        }
        if header.close {
            self.actors.remove(&channel);
            self.controller.take_if(|it| *it == channel);
            if self.pawn.take_if(|it| *it == channel).is_some() {
                movement.forget_pawn();
            }
            for (value, _) in self.actors.values_mut().flat_map(|actor| actor.values.values_mut()) {
                clear_references(value, |to| to == channel);
            }
            events.push(ClientEvent::Closed { channel });
        }
        Ok(())
    }

    fn open(
        &mut self,
        channel: ChannelId,
        opening: Opening,
        profile: &Profile,
        events: &mut Vec<ClientEvent>,
    ) -> Result<(), String> {
        let class = opening.class.filter(|class| class.bar_to_spawning.is_none());
        let class = class.ok_or_else(|| {
            format!("channel {channel} opens with {:?}, no class to spawn", opening.reference)
        })?;
        let takes_moves = |rule: &RequestRule| {
            matches!(rule.means, RpcHandler::Move { .. }) && class.function(&rule.name).is_some()
        };
        if self.actors.contains_key(&channel) {
            return Err(format!("channel {channel} opened twice"));
        }
        if self.controller.is_none() && profile.all_requests().any(takes_moves) {
            self.controller = Some(channel);
            self.called.clear();
        }
        events.push(ClientEvent::Opened { channel, class: class.path.clone() });
        self.ever_opened.insert(channel);
        let placed = match (opening.reference, &self.packages) {
            (Reference::Static(index), Some(packages)) => packages.placed_actor(index),
            _ => None,
        };
        let opened_at =
            opening.location.map(|it| it.as_vec3()).or(placed.map(|it| it.at)).unwrap_or_default();
        let actor = ClientActor { class, opened_at, values: BTreeMap::new() };
        self.actors.insert(channel, actor);
        Ok(())
    }

    /// The profile says what each argument of a call carries, so it also says how to read one.
    fn on_call(
        &mut self,
        channel: ChannelId,
        function: &Function,
        profile: &Profile,
        movement: &mut Movement,
        events: &mut Vec<ClientEvent>,
    ) {
        let rule = profile.call_rule(&function.name);
        let argument = |source: ValueSpec| {
            let position = rule.and_then(|rule| rule.with.iter().position(|with| *with == source));
            position.and_then(|position| self.arguments.get(position)).unwrap_or(&Value::Zero)
        };
        let number = |fact| argument(ValueSpec::Fact(fact)).number() as f32;
        match rule.map(|rule| rule.when) {
            Some(Trigger::GoodMove) => return movement.note_ack(number(Fact::MoveStamp)),
            Some(Trigger::BadMove) => movement
                .correct(number(Fact::MoveStamp), [Fact::X, Fact::Y, Fact::Z].map(number).into()),
            Some(Trigger::Placed)
                if let Value::Rotator([_, yaw, _]) = argument(ValueSpec::Fact(Fact::Facing)) =>
            {
                movement.facing.yaw = *yaw
            }
            Some(Trigger::Chat) => events.push(ClientEvent::Chat {
                speaker: self
                    .name_in(argument(ValueSpec::Fact(Fact::Speaker)), profile)
                    .map(String::from),
                text: argument(ValueSpec::Fact(Fact::Text)).text().into(),
            }),
            _ => {}
        }
        self.called.insert(function.name.clone());
        if let Value::Object(Reference::Actor(pawn)) = *argument(ValueSpec::Actor(ActorKind::Pawn))
        {
            self.pawn = Some(pawn);
        }
        events.push(ClientEvent::Call {
            channel,
            function: function.name.clone(),
            arguments: self.arguments.clone(),
        });
    }
}

/// The engine sets a reference to none when its actor is destroyed.
fn clear_references(value: &mut Value, is_gone: impl Fn(ChannelId) -> bool) {
    if value.any_actor(&is_gone) {
        *value = value.map_actors(|channel| (!is_gone(channel)).then_some(channel));
    }
}
