//! Finds the names by which a game fights, and writes a first adapter with them: from a trace of
//! the game's own login where there is one, and otherwise by their shapes.

mod adapter;
mod guesses;
mod login;
mod luau;
mod need;
mod shapes;

pub use adapter::adapter;
pub use need::{Candidate, Need};
pub use shapes::candidates;
