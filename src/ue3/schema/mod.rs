//! The game description: packages, classes, handles, defaults and maps.
//!
//! A [`Description`] is plain data, built from an install's packages or read from RON. A
//! [`Catalog`] links it into the handle tables by which actor payloads are read and written.

mod catalog;
mod class;
mod convert;
mod description;
mod error;
mod excerpt;
mod handles;
mod import;
mod landmarks;
mod literal;
mod map_entry;
mod map_geometry;
mod map_import;
mod package_entry;
mod package_map;
mod payload;
mod show;
mod table_index;

pub use catalog::{Catalog, Numbering};
pub use class::{Class, Direction, Field, Function, Handle, Recipients};
pub use convert::member_position;
pub use description::{ClassEntry, Description, FieldEntry, TableEntry, Type, Variable};
pub use error::SchemaError;
pub use handles::{HandleChanges, HandleEdit};
pub use import::InstallLayout;
pub use landmarks::Landmark;
pub use literal::Literal;
pub use map_entry::{JumpPad, MapEntry, Marker, PathEdge, PlacedActor, Teleporter};
#[cfg(feature = "harness")]
pub use map_geometry::Block;
pub use map_geometry::{Blocks, Census, HullRange, MapGeometry, Placement, Shapes, Source, Tally};
pub use map_import::{MAX_TRANSPORTS, properties_of};
pub use package_entry::PackageEntry;
pub use package_map::{MapCache, PackageMap};
pub use payload::{FieldError, Opening, read_body, read_handle, write_call, write_property};
pub use show::Shown;
