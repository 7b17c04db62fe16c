//! The text handshake on channel 0: one enum of lines, one state machine.

mod checksums;
mod line;
mod state;
mod url;

pub use checksums::{ChecksumLedger, HEADLESS_FOLDER, ReportedFile, Seen, published_checksums};
pub use line::{Line, read_lines, send_line, uses_line};
pub use state::{Handshake, HandshakeState, LineAction};
pub use url::{Url, option};
