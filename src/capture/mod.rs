//! Record, read, dissect and replay.

mod header;
mod record;
mod write;

pub use header::{Header, Note};
pub use record::{Entry, Recorded, Recorder, Tape};
pub use write::{Footage, Studio, Tapes};
