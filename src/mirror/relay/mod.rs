//! Turns the simulation's events into the calls that adapters have declared for them.

mod argument;
mod occurrence;
mod sending;

pub use argument::Argument;
pub use occurrence::RelayedEvent;
pub use sending::{Relay, Relays};
