//! The client's state, with its datagrams in and out.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::movement::Movement;
use super::{ClientEvent, ClientWorld, Failure, MoveMode};
use crate::base::Moment;
use crate::geometry::{Ground, MapModel, Walking};
use crate::settings::config::MovementLimits;
use crate::settings::profile::Profile;
use crate::ue3::handshake::{Line, read_lines, send_line};
use crate::ue3::link::{Link, PacketBuffer, PacketWriter};
use crate::ue3::schema::{Catalog, MapCache};
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId, Datagram};

const OLDEST_VERSION: u32 = 2327;
const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
const SERVER_TIMEOUT: Duration = Duration::from_secs(45);
const MAX_EARLY: usize = 4096;
/// Events that nobody takes are dropped beyond this many.
const MAX_EVENTS: usize = 256;

/// What any number of clients share.
#[derive(Debug)]
pub struct ClientAssets {
    pub profile: Profile,
    pub catalog: Arc<Catalog>,
    pub(super) maps: MapCache,
}

impl ClientAssets {
    pub fn new(profile: Profile, catalog: Arc<Catalog>) -> Arc<Self> {
        Arc::new(Self { profile, catalog, maps: Default::default() })
    }

    /// `None` for a map that is unknown, or that has no geometry.
    pub(super) fn ground_of(&self, map: &str) -> Option<Box<Ground>> {
        let game = &self.catalog.description;
        let (_, map) = game.map(map).filter(|(_, map)| map.geometry.is_some())?;
        let model = MapModel::shared(map, Walking::of(game, &self.profile), true);
        model
            .geometry
            .is_some()
            .then(|| Box::new(Ground::new(model, MovementLimits::default(), self.profile.physics)))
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
    /// It names no fault, but stalls where the server differs from its profile.
    pub is_silent: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            url_options: String::new(),
            netspeed: 15_000,
            load_time: Duration::ZERO,
            mode: MoveMode::Circling,
            is_silent: false,
        }
    }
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
    /// Why an argument of the profile's `headless.use_with` was sent as zero, if one was.
    pub hotkey_misfit: Option<String>,
    pub(super) assets: Arc<ClientAssets>,
    pub(super) options: Options,
    pub(super) state: State,
    /// As USES and WELCOME have named them.
    pub(super) packages: Vec<String>,
    pub(super) map: String,

    events: VecDeque<ClientEvent>,
    /// Unreliable calls, until the next frame.
    pub(super) unreliable: Vec<(ChannelId, BitWriter)>,
    /// When a fighting client tries its next slot, and how many it has tried.
    pub(super) next_use: Moment,
    pub(super) uses: u32,
    /// The controller of which it has said that it has loaded.
    pub(super) loaded_as: Option<ChannelId>,
    /// The controller whose pawn it has lost for good.
    pub(super) stranded_as: Option<ChannelId>,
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
            map: String::new(),
            events: VecDeque::new(),
            unreliable: Vec::new(),
            next_use: now,
            uses: 0,
            hotkey_misfit: None,
            loaded_as: None,
            stranded_as: None,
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
        let (mut lines, mut events, mut fault) = (Vec::new(), Vec::new(), None);
        let outcome = self.link.receive(now, &datagram, |packet, bunch| {
            if bunch.header.channel == ChannelId::CONTROL {
                let is_due_to_open =
                    self.assets.profile.wire.control_open_flag && bunch.header.sequence == Some(1);
                if !self.options.is_silent || bunch.header.open == is_due_to_open {
                    lines.extend(read_lines(bunch.payload).flatten());
                }
            } else if let Err(reason) = self.world.receive(
                packet,
                bunch,
                &self.assets.profile,
                &mut self.movement,
                &mut events,
            ) {
                fault = Some(reason).filter(|_| !self.options.is_silent);
            }
        });
        lines.into_iter().for_each(|line| self.handle_line(now, line));
        events.into_iter().for_each(|event| self.note(event));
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
    pub fn frame(&mut self, now: Moment, mut transmit: impl FnMut(&[u8])) {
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
        let mut writer = PacketWriter::new(&mut self.link, now, &mut self.buffer, &mut transmit);
        writer.add_reliable();
        for (channel, payload) in self.unreliable.drain(..) {
            writer.add_unreliable(channel, &[payload]);
        }
        writer.finish();
    }

    /// Closes the control channel, as the retail client does when it quits.
    pub fn leave(&mut self) {
        if !matches!(self.state, State::Left | State::Failed(_)) {
            self.link.send(
                BunchHeader { close: true, ..BunchHeader::on(ChannelId::CONTROL) },
                &BitWriter::default(),
            );
            self.state = State::Left;
        }
    }

    pub(super) fn send(&mut self, line: &Line) {
        send_line(&mut self.link, &self.assets.profile.wire, &line.to_string(), false);
    }

    pub(super) fn note(&mut self, event: ClientEvent) {
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        if !matches!(self.state, State::Left | State::Failed(_)) {
            if !matches!(failure, Failure::Refused(_)) {
                self.leave();
            }
            self.state = State::Failed(failure);
        }
    }
}
