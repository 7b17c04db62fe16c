//! Record, read, dissect and replay.

mod compare;
mod conversation;
mod diagnose;
mod dissect;
mod flows;
mod header;
mod print;
mod read;
mod record;
mod replay;
mod summary;
mod transcript;
mod write;

pub use conversation::Codebook;
pub use diagnose::Diagnosis;
pub use dissect::{Dissector, Filter};
pub use flows::{Flows, Passage};
pub use header::{Header, Note};
pub use print::{Printer, Style};
pub use read::{Capture, CaptureError};
pub use record::{Entry, Recorded, Recorder, Tape};
pub use replay::Replay;
pub use summary::Summary;
pub use write::{Footage, Studio, Tapes};
