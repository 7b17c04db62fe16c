//! The rules of play: movement, phases and teams. Knows no class or field name, and no bits.

mod attendance;
mod movement;
mod paths;
mod phase;
mod teams;
mod walker;

pub use attendance::{Attendance, Attendee, Presence};
pub use movement::{Move, MoveAnswer, MoveValidator};
pub use phase::Phase;
pub use teams::{balance_teams, team_for_newcomer};
pub use walker::{Terrain, Walker};
