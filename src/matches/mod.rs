//! One match: who has a seat in it, their connections, and the play that they take part in.
//!
//! [`Match`] holds an `Inbox`, a `Roster`, its `Players` and a `Play`, and ticks them in order.

mod arena;
mod bound_settings;
mod chat;
mod chat_queue;
mod decoder;
mod dispatch;
mod event;
mod fight_status;
mod inbox;
mod participants;
mod phases;
mod play;
mod player;
mod players;
mod prefetch;
mod receive;
mod record;
mod reload;
mod roster;
mod seat;
mod seat_name;
mod seat_view;
mod spawn_rules;
mod spawns;
mod state;

pub use arena::{Arena, ArenaId, usual_seats};
pub use bound_settings::BoundSettings;
pub use decoder::DecodeBuffers;
pub use event::{ClientCall, FightResult, MatchEvent, MatchId};
pub use fight_status::FightStatus;
pub use inbox::Arrival;
pub use play::Aim;
pub use prefetch::prefetch_for_ticks;
pub use record::{MatchRecord, PlayerRecord};
pub use reload::ReloadOutcome;
pub use seat::{Claim, Guest, Moving, Private, SeatRef};
pub use seat_view::SeatView;
pub use spawns::SpotId;
pub use state::{Match, MatchOutput};
