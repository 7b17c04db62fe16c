//! The server's control lines and openings, without which the rest of a recording cannot be read.
//! Each later part begins with them.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::Arc;

use super::record::Recorded;
use crate::ue3::wire::{ChannelId, Datagram, WireFormat};

#[derive(Clone)]
struct Kept {
    /// Its place among all, as datagrams of one tick have the same time.
    position: u64,
    datagram: Arc<Recorded>,
}

#[derive(Default)]
struct OfConnection {
    /// By sequence, so that a resend adds nothing.
    control: BTreeMap<u16, Kept>,
    /// Closed ones too, as bunches on them may still be resent.
    channels: BTreeMap<ChannelId, Kept>,
}

#[derive(Default)]
pub struct Openings {
    connections: HashMap<SocketAddr, OfConnection>,
    position: u64,
}

impl Openings {
    pub fn note(&mut self, recorded: &Recorded, wire: &WireFormat) {
        let (false, Ok(datagram)) = (recorded.to_server, Datagram::parse(&recorded.bytes, wire))
        else {
            return;
        };
        self.position += 1;
        let (connection, mut kept) = (self.connections.entry(recorded.peer).or_default(), None);
        let mut keep = || {
            let new = || Kept { position: self.position, datagram: Arc::new(recorded.clone()) };
            kept.get_or_insert_with(new).clone()
        };
        for header in datagram.bunches().map(|it| it.header) {
            match header.sequence {
                Some(sequence) if header.channel == ChannelId::CONTROL => {
                    connection.control.entry(sequence).or_insert_with(&mut keep);
                }
                _ if header.open => drop(connection.channels.insert(header.channel, keep())),
                _ => {}
            }
        }
    }

    pub fn forget(&mut self, peer: SocketAddr) {
        self.connections.remove(&peer);
    }

    /// In the order in which they were sent.
    pub fn datagrams(&self) -> impl Iterator<Item = &Recorded> {
        let all = self
            .connections
            .values()
            .flat_map(|it| it.control.values().chain(it.channels.values()));
        all.map(|it| (it.position, &*it.datagram)).collect::<BTreeMap<_, _>>().into_values()
    }
}
