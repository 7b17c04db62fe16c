//! Bounds on what clients may do. The defaults lie well above honest use.

use serde::{Deserialize, Serialize};

use crate::base::Seconds;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub connections: usize,
    pub seats_per_address: usize,
    pub handshakes: usize,
    pub login_seconds: Seconds,
    pub load_seconds: Seconds,
    pub silence_seconds: Seconds,
    pub datagrams_a_second: u32,
    pub early_bunches: usize,
    pub unacked_bunches: usize,
    pub string_length: usize,
    pub control_lines: usize,
    pub checksums: usize,
    pub wrong_keys_a_minute: u32,
    pub chat_lines_a_minute: u32,
    pub chat_burst: u32,
    pub log_lines_a_second: u32,
    pub min_netspeed: u32,
    pub max_netspeed: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 4096,
            seats_per_address: 128,
            handshakes: 8192,
            login_seconds: Seconds::new(30),
            load_seconds: Seconds::new(180),
            silence_seconds: Seconds::new(45),
            datagrams_a_second: 2000,
            early_bunches: 256,
            unacked_bunches: 1024,
            string_length: 512,
            control_lines: 256,
            checksums: 64,
            wrong_keys_a_minute: 20,
            chat_lines_a_minute: 60,
            chat_burst: 8,
            log_lines_a_second: 20,
            min_netspeed: 2500,
            max_netspeed: 100_000,
        }
    }
}

/// Which moves are possible. Distances are in the engine's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MovementLimits {
    pub speed_multiple: f32,
    pub burst_seconds: Seconds,
    pub rise_speed: u32,
    pub fall_speed: u32,
    pub fall_depth: u32,
    pub side_margin: u32,
    pub top_margin: u32,
    pub bot_hop: u32,
    pub bot_step: u32,
}

impl Default for MovementLimits {
    fn default() -> Self {
        Self {
            speed_multiple: 3.0,
            burst_seconds: Seconds(std::time::Duration::from_millis(1500)),
            rise_speed: 2000,
            fall_speed: 6000,
            fall_depth: 4000,
            side_margin: 4000,
            top_margin: 800,
            bot_hop: 700,
            bot_step: 50,
        }
    }
}
