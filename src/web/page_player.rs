//! A headless client that someone steers from a page. It reaches the server over UDP like any other.

use std::collections::{BTreeMap, VecDeque};
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::error::{ApiError, ApiResult};
use super::game::GameLink;
use crate::base::{Moment, Vec3};
use crate::client::{Client, ClientAssets, ClientEvent, MoveMode, Options, State};
use crate::connection::login_option;
use crate::matches::{Aim, MatchId, SeatRef};
use crate::server::{MatchStatus, Server};
use crate::settings::Settings;
use crate::settings::combat::{Ability, HOTBAR_SLOTS};
use crate::settings::config::{SeatId, SessionKey};
use crate::sim::EntityId;
use crate::ue3::wire::ChannelId;

const FRAME: Duration = Duration::from_micros(1_000_000 / 60);
/// A page that has been silent for this long is taken to be closed.
const IDLE_TIMEOUT: Duration = Duration::from_secs(20);
const LINES_KEPT: usize = 40;
/// So that a lost key-up does not walk it off the map.
const HEADING_LIFETIME: Duration = Duration::from_secs(1);
const BUFFER_BYTES: usize = 8193;
const MAX_USES_PER_INPUT: usize = 32;

/// Have a task [`PagePlayer::run`] a clone of it.
#[derive(Clone)]
pub struct PagePlayer {
    pub seat_ref: SeatRef,
    pilot: Arc<Mutex<Pilot>>,
}

struct Pilot {
    client: Client,
    last_request: Instant,
    socket: UdpSocket,
    started: Instant,
    steered: Instant,
    received: VecDeque<Received>,
}

/// `docs/api.md` explains each key.
#[derive(Serialize)]
pub struct PlayerView {
    #[serde(rename = "match")]
    in_match: MatchId,
    seat: SeatId,
    state: &'static str,
    error: Option<String>,
    location: Option<Vec3>,
    health: Option<i32>,
    received: VecDeque<Received>,
}

#[derive(Clone, Serialize)]
struct Received {
    number: u64,
    kind: &'static str,
    text: String,
}

/// The answer to an input.
#[derive(Serialize)]
pub struct Frame {
    #[serde(flatten)]
    view: PlayerView,
    status: Option<MatchStatus>,
    abilities: BTreeMap<String, Arc<Ability>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    heading: Option<[f32; 2]>,
    #[serde(rename = "use")]
    slot: Option<u8>,
    target_id: Option<u32>,
    target: Option<Vec3>,
    /// Every press since the last input, in order.
    #[serde(default)]
    uses: Vec<Press>,
    say: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Press {
    slot: u8,
    target_id: Option<u32>,
}

/// Whom a use is aimed at, as the page's client knows it.
#[derive(Clone, Copy, Debug)]
enum Target {
    NearestEnemy,
    /// `None` if the one that was chosen is gone.
    Chosen(Option<ChannelId>),
}

impl Input {
    /// Each with its slot.
    fn aims(&self) -> ApiResult<Vec<(u8, Option<Aim>)>> {
        if self.uses.len() > MAX_USES_PER_INPUT {
            return Err(ApiError::invalid(format!("`uses` may have {MAX_USES_PER_INPUT} entries")));
        }
        let at = |id: Option<u32>| id.map(|id| Aim::At(EntityId(id)));
        let single =
            self.slot.map(|slot| (slot, at(self.target_id).or(self.target.map(Aim::Near))));
        let listed = self.uses.iter().map(|press| (press.slot, at(press.target_id)));
        let aims: Vec<_> = single.into_iter().chain(listed).collect();
        if aims.iter().any(|&(slot, _)| !(1..=HOTBAR_SLOTS).contains(&slot.into())) {
            return Err(ApiError::invalid(format!("`use` is a slot from 1 to {HOTBAR_SLOTS}")));
        }
        Ok(aims)
    }
}

impl PagePlayer {
    /// On the practice game.
    pub fn connect(
        settings: &Settings,
        server: SocketAddr,
        key: &SessionKey,
        seat_ref: SeatRef,
    ) -> ApiResult<Self> {
        let socket = UdpSocket::bind((server.ip(), 0)).map_err(ApiError::internal)?;
        socket.connect(server).and(socket.set_nonblocking(true)).map_err(ApiError::internal)?;
        let url_options = format!(
            "?{}?{}={}",
            login_option::PRACTICE,
            settings.profile.handshake.key_option,
            key.reveal()
        );
        let assets = ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone());
        let client = Client::new(
            assets,
            Options { url_options, mode: MoveMode::Steered, ..Options::default() },
            Moment::START,
        );
        let now = Instant::now();
        let received = VecDeque::new();
        let pilot =
            Pilot { client, last_request: now, socket, started: now, steered: now, received };
        Ok(Self { seat_ref, pilot: Arc::new(Mutex::new(pilot)) })
    }

    /// Returns once the client has ended, or the page has fallen silent.
    pub async fn run(self) {
        while self.is_playing() && !self.is_abandoned() {
            tokio::time::sleep(FRAME).await;
            self.pilot().frame();
        }
        self.quit();
    }

    pub fn is_abandoned(&self) -> bool {
        self.pilot().last_request.elapsed() > IDLE_TIMEOUT
    }

    pub fn is_playing(&self) -> bool {
        !matches!(self.pilot().client.state(), State::Left | State::Failed(_))
    }

    pub fn quit(&self) {
        if self.is_playing() {
            let mut pilot = self.pilot();
            pilot.client.leave();
            pilot.frame();
        }
    }

    pub fn view(&self) -> PlayerView {
        self.pilot().view(self.seat_ref)
    }

    pub async fn exchange(&self, input: Input, game: &GameLink) -> ApiResult<Frame> {
        let aims = input.aims()?;
        let seat_ref = self.seat_ref;
        // Only the server knows by which channel a client has a fighter.
        let ask = move |server: &Server| {
            let resolve = |(slot, aim): (u8, Option<Aim>)| {
                let chosen =
                    |aim| Target::Chosen(server.target_channel(seat_ref, slot.into(), aim));
                (slot, aim.map_or(Target::NearestEnemy, chosen))
            };
            let uses: Vec<_> = aims.into_iter().map(resolve).collect();
            (uses, server.one_match(seat_ref.in_match), server.abilities_due(seat_ref))
        };
        let (uses, status, abilities) = game.query(ask).await?;
        self.pilot().handle_input(input, uses)?;
        Ok(Frame { view: self.view(), status: status.filter(|_| self.is_playing()), abilities })
    }

    fn pilot(&self) -> MutexGuard<'_, Pilot> {
        self.pilot.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pilot {
    fn handle_input(&mut self, input: Input, uses: Vec<(u8, Target)>) -> ApiResult<()> {
        let client = &mut self.client;
        if let Some([x, y]) = input.heading {
            client.movement.heading = Vec3::new(x, y, 0.0);
            self.steered = Instant::now();
        }
        for (slot, target) in uses {
            let target = match target {
                Target::NearestEnemy => client.nearest_enemy().map(|(channel, _)| channel),
                Target::Chosen(channel) => channel,
            };
            client.use_slot(slot - 1, target);
        }
        if input.say.is_some_and(|line| !client.say(&line, false)) {
            return Err(ApiError::invalid(
                "the line is too long, or the client has not joined yet",
            ));
        }
        Ok(())
    }

    fn frame(&mut self) {
        let (now, mut buffer) = (Moment::START + self.started.elapsed(), [0; BUFFER_BYTES]);
        if self.steered.elapsed() > HEADING_LIFETIME {
            self.client.movement.heading = Vec3::ZERO;
        }
        while let Ok(size) = self.socket.recv(&mut buffer) {
            self.client.handle_datagram(now, &buffer[..size]);
        }
        self.client.frame(now, |bytes| drop(self.socket.send(bytes)));
        self.client.events().collect::<Vec<_>>().into_iter().for_each(|event| self.note(event));
    }

    fn note(&mut self, event: ClientEvent) {
        let (kind, text) = match event {
            ClientEvent::Chat { speaker: Some(name), text } => ("chat", format!("{name}: {text}")),
            ClientEvent::Chat { speaker: None, text } => ("chat", text),
            ClientEvent::Call { channel, function, arguments }
                if let Some(shown) = self.client.show_call(channel, &function, &arguments) =>
            {
                ("call", shown)
            }
            _ => return,
        };
        let number = self.received.back().map_or(1, |last| last.number + 1);
        if self.received.len() == LINES_KEPT {
            self.received.pop_front();
        }
        self.received.push_back(Received { number, kind, text });
    }

    fn view(&mut self, SeatRef { in_match, seat }: SeatRef) -> PlayerView {
        self.last_request = Instant::now();
        let (state, error) = match self.client.state() {
            State::Failed(failure) => ("ended", Some(failure.to_string())),
            State::Left => ("ended", None),
            _ if self.client.is_walking() => ("playing", None),
            _ => ("joining", None),
        };
        let client = &self.client;
        PlayerView {
            in_match,
            seat,
            state,
            error,
            location: client.movement.location,
            health: client.health(),
            received: self.received.clone(),
        }
    }
}
