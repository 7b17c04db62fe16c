//! What the benchmarks share.

mod fighter;
pub mod full_match;
mod output;
mod players;
mod process;
mod recording;
mod walls;
mod wire;

pub use fighter::fight;
pub use output::{Output, median};
pub use players::Players;
pub use process::{Finished, Process, agent, furyd, run, status_kib};
pub use recording::write_recording;
pub use wire::Wire;

/// The period of furyd's default tick, which renet in `tick` and the bare loop in `load` keep too.
pub const TICK: std::time::Duration = std::time::Duration::from_micros(33_333);
