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
    felt_at: Moment,
}

impl Liveness {
    pub fn new(now: Moment) -> Self {
        Self { newest_id: None, felt_at: now }
    }

    #[inline]
    pub fn feel(&mut self, datagram: &Datagram, now: Moment) {
        let id = datagram.packet_id;
        let follows = |newest: u16| {
            let gap = nearest(id, newest.into(), PACKET_ID_BITS) - i64::from(newest);
            (1..=MAX_GAP).contains(&gap)
        };
        if id >= GREETING_IDS
            || self.newest_id.is_none_or(follows)
            || datagram.bunches().any(|bunch| !bunch.header.open)
        {
            (self.newest_id, self.felt_at) = (Some(id), now);
        }
    }

    pub fn has_stopped(&self, now: Moment) -> bool {
        now.since(self.felt_at) >= PRESUMED_DEAD
    }
}
