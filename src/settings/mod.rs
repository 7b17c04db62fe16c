//! The config and the profile, as plain data, and the two checked against a game.

pub mod config;
pub mod profile;
mod resolved;
mod sources;

pub use resolved::{MapAndMode, Settings};
pub use sources::{Sources, practice_game};
