//! What scripts see: `furyd`, `match` and `game`, with fighters, actors and the events' arguments.
//! `data/rules/furyd.d.luau` declares the same for editors.

mod access;
mod actor;
mod arguments;
mod call;
mod character;
mod combat;
mod declarations;
pub mod definitions;
mod fighter;
mod fighter_fields;
mod game;
mod globals;
pub mod hooks;
mod map;
mod modules;
mod objectives;
mod own_events;
mod records;
mod spawning;
mod tables;
mod the_match;

pub use arguments::arguments;
pub use globals::install;
pub(super) use globals::install_common;
