//! Runs a capture against today's server, in virtual time.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use super::compare::{Difference, SLACK, first_difference};
use super::contexts::{ContextTracker, fill_game};
use super::flows::FlowDatagram;
use super::read::CaptureError;
use super::transcript::{ClientBunch, Transcript};
use super::{Capture, DecodeContext, Flows, Header, Recorded, RecordedCommand};
use crate::base::Moment;
use crate::connection::{DisconnectReason, PersistentState};
use crate::matches::BoundSettings;
use crate::matches::MatchEvent;
use crate::server::{AdminCommand, Event, Server};
use crate::ue3::handshake::{Line, read_lines};
use crate::ue3::link::{Link, PacketBuffer, PacketWriter};
use crate::ue3::wire::{BunchHeader, ChannelId, Datagram, WireFormat};

/// Every deadline of an ordinary config has passed by then, so the rest of a gap is skipped.
const MAX_GAP: Duration = Duration::from_secs(900);

#[derive(Debug)]
enum Step {
    Datagram { connection: u64, recorded: Recorded },
    AdminCommand(AdminCommand),
    Rebound,
}

/// A whole capture, in order of time.
#[derive(Debug)]
pub struct Replay {
    pub header: Option<Header>,
    pub connections: u64,
    /// Why the file could not be read to its end, if so.
    pub cut: Option<CaptureError>,
    steps: Vec<(Moment, Step)>,
}

impl Replay {
    pub fn load(mut capture: Capture, wire: WireFormat, port: u16) -> Self {
        let header = capture.header.take();
        let mut flows = Flows::<()>::new(wire, port, header.as_ref().map(Header::origin));
        let mut steps = Vec::new();
        let whole_game = header.as_ref().and_then(|it| it.sources.game.as_ref());
        let outcome = capture.read(|mut frame| {
            for recorded in &mut frame.commands {
                if let Some(AdminCommand::Reload { sources, .. }) = &mut recorded.command {
                    fill_game(sources, whole_game);
                }
            }
            steps.extend(frame.commands.drain(..).filter_map(
                |RecordedCommand { at, command, .. }| Some((at, Step::AdminCommand(command?))),
            ));
            if let Some((FlowDatagram { connection, client: peer, to_server, at, bytes, .. }, ())) =
                flows.sort(&frame)
            {
                steps.extend(frame.is_rebound.then_some((at, Step::Rebound)));
                steps.push((
                    at,
                    Step::Datagram {
                        connection,
                        recorded: Recorded { at, peer, to_server, bytes: bytes.into() },
                    },
                ));
            }
            Ok(())
        });
        steps.sort_by_key(|(at, _)| *at);
        let mut replay = Self { header, connections: flows.connections, cut: outcome.err(), steps };
        // Another program's capture holds no commands, but this one can be told from what it caused.
        let shutdown_line = Line::Failure(DisconnectReason::Shutdown.to_string());
        let shutdown = replay
            .server_lines(wire)
            .find(|(_, line)| *line == shutdown_line)
            .map(|(position, _)| position);
        if let (Some(position), None) = (shutdown, &replay.header) {
            replay.steps.insert(
                position,
                (replay.steps[position].0, Step::AdminCommand(AdminCommand::Shutdown)),
            );
        }
        replay
    }

    /// With the position of each one's step. Resent lines come again.
    pub fn server_lines(&self, wire: WireFormat) -> impl Iterator<Item = (usize, Line)> {
        self.steps.iter().enumerate().flat_map(move |(position, (_, step))| {
            let datagram = match step {
                Step::Datagram { recorded, .. } if !recorded.to_server => {
                    Datagram::parse(&recorded.bytes, &wire).ok()
                }
                _ => None,
            };
            let control = datagram
                .into_iter()
                .flat_map(|it| it.bunches())
                .filter(|it| it.header.channel == ChannelId::CONTROL);
            control
                .flat_map(|bunch| read_lines(bunch.payload).flatten())
                .map(move |text| (position, Line::parse(&text)))
        })
    }

    /// Compares messages. Returns how many of the server's were in the capture.
    pub fn run(&self, settings: &Arc<BoundSettings>) -> Result<usize, Difference> {
        let mut contexts =
            ContextTracker::following(settings.profile.clone(), Some(settings.game().clone()));
        let mut clients = ReplayClients {
            context: DecodeContext::of(settings),
            by_connection: BTreeMap::new(),
            by_peer: HashMap::new(),
        };
        for (at, step) in &self.steps {
            if let Step::AdminCommand(command) = step {
                contexts.note_command(command);
            } else if let Step::Rebound = step {
                contexts.note_rebound();
            } else if let Step::Datagram { connection, recorded } = step {
                let context = &contexts.current;
                let client = clients
                    .by_connection
                    .entry(*connection)
                    .or_insert_with(|| ReplayClient::new(context.profile.wire, *at));
                client.recorded.receive(context, &captured(recorded, &context.profile.wire));
                client.turns += usize::from(recorded.to_server);
            }
        }
        for client in clients.by_connection.values_mut() {
            client.script = std::mem::take(&mut client.recorded.log.client_bunches).into();
        }
        self.drive(settings, SLACK, &mut clients);
        let pairs = clients
            .by_connection
            .iter()
            .map(|(connection, it)| (*connection, [&it.recorded.log, &it.now.log]));
        match pairs
            .filter_map(|(connection, runs)| first_difference(connection, runs))
            .min_by_key(|it| it.at)
        {
            Some(difference) => Err(difference),
            None => Ok(clients
                .by_connection
                .values()
                .map(|client| client.recorded.log.messages())
                .sum()),
        }
    }

    /// Compares bytes. Returns how many of the server's datagrams were in the capture.
    pub fn run_exactly(&self, settings: &Arc<BoundSettings>) -> Result<usize, Difference> {
        let mut verbatim = VerbatimClients::default();
        self.drive(settings, Duration::ZERO, &mut verbatim);
        let mut count = 0;
        for (at, step) in &self.steps {
            let Step::Datagram {
                connection,
                recorded: Recorded { peer, to_server: false, bytes, .. },
            } = step
            else {
                continue;
            };
            let now = verbatim.0.get_mut(peer).and_then(VecDeque::pop_front);
            if now.as_ref() != Some(bytes) {
                let values = [Some(bytes), now.as_ref()].map(|bytes| bytes.map(hex::encode));
                return Err(Difference {
                    connection: *connection,
                    at: *at,
                    subject: "the bytes of a datagram".into(),
                    values,
                });
            }
            count += 1;
        }
        Ok(count)
    }

    fn drive(&self, settings: &Arc<BoundSettings>, overtime: Duration, clients: &mut impl Clients) {
        let (state, seed) = match &self.header {
            Some(header) => (header.state.clone(), header.seed),
            None => (PersistentState::default(), settings.config.seed.unwrap_or(0)),
        };
        let mut server = Server::new(settings.clone(), state, seed);
        if let Some(header) = &self.header {
            server.confine_to(header.hosts);
        }
        let mut timeout = Duration::ZERO;
        let end = self.steps.last().map(|(at, _)| (*at + overtime, None));
        for (at, step) in self.steps.iter().map(|(at, step)| (*at, Some(step))).chain(end) {
            let give_up = server.next_tick() + std::mem::replace(&mut timeout, MAX_GAP);
            if server
                .events()
                .filter(|it| matches!(it, Event::Match { event: MatchEvent::Rebound, .. }))
                .count()
                > 0
            {
                clients.note_rebound(server.settings());
            }
            while server.next_tick() <= at.min(give_up) {
                let now = server.next_tick();
                server.tick(|peer, bytes| clients.receive(now, peer, bytes));
                server.events().for_each(drop);
            }
            if server.next_tick() <= at {
                let last_tick = server.next_tick().earlier_by(settings.config.tick());
                let _ = server.handle_command(last_tick, AdminCommand::SkipTo(at));
            }
            // A command that today's server refuses shows in what it then does not say.
            match step {
                Some(Step::AdminCommand(command)) => {
                    drop(server.handle_command(at, command.clone()))
                }
                Some(Step::Datagram { connection, recorded }) if recorded.to_server => {
                    for bytes in clients.send(*connection, recorded) {
                        server.handle_datagram(at, recorded.peer, &bytes, |peer, reply| {
                            clients.receive(at, peer, reply)
                        });
                    }
                }
                _ => {}
            }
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

/// The clients' side of a replay.
trait Clients {
    /// What is sent in place of a recorded datagram.
    fn send(&mut self, connection: u64, recorded: &Recorded) -> Vec<Vec<u8>>;
    fn receive(&mut self, at: Moment, peer: SocketAddr, bytes: &[u8]);
    fn note_rebound(&mut self, _: &BoundSettings) {}
}

/// Sends the recorded bytes, and keeps the answers.
#[derive(Default)]
struct VerbatimClients(HashMap<SocketAddr, VecDeque<Vec<u8>>>);

impl Clients for VerbatimClients {
    fn send(&mut self, _: u64, recorded: &Recorded) -> Vec<Vec<u8>> {
        vec![recorded.bytes.clone()]
    }

    fn receive(&mut self, _: Moment, peer: SocketAddr, bytes: &[u8]) {
        self.0.entry(peer).or_default().push_back(bytes.into());
    }
}

struct ReplayClients {
    context: DecodeContext,
    by_connection: BTreeMap<u64, ReplayClient>,
    by_peer: HashMap<SocketAddr, u64>,
}

impl Clients for ReplayClients {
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

/// Says a recorded client's messages over a live link. It sends only when that client did, so
/// its silences are replayed too.
struct ReplayClient {
    link: Link,
    script: VecDeque<ClientBunch>,
    turns: usize,
    recorded: Transcript,
    now: Transcript,
}

impl ReplayClient {
    fn new(wire: WireFormat, at: Moment) -> Self {
        let link = Link::new(wire, usize::MAX, at);
        Self {
            link,
            script: VecDeque::new(),
            turns: 0,
            recorded: Transcript::default(),
            now: Transcript::default(),
        }
    }

    fn send(&mut self, at: Moment, wire: &WireFormat) -> Vec<Vec<u8>> {
        self.turns -= 1;
        let (log, mut unreliable, mut datagrams) = (&self.now.log, Vec::new(), Vec::new());
        let channel_for = |next: &ClientBunch| match &next.actor {
            Some(name) => {
                log.actors.iter().find(|actor| actor.name == *name).map(|actor| actor.channel)
            }
            None => Some(next.header.channel),
        };
        // A message waits for what it answered, though not for ever.
        let is_due = |next: &mut ClientBunch| {
            let is_prompted = log.lines.len() >= next.after_lines && channel_for(next).is_some();
            next.at <= at && (is_prompted || next.at + SLACK <= at || self.turns == 0)
        };
        while let Some(next) = self.script.pop_front_if(is_due) {
            match channel_for(&next).filter(|_| {
                next.payload.len() <= wire.max_payload_bits() || !next.header.is_reliable()
            }) {
                Some(channel) if next.header.is_reliable() => {
                    _ = self.link.send(BunchHeader { channel, ..next.header }, next.payload)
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
