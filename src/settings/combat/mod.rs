//! The numbers of a fight: the plain data of `data/combat.ron`. `docs/combat.md` explains each key.

mod checks;
mod effects;
mod entries;
mod limits;
mod loadout;
mod numbers;

pub use checks::MAX_ABILITIES;
pub use effects::{Effects, MAX_HASTE};
pub use entries::{Ability, Element, Item, Monster, PickupKind, TargetKind};
pub use limits::{MAX_AMOUNT, distance, within};
pub use numbers::{Combat, CombatChanges, EMBEDDED, HOTBAR_SLOTS};
