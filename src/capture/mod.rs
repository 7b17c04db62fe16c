//! Record, read, dissect and replay.

mod compare;
mod contexts;
mod diagnose;
mod dissect;
mod evidence;
mod flows;
mod header;
mod payloads;
mod print;
mod read;
mod record;
mod redact;
mod replay;
mod summary;
mod transcript;
mod write;

pub use contexts::ContextTracker;
pub use diagnose::StallFinder;
pub use dissect::{Dissector, Filter};
pub use evidence::{ClientKind, Evidence, Finding, Verdict, unconfirmed_rules};
pub use flows::{FlowDatagram, Flows};
pub use header::{Header, RecordedCommand};
pub use payloads::DecodeContext;
pub use print::{Printer, Style};
pub use read::{Capture, CaptureError};
pub use record::{Entry, Recorded, Recorder, RecordingId};
pub use redact::Redactor;
pub use replay::Replay;
pub use summary::Summary;
pub use write::{Chunk, RecordingEncoder, RecordingInfo};
