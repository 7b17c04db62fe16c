//! Small things that every layer shares.

mod geometry;
mod merge;
pub mod ron_text;
pub mod text;
mod time;
mod token_bucket;

pub use geometry::{Facing, whole_units};
pub use glam::{IVec3, Vec3};
pub use merge::Merge;
pub(crate) use merge::{mergeable, replaced_whole};
pub use time::{Moment, Seconds};
pub use token_bucket::TokenBucket;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
