//! The headless client that the host steers from the page, with its socket.

use std::collections::VecDeque;
use std::net::UdpSocket;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::base::{Moment, Vec3};
use crate::client::{Client, ClientEvent, State};
use crate::matches::{MatchId, SeatRef};
use crate::settings::config::SeatId;

const LINES_KEPT: usize = 40;
/// So that a lost key-up does not walk it off the map.
const HEADING_LIFETIME: Duration = Duration::from_secs(1);
const BUFFER_BYTES: usize = 8193;

pub struct HostPlayer {
    pub client: Client,
    pub seat_ref: SeatRef,
    pub last_request: Instant,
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

impl HostPlayer {
    pub fn new(client: Client, socket: UdpSocket, seat_ref: SeatRef) -> Self {
        let now = Instant::now();
        Self {
            client,
            seat_ref,
            last_request: now,
            socket,
            started: now,
            steered: now,
            received: VecDeque::new(),
        }
    }

    pub fn is_playing(&self) -> bool {
        !matches!(self.client.state(), State::Left | State::Failed(_))
    }

    pub fn steer(&mut self, heading: Vec3) {
        (self.client.movement.heading, self.steered) = (heading, Instant::now());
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
