//! The SQLite database in `state/`: members, characters, parties, reservations and results.
//!
//! `database` declares [`Store`], and each file of the second group adds one job to it. A running
//! server reaches it only through a [`StoreHandle`].

mod database;
mod error;
mod migrations;
mod ratings;
mod secret;

mod accounts;
mod backlog;
mod characters;
mod game;
mod invitations;
mod leaderboard;
mod members;
mod results;
mod revocations;
mod sign_ins;

mod handle;

pub use accounts::{FORMER_MEMBER, MemberSummary, NameChanges, Suspension};
#[cfg(feature = "harness")]
pub use backlog::Backlog;
pub use characters::NamedCharacter;
pub use database::{FILE_NAME, SUFFIXES, Store, StoreResult, companion_of};
pub use error::{MAX_CHARACTERS, Refusal, StoreError};
pub use game::StoredGame;
pub use handle::{StoreHandle, StoreThreads};
pub use invitations::InvitationId;
pub use members::SignUp;
pub use results::{ResultFilter, ResultId};
pub use revocations::RestoredCopy;
pub use secret::random_secret;
pub use sign_ins::{NewSignIn, SignIn, SignInId, SignInKind};
