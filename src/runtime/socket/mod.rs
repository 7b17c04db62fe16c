//! The game's UDP socket: batches in, batches out, the same on every system.
//!
//! Each system has a file with its own `SystemSocket`.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(any(target_os = "linux", windows)))]
mod portable;
mod route;
mod state;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
use linux::SystemSocket;
#[cfg(not(any(target_os = "linux", windows)))]
use portable::SystemSocket;
pub use route::{Backlog, Route};
pub use state::{Socket, bind};
#[cfg(windows)]
use windows::SystemSocket;
