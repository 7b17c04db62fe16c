//! What was said on one connection, with packets, resends and channel numbers taken away.

use std::collections::{BTreeMap, VecDeque};
use std::ops::AddAssign;

use super::flows::FlowDatagram;
use super::payloads::{DecodeContext, DecodedItem, Item, PayloadDecoder};
use super::print::show_field;
use super::server_ids::ServerIds;
use crate::base::Moment;
use crate::base::text::same;
use crate::settings::profile::{Fact, Profile, ValueSpec};
use crate::ue3::handshake::Line;
use crate::ue3::link::{Inbox, nearest};
use crate::ue3::schema::Field;
use crate::ue3::wire::{
    BitWriter, Bunch, BunchHeader, ChannelId, Coding, Member, PACKET_ID_BITS, Reference, Value,
};

const MAX_EARLY: usize = 4096;

/// Puts both sides' reliable bunches in order, each once.
#[derive(Debug, Default)]
pub(super) struct Reassembler {
    decoder: PayloadDecoder,
    inboxes: Option<[Inbox; 2]>,
}

impl Reassembler {
    /// Returns whether a reliable bunch came early or again, which means that the link lost some.
    pub fn receive(
        &mut self,
        context: &DecodeContext,
        captured: &FlowDatagram,
        mut due: impl FnMut(&mut PayloadDecoder, Bunch),
    ) -> bool {
        let new = || Inbox::new(&context.profile.wire, MAX_EARLY);
        let inbox = &mut self.inboxes.get_or_insert_with(|| [new(), new()])
            [usize::from(captured.to_server)];
        let Ok(datagram) = captured.datagram else { return false };
        let (packet, mut shows_loss) = (inbox.note_packet(datagram.packet_id), false);
        for bunch in datagram.bunches() {
            let mut delivered = false;
            let outcome = inbox.accept(packet, bunch, |_, bunch| {
                delivered = true;
                due(&mut self.decoder, bunch);
            });
            if outcome.is_err() {
                *inbox = new();
            }
            shows_loss |= !delivered && bunch.header.is_reliable();
        }
        shows_loss
    }
}

/// Texts in order, each with the time when it was sent.
pub(super) type Timeline = Vec<(Moment, String)>;

#[derive(Debug)]
pub(super) struct ActorLog {
    pub channel: ChannelId,
    pub opened_at: Moment,
    /// Later values wait for the opening's ack.
    was_opening_resent: bool,
    pub closed_at: Option<Moment>,
    pub calls: Timeline,
    /// Properties, and unreliable calls, of which also only the latest matters.
    pub values: BTreeMap<String, Timeline>,
}

impl ActorLog {
    /// The time of the values that may have stood only because the next ones could not be sent.
    pub fn stale_from(&self) -> Option<Moment> {
        self.was_opening_resent.then_some(self.opened_at)
    }
}

/// One bunch of the client's.
#[derive(Debug)]
pub(super) struct ClientBunch {
    pub at: Moment,
    /// How many lines the server had sent by then.
    pub after_lines: usize,
    pub actor: Option<String>,
    pub header: BunchHeader,
    pub payload: BitWriter,
}

/// Counts of what the server has said.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub messages: usize,
    pub read_bunches: usize,
    /// A datagram that does not frame counts as one, and so does one that the capture lacks
    /// though the client has acked it.
    pub unread_bunches: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.messages += more.messages;
        self.read_bunches += more.read_bunches;
        self.unread_bunches += more.unread_bunches;
    }
}

#[derive(Debug, Default)]
pub(super) struct MessageLog {
    pub lines: Timeline,
    /// By names such as `GOGame.GOCombatAvatar#2`: the second of its class on this connection.
    pub actors: BTreeMap<String, ActorLog>,
    pub client_bunches: VecDeque<ClientBunch>,
    /// Values that ended well before this have been compared.
    pub compared_until: Moment,
    pub is_lossy: bool,
    pub ends_at: Moment,
    /// The client's last datagram before any FAILURE. Later, nothing that awaits an ack can follow.
    pub client_active_until: Moment,
    has_failed: bool,
    tally: Tally,
    /// Of the server's packets: how many there are, and the newest that the client has acked.
    server_packets: i64,
    server_ids: ServerIds,
    newest_ack: i64,
    /// Names in `actors`.
    on_channel: BTreeMap<ChannelId, String>,
    counts: BTreeMap<String, usize>,
}

#[derive(Debug, Default)]
pub(super) struct Transcript {
    reassembler: Reassembler,
    pub log: MessageLog,
}

impl Transcript {
    pub fn receive(&mut self, context: &DecodeContext, captured: &FlowDatagram) {
        let (log, at) = (&mut self.log, captured.at);
        log.ends_at = at;
        if captured.to_server && !log.has_failed {
            log.client_active_until = at;
        }
        let shows_loss = self.reassembler.receive(context, captured, |decoder, bunch| {
            let header = bunch.header;
            if captured.to_server {
                let actor = log.on_channel.get(&header.channel).cloned();
                return log.client_bunches.push_back(ClientBunch {
                    at,
                    after_lines: log.lines.len(),
                    actor,
                    header,
                    payload: bunch.payload.into(),
                });
            }
            let mut is_read = true;
            decoder.read(context, bunch, |decoded| {
                is_read &= !matches!(decoded.item, Item::Unread { .. });
                log.note(&context.profile, header, decoded, at)
            });
            *(if is_read { &mut log.tally.read_bunches } else { &mut log.tally.unread_bunches }) +=
                1;
            if header.close
                && let Some(actor) = log.actor_on(header.channel)
            {
                actor.closed_at = Some(at);
            }
        });
        log.server_packets += i64::from(!captured.to_server);
        log.is_lossy |= shows_loss && !log.has_failed;
        match captured.datagram {
            Ok(datagram) if captured.to_server => {
                for id in datagram.acks() {
                    log.newest_ack =
                        log.newest_ack.max(nearest(id, log.newest_ack, PACKET_ID_BITS));
                }
            }
            Err(_) => log.tally.unread_bunches += usize::from(!captured.to_server),
            Ok(datagram) => {
                log.server_ids.note(&datagram);
                for opening in datagram.bunches().filter(|it| shows_loss && it.header.open) {
                    let actor = log.actor_on(opening.header.channel);
                    actor.into_iter().for_each(|it| it.was_opening_resent |= it.opened_at < at);
                }
            }
        }
    }

    pub fn tally(&self) -> Tally {
        // These wait for a bunch that the capture lacks.
        let held = self.reassembler.inboxes.as_ref().map_or(0, |[of_server, _]| of_server.held());
        let sent = self.log.newest_ack + 1 - self.log.server_ids.skipped();
        let missing = (sent - self.log.server_packets).max(0) as usize;
        Tally { unread_bunches: self.log.tally.unread_bunches + held + missing, ..self.log.tally }
    }
}

impl MessageLog {
    fn actor_on(&mut self, channel: ChannelId) -> Option<&mut ActorLog> {
        self.actors.get_mut(self.on_channel.get(&channel)?)
    }

    fn note(&mut self, profile: &Profile, header: BunchHeader, decoded: DecodedItem, at: Moment) {
        let name_of = |reference| match reference {
            Reference::Actor(channel) if let Some(name) = self.on_channel.get(&channel) => {
                name.clone()
            }
            other => decoded.decoder.name_of(other),
        };
        let (name, text, is_call) = match decoded.item {
            Item::Line(text) => {
                self.has_failed |= matches!(Line::parse(text), Line::Failure(_));
                self.tally.messages += 1;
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
                let (name, text) = show_field(
                    &place,
                    None,
                    &[Value::Vector(opening.location.unwrap_or_default())],
                    &name_of,
                );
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
                // Which move a correction answers depends on timing, even if it is reliable.
                let answers_a_move =
                    profile.call_rule(field.name()).is_some_and(|it| it.when.answers_a_move());
                (
                    name,
                    text,
                    matches!(field, Field::Function(_)) && header.is_reliable() && !answers_a_move,
                )
            }
            Item::Unread { reason, .. } => ("unread bits".into(), reason, false),
        };
        let Some(actor) = self.actor_on(header.channel) else { return };
        if is_call {
            actor.calls.push((at, name + &text));
        } else {
            let timeline = actor.values.entry(name).or_default();
            if timeline.last().is_some_and(|(_, last)| *last == text) {
                return;
            }
            timeline.push((at, text));
        }
        self.tally.messages += 1;
    }

    fn open(&mut self, class: String, channel: ChannelId, at: Moment) {
        let count = self.counts.entry(class.clone()).or_default();
        *count += 1;
        let name = format!("{class}#{count}");
        self.on_channel.insert(channel, name.clone());
        self.actors.insert(
            name,
            ActorLog {
                was_opening_resent: false,
                channel,
                opened_at: at,
                closed_at: None,
                calls: Vec::new(),
                values: BTreeMap::new(),
            },
        );
    }
}

fn field_for(profile: &Profile, fact: Fact) -> Option<&str> {
    profile.all_fields().find(|rule| rule.value == ValueSpec::Fact(fact))?.name.as_deref()
}

/// The server's clock and the ping belong to one run, not to the server's behaviour.
fn without_clock(profile: &Profile, field: &Field, values: &[Value]) -> Vec<Value> {
    let mut values = values.to_vec();
    let sources = profile.call_rule(field.name()).into_iter().flat_map(|rule| &rule.with);
    for (value, _) in values
        .iter_mut()
        .zip(sources)
        .filter(|(_, source)| **source == ValueSpec::Fact(Fact::Clock))
    {
        *value = Value::Zero;
    }
    values
}
