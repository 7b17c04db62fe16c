//! What the socket and the system's calls hand each other.

use std::net::{IpAddr, SocketAddr};

/// One receive, and one call to send, stops at this many datagrams.
pub(super) const MAX_DATAGRAMS_PER_BATCH: usize = 64;

/// The two ends of a datagram that has come in.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    /// An IPv4 peer has its IPv4 address, on an IPv6 socket too.
    pub peer: SocketAddr,
    /// Which of this machine's addresses the peer has called. Only a wildcard socket asks.
    pub(super) called: Option<IpAddr>,
}

impl Route {
    pub(super) fn new(mut peer: SocketAddr, called: Option<IpAddr>) -> Self {
        peer.set_ip(peer.ip().to_canonical());
        Self { peer, called }
    }
}

/// A datagram to send.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transmit<'a> {
    /// Of the socket's own family.
    pub destination: SocketAddr,
    pub bytes: &'a [u8],
}

/// What a receive has left in the socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backlog {
    Empty,
    Unknown,
}
