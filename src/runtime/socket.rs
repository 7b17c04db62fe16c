//! The game's UDP socket: batches in, batches out, the same on every system.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::{Result, anyhow};
use quinn_udp::{BATCH_SIZE, RecvMeta, Transmit, UdpSocketState};
use socket2::Type;
use tokio::io::Interest;
use tokio::net::UdpSocket;

use super::address::socket_for;
use super::batch::Batch;

/// One receive stops at about this many datagrams.
pub(super) const BATCH: usize = 64;
/// Room for the datagrams that arrive during a long tick. The system may grant less.
const BUFFER_BYTES: usize = 4 << 20;
/// Keeps a socket that does nothing but fail from taking a whole core.
const PAUSE_AFTER_ERRORS: Duration = Duration::from_millis(1);

pub fn bind(address: SocketAddr) -> Result<std::net::UdpSocket> {
    let open = || -> io::Result<_> {
        let socket = socket_for(address, Type::DGRAM)?;
        let _ =
            (socket.set_recv_buffer_size(BUFFER_BYTES), socket.set_send_buffer_size(BUFFER_BYTES));
        socket.set_nonblocking(true)?;
        socket.bind(&address.into())?;
        Ok(socket.into())
    };
    open().map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "UDP port {} is already in use, perhaps by another furyd. Stop that program, or choose another port with --bind",
            address.port()
        ),
        ErrorKind::AddrNotAvailable => anyhow!("{} is not an address of this machine; 0.0.0.0 stands for all of them", address.ip()),
        _ => anyhow!("cannot listen on {address}: {error}"),
    })
}

/// The two ends of a datagram that has come in.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    /// An IPv4 peer has its IPv4 address, on an IPv6 socket too.
    pub peer: SocketAddr,
    called: Option<IpAddr>,
}

#[derive(Debug)]
pub struct Socket {
    udp: UdpSocket,
    state: UdpSocketState,
    bound: IpAddr,
    /// One byte more than the largest datagram, so that a larger one is seen to be so.
    datagram_bytes: usize,
    buffers: Vec<u8>,
    /// Which of this machine's addresses each peer has called. A client ignores replies from others.
    called: foldhash::HashMap<SocketAddr, IpAddr>,
}

impl Socket {
    /// Needs a tokio runtime.
    pub fn new(socket: std::net::UdpSocket, max_datagram: usize) -> io::Result<Self> {
        let (state, datagram_bytes) = (UdpSocketState::new((&socket).into())?, max_datagram + 1);
        Ok(Self {
            bound: socket.local_addr()?.ip(),
            udp: UdpSocket::from_std(socket)?,
            buffers: vec![0; datagram_bytes * state.gro_segments() * BATCH_SIZE],
            called: Default::default(),
            datagram_bytes,
            state,
        })
    }

    pub async fn readable(&self) -> io::Result<()> {
        self.udp.readable().await
    }

    /// Until [`Socket::forget`], datagrams to that peer leave from the address that it called.
    pub fn answer_by(&mut self, route: Route) {
        let called = route.called.filter(|_| self.bound.is_unspecified());
        self.called.extend(called.map(|it| (route.peer, it)));
    }

    pub fn forget(&mut self, peer: SocketAddr) {
        self.called.remove(&peer);
    }

    /// Fills `batch` with datagrams that are waiting; it stays empty if there are none.
    pub fn receive(&mut self, batch: &mut Batch<Route>) {
        batch.clear();
        let (buffer_bytes, mut facts) =
            (self.buffers.len() / BATCH_SIZE, [RecvMeta::default(); BATCH_SIZE]);
        let mut buffers = self.buffers.chunks_exact_mut(buffer_bytes);
        let mut slices: [_; BATCH_SIZE] =
            std::array::from_fn(|_| IoSliceMut::new(buffers.next().unwrap_or_default()));
        let outcome = gather(batch, |batch| {
            let receive = || self.state.recv((&self.udp).into(), &mut slices, &mut facts);
            let count = self.udp.try_io(Interest::READABLE, receive)?;
            for (facts, bytes) in facts.iter().zip(&slices).take(count) {
                let mut route = Route { peer: facts.addr, called: facts.dst_ip };
                route.peer.set_ip(facts.addr.ip().to_canonical());
                // The system may have joined several datagrams of one peer.
                for start in (0..facts.len.max(1)).step_by(facts.stride.max(1)) {
                    let end = facts.len.min(start + facts.stride.min(self.datagram_bytes));
                    batch.push(route, &bytes[start..end]);
                }
            }
            Ok(())
        });
        if let Err(error) = outcome {
            tracing::debug!("the game's socket keeps failing: {error}");
            std::thread::sleep(PAUSE_AFTER_ERRORS);
        }
    }

    /// A datagram that cannot be sent is lost, as any may be.
    pub fn send(&self, batch: &mut Batch<SocketAddr>) {
        for (peer, contents) in batch.from(0) {
            let destination = match peer.ip() {
                IpAddr::V4(ip) if self.bound.is_ipv6() => (ip.to_ipv6_mapped(), peer.port()).into(),
                _ => peer,
            };
            let send = |src_ip| {
                let datagram =
                    Transmit { destination, ecn: None, contents, segment_size: None, src_ip };
                self.state.try_send((&self.udp).into(), &datagram)
            };
            let called = self.called.get(&peer).copied();
            // Nothing can leave from a broadcast address, or from one that the machine has lost.
            if send(called).is_err_and(|it| it.kind() != ErrorKind::WouldBlock) && called.is_some()
            {
                let _ = send(None);
            }
        }
        batch.clear();
    }
}

/// Steps over errors: a system reports on a receive what has become of an earlier send to some
/// peer, under codes that no list has in full. Returns an error if there was nothing else.
fn gather<Address: Copy>(
    batch: &mut Batch<Address>,
    mut receive: impl FnMut(&mut Batch<Address>) -> io::Result<()>,
) -> io::Result<()> {
    for tries in 1..=BATCH {
        match receive(batch) {
            Ok(()) if batch.len() >= BATCH => break,
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            Err(error) if tries == BATCH && batch.len() == 0 => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gathered(script: impl IntoIterator<Item = io::Result<u8>>) -> io::Result<Vec<u8>> {
        let (mut script, mut batch) = (script.into_iter(), Batch::default());
        gather(&mut batch, |batch| {
            let byte = script.next().unwrap_or(Err(ErrorKind::WouldBlock.into()))?;
            batch.push((), &[byte]);
            Ok(())
        })?;
        Ok(batch.from(0).map(|(_, bytes)| bytes[0]).collect())
    }

    #[test]
    fn no_receive_error_loses_the_rest_of_the_batch() {
        // Windows' codes for a closed port, a datagram too large and a time to live run out.
        for code in [10054, 10040, 10052, 1] {
            let error = Err(io::Error::from_raw_os_error(code));
            assert_eq!(gathered([Ok(1), error, Ok(2)]).unwrap(), [1, 2]);
        }
    }

    #[test]
    fn a_socket_that_only_fails_gives_the_loop_back() {
        assert!(gathered(std::iter::repeat_with(|| Err(ErrorKind::Other.into()))).is_err());
    }
}
