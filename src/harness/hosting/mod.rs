//! The whole server as it is hosted, with its lobby and its store. Members and walk-ins walk or
//! fight on a bad network, while the host reloads, and the process is paused, killed and restarted.
//!
//! All along, the strict clients find no fault, no script fails, budgets hold, nobody who is there
//! is dropped unless they fail to load in time, and a change to a bag is stored before its player
//! is told. Every fight that is played out gives each member one result, also those who leave or
//! delete what they can. At the end every client agrees with the server, the store has every result
//! once, and nothing is left behind.

mod faults;
mod ledger;
mod people;
mod seeds;
mod settling;
mod state;

pub use seeds::{draw_sources, run_seed};
pub use state::{Hosting, Rates, Tally};
