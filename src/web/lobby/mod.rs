//! The players' page and its API. They have a listener and a thread of their own, and no admin power.

mod browser;
mod characters;
mod driver;
mod guard;
mod members;
mod parties;
mod rate_limit;
mod results;
mod router;
mod site;

pub use router::serve;
pub use site::Site;
#[cfg(feature = "harness")]
pub use {driver::step, router::router};
