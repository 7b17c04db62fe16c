//! The binary as a host meets it: set-up, the console, signals and the demo.

// A helper that panics fails its test.
#![allow(clippy::unwrap_used)]

mod console;
mod demo;
mod first_run;
mod rules;
mod setup;
#[path = "../support/mod.rs"]
mod support;
