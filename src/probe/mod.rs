//! Searches the unconfirmed settings for those under which a client walks, and then gets through a fight.
//!
//! It watches the server from outside and acts only through commands, so a recording of a search
//! replays like any other.

mod bout;
mod choices;
mod event;
mod fight_search;
mod fits;
mod guesses;
mod narrowing;
mod remedies;
mod search;
mod shifts;
mod state;
mod watch;

pub use bout::FightStep;
pub use event::ProbeEvent;
pub use fits::fits;
pub use guesses::listed_guesses;
pub use state::Probe;
