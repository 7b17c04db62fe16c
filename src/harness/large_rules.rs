//! Rules of the size of a real game's, for the lobby's tests and its benchmark.

pub const MAPS: usize = 38;

/// For `once/`. It defines 400 abilities that members may choose, and a budget for them.
pub const ABILITIES: &str = include_str!("large_rules.luau");
