//! How things in a match are told apart, and who fights whom.

use serde::{Deserialize, Serialize};

/// A fighter, a projectile, a pickup, a zone, a carriable or a prop. No id is used twice in one match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct EntityId(pub u32);

impl From<EntityId> for u32 {
    #[inline]
    fn from(id: EntityId) -> Self {
        id.0
    }
}

#[derive(Debug, Default)]
pub(super) struct EntityIds {
    last: EntityId,
}

impl EntityIds {
    pub fn next(&mut self) -> EntityId {
        self.last.0 += 1;
        self.last
    }
}

/// Fighters of one side are allies, and all others are enemies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Side(pub i32);

impl Side {
    pub const MONSTERS: Self = Self(-1);
}
