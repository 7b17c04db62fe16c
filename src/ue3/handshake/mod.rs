//! The text handshake on channel 0: one enum of lines, one state machine.

mod line;
mod state;
mod url;

pub use line::{Line, read_lines, send_line, uses_line};
pub use state::{Handshake, HandshakeState, LineAction};
pub use url::Url;
