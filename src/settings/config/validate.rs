//! Checks on a config that need no game.

use std::ops::RangeInclusive;

use super::{
    AdminAddress, Config, DEFAULT_PORT, Duplicate, File, MAX_SEATS, SetupError, find_duplicate,
};
use crate::base::{Endpoint, HostName, Seconds};

/// A time-out below this ends what it times before a second datagram can come.
const MIN_SECONDS: f64 = 0.1;

impl Config {
    pub fn validate(&self) -> Result<(), SetupError> {
        let limits = &self.limits;
        let most = f64::from(u32::MAX);
        let ranges: [(&str, f64, RangeInclusive<f64>); 14] = [
            ("tick_rate", self.tick_rate.into(), 5.0..=240.0),
            ("bots", self.bots as f64, 0.0..=MAX_SEATS as f64),
            ("max_matches", self.max_matches as f64, 1.0..=most),
            ("record_megabytes", self.record_megabytes.into(), 1.0..=most),
            ("server_name", self.server_name.chars().count() as f64, 0.0..=64.0),
            ("speed_multiple", self.movement.speed_multiple.into(), 1.0..=1000.0),
            ("connections", limits.connections as f64, 1.0..=most),
            ("seats_per_address", limits.seats_per_address as f64, 1.0..=most),
            ("handshakes", limits.handshakes as f64, 1.0..=most),
            ("min_netspeed", limits.min_netspeed.into(), 1000.0..=most),
            ("max_netspeed", limits.max_netspeed.into(), limits.min_netspeed.into()..=most),
            ("connections", self.lobby.connections as f64, 1.0..=most),
            ("connections_per_address", self.lobby.connections_per_address as f64, 1.0..=most),
            ("requests_a_second", self.lobby.requests_a_second.into(), 1.0..=most),
        ];
        if let Some((key, value, range)) =
            ranges.iter().find(|(_, value, range)| !range.contains(value))
        {
            let (low, high) = (range.start(), range.end());
            return Err(File::Config
                .error(&[key], format!("{key} comes to {value}; it must be {low} to {high}")));
        }
        if self.map.is_some() && !self.rotation.is_empty() {
            return Err(
                File::Config.error(&["rotation"], "give either `map` or `rotation`, not both")
            );
        }
        if let Some(bind @ Endpoint { port: None, .. }) = &self.lobby.bind {
            let reason = format!("the lobby's address \"{bind}\" needs a port, as in 0.0.0.0:7778");
            return Err(File::Config.error(&["lobby", "bind"], reason));
        }
        if self.lobby.certificate.is_some() != self.lobby.private_key.is_some() {
            let reason = "the lobby needs both `certificate` and `private_key`, or neither";
            return Err(File::Config.error(&["lobby"], reason));
        }
        if self.lobby.certificate.is_some() && self.lobby.plain_http {
            let reason = "the lobby has a `certificate`, which `plain_http` would leave unused";
            return Err(File::Config.error(&["lobby", "plain_http"], reason));
        }
        self.validate_reservations()
    }

    /// Refuses what a server can be built from, but no player could get on under. A recording's
    /// config is spared this, as it has to decode whatever it was.
    pub fn validate_for_play(&self) -> Result<(), SetupError> {
        let Self { limits, movement, lobby, .. } = self;
        let seconds = |span: Seconds| span.0.as_secs_f64();
        let minimums: [(&str, f64, f64); 17] = [
            ("claim_seconds", seconds(self.claim_seconds), MIN_SECONDS),
            ("stall_seconds", seconds(self.stall_seconds), MIN_SECONDS),
            ("start_seconds", seconds(lobby.start_seconds), MIN_SECONDS),
            ("login_seconds", seconds(limits.login_seconds), MIN_SECONDS),
            ("load_seconds", seconds(limits.load_seconds), MIN_SECONDS),
            ("silence_seconds", seconds(limits.silence_seconds), MIN_SECONDS),
            ("burst_seconds", seconds(movement.burst_seconds), MIN_SECONDS),
            ("rise_speed", movement.rise_speed.into(), 1.0),
            ("fall_speed", movement.fall_speed.into(), 1.0),
            ("fall_depth", movement.fall_depth.into(), 1.0),
            ("datagrams_a_second", limits.datagrams_a_second.into(), 30.0),
            ("early_bunches", limits.early_bunches as f64, 1.0),
            ("unacked_bunches", limits.unacked_bunches as f64, 16.0),
            ("string_length", limits.string_length as f64, 64.0),
            ("control_lines", limits.control_lines as f64, 16.0),
            ("checksums", limits.checksums as f64, 1.0),
            ("wrong_keys_a_minute", limits.wrong_keys_a_minute.into(), 1.0),
        ];
        if let Some((key, value, least)) = minimums.iter().find(|(_, value, least)| value < least) {
            let reason = format!("{key} is {value}; nobody can play unless it is at least {least}");
            return Err(File::Config.error(&[key], reason));
        }
        if self.rounds_per_map > 0 && self.rotation.len() < 2 {
            let reason = "rounds_per_map needs a `rotation` of two or more entries";
            return Err(File::Config.error(&["rounds_per_map"], reason));
        }
        if let Some(port) = self.port_of_both_pages() {
            let reason = format!(
                "the lobby and the admin page cannot both have TCP port {port}; give the lobby another, or set `admin`"
            );
            return Err(File::Config.error(&["lobby", "bind"], reason));
        }
        Ok(())
    }

    fn port_of_both_pages(&self) -> Option<u16> {
        let lobby = self.lobby.bind.as_ref()?;
        let admin = match &self.admin {
            AdminAddress::Off => return None,
            AdminAddress::Default => Endpoint::loopback(self.bind.port.unwrap_or(DEFAULT_PORT)),
            AdminAddress::At(address) => address.clone(),
        };
        let are_apart = matches!(
            (&lobby.host, &admin.host),
            (Some(HostName::Ip(one)), Some(HostName::Ip(other)))
                if one != other && !one.is_unspecified() && !other.is_unspecified()
        );
        lobby.port.filter(|&port| port != 0 && admin.port == Some(port) && !are_apart)
    }

    fn validate_reservations(&self) -> Result<(), SetupError> {
        let mut all = self.reservations.iter().enumerate();
        let invalid = all.find_map(|(position, it)| Some((position, it.problem()?)));
        let duplicate = || {
            let Duplicate { key, first, second } = find_duplicate(&self.reservations)?;
            Some((
                second,
                (key, format!("duplicate {key}: reservation {} has the same", first + 1)),
            ))
        };
        let Some((position, (key, reason))) = invalid.or_else(duplicate) else { return Ok(()) };
        let near = [&["reservations"], &["("].repeat(position + 1)[..], &[key]].concat();
        Err(File::Config.error(&near, format!("reservation {}: {reason}", position + 1)))
    }
}
