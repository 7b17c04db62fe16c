//! Linux receives and sends a whole batch for one system call.

use std::io::{self, IoSlice, IoSliceMut};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::os::fd::AsRawFd;

use libc::{in_addr, in_pktinfo, in6_addr, in6_pktinfo};
use nix::cmsg_space;
use nix::sys::socket::{
    ControlMessage, ControlMessageOwned, MsgFlags, MultiHeaders, RecvMsg, SockaddrStorage,
    recvmmsg, sendmmsg, setsockopt, sockopt,
};
use smallvec::SmallVec;

use super::route::{Backlog, MAX_DATAGRAMS_PER_BATCH, Route, Transmit};
use crate::base::Batch;

type Headers = MultiHeaders<SockaddrStorage>;

#[derive(Debug)]
pub(super) struct SystemSocket {
    udp: UdpSocket,
    buffers: Vec<u8>,
    incoming: Headers,
    /// Headers with room for a source address must be given one, so there is a set of each kind.
    outgoing: Headers,
    outgoing_with_source: Headers,
}

impl SystemSocket {
    pub fn new(udp: UdpSocket, bound: IpAddr, datagram_bytes: usize) -> io::Result<Self> {
        if bound.is_unspecified() {
            match bound {
                IpAddr::V4(_) => setsockopt(&udp, sockopt::Ipv4PacketInfo, &true)?,
                IpAddr::V6(_) => setsockopt(&udp, sockopt::Ipv6RecvPacketInfo, &true)?,
            }
        }
        let with_packet_info = || {
            let room =
                if bound.is_ipv4() { cmsg_space!(in_pktinfo) } else { cmsg_space!(in6_pktinfo) };
            Headers::preallocate(MAX_DATAGRAMS_PER_BATCH, Some(room))
        };
        Ok(Self {
            udp,
            buffers: vec![0; datagram_bytes * MAX_DATAGRAMS_PER_BATCH],
            incoming: with_packet_info(),
            outgoing: Headers::preallocate(MAX_DATAGRAMS_PER_BATCH, None),
            outgoing_with_source: with_packet_info(),
        })
    }

    pub fn receive(&mut self, batch: &mut Batch<Route>) -> io::Result<Backlog> {
        let datagram_bytes = self.buffers.len() / MAX_DATAGRAMS_PER_BATCH;
        let mut buffers = self.buffers.chunks_exact_mut(datagram_bytes);
        let mut slices: [_; MAX_DATAGRAMS_PER_BATCH] =
            std::array::from_fn(|_| [IoSliceMut::new(buffers.next().unwrap_or_default())]);
        let descriptor = self.udp.as_raw_fd();
        let mut count = 0;
        for message in
            recvmmsg(descriptor, &mut self.incoming, &mut slices, MsgFlags::empty(), None)?
        {
            count += 1;
            if let Some(peer) = message.address.as_ref().and_then(to_std) {
                let route = Route::new(peer, called_address(&message));
                batch.push(route, message.iovs().next().unwrap_or_default());
            }
        }
        Ok(if count < MAX_DATAGRAMS_PER_BATCH { Backlog::Empty } else { Backlog::Unknown })
    }

    /// Returns how many it has sent from the front.
    pub fn send(&mut self, run: &[Transmit], source: Option<IpAddr>) -> io::Result<usize> {
        let mut slices = [[IoSlice::new(&[])]; MAX_DATAGRAMS_PER_BATCH];
        for (slice, transmit) in slices.iter_mut().zip(run) {
            *slice = [IoSlice::new(transmit.bytes)];
        }
        let destinations: SmallVec<[_; MAX_DATAGRAMS_PER_BATCH]> =
            run.iter().map(|transmit| Some(SockaddrStorage::from(transmit.destination))).collect();
        let headers =
            if source.is_some() { &mut self.outgoing_with_source } else { &mut self.outgoing };
        let ipv4_info;
        let ipv6_info;
        let control = match source {
            None => None,
            Some(IpAddr::V4(ip)) => {
                ipv4_info = in_pktinfo {
                    ipi_ifindex: 0,
                    ipi_spec_dst: in_addr { s_addr: ip.to_bits().to_be() },
                    ipi_addr: in_addr { s_addr: 0 },
                };
                Some(ControlMessage::Ipv4PacketInfo(&ipv4_info))
            }
            Some(IpAddr::V6(ip)) => {
                ipv6_info =
                    in6_pktinfo { ipi6_ifindex: 0, ipi6_addr: in6_addr { s6_addr: ip.octets() } };
                Some(ControlMessage::Ipv6PacketInfo(&ipv6_info))
            }
        };
        let descriptor = self.udp.as_raw_fd();
        let flags = MsgFlags::empty();
        let sent =
            sendmmsg(descriptor, headers, &slices, &destinations, control.as_slice(), flags)?;
        Ok(sent.count())
    }
}

fn to_std(address: &SockaddrStorage) -> Option<SocketAddr> {
    let ipv4 = address.as_sockaddr_in().map(|&address| address.into());
    ipv4.or_else(|| address.as_sockaddr_in6().map(|&address| address.into()))
}

/// It is of the socket's own family, as a source address has to be.
fn called_address(message: &RecvMsg<SockaddrStorage>) -> Option<IpAddr> {
    match message.cmsgs().ok()?.next()? {
        ControlMessageOwned::Ipv4PacketInfo(info) => {
            Some(Ipv4Addr::from_bits(u32::from_be(info.ipi_spec_dst.s_addr)).into())
        }
        ControlMessageOwned::Ipv6PacketInfo(info) => Some(info.ipi6_addr.s6_addr.into()),
        _ => None,
    }
}
