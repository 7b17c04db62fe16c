//! What a host can set: the plain data of `furyd.ron`, the map files and the avatar store.

mod avatars;
mod error;
mod limits;
mod lobby;
mod maps;
mod reservation;
mod validate;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

pub use avatars::{Avatar, Avatars, EMBEDDED_AVATARS, Look};
pub use error::{File, SetupError};
pub use limits::{Limits, MovementLimits};
pub use lobby::{LobbyConfig, SiteUrl};
pub use maps::{EMBEDDED_MAPS, MapFile, RotationEntry, Spawn, SpawnRule};
pub use reservation::{
    AvatarId, Duplicate, GroupId, Reservation, SeatId, SessionKey, SpawnPoint, TeamId,
    find_duplicate,
};
use serde::{Deserialize, Serialize};

use crate::base::ron_text::Format;
use crate::base::{Endpoint, Seconds};

pub const DEFAULT_PORT: u16 = 7777;
pub const MAX_SEATS: usize = 64;

/// `docs/config.md` explains each key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub format: Format<1>,
    pub game: Option<PathBuf>,
    pub profile: Option<PathBuf>,
    pub avatars: Option<PathBuf>,
    pub maps: Option<PathBuf>,
    pub rules: Option<PathBuf>,
    pub combat: Option<PathBuf>,
    pub state: PathBuf,
    pub record: Option<PathBuf>,
    pub record_megabytes: u32,
    pub bind: Endpoint,
    pub admin: AdminAddress,
    pub public_address: Option<Endpoint>,
    pub log_format: LogFormat,
    pub server_name: String,
    pub map: Option<String>,
    pub mode: Option<String>,
    pub rotation: Vec<RotationEntry>,
    pub rounds_per_map: u32,
    pub plays: BTreeMap<String, String>,
    pub seats: Option<usize>,
    pub teams: Option<u8>,
    pub spawn: Option<Spawn>,
    pub geometry: Option<bool>,
    pub walk_ins: bool,
    pub reservations: Vec<Reservation>,
    pub bots: usize,
    pub max_matches: usize,
    pub countdown_seconds: Seconds,
    pub time_limit_seconds: Seconds,
    pub intermission_seconds: Seconds,
    pub wait_seconds: Seconds,
    pub claim_seconds: Seconds,
    pub grace_seconds: Seconds,
    pub stall_seconds: Seconds,
    pub checksums: ChecksumPolicy,
    pub minimal: bool,
    pub tick_rate: u32,
    pub seed: Option<u64>,
    pub movement: MovementLimits,
    pub limits: Limits,
    pub lobby: LobbyConfig,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            format: Format,
            game: None,
            profile: None,
            avatars: None,
            maps: None,
            rules: None,
            combat: None,
            state: "state".into(),
            record: None,
            record_megabytes: 1024,
            bind: Endpoint::loopback(DEFAULT_PORT),
            admin: AdminAddress::Default,
            public_address: None,
            log_format: LogFormat::Text,
            server_name: "furyd".into(),
            map: None,
            mode: None,
            rotation: Vec::new(),
            rounds_per_map: 0,
            plays: BTreeMap::new(),
            seats: None,
            teams: None,
            spawn: None,
            geometry: None,
            walk_ins: true,
            reservations: Vec::new(),
            bots: 0,
            max_matches: 512,
            countdown_seconds: Seconds::new(3),
            time_limit_seconds: Seconds::new(600),
            intermission_seconds: Seconds::new(10),
            wait_seconds: Seconds::new(90),
            claim_seconds: Seconds::new(300),
            grace_seconds: Seconds::new(60),
            stall_seconds: Seconds::new(5),
            checksums: ChecksumPolicy::Record,
            minimal: false,
            tick_rate: 30,
            seed: None,
            movement: MovementLimits::default(),
            limits: Limits::default(),
            lobby: LobbyConfig::default(),
        }
    }
}

impl Config {
    /// The keys that hold a path.
    pub const PATH_KEYS: [&str; 10] = [
        "game",
        "profile",
        "avatars",
        "maps",
        "rules",
        "combat",
        "state",
        "record",
        "certificate",
        "private_key",
    ];

    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let optional = [
            &mut self.game,
            &mut self.profile,
            &mut self.avatars,
            &mut self.maps,
            &mut self.rules,
            &mut self.combat,
            &mut self.record,
            &mut self.lobby.certificate,
            &mut self.lobby.private_key,
        ];
        optional.into_iter().flatten().chain([&mut self.state])
    }

    pub fn tick(&self) -> Duration {
        Duration::from_micros(1_000_000 / u64::from(self.tick_rate.max(1)))
    }

    /// The rotation, or else the one map.
    pub fn rotation_or(&self, default_map: &str) -> Vec<RotationEntry> {
        if !self.rotation.is_empty() {
            return self.rotation.clone();
        }
        let map = self.map.clone().unwrap_or_else(|| default_map.into());
        vec![RotationEntry { map, ..RotationEntry::default() }]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChecksumPolicy {
    Record,
    Warn,
    Enforce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum AdminAddress {
    /// Loopback, on the TCP port with the game port's number.
    Default,
    Off,
    At(Endpoint),
}

impl FromStr for AdminAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "default" => Ok(Self::Default),
            "off" => Ok(Self::Off),
            _ => text
                .parse()
                .ok()
                .filter(|it: &Endpoint| it.port.is_some())
                .map(Self::At)
                .ok_or_else(|| {
                    format!(
                        "{text:?} is not \"off\", \"default\" or an address such as 127.0.0.1:8080"
                    )
                }),
        }
    }
}

impl TryFrom<String> for AdminAddress {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<AdminAddress> for String {
    fn from(address: AdminAddress) -> Self {
        match address {
            AdminAddress::Default => "default".into(),
            AdminAddress::Off => "off".into(),
            AdminAddress::At(address) => address.to_string(),
        }
    }
}
