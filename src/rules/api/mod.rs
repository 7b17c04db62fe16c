//! What scripts see: `furyd`, `match` and `game`, with fighters, actors and the events' arguments.
//! `data/rules/furyd.d.luau` declares the same for editors.

mod actor;
mod arguments;
mod call;
mod character;
mod declarations;
mod fighter;
mod game;
mod globals;
mod map;
mod spawning;
mod the_match;

pub use arguments::arguments;
pub use globals::install;
