//! Runs a game's script offline, to show what it spawns, replicates and calls. It never runs in a match.
//!
//! The world is a dedicated server's, with one player start and no time. What the engine would do
//! natively is done here only as far as a login needs it. Any other native, and any opcode that
//! cannot be read, yields an *unknown*: a zero that remembers where it came from, so that each test
//! which it decides can be shown.

mod arrays;
mod assumptions;
mod budget;
mod casts;
mod event;
mod expressions;
mod heap;
mod journal;
mod library;
mod literal;
mod machine;
mod natives;
mod operators;
mod scenario;
mod shown;
mod statements;
mod states;
mod switches;
mod value;
mod world;

pub use event::{Actor, Event, EventKind, Trace};
pub use scenario::{Scenario, trace};
pub use shown::Shown;
