//! The headless client: does what the retail client is reported to do, and keeps its own copy of
//! the replicated world. Like the server, it has no socket and no clock.

mod login;
mod mirror;
mod walk;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

pub use mirror::Mirror;
#[cfg(feature = "harness")]
pub use mirror::MirroredActor;
pub use walk::Gait;

use self::walk::Legs;
use crate::base::Moment;
use crate::control::{Line, Url, read_lines, send_line};
use crate::link::{Link, Workbench};
use crate::profile::{Meaning, Parameter, Profile};
use crate::replicate::write_call;
use crate::schema::{Catalog, Function, MapCache};
use crate::wire::{BitWriter, BunchHeader, ChannelId, Datagram, Value};

const OLDEST_VERSION: u32 = 2327;
const HELLO_PATIENCE: Duration = Duration::from_secs(10);
const SERVER_PATIENCE: Duration = Duration::from_secs(45);
const MOST_EARLY: usize = 4096;
/// Happenings that nobody takes are dropped beyond this many.
const MOST_HAPPENINGS: usize = 256;

/// What any number of clients share.
#[derive(Debug)]
pub struct Kit {
    pub profile: Profile,
    pub catalog: Arc<Catalog>,
    maps: MapCache,
}

impl Kit {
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
    pub gait: Gait,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            url_options: String::new(),
            netspeed: 15_000,
            load_time: Duration::ZERO,
            gait: Gait::Circling,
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
pub enum Happening {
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
    pub world: Mirror,
    pub legs: Legs,
    kit: Arc<Kit>,
    options: Options,
    state: State,
    packages: Vec<String>,
    happenings: VecDeque<Happening>,
    /// Unreliable calls, until the next frame.
    fleeting: Vec<(ChannelId, BitWriter)>,
    bench: Workbench,
}

impl Client {
    pub fn new(kit: Arc<Kit>, options: Options, now: Moment) -> Self {
        let mut link = Link::new(kit.profile.wire, MOST_EARLY, now);
        let version = kit.profile.handshake.version;
        let hello = Line::Hello { oldest: OLDEST_VERSION.min(version), version };
        send_line(&mut link, &kit.profile.wire, &hello.to_string(), true);
        Self {
            link,
            world: Mirror::default(),
            legs: Legs::new(options.gait, now),
            kit,
            options,
            state: State::Greeting,
            packages: Vec::new(),
            happenings: VecDeque::new(),
            fleeting: Vec::new(),
            bench: Workbench::default(),
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn happenings(&mut self) -> impl Iterator<Item = Happening> {
        self.happenings.drain(..)
    }

    pub fn handle_datagram(&mut self, now: Moment, bytes: &[u8]) {
        let Ok(datagram) = Datagram::parse(bytes, &self.kit.profile.wire) else {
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
                self.world.take(packet, bunch, &self.kit.profile, &mut self.legs, &mut news)
            {
                fault = Some(reason);
            }
        });
        lines.into_iter().for_each(|line| self.handle_line(now, line));
        news.into_iter().for_each(|happening| self.note(happening));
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
            State::Greeting if silence >= HELLO_PATIENCE => self.fail(Failure::NoAnswer),
            State::LoggingIn | State::Joined if silence >= SERVER_PATIENCE => {
                self.fail(Failure::Silent)
            }
            State::Loading { until } if now >= until => self.join(),
            State::Loading { .. } if self.link.is_settled(ChannelId::CONTROL) => return,
            State::Joined => self.walk(now),
            _ => {}
        }
        let mut packer = crate::link::Packer::new(&mut self.link, now, &mut self.bench, transmit);
        packer.add_reliable();
        for (channel, payload) in self.fleeting.drain(..) {
            packer.add_unreliable(channel, &payload);
        }
        packer.finish();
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
            Meaning::Say { text, team } if *team == to_team => {
                Some(vec![(text, Value::Text(line.into()))])
            }
            _ => None,
        })
    }

    /// Makes the first of the profile's requests that `fill` has arguments for.
    fn request(&mut self, fill: impl Fn(&Meaning) -> Option<Vec<(&Parameter, Value)>>) -> bool {
        let kit = self.kit.clone();
        let Some((name, given)) =
            kit.profile.requests.iter().find_map(|rule| Some((&rule.name, fill(&rule.means)?)))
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
        let (dialect, mut payload) = (&self.kit.profile.wire, BitWriter::default());
        write_call(&actor.class, handle, arguments(function).iter(), dialect, &mut payload);
        let fits = payload.len() <= dialect.max_payload_bits();
        match (fits, function.reliable) {
            (true, true) => self.link.send(BunchHeader::on(channel), payload),
            (true, false) => self.fleeting.push((channel, payload)),
            (false, _) => {}
        }
        fits
    }

    fn send(&mut self, line: &Line) {
        send_line(&mut self.link, &self.kit.profile.wire, &line.to_string(), false);
    }

    fn login_line(&self) -> Line {
        Line::Login(Url::new(format!("entry.fmap{}", self.options.url_options)))
    }

    fn note(&mut self, happening: Happening) {
        if self.happenings.len() == MOST_HAPPENINGS {
            self.happenings.pop_front();
        }
        self.happenings.push_back(happening);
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
