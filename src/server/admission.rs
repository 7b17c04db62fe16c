//! A connection's life on the control channel: greeting, admission, JOIN and its end.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use super::connection::{Connection, LINGER, Standing};
use super::{ConnectionId, DisconnectReason, Event, Server, Stage};
use crate::base::TokenBucket;
use crate::base::text::{Escaped, same};
use crate::game::{Placement, Refusal, SeatRef, Ticket};
use crate::replicate::View;
use crate::settings::config::{ChecksumPolicy, GroupId, MAX_NAME_LETTERS, SessionKey};
use crate::ue3::handshake::{
    HandshakeState, Line, LineAction, ReportedFile, Url, option, published_checksums, send_line,
    uses_line,
};
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId};

/// Past this many throttled addresses, every further one counts as throttled.
const MAX_THROTTLED: usize = 65_536;

impl Server {
    pub(super) fn connect(&mut self, peer: SocketAddr) -> usize {
        if self.handshakes.len() >= self.rules.config.limits.handshakes
            && let Some(index) =
                self.handshakes.values().next().and_then(|it| self.connections.get_index_of(it))
        {
            self.end(index, DisconnectReason::CrowdedOut);
            self.forget(index);
        }
        self.last_connection = ConnectionId(self.last_connection.0 + 1);
        self.handshakes.insert((false, self.last_connection), peer);
        self.events.push(Event::Connected { peer });
        let connection = Connection::new(self.last_connection, peer, &self.rules, self.now);
        self.connections.insert_full(peer, connection).0
    }

    pub(super) fn handle_line(&mut self, index: usize, line: Line) {
        let (connection, rules) = (&mut self.connections[index], &self.rules);
        let (limits, ours) = (&rules.config.limits, rules.profile.handshake.version);
        connection.lines_heard += 1;
        if connection.lines_heard > limits.control_lines {
            return self.end(index, DisconnectReason::Limit("control lines"));
        }
        let is_have = matches!(line, Line::Have { .. });
        match connection.handshake.handle_line(line, ours) {
            LineAction::Nothing if is_have => connection.progress.note_have(),
            LineAction::Nothing => self.admit(index),
            LineAction::OutOfTurn => self.counters.lines_out_of_turn += 1,
            LineAction::Challenge
                if self.memory.bans.contains(&connection.peer.ip().to_canonical()) =>
            {
                self.end(index, DisconnectReason::Banned)
            }
            LineAction::Challenge => {
                self.say(index, &self.rules.profile.handshake.challenge_line.clone())
            }
            LineAction::WrongVersion { oldest, version } => {
                self.end(index, DisconnectReason::Version { ours, oldest, version })
            }
            LineAction::NetSpeed(rate) => {
                let rate = rate.clamp(limits.min_netspeed, limits.max_netspeed);
                connection.link.limit_rate(rate, rules.config.tick(), self.now);
            }
            LineAction::Checksum { file, checksum } => {
                self.take_checksum(index, ReportedFile::new(&file), checksum)
            }
            LineAction::Join => self.join(index),
        }
    }

    fn say(&mut self, index: usize, line: &str) {
        let (connection, wire) = (&mut self.connections[index], &self.rules.profile.wire);
        let is_first = !std::mem::replace(&mut connection.has_spoken, true);
        send_line(&mut connection.link, wire, line, is_first && wire.control_open_flag);
    }

    /// Seats and welcomes a client that has sent LOGIN, once its address is proven.
    pub(super) fn admit(&mut self, index: usize) {
        let (connection, rules) = (&self.connections[index], self.rules.clone());
        let (HandshakeState::Admission(url), Standing::Greeting, true) = (
            connection.handshake.step().clone(),
            &connection.standing,
            connection.link.is_verified(),
        ) else {
            return;
        };
        let (standing, map, mode) = match (&rules.advertised_map, url.has(option::PRACTICE)) {
            (None, true) => return self.end(index, DisconnectReason::NotPractice),
            (Some(_), false) if self.is_full() => {
                return self.end(index, DisconnectReason::Refused(Refusal::Full));
            }
            (Some((map, mode)), false) => (Standing::Visiting, map, mode),
            _ => match self.check_in(index, &url) {
                Ok((place, arena)) => (
                    Standing::Seated(place),
                    &rules.arena(arena).map,
                    &rules.arena(arena).cast.mode,
                ),
                Err(ending) => return self.end(index, ending),
            },
        };
        let packages: Vec<_> =
            rules.packages.packages().filter(|_| standing.place().is_some()).collect();
        for package in &packages {
            self.say(index, &uses_line(&rules.profile.uses_line, package));
            self.connections[index].progress.note_uses(&package.name);
        }
        self.say(
            index,
            &rules.profile.handshake.welcome_line.replace("{map}", map).replace("{mode}", mode),
        );
        let connection = &mut self.connections[index];
        connection.handshake.welcome(packages.iter().map(|package| package.id.clone()).collect());
        connection.link.limit_early(rules.config.limits.early_bunches);
        connection.progress.reach(Stage::Loading, self.now);
        (connection.standing, connection.step_since) = (standing, self.now);
        self.handshakes.remove(&(true, connection.id));
    }

    fn is_full(&self) -> bool {
        self.connections.len() - self.handshakes.len() >= self.rules.config.limits.connections
    }

    fn check_in(
        &mut self,
        index: usize,
        url: &Url,
    ) -> Result<(SeatRef, crate::game::ArenaId), DisconnectReason> {
        let (peer, now, ticket) = (self.connections[index].peer, self.now, self.ticket(url));
        let (has_key, network) = (ticket.key.is_some(), network_of(peer));
        let tries_left = self.wrong_keys.get(&network).map(|tries| tries.left(now) >= 1.0);
        if has_key && !tries_left.unwrap_or(self.wrong_keys.len() < MAX_THROTTLED) {
            return Err(DisconnectReason::Throttled);
        }
        // A key that takes its seat over from a connection adds none.
        if self.is_full() && ticket.key.as_ref().is_none_or(|key| self.matchmaker.awaits(key)) {
            return Err(DisconnectReason::Refused(Refusal::Full));
        }
        let is_silent =
            |peer| self.connections.get(&peer).is_none_or(|it| it.liveness.has_stopped(now));
        let outcome = self.matchmaker.check_in(peer, ticket, is_silent, now, &mut self.mail);
        if has_key && outcome == Err(Refusal::WrongKey) {
            let most = self.rules.config.limits.wrong_keys_a_minute as f32;
            self.wrong_keys
                .entry(network)
                .or_insert(TokenBucket::new(most / 60.0, most, now))
                .take(now);
        }
        let (place, displaced) = outcome.map_err(DisconnectReason::Refused)?;
        self.deliver_mail();
        if let Some(old) = displaced.and_then(|peer| self.connections.get_index_of(&peer)) {
            self.end(old, DisconnectReason::TakenOver);
        }
        self.events.push(Event::Seated { peer, in_match: place.in_match });
        let game =
            self.matchmaker.get(place.in_match).ok_or(DisconnectReason::Refused(Refusal::Full))?;
        self.connections[index].name = game.seat(place.seat).map(|seat| seat.name.clone());
        Ok((place, game.arena_id()))
    }

    fn ticket(&self, url: &Url) -> Ticket {
        let wording = &self.rules.profile.handshake;
        let tidy = |name: &str| {
            name.trim().chars().filter(|it| !it.is_control()).take(MAX_NAME_LETTERS).collect()
        };
        let text = |key: &str| url.get(key).map(String::from);
        Ticket {
            key: url.get(&wording.key_option).map(SessionKey::new),
            name: url.get(&wording.name_option).map(tidy).filter(|name: &String| !name.is_empty()),
            // Friends may agree on a word as well as on a number.
            group: url
                .get(option::GROUP)
                .map(|it| GroupId(it.parse().unwrap_or(crc32fast::hash(it.as_bytes()) as i32))),
            placement: Placement {
                in_match: None,
                map: text(option::MAP),
                mode: text(option::MODE),
            },
        }
    }

    fn script_files(&self) -> Vec<String> {
        if self.rules.is_practice() {
            return published_checksums().keys().cloned().collect();
        }
        self.rules.packages.packages().map(|package| format!("{}.u", package.name)).collect()
    }

    fn take_checksum(&mut self, index: usize, file: ReportedFile, reported: i32) {
        let in_use = self.script_files().iter().any(|name| same(name, &file.name));
        let (connection, config, report) =
            (&mut self.connections[index], &self.rules.config, (file.clone(), reported));
        if connection.checksums.contains(&report) {
            return;
        }
        if connection.checksums.len() >= config.limits.checksums {
            return self.end(index, DisconnectReason::Limit("checksums"));
        }
        connection.checksums.push(report);
        let differs = self.memory.checksums.known(&file.key).filter(|&known| known != reported);
        self.memory.checksums.record(&file, reported, in_use);
        self.events.push(Event::ChecksumsChanged);
        let file = Escaped(&file.name).to_string();
        match (differs, config.checksums) {
            (Some(known), ChecksumPolicy::Warn) => {
                self.events.push(Event::ChecksumDiffers {
                    who: connection.who(),
                    file,
                    known,
                    reported,
                });
            }
            (Some(_), ChecksumPolicy::Enforce) => self
                .end(index, DisconnectReason::Checksum { file, problem: "is not the known file" }),
            _ => {}
        }
    }

    fn join(&mut self, index: usize) {
        let mut only_ours = self.script_files();
        let (connection, now) = (&mut self.connections[index], self.now);
        let mut only_theirs: Vec<_> =
            std::mem::take(&mut connection.checksums).into_iter().map(|(it, _)| it.name).collect();
        let shared: Vec<_> =
            only_ours.extract_if(.., |ours| only_theirs.iter().any(|it| same(it, ours))).collect();
        only_theirs.retain(|theirs| !shared.iter().any(|it| same(it, theirs)));
        let missing = only_ours.iter().find(|file| self.memory.checksums.known(file).is_some());
        if let (Some(file), ChecksumPolicy::Enforce) = (missing, self.rules.config.checksums) {
            return self.end(
                index,
                DisconnectReason::Checksum { file: file.clone(), problem: "was not reported" },
            );
        }
        let who = connection.who();
        connection.step_since = now;
        connection.progress.reach(Stage::Joined, now);
        let Standing::Seated(place) = connection.standing else {
            return self.events.push(Event::NeedsGame { who });
        };
        if !(only_ours.is_empty() && only_theirs.is_empty()) {
            self.events.push(Event::PackagesDiffer { who: who.clone(), only_ours, only_theirs });
        }
        let Some(game) = self.matchmaker.get_mut(place.in_match) else { return };
        let Some(actors) = game.possess(place.seat, now, &mut self.mail) else { return };
        let view = View::new(
            &game.world,
            &mut connection.link,
            place.seat.owner(),
            actors,
            !self.rules.config.minimal,
        );
        connection.standing = Standing::Playing { place, view: Box::new(view) };
        connection.progress.note_spawned(now);
        self.counters.joins += 1;
        self.events.push(Event::Joined { who, in_match: place.in_match });
        self.deliver_mail();
    }

    /// Frees the seat and tells the client why. The connection lingers until that is acked.
    pub(super) fn end(&mut self, index: usize, ending: DisconnectReason) {
        let connection = &mut self.connections[index];
        if matches!(connection.standing, Standing::Closing { .. }) {
            return;
        }
        let until = if ending.is_told() { self.now + LINGER } else { self.now };
        let place =
            std::mem::replace(&mut connection.standing, Standing::Closing { until }).place();
        let (who, peer) = (connection.who(), connection.peer);
        if matches!(
            ending,
            DisconnectReason::Quit
                | DisconnectReason::Silent
                | DisconnectReason::Restarted
                | DisconnectReason::Late { .. }
        ) && let Some(verdict) = connection.progress.finish()
        {
            self.events.push(Event::Stalled { who: who.clone(), verdict });
        }
        if let Some(place) = place
            && let Some(game) = self.matchmaker.get_mut(place.in_match)
            && game.seat(place.seat).is_some_and(|seat| seat.peer() == Some(peer))
        {
            game.leave(place.seat, self.now);
        }
        self.mail.calls.retain(|(to, _)| *to != peer);
        if ending.is_told() {
            self.counters.refusals += u64::from(place.is_none());
            self.say(
                index,
                &self.rules.profile.handshake.failure_line.replace("{reason}", &ending.to_string()),
            );
            let close = BunchHeader { close: true, ..BunchHeader::on(ChannelId::CONTROL) };
            self.connections[index].link.send(close, BitWriter::default());
        }
        self.events.push(Event::Ended { who, ending, had_seat: place.is_some() });
    }

    /// Moves another connection into `index`.
    pub(super) fn forget(&mut self, index: usize) {
        if let Some((peer, connection)) = self.connections.swap_remove_index(index) {
            self.handshakes.remove(&(connection.link.is_verified(), connection.id));
            self.events.push(Event::Forgotten { peer });
        }
    }
}

/// One IPv6 subscriber has a whole /64 to guess from.
fn network_of(peer: SocketAddr) -> IpAddr {
    match peer.ip().to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
