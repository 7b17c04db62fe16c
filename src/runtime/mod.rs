//! The game's socket, the clock, signals, threads, and the files that a server reads and writes.

pub mod batch;
#[cfg(target_os = "linux")]
pub mod batched;
mod client_pool;
mod clock;
pub mod files;
mod game_loop;
mod host;
pub mod logging;
mod probing;
mod recording;
mod report;
pub mod scripts;
mod setup;
pub mod socket;
pub mod state;
mod storage;
pub mod trial;
mod web_threads;

pub use client_pool::ClientPool;
pub use host::{Host, Stop};
pub use probing::Probing;
pub use setup::Setup;
