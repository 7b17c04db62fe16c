//! Reads Unreal Engine 3 packages (`.u`, `.fmap`), versions 407 to 512. Knows nothing of networking.
//!
//! A package is a summary, three tables (names, imports, exports) and one slice of bytes for each
//! export. Objects are read on demand, each through a cursor that is limited to its slice.
//!
//! Fury's version, 407, is partly inferred: it is the stock layout with version gates applied and
//! a GUID of five words. So every field object must be consumed to its last byte, which is the
//! best detector of a wrong guess, and every error names its file, object and offset.

mod class;
mod collision;
mod compression;
mod cursor;
mod defaults;
mod error;
mod fields;
mod file;
mod findings;
mod layout;
mod object;
mod outline;
mod paths;
mod placed;
mod search;
mod summary;
mod summary_search;
mod tables;

pub use class::{ClassInfo, NetField, Variable};
pub use collision::{Hull, MAX_TRIANGLES, Round, StaticMesh};
pub use cursor::Cursor;
pub use defaults::Types;
pub use error::{Fault, Located, MAX_PACKAGE_BYTES, PackageError};
pub use fields::VariableKind;
pub use file::Package;
pub use findings::{HEAD_BYTES, LayoutHints};
pub use layout::Layout;
pub use object::{TagValue, Tags};
pub use outline::{ClassOutline, FunctionOutline, StateOutline, StructOutline, VariableOutline};
pub use paths::{PathEnd, PathPoint, WalkingEdge};
pub use placed::Placed;
pub use summary::Summary;
pub use tables::ExportId;
