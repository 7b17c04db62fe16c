//! The HTTP API and the live page. They run on their own thread.

mod actions;
mod actors;
mod call_stream;
mod events;
mod game_handle;
mod guard;
mod invitations;
mod members;
mod metrics;
mod play;
mod players;
mod recordings;
mod reload;
mod reservations;
mod restrictions;
mod router;
mod terms;
mod views;

pub use call_stream::CallStream;
pub use game_handle::{AdminState, Loaded, Loader, Tokens};
pub use router::serve;
#[cfg(feature = "harness")]
pub use {game_handle::GameHandle, router::router};
