//! Small things that every layer shares.

mod geometry;
mod rate;
pub mod ron_text;
pub mod text;
mod time;

pub use geometry::{Facing, Point};
pub use rate::Allowance;
pub use time::{Moment, Seconds};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
