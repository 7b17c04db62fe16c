//! The game description: packages, classes, handles, defaults and maps.
//!
//! A [`Description`] is plain data, built from an install's packages or read from RON. A
//! [`Catalog`] links it into the handle tables that the network layers use.

mod catalog;
mod class;
mod description;
mod import;
mod literal;
mod package_map;
mod show;

pub use catalog::{Catalog, Numbering, SchemaError};
pub use class::{Class, Direction, Field, Function, Handle};
pub use description::{ClassEntry, Description, FieldEntry, MapEntry, Marker, PackageEntry};
#[cfg(feature = "harness")]
pub use description::{Type, Variable};
pub use import::InstallLayout;
pub use literal::Literal;
pub use package_map::{MapCache, PackageMap};
pub use show::Shown;
