//! Small things that every layer shares.

mod geometry;
pub mod ron_text;
pub mod text;
mod time;
mod token_bucket;

pub use geometry::{Facing, whole_units};
pub use glam::{IVec3, Vec3};
pub use time::{Moment, Seconds};
pub use token_bucket::TokenBucket;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
