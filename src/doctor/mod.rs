//! Examines an install and its setup: what can be read, and how that agrees with what is known of
//! the retail game.

pub mod checksums;
mod examine;
mod names;
mod report;
mod retail;
mod scan;

pub use examine::examine;
pub use scan::{Findings, GameScan};
