//! A revival server for Fury (Auran, 2007). `docs/architecture.md` explains the layers, which are
//! listed here from the lowest up. `tests/layers.rs` checks that none imports a later one.

mod base;

mod ue3;

mod settings;

mod install;

mod geometry;

mod sim;

mod world;

mod replication;

mod mirror;

mod rules;

mod connection;

mod matches;

mod starter;

mod server;

mod lobby;

mod client;

mod capture;

mod probe;

mod store;

mod web;

mod runtime;

mod doctor;

mod cli;

pub use cli::run;

#[cfg(feature = "harness")]
#[doc(hidden)]
pub mod harness;
