//! The only sockets, clock, signals and files.

#[cfg(target_os = "linux")]
pub mod batched;
mod clock;
pub mod files;
mod game_loop;
mod host;
pub mod install;
pub mod logging;
mod recording;
mod report;
mod setup;
pub mod socket;
pub mod state;
mod swarm;

pub use host::{Host, Stop};
pub use setup::Setup;
pub use swarm::Swarm;
