//! The whole server as it is hosted, with its lobby and its store. Members and walk-ins walk or
//! fight on a bad network, while the host reloads, and the process is paused, killed and restarted.
//!
//! All along, the strict clients find no fault, no script fails, budgets hold, and nobody who is
//! there is dropped. At the end every client agrees with the server, the store has every result once
//! and every change to a bag that a player was told of, and nothing is left behind.

mod faults;
mod ledger;
mod people;
mod seeds;
mod settling;
mod state;

pub use seeds::{draw_sources, run_seed};
pub use state::{Hosting, Rates, Tally};
