//! Runs the rule scripts: one Luau state for each match, in a sandbox. `docs/scripting.md` is the
//! reference of what they can do.
//!
//! Scripts reach only a match's [`Scene`], and only while [`Rules::run`] has been lent it.

mod allowance;
mod api;
mod budget;
mod carry_over;
mod error;
mod event;
mod footprint;
mod handlers;
mod objects;
mod once;
mod reactions;
mod rule_set;
mod sandbox;
mod scene;
mod script;
mod state;
mod values;

pub use budget::{WATCHDOG_PERIOD, note_watchdog_period};
pub use error::ScriptError;
pub use event::Event;
pub use rule_set::RuleSet;
pub use scene::{GamePart, Scene, ScriptOutput};
pub use script::MAX_SCRIPT_BYTES;
pub use state::{HandlerReport, MAX_REPORTED_ERRORS, Rules};
