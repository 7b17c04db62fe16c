//! Actors of any class, with typed properties, owners and calls. Knows no connection.

mod actor;
mod actors;
mod call;
mod check;
mod id;
mod properties;
#[cfg(test)]
pub mod test_support;
#[cfg(test)]
mod tests;
mod visibility;

pub use actor::{Actor, NewActor, Origin};
pub use actors::World;
pub use call::Call;
pub use check::{ValueError, check_call_size, check_elements, check_property};
pub use id::{ActorId, ActorNumber, WorldValue};
pub use properties::{Properties, Property, PropertyId, Revision};
pub use visibility::{MapState, Viewer, Visibility};
