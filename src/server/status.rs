//! A snapshot of the server, as the admin API shows it.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr};

use serde::Serialize;

use super::connection::{Connection, Standing};
use super::{ConnectionId, Counters, Server, Stage};
use crate::base::{Moment, VERSION, Vec3};
use crate::game::{Control, Match, MatchId, Phase, Seat, SeatId};
use crate::settings::config::{AvatarId, GroupId, TeamId};
use crate::ue3::handshake::Seen;

#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub version: &'static str,
    pub name: String,
    pub practice: bool,
    pub uptime_seconds: u64,
    pub matches: Vec<MatchStatus>,
    pub connections: Vec<ConnectionStatus>,
    /// Connections that have not been admitted. Only the first few are among `connections`.
    pub handshakes: usize,
    pub chat: Vec<ChatLine>,
    pub checksums: BTreeMap<String, Vec<Seen>>,
    pub bans: BTreeSet<IpAddr>,
    pub counters: Counters,
}

#[derive(Clone, Debug, Serialize)]
pub struct MatchStatus {
    pub id: MatchId,
    pub map: String,
    pub mode: String,
    pub phase: &'static str,
    pub round: u32,
    pub elapsed_seconds: u32,
    /// Until the phase ends, if it has an end.
    pub remaining_seconds: Option<u64>,
    pub capacity: usize,
    pub seats: Vec<SeatStatus>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SeatStatus {
    pub id: SeatId,
    pub name: String,
    pub team: TeamId,
    pub group: Option<GroupId>,
    pub avatar_id: Option<AvatarId>,
    /// `placeholder`, `arriving`, `player` or `bot`.
    pub control: &'static str,
    pub connection: Option<ConnectionId>,
    pub location: Vec3,
    pub yaw: u16,
}

#[derive(Clone, Debug, Serialize)]
pub struct ConnectionStatus {
    pub id: ConnectionId,
    pub address: SocketAddr,
    pub name: Option<String>,
    #[serde(rename = "match")]
    pub in_match: Option<MatchId>,
    pub seat: Option<SeatId>,
    pub stage: Stage,
    pub ping_ms: u32,
    pub loss: f32,
    pub bytes_in_a_second: u32,
    pub bytes_out_a_second: u32,
    pub verdict: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChatLine {
    #[serde(rename = "match")]
    pub in_match: MatchId,
    /// Of the server's uptime.
    pub seconds: u64,
    pub speaker: Option<String>,
    pub text: String,
    pub team: bool,
}

const HANDSHAKES_LISTED: usize = 32;

impl Server {
    pub fn status(&self) -> Status {
        let mut greeting = 0;
        let listed = self.connections.values().filter(|connection| match connection.standing {
            Standing::Closing { .. } => false,
            Standing::Greeting => {
                greeting += 1;
                greeting <= HANDSHAKES_LISTED
            }
            _ => true,
        });
        let mut connections: Vec<_> = listed.map(connection_status).collect();
        connections.sort_by_key(|connection| connection.id);
        Status {
            version: VERSION,
            name: self.rules.config.server_name.clone(),
            practice: self.rules.is_practice(),
            uptime_seconds: self.now.elapsed().as_secs(),
            matches: self.matchmaker.matches().map(|game| self.match_status(game)).collect(),
            connections,
            handshakes: self.handshakes.len(),
            chat: self.chat.iter().cloned().collect(),
            checksums: self.memory.checksums.files.clone(),
            bans: self.memory.bans.clone(),
            counters: self.counters.clone(),
        }
    }

    fn match_status(&self, game: &Match) -> MatchStatus {
        let config = &self.rules.config;
        let ends: Option<Moment> = match game.phase() {
            Phase::Countdown { until } => Some(until),
            Phase::Live { since } if !config.time_limit_seconds.0.is_zero() => {
                Some(since + config.time_limit_seconds)
            }
            Phase::Over { since, .. } => Some(since + config.intermission_seconds),
            _ => None,
        };
        MatchStatus {
            id: game.id,
            map: game.arena().map.clone(),
            mode: game.arena().cast.mode.clone(),
            phase: game.phase().name(),
            round: game.round(),
            elapsed_seconds: game.phase().elapsed(self.now),
            remaining_seconds: ends.map(|end| end.since(self.now).as_secs_f64().ceil() as u64),
            capacity: game.arena().seats,
            seats: game.seats().iter().map(|seat| self.seat_status(seat)).collect(),
        }
    }

    fn seat_status(&self, seat: &Seat) -> SeatStatus {
        SeatStatus {
            id: seat.id,
            name: seat.name.clone(),
            team: seat.team,
            group: seat.reservation.group,
            avatar_id: seat.reservation.avatar_id,
            control: match seat.control {
                Control::Placeholder { .. } => "placeholder",
                Control::Arriving { .. } => "arriving",
                Control::Player(_) => "player",
                Control::Bot(_) => "bot",
            },
            connection: seat.peer().and_then(|peer| Some(self.connections.get(&peer)?.id)),
            location: seat.body.location,
            yaw: seat.body.facing.yaw,
        }
    }
}

fn connection_status(connection: &Connection) -> ConnectionStatus {
    let place = connection.standing.place();
    ConnectionStatus {
        id: connection.id,
        address: connection.peer,
        name: connection.name.clone(),
        in_match: place.map(|place| place.in_match),
        seat: place.map(|place| place.seat),
        stage: connection.progress.stage(),
        ping_ms: connection.link.round_trip().as_millis() as u32,
        loss: (connection.link.loss() * 1000.0).round() / 1000.0,
        bytes_in_a_second: connection.traffic.rates[0],
        bytes_out_a_second: connection.traffic.rates[1],
        verdict: connection.progress.verdict().map(ToString::to_string),
    }
}
