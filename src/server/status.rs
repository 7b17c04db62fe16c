//! A snapshot of the server, as the admin API shows it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Server;
use super::event::ScriptErrorRecord;
use super::history::{ChatRecord, Departure};
use crate::base::{Moment, VERSION, Vec3};
use crate::connection::{
    Connection, ConnectionId, Context, Counters, Restriction, Restrictions, Seen, Stage,
};
use crate::matches::{Aim, Claim, FightStatus, Match, MatchId, SeatRef, SeatView};
use crate::mirror::CommandError;
use crate::mirror::inspect::{self, ActorDetails, ActorStatus};
use crate::settings::combat::Ability;
use crate::settings::config::{AvatarId, GroupId, SeatId, TeamId};
use crate::sim::{Phase, Presence};
use crate::ue3::handshake::HandshakeState;
use crate::ue3::wire::ChannelId;
use crate::world::ActorNumber;

/// The commands read it back, but for the parts that only the page shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Status {
    pub version: String,
    pub name: String,
    pub practice: bool,
    pub walk_ins: bool,
    pub uptime_seconds: u64,
    pub matches: Vec<MatchStatus>,
    pub connections: Vec<ConnectionStatus>,
    /// Connections that have not been admitted. Only the first few are among `connections`.
    pub handshakes: usize,
    #[serde(skip_deserializing)]
    pub chat: Vec<ChatRecord>,
    #[serde(skip_deserializing)]
    pub departures: Vec<Departure>,
    #[serde(skip_deserializing)]
    pub script_errors: Vec<ScriptErrorRecord>,
    #[serde(skip_deserializing)]
    pub checksums: BTreeMap<String, Vec<Seen>>,
    #[serde(serialize_with = "addresses_alone", deserialize_with = "from_addresses")]
    pub bans: Restrictions,
    #[serde(skip_deserializing)]
    pub mutes: Restrictions,
    pub is_draining: bool,
    #[serde(skip_deserializing)]
    pub counters: Counters,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MatchStatus {
    pub id: MatchId,
    pub map: String,
    pub mode: String,
    pub phase: Cow<'static, str>,
    pub round: u32,
    pub elapsed_seconds: u32,
    /// Until the phase ends, if it has an end.
    pub remaining_seconds: Option<u64>,
    /// The seats whose players the countdown waits for.
    pub waiting_for: Vec<SeatId>,
    pub needs_opponent: bool,
    pub capacity: usize,
    /// 1 where it has none.
    pub teams: u8,
    pub seats: Vec<SeatStatus>,
    #[serde(skip_deserializing)]
    pub fight: Option<FightStatus>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeatStatus {
    pub id: SeatId,
    pub name: String,
    pub team: TeamId,
    pub group: Option<GroupId>,
    pub avatar_id: Option<AvatarId>,
    /// `placeholder`, `arriving`, `player` or `bot`.
    pub control: Cow<'static, str>,
    pub connection: Option<ConnectionId>,
    pub has_key: bool,
    /// From the config.
    pub is_permanent: bool,
    /// Until a seat without a player is given up.
    pub expires_seconds: Option<u64>,
    pub location: Vec3,
    pub yaw: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConnectionStatus {
    pub id: ConnectionId,
    pub address: SocketAddr,
    pub name: Option<String>,
    #[serde(rename = "match")]
    pub in_match: Option<MatchId>,
    pub seat: Option<SeatId>,
    pub avatar_id: Option<AvatarId>,
    pub stage: Stage,
    pub is_muted: bool,
    pub silent_seconds: u64,
    pub ping_ms: u32,
    pub loss: f32,
    pub bytes_in_a_second: u32,
    pub bytes_out_a_second: u32,
    #[serde(rename = "verdict")]
    pub diagnosis: Option<String>,
}

const HANDSHAKES_LISTED: usize = 32;

fn addresses_alone<S: Serializer>(bans: &Restrictions, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(bans.addresses())
}

fn from_addresses<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Restrictions, D::Error> {
    Ok(Vec::deserialize(deserializer)?.into_iter().map(Restriction::of).collect())
}

fn seconds_until(end: Moment, now: Moment) -> u64 {
    end.since(now).as_secs_f64().ceil() as u64
}

impl Server {
    pub fn status(&self) -> Status {
        let open = || self.routes.unseated().filter(|connection| !connection.is_closed());
        let is_handshake = |connection: &&Connection| {
            !matches!(connection.state(), HandshakeState::Loading | HandshakeState::Joined)
        };
        let unseated = open()
            .filter(is_handshake)
            .take(HANDSHAKES_LISTED)
            .chain(open().filter(|it| !is_handshake(it)));
        let mut connections: Vec<_> =
            unseated.map(|it| connection_status(it, None, None, &self.context)).collect();
        for the_match in self.matchmaker.matches() {
            let of_seat = |seat: SeatView| {
                Some(connection_status(
                    seat.connection()?,
                    Some(the_match.id),
                    Some(seat.id),
                    &self.context,
                ))
            };
            connections.extend(the_match.seats().filter_map(of_seat));
        }
        connections.sort_by_key(|connection| connection.id);
        Status {
            version: VERSION.into(),
            name: self.settings.config.server_name.clone(),
            practice: self.settings.is_practice(),
            walk_ins: self.settings.config.walk_ins,
            uptime_seconds: self.context.uptime.elapsed().as_secs(),
            matches: self
                .matchmaker
                .matches()
                .map(|the_match| self.match_status(the_match))
                .collect(),
            connections,
            handshakes: self.routes.handshakes(),
            chat: self.history.chat.iter().cloned().collect(),
            departures: self.history.departures.iter().cloned().collect(),
            script_errors: self.script_errors.clone(),
            checksums: self.context.state.checksums.files.clone(),
            bans: self.context.state.bans.clone(),
            mutes: self.context.state.mutes.clone(),
            is_draining: self.is_draining(),
            counters: self.context.counters.clone(),
        }
    }

    pub fn actors(&self, in_match: MatchId) -> Result<Vec<ActorStatus>, CommandError> {
        let the_match = self.matchmaker.get(in_match)?;
        Ok(inspect::actors(the_match.mirror(), the_match.sim()))
    }

    pub fn actor(
        &self,
        in_match: MatchId,
        number: ActorNumber,
    ) -> Result<ActorDetails, CommandError> {
        let the_match = self.matchmaker.get(in_match)?;
        inspect::details(the_match.mirror(), the_match.sim(), number)
    }

    /// The channel by which a seat's client knows the target that a page has chosen for it.
    pub fn target_channel(&self, seat_ref: SeatRef, slot: i64, aim: Aim) -> Option<ChannelId> {
        self.matchmaker.get(seat_ref.in_match).ok()?.target_channel(seat_ref.seat, slot, aim)
    }

    /// What each of a seat's slots would use now, by name.
    pub fn abilities_due(&self, seat_ref: SeatRef) -> BTreeMap<String, Arc<Ability>> {
        let Ok(the_match) = self.matchmaker.get(seat_ref.in_match) else { return BTreeMap::new() };
        let Some(seat) = the_match.seat(seat_ref.seat) else { return BTreeMap::new() };
        let sim = the_match.sim();
        let slots = 1..=seat.fighter.slots().len() as i64;
        let due = slots.filter_map(|slot| sim.ability_due(seat.fighter, slot));
        let numbers = due.map(|id| sim.rulebook.ability(id).numbers.clone());
        numbers.map(|ability| (ability.name.clone(), ability)).collect()
    }

    pub fn one_match(&self, id: MatchId) -> Option<MatchStatus> {
        self.matchmaker.get(id).ok().map(|the_match| self.match_status(the_match))
    }

    fn match_status(&self, the_match: &Match) -> MatchStatus {
        let (now, deadline) = (self.context.now, the_match.sim().deadline(&self.settings.config));
        let is_waiting = matches!(the_match.phase(), Phase::Waiting { .. });
        let is_awaited = |seat: &SeatView| {
            is_waiting
                && matches!(
                    seat.attendee(now).presence,
                    Presence::Expected { .. } | Presence::Loading { .. }
                )
        };
        MatchStatus {
            id: the_match.id,
            map: the_match.arena().map.clone(),
            mode: the_match.arena().mode.path.clone(),
            phase: the_match.phase().name().into(),
            round: the_match.round(),
            elapsed_seconds: the_match.phase().elapsed(now),
            remaining_seconds: deadline.map(|end| seconds_until(end, now)),
            waiting_for: the_match.seats().filter(is_awaited).map(|seat| seat.id).collect(),
            needs_opponent: is_waiting && !the_match.attendance(now).has_opponents,
            capacity: the_match.arena().seats,
            teams: the_match.sim().teams(),
            fight: FightStatus::of(the_match.sim()),
            seats: the_match.seats().map(|seat| seat_status(seat, now)).collect(),
        }
    }
}

fn seat_status(seat: SeatView, now: Moment) -> SeatStatus {
    let body = seat.fighter.body();
    SeatStatus {
        id: seat.id,
        name: seat.name().into(),
        team: seat.team(),
        group: seat.reservation.group,
        avatar_id: seat.reservation.avatar_id,
        control: Cow::Borrowed(match seat.connection() {
            _ if seat.is_bot() => "bot",
            None => "placeholder",
            Some(_) if seat.has_joined() => "player",
            Some(_) => "arriving",
        }),
        connection: seat.connection().map(|connection| connection.id),
        has_key: seat.reservation.session_key.is_some(),
        is_permanent: seat.claim == Claim::Permanent,
        expires_seconds: seat.released_at().map(|end| seconds_until(end, now)),
        location: body.location,
        yaw: body.facing.yaw,
    }
}

fn connection_status(
    connection: &Connection,
    in_match: Option<MatchId>,
    seat: Option<SeatId>,
    context: &Context,
) -> ConnectionStatus {
    ConnectionStatus {
        id: connection.id,
        address: connection.peer,
        name: connection.name.clone(),
        in_match,
        seat,
        avatar_id: connection.avatar,
        stage: connection.progress.stage(),
        is_muted: (connection.name.as_ref()).is_some_and(|name| {
            context.state.mutes.has_player(connection.peer.ip(), name, connection.avatar)
        }),
        silent_seconds: connection.liveness.silence(context.now).as_secs(),
        ping_ms: connection.link.round_trip().as_millis() as u32,
        loss: (connection.link.loss() * 1000.0).round() / 1000.0,
        bytes_in_a_second: connection.traffic.received_a_second,
        bytes_out_a_second: connection.traffic.sent_a_second,
        diagnosis: connection.progress.diagnosis().map(ToString::to_string),
    }
}
