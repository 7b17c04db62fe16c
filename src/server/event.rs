//! What the server tells whoever runs it.

use std::collections::BTreeMap;
use std::fmt;
use std::net::SocketAddr;

use serde::Serialize;

use super::{AdminCommand, ConnectionId, Diagnosis};
use crate::base::Moment;
use crate::base::text::Escaped;
use crate::game::{MatchEvent, MatchId, Refusal};
use crate::ue3::link::LinkError;

#[derive(Clone, Debug, PartialEq)]
pub struct Who {
    pub id: ConnectionId,
    pub peer: SocketAddr,
    pub name: Option<String>,
}

impl fmt::Display for Who {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(out, "{} ({})", Escaped(name), self.peer),
            None => self.peer.fmt(out),
        }
    }
}

/// Why a connection ended, worded for the log and for the client's FAILURE line alike.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DisconnectReason {
    #[error("the client quit")]
    Quit,
    #[error("the client fell silent")]
    Silent,
    #[error("the client started afresh")]
    Restarted,
    #[error("newer handshakes crowded it out")]
    CrowdedOut,
    #[error("no {line} came in time")]
    Late { line: &'static str },
    #[error("VERSION: the server is {ours}, the client takes {oldest} to {version}")]
    Version { ours: u32, oldest: u32, version: u32 },
    #[error(transparent)]
    Refused(Refusal),
    #[error("WRONGSID: too many wrong keys from this address; wait a minute")]
    Throttled,
    #[error("this server hosts real game files, not the practice game; give the client --game")]
    NotPractice,
    #[error("this server has no game files")]
    NoGameFiles,
    #[error("CHECKSUM: {file} {problem}")]
    Checksum { file: String, problem: &'static str },
    #[error("the seat was taken over by a new connection")]
    TakenOver,
    #[error("KICKED by the host")]
    Kicked,
    #[error("BANNED by the host")]
    Banned,
    #[error("the server is shutting down")]
    Shutdown,
    #[error("LIMIT: too many {0}")]
    Limit(&'static str),
    #[error("LIMIT: {0}")]
    Link(LinkError),
}

impl DisconnectReason {
    /// Whether anyone is left to send a FAILURE to.
    pub(super) fn is_told(&self) -> bool {
        !matches!(self, Self::Quit | Self::Silent | Self::Restarted | Self::CrowdedOut)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Connected {
        peer: SocketAddr,
    },
    Seated {
        peer: SocketAddr,
        in_match: MatchId,
    },
    Joined {
        who: Who,
        in_match: MatchId,
    },
    /// It reached JOIN on a server without game files.
    NeedsGame {
        who: Who,
    },
    Ended {
        who: Who,
        ending: DisconnectReason,
        had_seat: bool,
    },
    /// Nothing more is sent to the address.
    Forgotten {
        peer: SocketAddr,
    },
    Stalled {
        who: Who,
        verdict: Diagnosis,
    },
    ChecksumDiffers {
        who: Who,
        file: String,
        known: i32,
        reported: i32,
    },
    /// The client's CRC lines and our USES lines name different packages.
    PackagesDiffer {
        who: Who,
        only_ours: Vec<String>,
        only_theirs: Vec<String>,
    },
    ChecksumsChanged,
    BansChanged,
    Match {
        id: MatchId,
        news: MatchEvent,
    },
    /// An order was carried out, in one match or in the whole server.
    Commanded {
        at: Moment,
        order: AdminCommand,
        in_match: Option<MatchId>,
    },
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Counters {
    pub ticks: u64,
    pub datagrams_in: u64,
    pub datagrams_out: u64,
    pub bytes_in: u64,
    pub bytes_out: u64,
    /// They did not frame, or came from an unknown address without a HELLO.
    pub datagrams_dropped: u64,
    pub payloads_unreadable: u64,
    /// Bunches that tried what no client may, and moves with wild numbers.
    pub payloads_refused: u64,
    pub lines_out_of_turn: u64,
    pub moves: u64,
    pub joins: u64,
    pub refusals: u64,
    /// Calls that were decoded and skipped, by function.
    pub calls_unhandled: BTreeMap<String, u64>,
}
