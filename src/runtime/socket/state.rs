//! Binds the socket, steps over its errors, and answers each peer from the address that it called.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, UdpSocket};

use anyhow::{Result, anyhow};
use smallvec::SmallVec;
use socket2::Type;

use super::SystemSocket;
use super::route::{Backlog, MAX_DATAGRAMS_PER_BATCH, Route, Transmit};
use crate::base::Batch;
use crate::runtime::address::socket_for;

/// Room for the datagrams that arrive during a long tick. The system may grant less.
const BUFFER_BYTES: usize = 4 << 20;

pub fn bind(address: SocketAddr) -> Result<UdpSocket> {
    let open = || -> io::Result<_> {
        let socket = socket_for(address, Type::DGRAM)?;
        let _ = socket.set_recv_buffer_size(BUFFER_BYTES);
        let _ = socket.set_send_buffer_size(BUFFER_BYTES);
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

#[derive(Debug)]
pub struct Socket {
    system: SystemSocket,
    is_ipv6: bool,
    /// Which of this machine's addresses each peer has called. A client ignores replies from others.
    called: foldhash::HashMap<SocketAddr, IpAddr>,
}

impl Socket {
    pub fn new(socket: UdpSocket, max_datagram: usize) -> io::Result<Self> {
        let bound = socket.local_addr()?.ip();
        // With one byte to spare, a datagram that is too large is seen to be so.
        let system = SystemSocket::new(socket, bound, max_datagram + 1)?;
        Ok(Self { system, is_ipv6: bound.is_ipv6(), called: Default::default() })
    }

    /// Until [`Socket::forget`], datagrams to that peer leave from the address that it called.
    pub fn answer_by(&mut self, route: Route) {
        if let Some(called) = route.called {
            self.called.insert(route.peer, called);
        }
    }

    pub fn forget(&mut self, peer: SocketAddr) {
        self.called.remove(&peer);
    }

    /// Fills `batch` with datagrams that are waiting. It stays empty if there are none.
    pub fn receive(&mut self, batch: &mut Batch<Route>) -> Backlog {
        batch.clear();
        gather(batch, |batch| self.system.receive(batch)).unwrap_or_else(|error| {
            tracing::debug!("the game's socket keeps failing: {error}");
            Backlog::Empty
        })
    }

    /// Empties `batch`. A datagram that cannot be sent is lost, as any may be.
    pub fn send(&mut self, batch: &mut Batch<SocketAddr>) {
        let mut run = SmallVec::<[Transmit; MAX_DATAGRAMS_PER_BATCH]>::new();
        let mut run_source = None;
        for (peer, bytes) in batch.iter() {
            let source = self.called.get(&peer).copied();
            if source != run_source || run.len() == MAX_DATAGRAMS_PER_BATCH {
                send_all(&run, run_source, |run, source| self.system.send(run, source));
                run.clear();
            }
            run_source = source;
            run.push(Transmit { destination: self.in_own_family(peer), bytes });
        }
        send_all(&run, run_source, |run, source| self.system.send(run, source));
        drop(run);
        batch.clear();
    }

    fn in_own_family(&self, peer: SocketAddr) -> SocketAddr {
        match peer.ip() {
            IpAddr::V4(ip) if self.is_ipv6 => (ip.to_ipv6_mapped(), peer.port()).into(),
            _ => peer,
        }
    }
}

/// Steps over errors: a system reports on a receive what has become of an earlier send to some
/// peer, under codes that no list has in full. Returns an error if there was nothing else.
fn gather<Address: Copy>(
    batch: &mut Batch<Address>,
    mut receive: impl FnMut(&mut Batch<Address>) -> io::Result<Backlog>,
) -> io::Result<Backlog> {
    for tries in 1..=MAX_DATAGRAMS_PER_BATCH {
        match receive(batch) {
            Ok(Backlog::Empty) => return Ok(Backlog::Empty),
            Ok(Backlog::Unknown) if batch.len() >= MAX_DATAGRAMS_PER_BATCH => break,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(Backlog::Empty),
            Err(error) if tries == MAX_DATAGRAMS_PER_BATCH && batch.is_empty() => {
                return Err(error);
            }
            Ok(Backlog::Unknown) | Err(_) => {}
        }
    }
    Ok(Backlog::Unknown)
}

/// `send` returns how many it has sent from the front, or the error of the very first.
fn send_all(
    mut run: &[Transmit],
    source: Option<IpAddr>,
    mut send: impl FnMut(&[Transmit], Option<IpAddr>) -> io::Result<usize>,
) {
    while !run.is_empty() {
        let sent = send(run, source).unwrap_or_else(|error| {
            // Nothing can leave from a broadcast address, or from one that the machine has lost.
            if source.is_some() && error.kind() != ErrorKind::WouldBlock {
                let _ = send(&run[..1], None);
            }
            1
        });
        run = &run[sent.max(1)..];
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    fn gathered(script: impl IntoIterator<Item = io::Result<u8>>) -> io::Result<Vec<u8>> {
        let mut script = script.into_iter();
        let mut batch = Batch::default();
        gather(&mut batch, |batch| {
            let byte = script.next().unwrap_or(Err(ErrorKind::WouldBlock.into()))?;
            batch.push((), &[byte]);
            Ok(Backlog::Unknown)
        })?;
        Ok(batch.iter().map(|(_, bytes)| bytes[0]).collect())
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

    fn loopback() -> SocketAddr {
        ([127, 0, 0, 1], 0).into()
    }

    #[test]
    fn a_datagram_that_cannot_be_sent_costs_no_other() {
        let mut socket = Socket::new(bind(loopback()).unwrap(), 512).unwrap();
        let client = UdpSocket::bind(loopback()).unwrap();
        client.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
        let mut batch = Batch::default();
        for number in 0..100 {
            batch.push(client.local_addr().unwrap(), &[number]);
            if number % 7 == 0 {
                // No system sends to port 0.
                batch.push(loopback(), &[255]);
            }
        }
        socket.send(&mut batch);
        for number in 0..100 {
            let mut buffer = [0; 8];
            let size = client.recv(&mut buffer).unwrap();
            assert_eq!(buffer[..size], [number]);
        }
    }

    #[test]
    fn a_reply_leaves_from_any_address_if_the_called_one_is_gone() {
        let gone = Some(IpAddr::from([127, 0, 0, 9]));
        let run = [&[1], &[2]].map(|bytes| Transmit { destination: loopback(), bytes });
        let mut sent = Vec::new();
        send_all(&run, gone, |run, source| {
            if source == gone {
                return Err(ErrorKind::AddrNotAvailable.into());
            }
            sent.extend(run.iter().map(|transmit| transmit.bytes[0]));
            Ok(run.len())
        });
        assert_eq!(sent, [1, 2]);
    }

    #[test]
    fn more_than_a_batch_arrives_whole_and_in_order() {
        let bound = bind(loopback()).unwrap();
        let client = UdpSocket::bind(loopback()).unwrap();
        client.connect(bound.local_addr().unwrap()).unwrap();
        let mut socket = Socket::new(bound, 512).unwrap();
        let sent: Vec<_> = (0..100).map(|size| vec![size as u8; size]).collect();
        for bytes in &sent {
            client.send(bytes).unwrap();
        }
        let mut batch = Batch::default();
        let mut received = Vec::new();
        let deadline = Instant::now() + Duration::from_secs(5);
        while received.len() < sent.len() && Instant::now() < deadline {
            socket.receive(&mut batch);
            for (route, bytes) in batch.iter() {
                assert_eq!(route.peer, client.local_addr().unwrap());
                received.push(bytes.to_vec());
            }
        }
        assert_eq!(received, sent);
    }
}
