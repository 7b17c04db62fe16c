//! The bodies of the fuzz targets. Each panics if a promise is broken, and otherwise says how far
//! its input got, so that a test can hold an input to more than not crashing.

mod captures;
mod clients;
mod files;
mod loopback;
mod requests;
mod scripts;
mod session;

pub use captures::{CaptureJob, captures};
pub use clients::{ActorPayloads, Datagrams, control_lines};
pub use files::{bytecode, geometry, packages, parse_package, settings, tables, traces};
pub use requests::Requests;
pub use scripts::Scripts;
pub use session::Session;
