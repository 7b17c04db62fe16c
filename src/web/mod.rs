//! What is served over HTTP: the host's `admin` pages, the players' `lobby`, and what both use.

mod assets;
mod error;
mod extract;
mod faults;
mod game;
mod headers;
mod json;
mod listener;
mod markers;
mod page_player;
mod results;
mod tls;

pub mod admin;
pub mod lobby;

pub use faults::{Faults, Output};
pub use game::{GameLink, Request};
#[cfg(feature = "harness")]
pub use listener::Peer;
