//! The HTTP API and the live page. They run on their own thread and reach the game only by
//! [`Request`], so a slow browser never slows a tick.

mod actions;
mod actors;
mod assets;
mod call_stream;
mod error;
mod events;
mod extract;
mod game_handle;
mod guard;
mod host_player;
mod metrics;
mod play;
mod recordings;
mod reload;
mod reservations;
mod router;
mod views;

pub use call_stream::CallStream;
pub use game_handle::{AdminState, Loaded, Loader, Request};
pub use router::serve;
