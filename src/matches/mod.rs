//! One match: its world, its seats, and the connections of its players.
//!
//! `state` declares [`Match`], and each file of the second group adds one job to it.

mod arena;
mod binding;
mod bound_settings;
mod chat_queue;
mod command;
mod decoder;
mod event;
mod facts;
mod feed;
mod record;
mod scripting;
mod seat;
mod seat_name;
mod state;

mod actors;
mod calls;
mod characters;
mod chat;
mod fields;
mod fight_status;
mod fighting;
mod inspect;
mod joining;
mod prefetch;
mod properties;
mod receive;
mod reload;
mod results;
mod rounds;
mod script_host;
mod seating;
mod tick;

pub use arena::{Arena, ArenaId, SpotId};
pub use binding::{BindOutcome, BindingReport, BoundMode};
pub use bound_settings::BoundSettings;
pub use command::{CommandError, SpawnRequest, Target};
pub use decoder::DecodeBuffers;
pub use event::{ClientCall, FightResult, MatchEvent, MatchId};
pub use fight_status::FightStatus;
pub use inspect::{ActorDetails, ActorStatus};
pub use prefetch::{prefetch_for_datagrams, prefetch_for_ticks};
pub use record::{MatchRecord, PlayerRecord};
pub use reload::ReloadOutcome;
pub use seat::{Claim, Guest, Occupant, Seat, SeatRef};
pub use state::{Match, MatchOutput, Moving, Private};
