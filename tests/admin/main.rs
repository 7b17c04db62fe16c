//! The admin API, the lobby, their pages and the subcommands that use them, against the real binary.

// A helper that panics fails its test.
#![allow(clippy::unwrap_used)]

mod actions;
mod actors;
mod commands;
mod drain;
mod fight_page;
#[cfg(target_os = "linux")]
mod full_disk;
mod guards;
mod limits;
mod lobby;
mod page;
mod page_hosting;
mod page_targets;
mod page_truth;
mod play;
mod player;
mod reading;
mod reload;
mod restrictions;
mod server;
#[path = "../support/mod.rs"]
mod support;
mod truth;
mod webdriver;
