//! The only sockets, clock, signals and files.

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
pub mod trial;

pub use client_pool::ClientPool;
pub use host::{Host, Stop};
pub use probing::Probing;
pub use setup::Setup;
