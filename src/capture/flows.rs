//! Tells the game's connections from each other and from other traffic.

use std::net::SocketAddr;
use std::time::Duration;

use super::frame::Frame;
use crate::base::Moment;
use crate::connection::Liveness;
use crate::server::Input;
use crate::ue3::link::nearest;
use crate::ue3::wire::{ChannelId, Datagram, PACKET_ID_BITS, WireError, WireFormat};

/// Past this many connections, the half that has been idle longest is forgotten.
const MAX_FLOWS: usize = 16_384;

/// One datagram of one connection.
#[derive(Clone, Copy, Debug)]
pub struct FlowDatagram<'a> {
    /// Counted from 1, in order of appearance.
    pub connection: u64,
    pub client: SocketAddr,
    pub to_server: bool,
    pub at: Moment,
    /// How long the server has stood still so far, by its recorded inputs.
    pub paused: Duration,
    /// How often the match has been rebound so far.
    pub rebinds: u32,
    pub bytes: &'a [u8],
    pub datagram: Result<Datagram<'a>, WireError>,
}

#[derive(Debug)]
struct Flow<T> {
    connection: u64,
    newest_packet: i64,
    received_at: Moment,
    liveness: Liveness,
    has_quit: bool,
    state: T,
}

/// The game's packets whose end the capturing program has left out.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error(
    "{count} of the game's packets were cut at {bytes} bytes by the capture's snap length. Capture again with whole packets: `pktmon start --capture --pkt-size 0`, or `-s 0` for tcpdump and tshark"
)]
pub struct CutPackets {
    count: u64,
    bytes: usize,
}

/// Keeps a `T` for each connection.
#[derive(Debug)]
pub struct Flows<T> {
    wire: WireFormat,
    /// Traffic on this port is the game's even if the capture began after HELLO.
    port: u16,
    /// What times are counted from; else the first of the game's datagrams.
    origin: Option<Duration>,
    /// By client and server.
    flows: foldhash::HashMap<(SocketAddr, SocketAddr), Flow<T>>,
    paused: Duration,
    rebinds: u32,
    pub connections: u64,
    pub cut: Option<CutPackets>,
}

impl<T: Default> Flows<T> {
    pub fn new(wire: WireFormat, port: u16, origin: Option<Duration>) -> Self {
        Self {
            wire,
            port,
            origin,
            flows: Default::default(),
            paused: Duration::ZERO,
            rebinds: 0,
            connections: 0,
            cut: None,
        }
    }

    /// Returns `None` for other traffic, and for a datagram that is not whole.
    pub fn sort<'a>(&mut self, frame: &Frame<'a>) -> Option<(FlowDatagram<'a>, &mut T)> {
        for recorded in &frame.inputs {
            if let Some(Input::SkipTo(until)) = recorded.input {
                self.paused = self.paused.saturating_add(until.since(recorded.at));
            }
        }
        self.rebinds += u32::from(frame.is_rebound);
        let datagram = Datagram::parse(frame.bytes, &self.wire);
        let greets = datagram.is_ok_and(|it| it.greeting().is_some());
        let (forward, backward) = ((frame.from, frame.to), (frame.to, frame.from));
        let to_server = match (frame.to.port() == self.port, frame.from.port() == self.port) {
            (true, false) => true,
            (false, true) => false,
            _ if self.flows.contains_key(&backward) => false,
            _ if greets || self.flows.contains_key(&forward) => true,
            _ => return None,
        };
        if let Some(bytes) = frame.cut_at {
            self.cut.get_or_insert(CutPackets { count: 0, bytes }).count += 1;
            return None;
        }
        let key = if to_server { forward } else { backward };
        let at = Moment::START + frame.at.saturating_sub(*self.origin.get_or_insert(frame.at));
        let id = datagram.ok().filter(|_| to_server).map(|it| it.packet_id);
        // The server's own rule for a client that starts afresh on the same port.
        let restarts = |flow: &Flow<T>| {
            flow.has_quit
                || (id.is_some_and(|id| i64::from(id) < flow.newest_packet)
                    && flow.liveness.has_stopped(at))
        };
        if greets && to_server && self.flows.get(&key).is_some_and(restarts) {
            self.flows.remove(&key);
        }
        self.make_room();
        let flow = self.flows.entry(key).or_insert_with(|| {
            self.connections += 1;
            Flow {
                connection: self.connections,
                newest_packet: 0,
                received_at: at,
                liveness: Liveness::new(at),
                has_quit: false,
                state: T::default(),
            }
        });
        if let (Some(id), Ok(datagram)) = (id, datagram)
            && !(greets && i64::from(id) < flow.newest_packet)
        {
            flow.newest_packet =
                flow.newest_packet.max(nearest(id, flow.newest_packet, PACKET_ID_BITS));
            flow.received_at = at;
            flow.liveness.note_datagram(&datagram, at);
            flow.has_quit |= datagram
                .bunches()
                .any(|it| it.header.close && it.header.channel == ChannelId::CONTROL);
        }
        let captured = FlowDatagram {
            connection: flow.connection,
            client: key.0,
            to_server,
            at,
            paused: self.paused,
            rebinds: self.rebinds,
            bytes: frame.bytes,
            datagram,
        };
        Some((captured, &mut flow.state))
    }

    fn make_room(&mut self) {
        if self.flows.len() > MAX_FLOWS {
            let mut ages: Vec<_> =
                self.flows.values().map(|flow| (flow.received_at, flow.connection)).collect();
            let (_, &mut median, _) = ages.select_nth_unstable(MAX_FLOWS / 2);
            self.flows.retain(|_, flow| (flow.received_at, flow.connection) >= median);
        }
    }
}
