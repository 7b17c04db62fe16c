//! The core on a simulated network, one module a behaviour.

// Helpers may unwrap too: a panic there fails the test that called it.
#![allow(clippy::unwrap_used)]

mod actors;
mod avatars;
mod bandwidth;
mod bots;
mod chat;
mod checksums;
mod commands;
mod conditions;
mod delivery;
mod handshake;
mod limits;
mod matches;
mod movement;
mod pauses;
mod phases;
mod placed_actors;
mod presence;
mod probe;
mod profile;
mod rejoin;
mod reload;
mod replication;
mod retail;
mod seeds;
mod stalls;
mod support;
