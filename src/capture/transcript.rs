//! What was said on one connection, with packets, resends and channel numbers taken away.

use std::collections::BTreeMap;

use super::conversation::{Codebook, Conversation, Item, Piece};
use super::flows::Passage;
use super::print::show_field;
use crate::base::Moment;
use crate::base::text::same;
use crate::control::Line;
use crate::link::Inbox;
use crate::profile::{Fact, Profile, Source};
use crate::schema::Field;
use crate::wire::{BitWriter, Bunch, BunchHeader, ChannelId, Coding, Member, Reference, Value};

const MOST_EARLY: usize = 4096;

/// Puts both sides' reliable bunches in order, each once.
#[derive(Debug, Default)]
pub(super) struct Listener {
    conversation: Conversation,
    inboxes: Option<[Inbox; 2]>,
}

impl Listener {
    /// Returns whether a reliable bunch came early or again, which means that the link lost some.
    pub fn hear(
        &mut self,
        book: &Codebook,
        passage: &Passage,
        mut due: impl FnMut(&mut Conversation, Bunch),
    ) -> bool {
        let new = || Inbox::new(&book.profile.wire, MOST_EARLY);
        let inbox =
            &mut self.inboxes.get_or_insert_with(|| [new(), new()])[usize::from(passage.to_server)];
        let mut shows_loss = false;
        for bunch in passage.datagram.iter().flat_map(|datagram| datagram.bunches()) {
            let mut delivered = false;
            let outcome = inbox.accept(bunch, |bunch| {
                delivered = true;
                due(&mut self.conversation, bunch);
            });
            if outcome.is_err() {
                *inbox = new();
            }
            shows_loss |= !delivered;
        }
        shows_loss
    }
}

/// Texts in order, each with the time when it was sent.
pub(super) type Timeline = Vec<(Moment, String)>;

#[derive(Debug)]
pub(super) struct ActorLog {
    /// `GOGame.GOCombatAvatar#2`: the second of its class on this connection.
    pub name: String,
    pub channel: ChannelId,
    pub opened_at: Moment,
    pub closed_at: Option<Moment>,
    pub calls: Timeline,
    /// Properties, and unreliable calls, of which also only the latest matters.
    pub values: BTreeMap<String, Timeline>,
}

/// One bunch of the client's.
#[derive(Debug)]
pub(super) struct Utterance {
    pub at: Moment,
    /// How many lines the server had sent by then.
    pub after_lines: usize,
    pub actor: Option<String>,
    pub header: BunchHeader,
    pub payload: BitWriter,
}

#[derive(Debug, Default)]
pub(super) struct Said {
    pub lines: Timeline,
    pub actors: Vec<ActorLog>,
    pub utterances: Vec<Utterance>,
    pub is_lossy: bool,
    pub ends_at: Moment,
    /// The client's last datagram before any FAILURE. Later, nothing that awaits an ack can follow.
    pub heard_until: Moment,
    has_failed: bool,
    /// Positions in `actors`.
    on_channel: BTreeMap<ChannelId, usize>,
    counts: BTreeMap<String, usize>,
}

#[derive(Debug, Default)]
pub(super) struct Transcript {
    listener: Listener,
    pub said: Said,
}

impl Transcript {
    pub fn hear(&mut self, book: &Codebook, passage: &Passage) {
        let (said, at) = (&mut self.said, passage.at);
        said.ends_at = at;
        if passage.to_server && !said.has_failed {
            said.heard_until = at;
        }
        let shows_loss = self.listener.hear(book, passage, |conversation, bunch| {
            let header = bunch.header;
            if passage.to_server {
                let actor = said.actor_on(header.channel).map(|actor| actor.name.clone());
                return said.utterances.push(Utterance {
                    at,
                    after_lines: said.lines.len(),
                    actor,
                    header,
                    payload: bunch.payload.into(),
                });
            }
            conversation.read(book, bunch, |piece| said.note(&book.profile, header, piece, at));
            if let (true, Some(&position)) = (header.close, said.on_channel.get(&header.channel)) {
                said.actors[position].closed_at = Some(at);
            }
        });
        said.is_lossy |= shows_loss && !said.has_failed;
    }
}

impl Said {
    pub fn messages(&self) -> usize {
        let of_actor =
            |it: &ActorLog| it.calls.len() + it.values.values().map(Vec::len).sum::<usize>();
        self.lines.len() + self.actors.iter().map(of_actor).sum::<usize>()
    }

    fn actor_on(&self, channel: ChannelId) -> Option<&ActorLog> {
        self.actors.get(*self.on_channel.get(&channel)?)
    }

    fn note(&mut self, profile: &Profile, header: BunchHeader, piece: Piece, at: Moment) {
        let name_of = |reference| match reference {
            Reference::Actor(channel) if let Some(actor) = self.actor_on(channel) => {
                actor.name.clone()
            }
            other => piece.conversation.name_of(other),
        };
        let (name, text, is_call) = match piece.item {
            Item::Line(text) => {
                self.has_failed |= matches!(Line::parse(text), Line::Failure(_));
                return self.lines.push((at, text.into()));
            }
            Item::Opened(opening) => {
                let class = opening
                    .class
                    .as_ref()
                    .map_or_else(|| name_of(opening.reference), |class| class.path.clone());
                // The opening's place is the first value of the location.
                let name = field_for(profile, Fact::Location).unwrap_or("location").into();
                let place = Field::Property(Member { name, coding: Coding::Vector, count: 1 });
                let (name, text) =
                    show_field(&place, None, &[Value::Vector(opening.location)], &name_of);
                self.open(class, header.channel, at);
                (name, text, false)
            }
            Item::Field { field, .. }
                if field_for(profile, Fact::Ping).is_some_and(|it| same(it, field.name())) =>
            {
                return;
            }
            Item::Field { field, element, values, .. } => {
                let (name, text) =
                    show_field(field, element, &without_clock(profile, field, values), &name_of);
                (name, text, matches!(field, Field::Function(_)) && header.is_reliable())
            }
            Item::Unread { reason, .. } => ("unread bits".into(), reason, false),
        };
        let Some(actor) =
            self.on_channel.get(&header.channel).map(|&position| &mut self.actors[position])
        else {
            return;
        };
        if is_call {
            return actor.calls.push((at, name + &text));
        }
        let timeline = actor.values.entry(name).or_default();
        if timeline.last().is_none_or(|(_, last)| *last != text) {
            timeline.push((at, text));
        }
    }

    fn open(&mut self, class: String, channel: ChannelId, at: Moment) {
        let count = self.counts.entry(class.clone()).or_default();
        *count += 1;
        self.on_channel.insert(channel, self.actors.len());
        let name = format!("{class}#{count}");
        self.actors.push(ActorLog {
            name,
            channel,
            opened_at: at,
            closed_at: None,
            calls: Vec::new(),
            values: BTreeMap::new(),
        });
    }
}

fn field_for(profile: &Profile, fact: Fact) -> Option<&str> {
    profile.all_fields().find(|rule| rule.value == Source::Fact(fact))?.name.as_deref()
}

/// The server's clock and the ping belong to one run, not to the server's behaviour.
fn without_clock(profile: &Profile, field: &Field, values: &[Value]) -> Vec<Value> {
    let mut values = values.to_vec();
    let sources = profile.call_rule(field.name()).into_iter().flat_map(|rule| &rule.with);
    for (value, _) in
        values.iter_mut().zip(sources).filter(|(_, source)| **source == Source::Fact(Fact::Clock))
    {
        *value = Value::Zero;
    }
    values
}
