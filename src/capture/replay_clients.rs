//! The clients of a replay, which say what the recorded ones said, and compare what they are told.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::time::Duration;

use super::compare::{Difference, SLACK, compare_and_prune, first_difference};
use super::contexts::ContextTracker;
use super::flows::FlowDatagram;
use super::payloads::DecodeContext;
use super::record::Recorded;
use super::steps::Step;
use super::transcript::{ClientBunch, Tally, Transcript};
use crate::base::Moment;
use crate::matches::BoundSettings;
use crate::ue3::link::{Link, PacketBuffer, PacketWriter};
use crate::ue3::wire::{BunchHeader, Datagram, WireFormat};

/// How often what lies far enough back is compared and forgotten.
const PRUNE_INTERVAL: Duration = Duration::from_secs(2);
/// This long after a connection's last recorded datagram, nothing that is said to it counts.
const LINGER: Duration = Duration::from_secs(60);

pub trait Clients {
    /// Is shown each step before the server is.
    fn note_step(&mut self, at: Moment, step: &Step);
    /// What is sent in place of a recorded datagram.
    fn send(&mut self, connection: u64, recorded: &Recorded) -> Vec<Vec<u8>>;
    fn receive(&mut self, at: Moment, peer: SocketAddr, bytes: &[u8]);
    fn note_rebound(&mut self, _: &BoundSettings) {}
    /// Whether the rest of the capture cannot change the outcome.
    fn is_decided(&self) -> bool {
        false
    }
}

/// How much of one connection a capture has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    client_datagrams: usize,
    ends_at: Moment,
}

impl Extent {
    pub fn note(&mut self, recorded: &Recorded) {
        self.client_datagrams += usize::from(recorded.to_server);
        self.ends_at = self.ends_at.max(recorded.at);
    }
}

pub struct ReplayClients<'a> {
    extents: &'a BTreeMap<u64, Extent>,
    recorded_context: ContextTracker,
    context: DecodeContext,
    by_connection: BTreeMap<u64, ReplayClient>,
    by_peer: HashMap<SocketAddr, u64>,
    next_prune: Moment,
    /// Of the connections that have been compared to their end.
    tally: Tally,
    difference: Option<Difference>,
}

impl<'a> ReplayClients<'a> {
    pub fn new(settings: &BoundSettings, extents: &'a BTreeMap<u64, Extent>) -> Self {
        Self {
            extents,
            recorded_context: ContextTracker::following(
                settings.profile.clone(),
                Some(settings.game().clone()),
            ),
            context: DecodeContext::of(settings),
            by_connection: BTreeMap::new(),
            by_peer: HashMap::new(),
            next_prune: Moment::START,
            tally: Tally::default(),
            difference: None,
        }
    }

    pub fn finish(mut self) -> (Tally, Option<Difference>) {
        self.compare(|_| true);
        (self.tally, self.difference)
    }

    fn compare(&mut self, is_over: impl Fn(&Extent) -> bool) {
        self.by_connection.retain(|&connection, client| {
            let (is_over, runs) =
                (is_over(&client.extent), [&mut client.recorded.log, &mut client.now.log]);
            let found = if is_over {
                first_difference(connection, runs.map(|it| &*it))
            } else {
                compare_and_prune(connection, runs)
            };
            self.difference =
                self.difference.take().into_iter().chain(found).min_by_key(|it| it.at);
            if is_over {
                self.tally += client.recorded.tally();
            }
            !is_over
        });
    }
}

impl Clients for ReplayClients<'_> {
    fn note_step(&mut self, at: Moment, step: &Step) {
        match step {
            Step::Input(input) => self.recorded_context.note_input(input),
            Step::Rebound => self.recorded_context.note_rebound(),
            Step::Datagram { connection, recorded } => {
                let (context, extent) =
                    (&self.recorded_context.current, self.extents.get(connection));
                let new = || {
                    ReplayClient::new(context.profile.wire, at, extent.copied().unwrap_or_default())
                };
                let client = self.by_connection.entry(*connection).or_insert_with(new);
                client.recorded.receive(context, &captured(recorded, &context.profile.wire));
            }
        }
        if at >= self.next_prune {
            self.next_prune = at + PRUNE_INTERVAL;
            self.compare(|it| it.ends_at + LINGER < at);
        }
    }

    fn note_rebound(&mut self, settings: &BoundSettings) {
        self.context = DecodeContext::of(settings);
    }

    fn send(&mut self, connection: u64, recorded: &Recorded) -> Vec<Vec<u8>> {
        self.by_peer.insert(recorded.peer, connection);
        self.by_connection
            .get_mut(&connection)
            .map(|client| client.send(recorded.at, &self.context.profile.wire))
            .unwrap_or_default()
    }

    fn receive(&mut self, at: Moment, peer: SocketAddr, bytes: &[u8]) {
        let Some(client) =
            self.by_peer.get(&peer).and_then(|connection| self.by_connection.get_mut(connection))
        else {
            return;
        };
        let recorded = Recorded { at, peer, to_server: false, bytes: bytes.into() };
        let captured = captured(&recorded, &self.context.profile.wire);
        client.now.receive(&self.context, &captured);
        if let Ok(datagram) = &captured.datagram {
            // Nothing comes early on a perfect link, which is the only way that this can fail.
            let _ = client.link.receive(at, datagram, |_, _| ());
        }
    }
}

fn captured<'a>(recorded: &'a Recorded, wire: &WireFormat) -> FlowDatagram<'a> {
    let Recorded { at, peer: client, to_server, ref bytes } = *recorded;
    FlowDatagram {
        connection: 0,
        client,
        to_server,
        at,
        paused: Duration::ZERO,
        rebinds: 0,
        bytes,
        datagram: Datagram::parse(bytes, wire),
    }
}

/// Says a recorded client's messages over a live link. It sends only when that client did, so
/// its silences are replayed too.
struct ReplayClient {
    link: Link,
    extent: Extent,
    turns: usize,
    recorded: Transcript,
    now: Transcript,
}

impl ReplayClient {
    fn new(wire: WireFormat, at: Moment, extent: Extent) -> Self {
        let link = Link::new(wire, usize::MAX, at);
        Self { link, extent, turns: 0, recorded: Transcript::default(), now: Transcript::default() }
    }

    fn send(&mut self, at: Moment, wire: &WireFormat) -> Vec<Vec<u8>> {
        self.turns += 1;
        let (log, mut unreliable, mut datagrams) = (&self.now.log, Vec::new(), Vec::new());
        let channel_for = |next: &ClientBunch| match &next.actor {
            Some(name) => log.actors.get(name).map(|actor| actor.channel),
            None => Some(next.header.channel),
        };
        // A message waits for what it answered, though not for ever.
        let is_due = |next: &mut ClientBunch| {
            let is_prompted = log.lines.len() >= next.after_lines && channel_for(next).is_some();
            next.at <= at
                && (is_prompted
                    || next.at + SLACK <= at
                    || self.turns == self.extent.client_datagrams)
        };
        while let Some(next) = self.recorded.log.client_bunches.pop_front_if(is_due) {
            match channel_for(&next).filter(|_| {
                next.payload.len() <= wire.max_payload_bits() || !next.header.is_reliable()
            }) {
                Some(channel) if next.header.is_reliable() => {
                    _ = self.link.send(BunchHeader { channel, ..next.header }, &next.payload)
                }
                Some(channel) => unreliable.push((channel, next.payload)),
                None => {}
            }
        }
        let mut buffer = PacketBuffer::default();
        let mut transmit = |bytes: &[u8]| datagrams.push(bytes.into());
        let mut writer = PacketWriter::new(&mut self.link, at, &mut buffer, &mut transmit);
        writer.add_reliable();
        for (channel, payload) in unreliable {
            writer.add_unreliable(channel, &[payload]);
        }
        writer.finish();
        datagrams
    }
}
