//! The fuzz targets' seeds, and the inputs that once broke one.
//!
//! With `FUZZ_CORPUS=fuzz/corpus`, the seeds are also written there for `cargo fuzz run`.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../packages/games.rs"]
mod games;
#[allow(dead_code)]
#[path = "../packages/program.rs"]
mod program;
#[allow(dead_code)]
#[path = "../packages/scripted.rs"]
mod scripted;
mod seeds;
mod text_seeds;
#[allow(dead_code, unused_imports)]
#[path = "../packages/writer/mod.rs"]
mod writer;
