//! One client's connection: its link, its handshake, its limits, and why it is stuck or has ended.
//!
//! It knows no match. The server owns a connection until it has a seat, and then the match does.

mod calls;
mod checksums;
mod context;
mod control;
mod diagnosis;
mod disconnect;
mod event;
mod liveness;
mod progress;
mod restrictions;
mod state;
mod symptom;
mod traffic;

pub use calls::{RpcError, read_client_call};
pub use checksums::{ChecksumLedger, HEADLESS_FOLDER, ReportedFile, Seen, published_checksums};
pub use context::{Context, Counters, PersistentState, ReportedCalls, Time};
pub use diagnosis::Diagnosis;
pub use disconnect::{DisconnectReason, Refusal};
pub use event::{ConnectionEvent, ConnectionId, Who};
pub use liveness::Liveness;
pub use progress::{Progress, Stage};
pub use restrictions::{LapsedRestriction, Restriction, RestrictionKind, Restrictions};
pub use state::{Connection, ControlMessage};
pub use symptom::Symptom;

/// The options of LOGIN's URL that are furyd's own. The profile names those of the engine.
pub mod login_option {
    pub const PRACTICE: &str = "Practice";
    pub const MAP: &str = "Map";
    pub const MODE: &str = "Mode";
    pub const GROUP: &str = "Group";
}
