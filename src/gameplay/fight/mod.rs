//! The fight itself: health, abilities, monsters, pickups, characters and rounds. Who has won is for a mode's
//! script to say, and how a client hears of it for an adapter.
//!
//! `state` declares [`Fight`], and each file of the second group adds one job to it.

mod brain;
mod character_state;
mod event;
mod fighter;
mod state;

mod abilities;
mod ai;
mod characters;
mod effects;
mod monsters;
mod pickups;
mod rounds;
mod tick;

pub use brain::Behaviour;
pub use character_state::{CharacterAnswer, CharacterQuery, CharacterRequest};
pub use event::{Death, EntityId, FightEvent, Hit, Outcome, Refusal, Side, Sides, Use};
pub use fighter::{Fighter, Role};
pub use state::{Fight, Pickup, Projectile};
