//! What is really happening in a match: bodies, health, abilities, bots, rounds and the result.
//!
//! It names no class, field or connection. Who has won is for a mode's script to say, and how a
//! client hears of it for the mirror. [`Sim`] owns the parts, and is the only way to change them.

mod abilities;
mod ai;
mod attendance;
mod carriables;
pub mod character;
mod characters;
mod contest;
mod effect;
mod entities;
mod entity;
mod event;
mod feed;
mod fight;
mod fighter;
mod fighters;
mod footing;
mod hands;
mod impacts;
mod life;
mod monsters;
mod movement;
mod mover;
mod outcome;
mod phase;
mod pickups;
pub mod pipeline;
mod projectiles;
mod props;
mod search;
mod state;
mod statuses;
mod steering;
mod strikes;
mod teams;
mod terms;
#[cfg(test)]
mod tests;
mod uses;
mod zones;

pub use abilities::{AbilityId, Rulebook};
pub use ai::{Behaviour, Goal};
pub use attendance::{Attendance, Attendee, Presence};
pub use carriables::Carriable;
pub use characters::{CharacterAnswer, CharacterQuery};
pub use contest::Milestone;
pub use entities::EntityChange;
pub use entity::{EntityId, Side};
pub use event::{Death, Hit, Refusal, SimEvent, StatusEnd, Use};
pub use feed::Feed;
pub use fight::Application;
pub use fighter::{Fighter, NewPlayer};
pub use footing::{Footing, Step};
pub use movement::{Move, MoveAnswer, MoveValidator, Relocated};
pub use outcome::{Outcome, Standing, Verdict};
pub use phase::Phase;
pub use state::Sim;
pub use statuses::ActiveStatus;
pub use teams::{balance_teams, smallest_team, team_of_group};
pub use terms::{Arrivals, Sides, Terms};
pub use uses::{Choice, Intent};
pub use zones::Zone;
