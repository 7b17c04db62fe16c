//! The client's copy of the replicated world. It is strict: what the retail client would swallow
//! in silence is an error here.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Happening;
use super::walk::Legs;
use crate::base::Point;
use crate::link::PacketId;
use crate::profile::{Cue, Fact, Part, Profile, Source};
use crate::replicate::{Opening, read_body, read_handle};
use crate::schema::{Class, Direction, Field, Function, Handle, PackageMap};
use crate::wire::{Bunch, ChannelId, Reference, Value};

#[derive(Debug)]
pub struct MirroredActor {
    pub class: Arc<Class>,
    pub opened_at: Point,
    /// By handle and element, each with the packet that brought it: an older one must not win.
    values: BTreeMap<(Handle, u16), (Value, PacketId)>,
}

impl MirroredActor {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.element(name, 0)
    }

    pub fn element(&self, name: &str, element: u16) -> Option<&Value> {
        self.values.get(&(self.class.property(name)?.0, element)).map(|(value, _)| value)
    }

    /// The value of the field that the profile fills from `source`.
    fn carrying(&self, part: Part, source: &Source, profile: &Profile) -> Option<&Value> {
        let mut rules =
            profile.all_fields().filter(|rule| rule.on == Some(part) && rule.value == *source);
        rules.find_map(|rule| self.get(rule.name.as_ref()?))
    }

    pub fn location(&self, profile: &Profile) -> Point {
        let sent = self.carrying(Part::Pawn, &Source::Fact(Fact::Location), profile);
        sent.map_or(self.opened_at, |value| Point::from_whole(value.vector()))
    }
}

#[derive(Debug, Default)]
pub struct Mirror {
    pub actors: BTreeMap<ChannelId, MirroredActor>,
    pub(super) packages: Option<Arc<PackageMap>>,
    controller: Option<ChannelId>,
    pawn: Option<ChannelId>,
    ever_opened: BTreeSet<ChannelId>,
    arguments: Vec<Value>,
}

impl Mirror {
    pub fn controller(&self) -> Option<(ChannelId, &MirroredActor)> {
        Some((self.controller?, self.actors.get(&self.controller?)?))
    }

    /// The pawn that this client has been told to possess.
    pub fn pawn(&self) -> Option<(ChannelId, &MirroredActor)> {
        Some((self.pawn?, self.actors.get(&self.pawn?)?))
    }

    pub fn follow(&self, value: &Value) -> Option<&MirroredActor> {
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
    ) -> impl Iterator<Item = (&'a str, ChannelId, &'a MirroredActor)> {
        let class = self.pawn().map(|(_, pawn)| &pawn.class);
        let pawns = self
            .actors
            .iter()
            .filter(move |(_, actor)| class.is_some_and(|it| Arc::ptr_eq(it, &actor.class)));
        pawns.filter_map(move |(channel, pawn)| {
            let info = pawn.carrying(Part::Pawn, &Source::Actor(Part::PlayerInfo), profile)?;
            Some((self.name_in(info, profile)?, *channel, pawn))
        })
    }

    fn name_in(&self, info: &Value, profile: &Profile) -> Option<&str> {
        self.follow(info)?
            .carrying(Part::PlayerInfo, &Source::Fact(Fact::Name), profile)
            .map(Value::text)
    }

    pub(super) fn take(
        &mut self,
        packet: PacketId,
        Bunch { header, mut payload }: Bunch,
        profile: &Profile,
        legs: &mut Legs,
        news: &mut Vec<Happening>,
    ) -> Result<(), String> {
        let channel = header.channel;
        if header.open {
            let opening = Opening::read(&mut payload, self.packages.as_deref(), &profile.wire);
            self.open(
                channel,
                opening.map_err(|error| format!("opening channel {channel}: {error}"))?,
                profile,
                news,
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
            let is_early = |it: &Value| matches!(it, Value::Object(Reference::Actor(to)) if !self.ever_opened.contains(to));
            if self.arguments.iter().any(is_early) {
                return Err(blame("names a channel that is not open yet".into()));
            }
            match field {
                Field::Function(function) if function.to == Direction::Server => {
                    return Err(blame("not a client's".into()));
                }
                Field::Function(function) => self.on_call(function, profile, legs, news),
                Field::Property(_) => {
                    let (Some(actor), Some(value)) =
                        (self.actors.get_mut(&channel), self.arguments.pop())
                    else {
                        continue;
                    };
                    let known =
                        actor.values.entry((handle, element)).or_insert((Value::Zero, packet));
                    if packet >= known.1 || header.is_reliable() {
                        *known = (value, packet);
                    }
                }
            }
        }
        if header.close {
            self.actors.remove(&channel);
            news.push(Happening::Closed { channel });
        }
        Ok(())
    }

    fn open(
        &mut self,
        channel: ChannelId,
        opening: Opening,
        profile: &Profile,
        news: &mut Vec<Happening>,
    ) -> Result<(), String> {
        let class = opening.class.filter(|class| !class.is_abstract);
        let class = class.ok_or_else(|| {
            format!("channel {channel} opens with {:?}, no class to spawn", opening.reference)
        })?;
        let takes_moves = profile
            .requests
            .iter()
            .any(|rule| rule.required && class.function(&rule.name).is_some());
        if self.actors.contains_key(&channel)
            || (takes_moves && self.controller.replace(channel).is_some())
        {
            return Err(format!("channel {channel} opened twice, or with a second controller"));
        }
        news.push(Happening::Opened { channel, class: class.path.clone() });
        self.ever_opened.insert(channel);
        let opened_at = Point::from_whole(opening.location);
        self.actors.insert(channel, MirroredActor { class, opened_at, values: BTreeMap::new() });
        Ok(())
    }

    /// The profile says what each argument of a call carries, so it also says how to read one.
    fn on_call(
        &mut self,
        function: &Function,
        profile: &Profile,
        legs: &mut Legs,
        news: &mut Vec<Happening>,
    ) {
        let rule = profile.call_rule(&function.name);
        let argument = |source: Source| {
            let position = rule.and_then(|rule| rule.with.iter().position(|with| *with == source));
            position.and_then(|position| self.arguments.get(position)).unwrap_or(&Value::Zero)
        };
        let number = |fact| argument(Source::Fact(fact)).number() as f32;
        match rule.map(|rule| rule.when) {
            Some(Cue::GoodMove) => return legs.note_ack(number(Fact::MoveStamp)),
            Some(Cue::BadMove) => legs
                .correct(number(Fact::MoveStamp), [Fact::X, Fact::Y, Fact::Z].map(number).into()),
            Some(Cue::Chat) => news.push(Happening::Chat {
                speaker: self
                    .name_in(argument(Source::Fact(Fact::Speaker)), profile)
                    .map(String::from),
                text: argument(Source::Fact(Fact::Text)).text().into(),
            }),
            _ => {}
        }
        if let Value::Object(Reference::Actor(pawn)) = *argument(Source::Actor(Part::Pawn)) {
            self.pawn = Some(pawn);
        }
        news.push(Happening::Call {
            function: function.name.clone(),
            arguments: self.arguments.clone(),
        });
    }
}
