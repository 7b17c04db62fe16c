//! What the benchmarks share.

mod output;
mod players;
mod process;

pub use output::{Output, median};
pub use players::Players;
pub use process::{Process, agent, furyd, peak_kib};
