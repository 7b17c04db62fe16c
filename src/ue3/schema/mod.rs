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
mod literal;
mod map_import;
mod package_map;
mod payload;
mod show;

pub use catalog::{Catalog, Numbering};
pub use class::{Class, Direction, Field, Function, Handle, Recipients};
pub use convert::member_position;
pub use description::{
    ClassEntry, Description, FieldEntry, MapEntry, Marker, PackageEntry, PlacedActor, TableEntry,
    Type, Variable,
};
pub use error::SchemaError;
pub use handles::{HandleChanges, HandleEdit};
pub use import::InstallLayout;

pub use literal::Literal;
pub use package_map::{MapCache, PackageMap};
pub use payload::{FieldError, Opening, read_body, read_handle, write_call, write_property};
pub use show::Shown;
