//! One end of a connection: acks, reliable order, loss and the send budget.
//!
//! Feed each datagram to [`Link::receive`] and queue reliable bunches with [`Link::send`]. To
//! transmit, open a [`PacketWriter`], add bunches while it has budget, and finish it.

mod budget;
mod inbox;
mod outbox;
mod packets;
mod proof;
mod reuse;
mod state;
#[cfg(test)]
mod tests;
mod window;
mod writer;

pub use budget::HEADER_BYTES;
pub use inbox::Inbox;
pub use outbox::Receipt;
pub use packets::PacketId;
pub use proof::SKIPPED_IDS;
pub use state::Link;
pub use window::{Arrival, ReceiveWindow, nearest};
pub use writer::{PacketBuffer, PacketWriter};
