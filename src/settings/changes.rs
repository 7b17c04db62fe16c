//! What differs between the settings of a running server and those read since, and when each
//! difference takes effect.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::{Config, LobbyConfig};
use super::profile::Profile;
use super::resolved::{Settings, avatars_of};
use super::sources::Sources;
use crate::base::Merge;

/// The sockets, threads and files that these set up last as long as the process.
const AT_RESTART: &[&str] = &[
    "bind",
    "admin",
    "state",
    "record",
    "record_megabytes",
    "log_format",
    "public_address",
    "tick_rate",
    "seed",
    "reservations",
    "limits.log_lines_a_second",
    "wire.channels",
    "wire.max_datagram",
    "lobby.bind",
    "lobby.url",
    "lobby.proxy",
    "lobby.certificate",
    "lobby.private_key",
    "lobby.plain_http",
    "lobby.connections",
    "lobby.connections_per_address",
];
const AT_NEXT_CONNECTION: &[&str] = &[
    "limits.datagrams_a_second",
    "limits.early_bunches",
    "limits.control_lines",
    "limits.min_netspeed",
    "limits.max_netspeed",
    "limits.login_seconds",
    "limits.chat_lines_a_minute",
    "limits.chat_burst",
    "uses_line",
    "handshake.version",
    "handshake.challenge_line",
    "handshake.welcome_line",
    "handshake.failure_line",
    "handshake.key_option",
    "handshake.name_option",
    "handshake.skip_packet_ids",
    "wire.control_open_flag",
    "wire.reliable_window",
    "wire.sequence_carries_on",
];
/// The config's keys that a match takes when it opens.
const AT_NEXT_MATCH: &[&str] =
    &["map", "mode", "rotation", "seats", "teams", "spawn", "bots", "minimal"];
/// What these name is compared, and not their paths.
const FILE_KEYS: &[&str] = &["game", "profile", "avatars", "maps", "rules", "combat"];

/// The keys that have changed, as in `wire.vector_bound`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    pub now: Vec<String>,
    pub next_connection: Vec<String>,
    pub next_match: Vec<String>,
    pub restart: Vec<String>,
}

impl Changes {
    /// Puts the values that cannot change while the server runs back into `new`.
    pub fn take_from(new: &mut Sources, old: &Settings) -> Self {
        let mut changes = Self::default();
        let mut config_keys = differing_keys(&to_json(&new.config), &to_json(&old.config));
        config_keys.retain(|key| !FILE_KEYS.contains(&key.as_str()));
        for key in config_keys {
            let is_for_matches = AT_NEXT_MATCH.contains(&key.as_str());
            changes.add(key, is_for_matches);
        }

        let profile = Profile::with(&new.profile).changes_from(&old.profile).unwrap_or_default();
        let has_other_avatars = avatars_of(new) != old.avatars;
        let has_other_game = match &new.game {
            Some(game) => old.is_practice() || !game.has_same_scripts(old.game()),
            None => !old.is_practice(),
        };
        let files = [("avatars", has_other_avatars), ("game", has_other_game)];
        let files = files.into_iter().filter(|(_, differs)| *differs).map(|(name, _)| name.into());
        differing_keys(&to_json(&profile), &Value::Null)
            .into_iter()
            .chain(files)
            .for_each(|key| changes.add(key, true));
        changes.next_match.extend((new.maps != old.sources.maps).then(|| "maps".into()));

        let (rules, running) = (&new.rules, &old.sources.rules);
        changes.now.extend((rules.all_scripts() != running.all_scripts()).then(|| "rules".into()));
        changes.now.extend((rules.combat(true) != running.combat(true)).then(|| "combat".into()));
        keep_until_restart(new, old);
        changes
    }

    fn add(&mut self, key: String, is_for_matches: bool) {
        let list = match key.as_str() {
            key if AT_RESTART.contains(&key) => &mut self.restart,
            key if AT_NEXT_CONNECTION.contains(&key) => &mut self.next_connection,
            key if is_for_matches && !acts_at_once(key) => &mut self.next_match,
            _ => &mut self.now,
        };
        list.push(key);
    }
}

impl Settings {
    /// Whether a match could go from the one to the other without sending its actors afresh.
    pub fn sends_actors_like(&self, other: &Self) -> bool {
        let profile = self.profile.changes_from(&other.profile).unwrap_or_default();
        differing_keys(&to_json(&profile), &Value::Null)
            .iter()
            .all(|key| AT_NEXT_CONNECTION.contains(&key.as_str()) || acts_at_once(key))
            && (self.config.minimal, &self.avatars) == (other.config.minimal, &other.avatars)
            && self.game().has_same_scripts(other.game())
    }
}

/// Of the profile's keys, those that change nothing of the actors that are sent.
fn acts_at_once(key: &str) -> bool {
    key.starts_with("plays") || key.starts_with("physics") || key == "play.zero_health"
}

fn keep_until_restart(new: &mut Sources, old: &Settings) {
    let (config, running) = (&mut new.config, old.config.clone());
    Config {
        bind: config.bind,
        admin: config.admin,
        state: config.state,
        record: config.record,
        record_megabytes: config.record_megabytes,
        log_format: config.log_format,
        public_address: config.public_address,
        tick_rate: config.tick_rate,
        seed: config.seed,
        reservations: config.reservations,
        ..
    } = running;
    LobbyConfig {
        bind: config.lobby.bind,
        url: config.lobby.url,
        proxy: config.lobby.proxy,
        certificate: config.lobby.certificate,
        private_key: config.lobby.private_key,
        plain_http: config.lobby.plain_http,
        connections: config.lobby.connections,
        connections_per_address: config.lobby.connections_per_address,
        ..
    } = running.lobby;
    config.limits.log_lines_a_second = old.config.limits.log_lines_a_second;
    let running = old.sources.profile.wire.clone().unwrap_or_default();
    let wire = new.profile.wire.get_or_insert_default();
    (wire.channels, wire.max_datagram) = (running.channels, running.max_datagram);
    new.profile.wire.take_if(|wire| *wire == Default::default());
}

/// Only a path that is no valid Unicode has no JSON form. The config's changes then go unlisted.
fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// Down to the keys of a section.
fn differing_keys(new: &Value, old: &Value) -> Vec<String> {
    let differing = |new: &Value, old: &Value| -> Vec<String> {
        let entries = new.as_object().into_iter().flatten();
        entries.filter(|(key, value)| old[key] != **value).map(|(key, _)| key.clone()).collect()
    };
    let with_parts = |key: String| match differing(&new[&key], &old[&key]) {
        parts if parts.is_empty() => vec![key],
        parts => parts.iter().map(|part| format!("{key}.{part}")).collect(),
    };
    differing(new, old).into_iter().flat_map(with_parts).collect()
}
