//! The text handshake on channel 0: one enum of lines, one state machine.

mod checksums;
mod handshake;
mod line;
mod url;

pub use checksums::{ChecksumLedger, HEADLESS_FOLDER, ReportedFile, Seen, published_checksums};
pub use handshake::{Handshake, Step, Turn};
pub use line::{Line, read_lines, send_line, uses_line};
pub use url::{Url, option};
