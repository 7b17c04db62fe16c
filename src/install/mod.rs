//! Finds a game's files on disk and reads them into a description.

mod contents;
mod file;
mod find;
mod problem;
mod read;
pub mod search;
mod tables;

pub use contents::Contents;
pub use file::read_file;
pub use find::{Install, find_program, is_description};
pub use problem::{Problem, group_problems};
pub use read::{InstallReader, open_package};
#[cfg(feature = "harness")]
pub use tables::read_tables;
