//! What each connection has yet to be told of a world.
//!
//! A match has one [`Encoder`], and each of its players a [`View`]. The encoder turns an actor's
//! latest changes into bits once, and the views copy them.
//!
//! | What | Travels | Code |
//! |---|---|---|
//! | Opening and closing a channel | reliably | `replicas`, `channels`, `relevance` |
//! | Properties that hold no actor | unreliably; after a loss, again as they are by then | `values`, `in_flight` |
//! | Properties that can hold an actor | reliably, once that actor's channel is acked | `references` |
//! | Calls | as declared, in order on each channel | `calls`, `shared_call` |
//!
//! A client ignores a property that comes in an older packet than the one that last set it, and a
//! resent bunch is in a newer packet. So while a reliable bunch that holds a property is unacked,
//! no newer value of that property is sent.

mod bunches;
mod calls;
mod channels;
mod encoder;
mod in_flight;
mod references;
mod relevance;
mod replicas;
mod shared_call;
#[cfg(test)]
mod test_support;
#[cfg(test)]
mod tests;
mod unacked;
mod values;
mod view;

pub use calls::Delivery;
pub use channels::Channels;
pub use encoder::Encoder;
pub use shared_call::SharedCall;
pub use view::{JoinActors, View};
