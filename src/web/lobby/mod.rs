//! The players' page and its API. They have a listener and a thread of their own, and no admin power.

pub(super) mod accounts;
mod browser;
mod catalog;
mod characters;
mod driver;
mod guard;
mod members;
mod parties;
mod rate_limit;
mod results;
mod router;
mod sign_ins;
mod site;

pub use router::serve;
pub use site::Site;
#[cfg(feature = "harness")]
pub use {driver::step, router::router};
