//! Shows a simulation in a world of actors. Values go one way: a property is a copy, and is never
//! read back. A command on an actor that shows an entity acts on the entity.
//!
//! The profile and the adapters fill one table of bindings, which says what goes in which property.

mod arms;
mod binding;
pub mod calls;
mod chat;
mod command;
mod copy;
mod facts;
pub mod inspect;
mod links;
mod outbox;
pub mod properties;
mod relay;
pub mod spawning;
mod state;
mod table;
mod venue;

pub use binding::{
    BindOutcome, BindingReport, BoundMode, PropertyPart, PropertyPath, enums_named_in,
};
pub use chat::{ChatLine, can_announce, split_for_chat};
pub use command::{CommandError, SpawnRequest, Target};
pub use facts::CallContext;
pub use links::{Identity, seat_of};
pub use outbox::{Notice, OutgoingCall, Receivers};
pub use relay::{Argument, Relay, RelayedEvent};
pub use state::Mirror;
pub use table::{Declaration, Selector};
pub use venue::Venue;
