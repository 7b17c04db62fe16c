//! Decides what becomes of a client that has sent LOGIN.

use std::net::{IpAddr, SocketAddr};

use super::matchmaker::WalkIn;
use super::{Event, Placement, Server};
use crate::base::{NameKey, TokenBucket, network_of, shown_name};
use crate::connection::{DisconnectReason, Refusal, login_option};
use crate::matches::SeatRef;
use crate::settings::MapAndMode;
use crate::settings::config::{GroupId, SessionKey};
use crate::ue3::handshake::Url;

/// Past this many throttled networks, every further one counts as throttled.
const MAX_THROTTLED: usize = 65_536;
/// The keys that furyd makes are this long.
const MIN_UNGUESSABLE_KEY_BYTES: usize = 32;

impl Server {
    pub(super) fn admit(&mut self, peer: SocketAddr, url: &Url) {
        let outcome = match (self.settings.advertised.clone(), url.has(login_option::PRACTICE)) {
            (None, true) => Err(DisconnectReason::NotPractice),
            (Some(advertised), false) => {
                self.check_room().map(|()| self.welcome_without_seat(peer, &advertised))
            }
            _ => self
                .find_seat(peer.ip().to_canonical(), url)
                .map(|seat_ref| self.hand_to_match(peer, seat_ref)),
        };
        outcome.unwrap_or_else(|reason| self.disconnect(peer, reason));
    }

    pub(super) fn protect_names(&mut self, names: &[NameKey], is_on: bool) {
        if is_on {
            self.protected_names.extend(names.iter().cloned());
        } else {
            names.iter().for_each(|name| _ = self.protected_names.remove(name));
        }
    }

    /// A server without game files takes a retail client as far as JOIN, to record its checksums.
    fn welcome_without_seat(&mut self, peer: SocketAddr, MapAndMode { map, mode }: &MapAndMode) {
        if let Some(mut connection) = self.routes.remove_unseated(peer) {
            connection.send_welcome(map, mode, &self.context);
            self.routes.add_unseated(connection);
        }
    }

    fn hand_to_match(&mut self, peer: SocketAddr, seat_ref: SeatRef) {
        let SeatRef { in_match, seat } = seat_ref;
        let Some(connection) = self.routes.remove_unseated(peer) else { return };
        self.matchmaker.note_address(peer.ip(), seat_ref);
        self.routes.add_seated(peer, seat_ref);
        if self
            .in_match(in_match, |the_match, context| the_match.admit(seat, connection, context))
            .is_err()
        {
            self.routes.remove_seated(peer);
        }
    }

    fn check_room(&self) -> Result<(), DisconnectReason> {
        let has_room = self.routes.admitted() < self.settings.config.limits.connections;
        has_room.then_some(()).ok_or(DisconnectReason::Refused(Refusal::Full))
    }

    /// A valid key is let in however full the server is: its seat has been counted already.
    fn find_seat(&mut self, address: IpAddr, url: &Url) -> Result<SeatRef, DisconnectReason> {
        if let Some(key) = url.get(&self.settings.profile.handshake.key_option) {
            return self.check_key(address, &SessionKey::new(key));
        }
        if !self.settings.config.walk_ins {
            return Err(DisconnectReason::Refused(Refusal::WrongKey));
        }
        self.check_room()?;
        let walk_in = self.read_walk_in(address, url);
        if let Some(name) =
            walk_in.name.as_deref().map(NameKey::of).filter(|it| self.protected_names.contains(it))
        {
            self.events.push(Event::NameRefused { at: self.context.uptime, name });
            return Err(DisconnectReason::Refused(Refusal::MembersName));
        }
        self.matchmaker.seat_walk_in(walk_in, &mut self.context).map_err(DisconnectReason::Refused)
    }

    fn check_key(
        &mut self,
        address: IpAddr,
        key: &SessionKey,
    ) -> Result<SeatRef, DisconnectReason> {
        // Browser players, and friends in one house, must not be shut out by each other's slips.
        if let Some(seat_ref) = self.matchmaker.seat_with_key(key)
            && key.reveal().len() >= MIN_UNGUESSABLE_KEY_BYTES
        {
            return Ok(seat_ref);
        }
        let network = network_of(address);
        let now = self.context.now;
        let has_tries_left = self.wrong_keys.get(&network).map(|tries| tries.left(now) >= 1.0);
        if !has_tries_left.unwrap_or(self.wrong_keys.len() < MAX_THROTTLED) {
            return Err(DisconnectReason::Throttled);
        }
        self.matchmaker.seat_with_key(key).ok_or_else(|| {
            let most = self.settings.config.limits.wrong_keys_a_minute as f32;
            self.wrong_keys
                .entry(network)
                .or_insert(TokenBucket::new(most / 60.0, most, now))
                .take(now);
            DisconnectReason::Refused(Refusal::WrongKey)
        })
    }

    fn read_walk_in(&self, address: IpAddr, url: &Url) -> WalkIn {
        let text = |key: &str| url.get(key).map(String::from);
        // Friends may agree on a word as well as on a number.
        let group =
            |word: &str| GroupId(word.parse().unwrap_or(crc32fast::hash(word.as_bytes()) as i32));
        WalkIn {
            address,
            name: url
                .get(&self.settings.profile.handshake.name_option)
                .map(shown_name)
                .filter(|name| !name.is_empty()),
            group: url.get(login_option::GROUP).map(group),
            placement: Placement {
                in_match: None,
                map: text(login_option::MAP),
                mode: text(login_option::MODE),
                seats: None,
            },
        }
    }
}
