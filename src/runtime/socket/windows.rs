//! Windows takes one datagram for each system call.

use std::io::{self, IoSlice};
use std::net::{IpAddr, UdpSocket};

use socket2::{MsgHdr, SockRef};
use windows_sys::Win32::Networking::WinSock::{
    CMSGHDR, IN_PKTINFO, IN6_PKTINFO, IP_PKTINFO, IPPROTO_IP, IPPROTO_IPV6, IPV6_PKTINFO,
};

use super::route::{Backlog, Route, Transmit};
use crate::base::Batch;
use crate::runtime::process::winsock::{ReceiveMessage, switch_on};

#[derive(Debug)]
pub(super) struct SystemSocket {
    udp: UdpSocket,
    receive_message: ReceiveMessage,
    buffer: Vec<u8>,
}

impl SystemSocket {
    pub fn new(udp: UdpSocket, bound: IpAddr, datagram_bytes: usize) -> io::Result<Self> {
        if bound.is_unspecified() {
            if bound.is_ipv6() {
                switch_on(&udp, IPPROTO_IPV6, IPV6_PKTINFO)?;
            }
            // An IPv6 socket needs this too, for its IPv4 peers. It fails where IPv4 is switched off.
            let outcome = switch_on(&udp, IPPROTO_IP, IP_PKTINFO);
            if bound.is_ipv4() {
                outcome?;
            }
        }
        let receive_message = ReceiveMessage::of(&udp)?;
        Ok(Self { udp, receive_message, buffer: vec![0; datagram_bytes] })
    }

    pub fn receive(&mut self, batch: &mut Batch<Route>) -> io::Result<Backlog> {
        let mut control = Control::EMPTY;
        let received = self.receive_message.call(&self.udp, &mut self.buffer, &mut control.0)?;
        if let Some(peer) = received.peer.as_socket() {
            let called = if received.control_bytes > 0 { control.address() } else { None };
            batch.push(Route::new(peer, called), &self.buffer[..received.bytes]);
        }
        Ok(Backlog::Unknown)
    }

    /// Returns how many it has sent from the front.
    pub fn send(&mut self, run: &[Transmit], source: Option<IpAddr>) -> io::Result<usize> {
        let Some(first) = run.first() else { return Ok(0) };
        let Some(source) = source else {
            return self.udp.send_to(first.bytes, first.destination).map(|_| 1);
        };
        let mut control = Control::EMPTY;
        let destination = first.destination.into();
        let buffers = [IoSlice::new(first.bytes)];
        let message = MsgHdr::new()
            .with_addr(&destination)
            .with_buffers(&buffers)
            .with_control(control.set_address(source));
        SockRef::from(&self.udp).sendmsg(&message, 0).map(|_| 1)
    }
}

/// Room for control messages. Each is a `CMSGHDR`, which has a length, a level and a type, and then
/// its data. The data of packet info is an address and then an interface, where 0 stands for any.
#[repr(align(8))]
struct Control([u8; 128]);

impl Control {
    const EMPTY: Self = Self([0; 128]);
    const LEVEL_AT: usize = size_of::<usize>();
    const TYPE_AT: usize = Self::LEVEL_AT + size_of::<i32>();
    const DATA_AT: usize = size_of::<CMSGHDR>();

    fn read<const BYTES: usize>(&self, at: usize) -> [u8; BYTES] {
        std::array::from_fn(|offset| self.0[at + offset])
    }

    fn write(&mut self, at: usize, bytes: &[u8]) {
        self.0[at..at + bytes.len()].copy_from_slice(bytes);
    }

    /// The address in the first message, if that is packet info.
    fn address(&self) -> Option<IpAddr> {
        let level = i32::from_ne_bytes(self.read(Self::LEVEL_AT));
        let kind = i32::from_ne_bytes(self.read(Self::TYPE_AT));
        let address = match (level, kind) {
            (IPPROTO_IP, IP_PKTINFO) => IpAddr::from(self.read::<4>(Self::DATA_AT)),
            (IPPROTO_IPV6, IPV6_PKTINFO) => IpAddr::from(self.read::<16>(Self::DATA_AT)),
            _ => return None,
        };
        Some(address.to_canonical())
    }

    /// Returns the packet info, padded to whole words.
    fn set_address(&mut self, address: IpAddr) -> &[u8] {
        let (level, kind, data_bytes) = match address {
            IpAddr::V4(ip) => {
                self.write(Self::DATA_AT, &ip.octets());
                (IPPROTO_IP, IP_PKTINFO, size_of::<IN_PKTINFO>())
            }
            IpAddr::V6(ip) => {
                self.write(Self::DATA_AT, &ip.octets());
                (IPPROTO_IPV6, IPV6_PKTINFO, size_of::<IN6_PKTINFO>())
            }
        };
        let length = Self::DATA_AT + data_bytes;
        self.write(0, &length.to_ne_bytes());
        self.write(Self::LEVEL_AT, &level.to_ne_bytes());
        self.write(Self::TYPE_AT, &kind.to_ne_bytes());
        &self.0[..length.next_multiple_of(size_of::<usize>())]
    }
}
