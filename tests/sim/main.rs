//! The core on a simulated network, one module a behaviour.

// Helpers may unwrap too: a panic there fails the test that called it.
#![allow(clippy::unwrap_used)]

mod actors;
mod avatars;
mod bag_properties;
mod bandwidth;
mod bots;
mod characters;
mod chat;
mod checksums;
mod combat;
mod commands;
mod conditions;
mod delivery;
mod fairness;
mod fight_seeds;
mod fight_support;
mod handshake;
mod limits;
mod lobby_support;
mod matches;
mod mirror;
mod modes;
mod monsters;
mod movement;
mod names;
mod pauses;
mod phases;
mod placed_actors;
mod player_input;
mod presence;
mod probe;
mod profile;
mod queue;
mod ready_check;
mod reflection;
mod rejoin;
mod reload;
mod replication;
mod retail;
mod rotation;
mod rule_reload;
mod sandbox;
mod script_api;
mod script_chance;
mod script_docs;
mod script_errors;
mod seeds;
mod spawns;
mod stalls;
mod support;
mod walls;
