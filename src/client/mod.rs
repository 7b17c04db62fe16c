//! The headless client: does what the retail client is reported to do, and keeps its own copy of
//! the replicated world. Like the server, it has no socket and no clock.

mod login;
mod movement;
mod world;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

pub use movement::MoveMode;
#[cfg(feature = "harness")]
pub use world::ClientActor;
pub use world::ClientWorld;

use self::movement::Movement;
use crate::base::Moment;
use crate::replicate::write_call;
use crate::settings::profile::{Parameter, Profile, RpcHandler};
use crate::ue3::handshake::{Line, Url, read_lines, send_line};
use crate::ue3::link::{Link, PacketBuffer};
use crate::ue3::schema::{Catalog, Function, MapCache};
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId, Datagram, Value};

const OLDEST_VERSION: u32 = 2327;
const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
const SERVER_TIMEOUT: Duration = Duration::from_secs(45);
const MAX_EARLY: usize = 4096;
/// Happenings that nobody takes are dropped beyond this many.
const MAX_EVENTS: usize = 256;

/// What any number of clients share.
#[derive(Debug)]
pub struct ClientAssets {
    pub profile: Profile,
    pub catalog: Arc<Catalog>,
    maps: MapCache,
}

impl ClientAssets {
    pub fn new(profile: Profile, catalog: Arc<Catalog>) -> Arc<Self> {
        Arc::new(Self { profile, catalog, maps: Default::default() })
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// What follows the map in the URL: `?Name=Wren`.
    pub url_options: String,
    pub netspeed: u32,
    /// How long the client is silent after WELCOME.
    pub load_time: Duration,
    pub mode: MoveMode,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            url_options: String::new(),
            netspeed: 15_000,
            load_time: Duration::ZERO,
            mode: MoveMode::Circling,
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("no answer to HELLO; is a server listening there?")]
    NoAnswer,
    #[error("the server fell silent")]
    Silent,
    #[error("the server said: FAILURE {}", crate::base::text::Escaped(.0))]
    Refused(String),
    #[error("the server's package {} is not this client's; give both the same --game", crate::base::text::Escaped(.0))]
    WrongPackage(String),
    #[error("the server sent no USES lines: it has no game files, so leave --game out")]
    NoPackages,
    #[error("the server broke the protocol: {0}")]
    Protocol(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ClientEvent {
    /// A control line from the server.
    Line(String),
    Opened {
        channel: ChannelId,
        class: String,
    },
    Closed {
        channel: ChannelId,
    },
    /// Any call but a move's ack.
    Call {
        function: String,
        arguments: Vec<Value>,
    },
    Chat {
        speaker: Option<String>,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    Greeting,
    LoggingIn,
    Loading { until: Moment },
    Joined,
    Left,
    Failed(Failure),
}

#[derive(Debug)]
pub struct Client {
    pub link: Link,
    pub world: ClientWorld,
    pub movement: Movement,
    assets: Arc<ClientAssets>,
    options: Options,
    state: State,
    packages: Vec<String>,
    events: VecDeque<ClientEvent>,
    /// Unreliable calls, until the next frame.
    unreliable: Vec<(ChannelId, BitWriter)>,
    buffer: PacketBuffer,
}

impl Client {
    pub fn new(assets: Arc<ClientAssets>, options: Options, now: Moment) -> Self {
        let mut link = Link::new(assets.profile.wire, MAX_EARLY, now);
        let version = assets.profile.handshake.version;
        let hello = Line::Hello { oldest: OLDEST_VERSION.min(version), version };
        send_line(&mut link, &assets.profile.wire, &hello.to_string(), true);
        Self {
            link,
            world: ClientWorld::default(),
            movement: Movement::new(options.mode, now),
            assets,
            options,
            state: State::Greeting,
            packages: Vec::new(),
            events: VecDeque::new(),
            unreliable: Vec::new(),
            buffer: PacketBuffer::default(),
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn events(&mut self) -> impl Iterator<Item = ClientEvent> {
        self.events.drain(..)
    }

    pub fn handle_datagram(&mut self, now: Moment, bytes: &[u8]) {
        let Ok(datagram) = Datagram::parse(bytes, &self.assets.profile.wire) else {
            return self.fail(Failure::Protocol("a datagram does not frame".into()));
        };
        if self.is_for_a_predecessor(&datagram) {
            return;
        }
        let (mut lines, mut news, mut fault) = (Vec::new(), Vec::new(), None);
        let outcome = self.link.receive(now, &datagram, |packet, bunch| {
            if bunch.header.channel == ChannelId::CONTROL {
                lines.extend(read_lines(bunch.payload).flatten());
            } else if let Err(reason) =
                self.world.take(packet, bunch, &self.assets.profile, &mut self.movement, &mut news)
            {
                fault = Some(reason);
            }
        });
        lines.into_iter().for_each(|line| self.handle_line(now, line));
        news.into_iter().for_each(|event| self.note(event));
        if let Some(reason) = fault.or(outcome.err().map(|fault| fault.to_string())) {
            self.fail(Failure::Protocol(reason));
        }
    }

    /// After a restart on the same port, the server goes on serving the old connection a while.
    fn is_for_a_predecessor(&self, datagram: &Datagram) -> bool {
        let mut headers = datagram.bunches().map(|bunch| bunch.header);
        match self.state {
            State::Greeting => {
                !headers.any(|it| (it.channel, it.sequence) == (ChannelId::CONTROL, Some(1)))
            }
            State::LoggingIn | State::Loading { .. } => {
                headers.any(|it| it.channel != ChannelId::CONTROL)
            }
            _ => false,
        }
    }

    /// One frame: moves, and sends whatever is due.
    pub fn frame(&mut self, now: Moment, transmit: impl FnMut(&[u8])) {
        let silence = self.link.silence(now);
        match self.state {
            State::Greeting if silence >= HELLO_TIMEOUT => self.fail(Failure::NoAnswer),
            State::LoggingIn | State::Joined if silence >= SERVER_TIMEOUT => {
                self.fail(Failure::Silent)
            }
            State::Loading { until } if now >= until => self.join(),
            State::Loading { .. } if self.link.is_settled(ChannelId::CONTROL) => return,
            State::Joined => self.walk(now),
            _ => {}
        }
        let mut writer =
            crate::ue3::link::PacketWriter::new(&mut self.link, now, &mut self.buffer, transmit);
        writer.add_reliable();
        for (channel, payload) in self.unreliable.drain(..) {
            writer.add_unreliable(channel, &payload);
        }
        writer.finish();
    }

    /// Closes the control channel, as the retail client does when it quits.
    pub fn leave(&mut self) {
        if !matches!(self.state, State::Left | State::Failed(_)) {
            self.link.send(
                BunchHeader { close: true, ..BunchHeader::on(ChannelId::CONTROL) },
                BitWriter::default(),
            );
            self.state = State::Left;
        }
    }

    /// Returns false if the client has no controller yet, or the line does not fit a bunch.
    pub fn say(&mut self, line: &str, to_team: bool) -> bool {
        self.request(|meaning| match meaning {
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
            assets.profile.requests.iter().find_map(|rule| Some((&rule.name, fill(&rule.means)?)))
        else {
            return false;
        };
        self.call_with(name, |function| {
            let mut values = vec![Value::Zero; function.parameters.len()];
            for (parameter, value) in given {
                if let Some(position) = parameter.position_in(&function.parameters) {
                    values[position] = value;
                }
            }
            values
        })
    }

    /// Calls a function of the controller, with arguments by position.
    pub fn call_with(
        &mut self,
        name: &str,
        arguments: impl FnOnce(&Function) -> Vec<Value>,
    ) -> bool {
        let Some((channel, actor)) = self.world.controller() else { return false };
        let Some((handle, function)) = actor.class.function(name) else { return false };
        let (wire, mut payload) = (&self.assets.profile.wire, BitWriter::default());
        write_call(&actor.class, handle, arguments(function).iter(), wire, &mut payload);
        let fits = payload.len() <= wire.max_payload_bits();
        match (fits, function.reliable) {
            (true, true) => self.link.send(BunchHeader::on(channel), payload),
            (true, false) => self.unreliable.push((channel, payload)),
            (false, _) => {}
        }
        fits
    }

    fn send(&mut self, line: &Line) {
        send_line(&mut self.link, &self.assets.profile.wire, &line.to_string(), false);
    }

    fn login_line(&self) -> Line {
        Line::Login(Url::new(format!("entry.fmap{}", self.options.url_options)))
    }

    fn note(&mut self, event: ClientEvent) {
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    fn fail(&mut self, failure: Failure) {
        if !matches!(self.state, State::Left | State::Failed(_)) {
            if !matches!(failure, Failure::Refused(_)) {
                self.leave();
            }
            self.state = State::Failed(failure);
        }
    }
}
