//! UnrealScript bytecode, versions 407 to 512: read, put back into shape, and printed.
//!
//! A script is a run of statements, each one prefix expression: an opcode, then its operands. It
//! has no sizes to skip by, so an unknown opcode fails its script, and only that. Operators and
//! many engine functions are called by a number, whose meaning is in the game's own packages.
//!
//! No Fury script has been read. What Fury adds for its double and id types is unknown.

mod conditions;
mod declarations;
mod expression;
mod gates;
mod guards;
mod listing;
mod print;
mod program;
mod read;
mod structure;
mod symbols;
mod uses;

pub use conditions::{Audience, Condition, conditions};
pub use declarations::{Declarations, Function, State};
pub use expression::{Callee, CastTarget, Constant, Expression, Kind, Offset, Statement};
pub use gates::{Gates, MAX_CALLS_PER_ROUTE, Setters, gates};
pub use listing::{Listing, signature};
pub use program::{Program, Script, ScriptKind, without_package};
pub use read::{Dialect, ScriptError, read_script};
pub use symbols::{AND, NOT, OR, Symbols};
pub use uses::{Use, UseKind, assigned_names, called_names, uses};
