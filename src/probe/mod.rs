//! Searches the unconfirmed settings for those under which a client walks.
//!
//! It watches the server from outside and acts only through commands, so a recording of a search
//! replays like any other.

mod choices;
mod event;
mod fits;
mod guesses;
mod narrowing;
mod search;
mod shifts;
mod state;
mod watch;

pub use event::ProbeEvent;
pub use fits::fits;
pub use guesses::listed_guesses;
pub use state::Probe;
