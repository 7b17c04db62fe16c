//! Handshakes, the matchmaker, and routing a datagram to its match.
//!
//! `state` declares [`Server`], and each file of the second group adds one job to it.

mod command;
mod event;
mod history;
mod input;
mod matchmaker;
mod placement;
mod routes;
mod schedule;
mod seat_lookup;
mod state;
mod strays;
mod vacancies;

mod admission;
mod announcements;
mod commands;
mod drain;
mod receive;
mod reload;
mod reservations;
mod restrictions;
mod rotation;
mod status;
mod tick;

pub use command::{AdminCommand, Reloaded, Reply};
pub use event::Event;
pub use input::Input;
pub use matchmaker::RecordedMatch;
pub use placement::{Placement, SeatPlan};
pub use reservations::{Occupancy, PrivateSeat};
pub use state::Server;
pub use status::{ConnectionStatus, MatchStatus, SeatStatus, Status};
