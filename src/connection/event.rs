//! What a connection tells whoever runs the server.

use std::fmt;
use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::{Diagnosis, DisconnectReason};
use crate::base::text::Escaped;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ConnectionId(pub u64);

impl fmt::Display for ConnectionId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A connection, as the log names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Who {
    pub id: ConnectionId,
    pub peer: SocketAddr,
    /// `None` until it has a seat.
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

#[derive(Clone, Debug, PartialEq)]
pub enum ConnectionEvent {
    Opened {
        peer: SocketAddr,
    },
    /// It reached JOIN on a server without game files.
    NeedsGame {
        who: Who,
    },
    Diagnosed {
        who: Who,
        diagnosis: Diagnosis,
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
    Closed {
        who: Who,
        reason: DisconnectReason,
    },
    /// Nothing more is sent to the address.
    Removed {
        peer: SocketAddr,
    },
}
