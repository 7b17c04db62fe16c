//! What is true of the engine. No rule of play. The modules are listed from the lowest up.

pub mod wire;

pub mod level;
pub mod link;

pub mod package;

pub mod schema;

pub mod bytecode;
pub mod handshake;

pub mod trace;

/// Parents deeper than this are taken for a cycle.
const MAX_LINEAGE: usize = 64;
