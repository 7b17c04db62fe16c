//! Who is online, their parties, the ready check and the queue. Like the server it has no I/O and
//! no clock. It watches the server from outside, and acts by `AdminCommand`.
//!
//! `state` declares [`Lobby`], and each file of the second group adds one job to it.

mod catalog;
mod member;
mod party;
mod rating;
mod state;
mod teams;

mod queue;
mod requests;
mod step;
mod view;

pub use catalog::Catalog;
pub use member::{MemberId, Profile};
pub use party::{Choice, MAX_PARTY, PartyId, PartyRecord};
pub use rating::{Entrant, Rating, rate};
pub use requests::{LobbyError, PartyRequest};
pub use state::Lobby;
pub use view::{Addresses, MemberView};

#[cfg(feature = "harness")]
pub use party::Opponents;
