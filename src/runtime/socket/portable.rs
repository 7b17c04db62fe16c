//! A system other than Linux and Windows chooses the address that a reply leaves from.

use std::io;
use std::net::{IpAddr, UdpSocket};

use super::route::{Backlog, Route, Transmit};
use crate::base::Batch;

#[derive(Debug)]
pub(super) struct SystemSocket {
    udp: UdpSocket,
    buffer: Vec<u8>,
}

impl SystemSocket {
    pub fn new(udp: UdpSocket, _bound: IpAddr, datagram_bytes: usize) -> io::Result<Self> {
        Ok(Self { udp, buffer: vec![0; datagram_bytes] })
    }

    pub fn receive(&mut self, batch: &mut Batch<Route>) -> io::Result<Backlog> {
        let (size, peer) = self.udp.recv_from(&mut self.buffer)?;
        batch.push(Route::new(peer, None), &self.buffer[..size]);
        Ok(Backlog::Unknown)
    }

    /// Returns how many it has sent from the front.
    pub fn send(&mut self, run: &[Transmit], _source: Option<IpAddr>) -> io::Result<usize> {
        let Some(first) = run.first() else { return Ok(0) };
        self.udp.send_to(first.bytes, first.destination)?;
        Ok(1)
    }
}
