//! The SQLite database in `state/`: members, characters, parties, reservations and results.
//!
//! `database` declares [`Store`], and each file of the second group adds one job to it. A running
//! server reaches it only through a [`StoreHandle`].

mod database;
mod error;
mod secret;

mod backlog;
mod characters;
mod game;
mod members;
mod results;
mod sign_ins;

mod handle;

#[cfg(feature = "harness")]
pub use backlog::Backlog;
pub use characters::NamedCharacter;
#[cfg(feature = "harness")]
pub use database::StoreResult;
pub use database::{FILE_NAME, SUFFIXES, Store, companion_of};
pub use error::{Refusal, StoreError};
pub use game::StoredGame;
pub use handle::{StoreHandle, StoreThreads};
pub use members::{MAX_CHARACTERS, SignUp};
pub use results::ResultId;
pub use secret::random_secret;
pub use sign_ins::{SignIn, SignInId, SignInKind};
