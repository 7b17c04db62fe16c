//! The config and the profile, as plain data, and the two checked against a game.

mod changes;
pub mod combat;
pub mod config;
pub mod example;
mod index_rule;
mod likely_mode;
pub mod profile;
mod resolved;
pub mod rules;
mod sources;
pub mod stat;

pub use changes::Changes;
pub use index_rule::IndexWorking;
pub use likely_mode::LikelyMode;
pub use resolved::{MapAndMode, Settings};
pub use sources::{Sources, practice_game};
