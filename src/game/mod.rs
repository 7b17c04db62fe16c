//! Matchmaker, reservations, possession, movement and match phases. Knows no bits.

mod arena;
mod binding;
mod bot;
mod cast;
mod chat;
mod facts;
mod game_match;
mod matchmaker;
mod movement;
mod phase;
mod play;
mod rulebook;
mod seat;
mod seating;
mod tinker;

pub use arena::{Arena, ArenaId};
pub use binding::{Binding, Outcome};
pub use cast::BoundMode;
pub use game_match::{Mail, Match, MatchEvent, MatchId};
pub use matchmaker::{Matchmaker, Placement, Refusal, SeatRef, Ticket};
pub use movement::Move;
pub use phase::Phase;
pub use rulebook::{BoundSettings, Sources};
pub use seat::{Control, Seat, SeatId};
pub use tinker::Target;
