//! Actors, and what each connection has yet to be told. Knows no Fury name.
//!
//! A [`World`] holds a match's actors and encodes each changed value once. Every connection has a
//! [`View`] of it, which copies those bits out. Loss marks a value unsent again, so the newest
//! goes out and not the lost one. References differ by connection and order matters for them, so
//! they travel reliably, as calls do.

mod actor;
mod call;
mod channels;
mod read;
mod slots;
mod updates;
mod view;
mod world;

pub use actor::{ActorId, Blueprint, Content, OwnerId, SetError, SlotId, encoded_size};
pub use call::{Call, write_call};
pub use read::{FieldError, Opening, read_body, read_handle};
pub use slots::MAX_SLOTS;
pub use view::View;
pub use world::World;
