//! One match: its world, its seats, and the connections of its players.
//!
//! `game_match` declares [`Match`], and each file of the second group adds one job to it.

mod arena;
mod binding;
mod bound_settings;
mod chat_queue;
mod command;
mod decoder;
mod event;
mod facts;
mod game_match;
mod seat;

mod actors;
mod calls;
mod chat;
mod fields;
mod inspect;
mod joining;
mod properties;
mod receive;
mod rounds;
mod seating;
mod tick;

pub use arena::{Arena, ArenaId, SpotId};
pub use binding::{Binding, BoundMode, Outcome};
pub use bound_settings::BoundSettings;
pub use command::{CommandError, SpawnRequest, Target};
pub use event::{ClientCall, MatchEvent, MatchId};
pub use game_match::{Match, MatchOutput};
pub use inspect::{ActorDetails, ActorStatus};
pub use seat::{Claim, Control, Seat, SeatRef};
