//! What the server keeps for one address.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::event::Who;
use super::liveness::Liveness;
use super::{DisconnectReason, Progress};
use crate::base::{Moment, TokenBucket};
use crate::game::{BoundSettings, SeatRef};
use crate::replicate::View;
use crate::settings::config::Limits;
use crate::ue3::handshake::{Handshake, HandshakeState, ReportedFile};
use crate::ue3::link::{HEADER_BYTES, Link, LinkError};
use crate::ue3::wire::ChannelId;

/// How long a last FAILURE is resent for.
pub(super) const LINGER: Duration = Duration::from_secs(5);
/// After lag, this many seconds' worth of datagrams may arrive at once.
const BURST_SECONDS: f32 = 2.0;
/// A client has only three lines to say before it is admitted, and handshakes are cheap to forge.
const MAX_EARLY_IN_HANDSHAKE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ConnectionId(pub u64);

impl fmt::Display for ConnectionId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Debug)]
pub(super) enum Standing {
    Greeting,
    /// Welcomed without a seat, by a server that has no game files.
    Visiting,
    Seated(SeatRef),
    Playing {
        place: SeatRef,
        view: Box<View>,
    },
    Closing {
        until: Moment,
    },
}

impl Standing {
    pub fn place(&self) -> Option<SeatRef> {
        match self {
            Self::Seated(place) | Self::Playing { place, .. } => Some(*place),
            _ => None,
        }
    }
}

/// Bytes a second, headers counted, received and sent.
#[derive(Debug, Default)]
pub(super) struct Traffic {
    pub rates: [u32; 2],
    bytes: [usize; 2],
    since: Moment,
}

impl Traffic {
    pub fn note_received(&mut self, size: usize) {
        self.bytes[0] += size + HEADER_BYTES;
    }

    pub fn note_sent(&mut self, size: usize) {
        self.bytes[1] += size + HEADER_BYTES;
    }

    pub fn sample(&mut self, now: Moment) {
        let seconds = now.seconds_since(std::mem::replace(&mut self.since, now)).max(1.0);
        self.rates = std::mem::take(&mut self.bytes).map(|bytes| (bytes as f32 / seconds) as u32);
    }
}

#[derive(Debug)]
pub(super) struct Connection {
    pub id: ConnectionId,
    pub peer: SocketAddr,
    pub link: Link,
    pub liveness: Liveness,
    pub standing: Standing,
    pub datagrams: TokenBucket,
    pub traffic: Traffic,
    pub progress: Progress,
    pub handshake: Handshake,
    /// When the handshake's present step began.
    pub step_since: Moment,
    pub name: Option<String>,
    pub lines_heard: usize,
    pub has_spoken: bool,
    pub checksums: Vec<(ReportedFile, i32)>,
}

impl Connection {
    pub fn new(id: ConnectionId, peer: SocketAddr, rules: &BoundSettings, now: Moment) -> Self {
        let limits = &rules.config.limits;
        let rate = limits.datagrams_a_second as f32;
        let max_early = limits.early_bunches.min(MAX_EARLY_IN_HANDSHAKE);
        let mut link = Link::new(rules.profile.wire, max_early, now).unverified();
        link.limit_rate(limits.max_netspeed, rules.config.tick(), now);
        Self {
            id,
            peer,
            link,
            liveness: Liveness::new(now),
            standing: Standing::Greeting,
            datagrams: TokenBucket::new(rate, rate * BURST_SECONDS, now),
            traffic: Traffic { since: now, ..Traffic::default() },
            progress: Progress::new(now),
            handshake: Handshake::default(),
            step_since: now,
            name: None,
            lines_heard: 0,
            has_spoken: false,
            checksums: Vec::new(),
        }
    }

    pub fn who(&self) -> Who {
        Who { id: self.id, peer: self.peer, name: self.name.clone() }
    }

    pub fn overrun(&self, limits: &Limits, now: Moment) -> Option<DisconnectReason> {
        let is_late = |allowed| now >= self.step_since + allowed;
        let waiting = if let Standing::Playing { view, .. } = &self.standing {
            view.calls_waiting()
        } else {
            0
        };
        match (self.handshake.step(), &self.standing) {
            _ if self.link.unacked() + waiting > limits.unacked_bunches => {
                Some(DisconnectReason::Link(LinkError::TooManyUnacked))
            }
            (HandshakeState::Joined, _) if self.link.silence(now) >= limits.silence_seconds.0 => {
                Some(DisconnectReason::Silent)
            }
            (HandshakeState::Joined, Standing::Visiting) => {
                is_late(limits.load_seconds).then_some(DisconnectReason::NoGameFiles)
            }
            (HandshakeState::Joined, _) => None,
            (HandshakeState::Loading { .. }, _) => {
                is_late(limits.load_seconds).then_some(DisconnectReason::Late { line: "JOIN" })
            }
            _ => is_late(limits.login_seconds).then_some(DisconnectReason::Late { line: "LOGIN" }),
        }
    }

    pub fn is_finished(&self, now: Moment) -> bool {
        matches!(self.standing, Standing::Closing { until } if now >= until || self.link.is_settled(ChannelId::CONTROL))
    }
}
