//! The two ways to identify an actor.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ue3::wire::Value;

slotmap::new_key_type! {
    /// Finds an actor in its world. That of a destroyed actor finds nothing.
    pub struct ActorId;
}

impl ActorId {
    /// A small number that no other actor of the world has at the same time, for bit sets.
    #[inline]
    pub fn slot(self) -> usize {
        slotmap::Key::data(&self).as_ffi() as u32 as usize
    }
}

/// What people call an actor by: counted from 1 within a world, and never used twice there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ActorNumber(pub u64);

impl fmt::Display for ActorNumber {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A value whose references are to a world's actors.
pub type WorldValue = Value<ActorId>;
