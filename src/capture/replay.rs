//! Runs a capture against today's server, in virtual time. The capture is streamed.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;

use super::compare::{Difference, SLACK, TAIL};
use super::flows::CutPackets;
use super::frame::CaptureError;
use super::header::Header;
use super::record::Recorded;
use super::replay_clients::{Clients, Extent, ReplayClients};
use super::steps::{Opener, Reading, Step, Steps};
use crate::base::Moment;
use crate::connection::{DisconnectReason, PersistentState};
use crate::matches::{BoundSettings, MatchEvent};
use crate::server::{AdminCommand, Event, Input, Server};
use crate::ue3::handshake::{Line, read_lines};
use crate::ue3::wire::{ChannelId, Datagram, WireFormat};

/// Every deadline of an ordinary config has passed by then, so the rest of a gap is skipped.
const MAX_GAP: Duration = Duration::from_secs(900);

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error(transparent)]
    Capture(#[from] CaptureError),
    #[error(transparent)]
    Cut(CutPackets),
    #[error(
        "this is part {0} of a recording, and a replay begins with the first: the file without `-part-` in its name"
    )]
    LaterPart(u32),
    #[error("there is no Unreal traffic in it")]
    NoTraffic,
    #[error(
        "it holds no conversation from HELLO to WELCOME or FAILURE, so there is nothing to replay; `furyd decode` shows what it has"
    )]
    NoConversation,
    #[error(
        "only {read} of the server's {all} bunches can be read, which is too few to compare; `furyd decode` shows why"
    )]
    TooLittle { read: usize, all: usize },
    #[error("today's server differs from the capture: {0}")]
    Differs(Difference),
}

pub struct Replay<'a> {
    pub header: Option<Header>,
    /// Why the file could not be read to its end, if so.
    pub truncation: Option<CaptureError>,
    /// The server's USES and WELCOME lines, each once.
    pub game_lines: IndexSet<String>,
    extents: BTreeMap<u64, Extent>,
    /// Another program's capture holds no commands, but this one can be told from what it caused.
    shutdown_at: Option<Moment>,
    steps: Steps<'a>,
}

impl<'a> Replay<'a> {
    /// Reads the capture once, and refuses one whose replay would show nothing.
    pub fn load(
        open: Opener<'a>,
        header: Option<Header>,
        wire: WireFormat,
        port: u16,
    ) -> Result<Self, ReplayError> {
        if let Some(part) = header.as_ref().and_then(|it| it.part) {
            return Err(ReplayError::LaterPart(part));
        }
        let (mut extents, mut game_lines) = (BTreeMap::<_, Extent>::new(), IndexSet::new());
        let (mut shutdown_at, mut has_answer) = (None, false);
        let (steps, reading) = Steps::survey(open, header.as_ref(), wire, port, |at, step| {
            let Step::Datagram { connection, recorded } = step else { return };
            extents.entry(*connection).or_default().note(recorded);
            for text in server_lines(recorded, &wire) {
                let line = Line::parse(&text);
                has_answer |= matches!(line, Line::Welcome { .. } | Line::Failure(_));
                match line {
                    Line::Uses { .. } | Line::Welcome { .. } => _ = game_lines.insert(text),
                    Line::Failure(it) if it == DisconnectReason::Shutdown.to_string() => {
                        shutdown_at.get_or_insert(at);
                    }
                    _ => {}
                }
            }
        })?;
        let truncation = match reading {
            Reading { flows, .. } if let Some(cut) = flows.cut => {
                return Err(ReplayError::Cut(cut));
            }
            Reading { outcome: Err(cut @ CaptureError::Truncated(_)), .. }
                if !extents.is_empty() =>
            {
                Some(cut)
            }
            Reading { outcome: Err(error), .. } => return Err(error.into()),
            Reading { unread_link, .. } if extents.is_empty() => {
                return Err(unread_link
                    .map_or(ReplayError::NoTraffic, |it| CaptureError::LinkType(it).into()));
            }
            _ => None,
        };
        let shutdown_at = shutdown_at.filter(|_| header.is_none());
        let replay = Self { header, truncation, game_lines, extents, shutdown_at, steps };
        has_answer.then_some(replay).ok_or(ReplayError::NoConversation)
    }

    pub fn connections(&self) -> usize {
        self.extents.len()
    }

    /// Compares messages. Returns how many of the server's were in the capture.
    pub fn run(&self, settings: &Arc<BoundSettings>) -> Result<usize, ReplayError> {
        let mut clients = ReplayClients::new(settings, &self.extents);
        self.drive(settings, SLACK, &mut clients)?;
        let (tally, difference) = clients.finish();
        let (read, all) = (tally.read_bunches, tally.read_bunches + tally.unread_bunches);
        match difference {
            Some(difference) => Err(ReplayError::Differs(difference)),
            None if read * 2 < all => Err(ReplayError::TooLittle { read, all }),
            None => Ok(tally.messages),
        }
    }

    /// Compares bytes. Returns how many of the server's datagrams were in the capture.
    pub fn run_exactly(&self, settings: &Arc<BoundSettings>) -> Result<usize, ReplayError> {
        let mut verbatim = VerbatimClients::default();
        self.drive(settings, Duration::ZERO, &mut verbatim)?;
        let difference = verbatim.difference.take().or_else(|| verbatim.unrecorded());
        difference.map_or(Ok(verbatim.alike), |it| Err(ReplayError::Differs(it)))
    }

    fn drive(
        &self,
        settings: &Arc<BoundSettings>,
        overtime: Duration,
        clients: &mut impl Clients,
    ) -> Result<(), CaptureError> {
        let (state, seed) = match &self.header {
            Some(header) => (header.state.restored(), header.seed),
            None => (PersistentState::default(), settings.config.seed.unwrap_or(0)),
        };
        let mut server = Server::new(settings.clone(), state, seed);
        if let Some(header) = &self.header {
            server.confine_to(header.recorded_match());
        }
        let (mut last, mut shutdown_at) = (None, self.shutdown_at);
        self.steps.for_each(|at, step| {
            if clients.is_decided() {
                return;
            }
            advance(&mut server, at, last.replace(at).map_or(Duration::ZERO, |_| MAX_GAP), clients);
            if shutdown_at.take_if(|it| *it <= at).is_some() {
                let _ = server.handle_command(at, AdminCommand::Shutdown);
            }
            clients.note_step(at, step);
            match step {
                // A command that today's server refuses shows in what it then does not say.
                Step::Input(input) => drop(server.handle_input(at, (**input).clone())),
                Step::Datagram { connection, recorded } if recorded.to_server => {
                    for bytes in clients.send(*connection, recorded) {
                        server.handle_datagram(at, recorded.peer, &bytes, |peer, reply| {
                            clients.receive(at, peer, reply)
                        });
                    }
                }
                _ => {}
            }
        })?;
        last.into_iter().for_each(|at| advance(&mut server, at + overtime, MAX_GAP, clients));
        Ok(())
    }
}

/// Runs the ticks up to `at`, and skips those beyond `max_gap`.
fn advance(server: &mut Server, at: Moment, max_gap: Duration, clients: &mut impl Clients) {
    let give_up = server.next_tick() + max_gap;
    let is_rebind = |it: &Event| matches!(it, Event::Match { event: MatchEvent::Rebound, .. });
    if server.events().filter(is_rebind).count() > 0 {
        clients.note_rebound(server.settings());
    }
    while server.next_tick() <= at.min(give_up) {
        let now = server.next_tick();
        server.tick(|peer, bytes| clients.receive(now, peer, bytes));
        server.events().for_each(drop);
    }
    if server.next_tick() <= at {
        let last_tick = server.next_tick().earlier_by(server.settings().config.tick());
        let _ = server.handle_input(last_tick, Input::SkipTo(at));
    }
}

fn server_lines(recorded: &Recorded, wire: &WireFormat) -> Vec<String> {
    let datagram = (!recorded.to_server).then(|| Datagram::parse(&recorded.bytes, wire).ok());
    let bunches = datagram.flatten().into_iter().flat_map(|it| it.bunches());
    let control = bunches.filter(|it| it.header.channel == ChannelId::CONTROL);
    control.flat_map(|bunch| read_lines(bunch.payload).flatten()).collect()
}

/// Sends the recorded bytes, and holds each answer against the recorded one.
#[derive(Default)]
struct VerbatimClients {
    answers: HashMap<SocketAddr, VecDeque<(Moment, Vec<u8>)>>,
    connections: HashMap<SocketAddr, u64>,
    latest: Moment,
    alike: usize,
    difference: Option<Difference>,
}

const BYTES: &str = "the bytes of a datagram";

impl VerbatimClients {
    /// The first answer that the capture lacks, though it goes on.
    fn unrecorded(&self) -> Option<Difference> {
        let firsts = self
            .answers
            .iter()
            .filter_map(|(peer, it)| Some((it.front()?, self.connections.get(peer)?)));
        let ((at, bytes), &connection) =
            firsts.min().filter(|((at, _), _)| *at + TAIL <= self.latest)?;
        Some(Difference {
            connection,
            at: *at,
            subject: BYTES.into(),
            values: [None, Some(hex::encode(bytes))],
        })
    }
}

impl Clients for VerbatimClients {
    fn note_step(&mut self, at: Moment, step: &Step) {
        self.latest = at;
        let Step::Datagram { connection, recorded: Recorded { peer, to_server: false, bytes, .. } } =
            step
        else {
            return;
        };
        let now = self.answers.get_mut(peer).and_then(|it| Some(it.pop_front()?.1));
        if now.as_ref() == Some(bytes) {
            self.alike += 1;
        } else {
            let values = [Some(bytes), now.as_ref()].map(|bytes| bytes.map(hex::encode));
            let subject = BYTES.into();
            self.difference = Some(Difference { connection: *connection, at, subject, values });
        }
    }

    fn send(&mut self, connection: u64, recorded: &Recorded) -> Vec<Vec<u8>> {
        self.connections.insert(recorded.peer, connection);
        vec![recorded.bytes.clone()]
    }

    fn receive(&mut self, at: Moment, peer: SocketAddr, bytes: &[u8]) {
        self.answers.entry(peer).or_default().push_back((at, bytes.into()));
    }

    fn is_decided(&self) -> bool {
        self.difference.is_some()
    }
}
