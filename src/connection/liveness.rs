//! Whether a connection's own client is still there.
//!
//! A client that restarts on the same port sends keep-alives and acks between its HELLOs. They
//! reach the old connection, and must not pass for signs of its life.

use std::time::Duration;

use crate::base::Moment;
use crate::ue3::link::nearest;
use crate::ue3::wire::{Datagram, PACKET_ID_BITS};

/// A client that has been quiet for this long may be taken for dead when another claims its place.
const PRESUMED_DEAD: Duration = Duration::from_secs(1);
/// A client gives up on HELLO before its packet ids get this far.
const GREETING_IDS: u16 = 4096;
/// Low ids that lie at most this far ahead are the old client's, which has just wrapped.
const MAX_GAP: i64 = 256;

#[derive(Debug)]
pub struct Liveness {
    newest_id: Option<u16>,
    received_at: Moment,
}

impl Liveness {
    pub fn new(now: Moment) -> Self {
        Self { newest_id: None, received_at: now }
    }

    #[inline]
    pub fn note_datagram(&mut self, datagram: &Datagram, now: Moment) {
        let id = datagram.packet_id;

        if id >= GREETING_IDS
            || self.is_followed_by(id)
            || datagram.bunches().any(|bunch| !bunch.header.open)
        {
            (self.newest_id, self.received_at) = (Some(id), now);
        }
    }

    pub fn silence(&self, now: Moment) -> Duration {
        now.since(self.received_at)
    }

    pub fn has_stopped(&self, now: Moment) -> bool {
        self.silence(now) >= PRESUMED_DEAD
    }

    /// Whether a packet with this id could be among this client's next.
    pub fn is_followed_by(&self, id: u16) -> bool {
        let gap = |newest: u16| nearest(id, newest.into(), PACKET_ID_BITS) - i64::from(newest);
        self.newest_id.is_none_or(|newest| (1..=MAX_GAP).contains(&gap(newest)))
    }
}
