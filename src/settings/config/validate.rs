//! Checks on a config that need no game.

use std::ops::RangeInclusive;

use super::{Config, Duplicate, File, MAX_SEATS, SetupError, find_duplicate};
use crate::base::Endpoint;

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
        self.validate_reservations()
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
