//! The game's socket, the clock, signals, threads, and the files that a server reads and writes.

pub mod address;
pub mod certificate;
mod client_pool;
mod clock;
pub mod database;
pub mod files;
mod game_loop;
mod game_process;
mod host;
mod lobby_port;
pub mod log_file;
pub mod logging;
mod misplaced;
pub mod preflight;
mod probing;
pub mod process;
mod recording;
mod recording_dir;
mod report;
mod saver;
pub mod scripts;
mod setup;
mod signals;
pub mod socket;
pub mod state;
mod storage;
pub mod trial;
mod web_threads;

pub use client_pool::ClientPool;
pub use game_process::{GameProcess, Launcher};
pub use host::Host;
pub use probing::Probing;
pub use setup::{CONFIG_FILE, Setup};
pub use signals::Stop;
