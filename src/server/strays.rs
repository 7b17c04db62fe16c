//! Notices addresses that keep sending bunches though they have no connection.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use crate::base::Moment;
use crate::ue3::wire::Datagram;

/// Forged addresses cost no more memory than this.
const MAX_TRACKED: usize = 256;
/// Fewer datagrams, or a shorter time, may be the last of a connection that has just ended.
const MIN_DATAGRAMS: u32 = 3;
const MIN_SPAN: Duration = Duration::from_millis(1500);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(4);

#[derive(Debug)]
struct Stray {
    first_packet_id: u16,
    first_at: Moment,
    last_at: Moment,
    datagrams: u32,
    is_reported: bool,
}

#[derive(Debug, Default)]
pub(super) struct Strays(HashMap<SocketAddr, Stray, foldhash::fast::RandomState>);

impl Strays {
    /// Once for each address, when it is worth reporting, returns the id of its first packet.
    pub fn note(&mut self, peer: SocketAddr, datagram: &Datagram, now: Moment) -> Option<u16> {
        let has_room = self.0.len() < MAX_TRACKED || self.0.contains_key(&peer);
        if !has_room || datagram.bunches().last().is_none_or(|bunch| bunch.header.close) {
            return None;
        }
        let first = Stray {
            first_packet_id: datagram.packet_id,
            first_at: now,
            last_at: now,
            datagrams: 0,
            is_reported: false,
        };
        let stray = self.0.entry(peer).or_insert(first);
        (stray.datagrams, stray.last_at) = (stray.datagrams.saturating_add(1), now);
        let is_due = stray.datagrams >= MIN_DATAGRAMS && now.since(stray.first_at) >= MIN_SPAN;
        (is_due && !std::mem::replace(&mut stray.is_reported, true))
            .then_some(stray.first_packet_id)
    }

    pub fn sweep(&mut self, now: Moment) {
        self.0.retain(|_, stray| now.since(stray.last_at) < FORGOTTEN_AFTER);
    }
}
