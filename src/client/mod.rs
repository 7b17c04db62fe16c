//! The headless client: does what the retail client is reported to do, and keeps its own copy of
//! the replicated world. Like the server, it has no socket and no clock.

mod event;
mod movement;
mod readiness;
mod state;
mod world;

mod calls;
mod fighting;
mod hotkey;
mod login;

pub use event::{ClientEvent, Failure};
pub use movement::MoveMode;
pub use state::{Client, ClientAssets, Options, State};
#[cfg(feature = "harness")]
pub use world::ClientActor;
pub use world::ClientWorld;
