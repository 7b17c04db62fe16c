//! Small things that every layer shares.

mod address;
mod batch;
mod endpoint;
mod geometry;
mod id_map;
mod merge;
mod names;
mod packed;
mod prefetch;
mod ron_hints;
mod ron_keys;
pub mod ron_text;
mod secret_hash;
pub mod text;
mod time;
mod token_bucket;

pub use address::{AddressRange, is_this_machine, network_of};
pub use batch::Batch;
pub use endpoint::{Endpoint, HostName};
pub use geometry::{Body, Bounds, Facing, whole_units};
pub use glam::{IVec3, Vec3};
pub use id_map::IdMap;
pub use merge::Merge;
pub(crate) use merge::{mergeable, replaced_whole};
pub use names::{
    CheckedName, MAX_NAME_LETTERS, NameKey, are_alike, is_colon, passes_for_server, shown_name,
};
pub use packed::Packed;
pub use prefetch::prefetch;
pub use secret_hash::SecretHash;
pub use time::{Moment, Seconds};
pub use token_bucket::TokenBucket;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
