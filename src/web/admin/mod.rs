//! The HTTP API and the live page. They run on their own thread.

mod actions;
mod actors;
mod call_stream;
mod events;
mod game_handle;
mod guard;
mod invitations;
mod members;
mod metrics;
mod play;
mod players;
mod recordings;
mod reload;
mod reservations;
mod restrictions;
mod router;
mod terms;
mod views;

/// The bodies that the commands send and read.
pub mod api {
    pub use super::invitations::{Invitation, Invite};
    pub use super::members::SignInLink;
    pub use super::players::Player;
    pub use super::reload::{ReloadBody, ReloadReply};
    pub use super::reservations::{ReserveBody, Reserved, ReservedSeat};
    pub use super::restrictions::RestrictionBody;
    pub use super::terms::Terms;
    pub use super::views::Overview;
    pub use crate::web::extract::{EmptyBody, NameBody};
}

pub use call_stream::CallStream;
pub use game_handle::{AdminState, Loaded, Loader, Tokens};
pub use router::serve;
#[cfg(feature = "harness")]
pub use {game_handle::GameHandle, router::router};
