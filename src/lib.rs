//! A revival server for Fury (Auran, 2007). `docs/architecture.md` explains the layers, which are
//! listed here from the lowest up.

mod base;

mod wire;

mod link;

mod package;

mod schema;

mod profile;

mod config;

mod control;

mod replicate;

mod game;

mod server;

mod client;

mod capture;

mod admin;

mod runtime;

mod cli;

pub use cli::run;

#[cfg(feature = "harness")]
#[doc(hidden)]
pub mod harness;
