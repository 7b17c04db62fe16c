//! A headless client that someone steers from a page. It reaches the server over UDP like any other.

use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::error::{ApiError, ApiResult};
use super::game::GameLink;
use crate::base::{Moment, Vec3};
use crate::client::{Client, ClientAssets, ClientEvent, MoveMode, Options, State};
use crate::connection::login_option;
use crate::matches::{Aim, MatchId, SeatRef};
use crate::settings::Settings;
use crate::settings::combat::HOTBAR_SLOTS;
use crate::settings::config::{SeatId, SessionKey};
use crate::sim::EntityId;
use crate::ue3::wire::ChannelId;

pub const FRAME: Duration = Duration::from_micros(1_000_000 / 60);
/// A page that has been silent for this long is taken to be closed.
const IDLE_TIMEOUT: Duration = Duration::from_secs(20);
const LINES_KEPT: usize = 40;
/// So that a lost key-up does not walk it off the map.
const HEADING_LIFETIME: Duration = Duration::from_secs(1);
const BUFFER_BYTES: usize = 8193;

pub struct PagePlayer {
    client: Client,
    pub seat_ref: SeatRef,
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    heading: Option<[f32; 2]>,
    #[serde(rename = "use")]
    slot: Option<u8>,
    target_id: Option<u32>,
    target: Option<Vec3>,
    say: Option<String>,
}

/// Whom a use is aimed at, as the page's client knows it.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    NearestEnemy,
    /// `None` if the one that was chosen is gone.
    Chosen(Option<ChannelId>),
}

impl Input {
    /// Only the server knows by which channel a client has a fighter.
    pub async fn target(&self, game: &GameLink, seat_ref: SeatRef) -> ApiResult<Target> {
        let aim = self.target_id.map(|id| Aim::At(EntityId(id))).or(self.target.map(Aim::Near));
        let (Some(slot), Some(aim)) = (self.slot, aim) else { return Ok(Target::NearestEnemy) };
        game.query(move |server| Target::Chosen(server.target_channel(seat_ref, slot.into(), aim)))
            .await
    }
}

impl PagePlayer {
    /// On the practice game. Give it a [`PagePlayer::frame`] each [`FRAME`].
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
        Ok(Self {
            client,
            seat_ref,
            last_request: now,
            socket,
            started: now,
            steered: now,
            received: VecDeque::new(),
        })
    }

    pub fn is_abandoned(&self) -> bool {
        self.last_request.elapsed() > IDLE_TIMEOUT
    }

    pub fn is_playing(&self) -> bool {
        !matches!(self.client.state(), State::Left | State::Failed(_))
    }

    pub fn handle_input(
        &mut self,
        Input { heading, slot, say, .. }: Input,
        target: Target,
    ) -> ApiResult<PlayerView> {
        if slot.is_some_and(|slot| !(1..=HOTBAR_SLOTS).contains(&slot.into())) {
            return Err(ApiError::invalid(format!("`use` is a slot from 1 to {HOTBAR_SLOTS}")));
        }
        let client = &mut self.client;
        if let Some([x, y]) = heading {
            (client.movement.heading, self.steered) = (Vec3::new(x, y, 0.0), Instant::now());
        }
        if let Some(slot) = slot {
            let target = match target {
                Target::NearestEnemy => client.nearest_enemy().map(|(channel, _)| channel),
                Target::Chosen(channel) => channel,
            };
            client.use_slot(slot - 1, target);
        }
        if say.is_some_and(|line| !client.say(&line, false)) {
            return Err(ApiError::invalid(
                "the line is too long, or the client has not joined yet",
            ));
        }
        Ok(self.view())
    }

    pub fn frame(&mut self) {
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

    pub fn quit(&mut self) {
        self.client.leave();
        self.frame();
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

    pub fn view(&mut self) -> PlayerView {
        self.last_request = Instant::now();
        let (state, error) = match self.client.state() {
            State::Failed(failure) => ("ended", Some(failure.to_string())),
            State::Left => ("ended", None),
            _ if self.client.is_walking() => ("playing", None),
            _ => ("joining", None),
        };
        let (SeatRef { in_match, seat }, client) = (self.seat_ref, &self.client);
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
