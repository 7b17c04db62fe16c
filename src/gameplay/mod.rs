//! The rules of play: movement, phases, teams and the fight. Knows no class or field name, and no bits.

mod attendance;
pub mod character;
pub mod fight;
mod movement;
mod paths;
mod phase;
mod teams;
mod terrain;
mod walker;

pub use attendance::{Attendance, Attendee, Presence};
pub use movement::{Move, MoveAnswer, MoveValidator};
pub use phase::Phase;
pub use teams::{balance_teams, team_for_newcomer};
pub use terrain::Terrain;
pub use walker::Walker;
