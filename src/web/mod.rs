//! What is served over HTTP: the host's `admin` pages, the players' `lobby`, and what both use.

mod assets;
mod error;
mod extract;
mod game;
mod headers;
mod listener;
mod markers;
mod page_player;

pub mod admin;
pub mod lobby;

pub use game::{GameLink, Request};
