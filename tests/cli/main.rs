//! The binary as a host meets it: set-up, the console, signals and the demo.

// A helper that panics fails its test.
#![allow(clippy::unwrap_used)]

mod addresses;
mod check;
mod console;
mod demo;
mod first_run;
mod ron_slips;
mod rules;
mod setup;
mod state;
#[path = "../support/mod.rs"]
mod support;
mod trial;
