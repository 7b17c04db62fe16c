//! `recvmmsg` and `sendmmsg`: many datagrams for one system call.

use std::io::{self, IoSlice, IoSliceMut};
use std::net::SocketAddr;
use std::os::fd::AsRawFd;

use nix::sys::socket::{MsgFlags, MultiHeaders, SockaddrStorage, recvmmsg, sendmmsg};

use super::batch::{BATCH, Batch};

#[derive(Debug)]
pub struct Batched {
    buffers: Vec<u8>,
    incoming: MultiHeaders<SockaddrStorage>,
    outgoing: MultiHeaders<SockaddrStorage>,
    addresses: Vec<Option<SockaddrStorage>>,
}

impl Batched {
    pub fn new(buffer_bytes: usize) -> Self {
        let headers = || MultiHeaders::preallocate(BATCH, None);
        Self {
            buffers: vec![0; buffer_bytes * BATCH],
            incoming: headers(),
            outgoing: headers(),
            addresses: Vec::new(),
        }
    }

    pub fn receive(&mut self, socket: &impl AsRawFd, batch: &mut Batch) -> io::Result<()> {
        let buffer_bytes = self.buffers.len() / BATCH;
        let mut buffers = self.buffers.chunks_exact_mut(buffer_bytes);
        let mut slices: [_; BATCH] =
            std::array::from_fn(|_| [IoSliceMut::new(buffers.next().unwrap_or_default())]);
        for message in recvmmsg(
            socket.as_raw_fd(),
            &mut self.incoming,
            &mut slices,
            MsgFlags::MSG_DONTWAIT,
            None,
        )? {
            if let Some(peer) = message.address.as_ref().and_then(to_std) {
                batch.push(peer, message.iovs().next().unwrap_or_default());
            }
        }
        Ok(())
    }

    pub fn send(&mut self, socket: &impl AsRawFd, batch: &Batch) {
        let mut done = 0;
        while done < batch.len() {
            let mut slices = [[IoSlice::new(&[])]; BATCH];
            self.addresses.clear();
            for (slice, (peer, bytes)) in slices.iter_mut().zip(batch.from(done)) {
                *slice = [IoSlice::new(bytes)];
                self.addresses.push(Some(peer.into()));
            }
            let slices = &slices[..self.addresses.len()];
            let sent = sendmmsg(
                socket.as_raw_fd(),
                &mut self.outgoing,
                slices,
                &self.addresses,
                [],
                MsgFlags::MSG_DONTWAIT,
            );
            // The call stops at the first datagram that fails, so that one is stepped over.
            done += sent.map_or(0, Iterator::count).max(1);
        }
    }
}

fn to_std(address: &SockaddrStorage) -> Option<SocketAddr> {
    address
        .as_sockaddr_in()
        .map(|&v4| v4.into())
        .or_else(|| address.as_sockaddr_in6().map(|&v6| v6.into()))
}
