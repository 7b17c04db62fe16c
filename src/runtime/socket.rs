//! The game's UDP socket: batches in, batches out, the same on every system.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;

use anyhow::{Result, anyhow};
use socket2::{Domain, SockRef, Type};
use tokio::net::UdpSocket;

use super::batch::{BATCH, Batch};

/// Room for the datagrams that arrive during a long tick. The system may grant less.
const BUFFER_BYTES: usize = 4 << 20;
/// Windows reports on a receive that an earlier send met a closed port, or that a datagram was
/// larger than the buffer. Neither concerns the datagrams that are still waiting.
const WSAECONNRESET: i32 = 10054;
const WSAEMSGSIZE: i32 = 10040;

pub fn bind(address: SocketAddr) -> Result<std::net::UdpSocket> {
    let open = || -> io::Result<_> {
        let socket = socket2::Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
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

#[derive(Debug)]
pub struct Socket {
    udp: UdpSocket,
    /// One byte more than the largest datagram, so that a larger one is seen to be so.
    buffer: Vec<u8>,
    #[cfg(target_os = "linux")]
    batched: Option<super::batched::Batched>,
}

impl Socket {
    /// Needs a tokio runtime. `FURYD_PORTABLE_IO` in the environment switches batching off.
    pub fn new(socket: std::net::UdpSocket, max_datagram: usize) -> io::Result<Self> {
        Ok(Self {
            udp: UdpSocket::from_std(socket)?,
            buffer: vec![0; max_datagram + 1],
            #[cfg(target_os = "linux")]
            batched: std::env::var_os("FURYD_PORTABLE_IO")
                .is_none()
                .then(|| super::batched::Batched::new(max_datagram + 1)),
        })
    }

    pub async fn readable(&self) -> io::Result<()> {
        self.udp.readable().await
    }

    /// Fills `batch` with datagrams that are waiting; it stays empty if there are none.
    pub fn receive(&mut self, batch: &mut Batch) -> io::Result<()> {
        batch.clear();
        #[cfg(target_os = "linux")]
        if let Some(batched) = &mut self.batched {
            let receive = |batch: &mut Batch| {
                self.udp.try_io(tokio::io::Interest::READABLE, || batched.receive(&self.udp, batch))
            };
            return gather(batch, receive);
        }
        gather(batch, |batch| {
            let (size, peer) = self.udp.try_recv_from(&mut self.buffer)?;
            batch.push(peer, &self.buffer[..size]);
            Ok(())
        })
    }

    /// A datagram that cannot be sent is lost, as any may be.
    pub fn send(&mut self, batch: &mut Batch) {
        if batch.is_empty() {
            return;
        }
        #[cfg(target_os = "linux")]
        if let Some(batched) = &mut self.batched {
            batched.send(&self.udp, batch);
            batch.clear();
        }
        for (peer, bytes) in batch.from(0) {
            let _ = SockRef::from(&self.udp).send_to(bytes, &peer.into());
        }
        batch.clear();
    }
}

/// Whether a receive error leaves the socket as good as before.
pub(super) fn is_transient(error: &io::Error) -> bool {
    use ErrorKind::*;
    matches!(error.raw_os_error(), Some(WSAECONNRESET | WSAEMSGSIZE))
        || matches!(
            error.kind(),
            ConnectionReset
                | ConnectionRefused
                | Interrupted
                | HostUnreachable
                | NetworkUnreachable
                | NetworkDown
                | OutOfMemory
        )
}

fn gather(
    batch: &mut Batch,
    mut receive: impl FnMut(&mut Batch) -> io::Result<()>,
) -> io::Result<()> {
    for _ in 0..BATCH {
        match receive(batch) {
            Ok(()) if batch.len() >= BATCH => break,
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            Err(error) if !is_transient(&error) => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gathered(script: Vec<io::Result<u8>>) -> io::Result<Vec<u8>> {
        let (mut script, mut batch) = (script.into_iter(), Batch::default());
        gather(&mut batch, |batch| {
            let byte = script.next().unwrap_or(Err(ErrorKind::WouldBlock.into()))?;
            batch.push(([127, 0, 0, 1], 1).into(), &[byte]);
            Ok(())
        })?;
        Ok(batch.from(0).map(|(_, bytes)| bytes[0]).collect())
    }

    #[test]
    fn windows_receive_errors_do_not_lose_the_rest_of_the_batch() {
        let error = |code| Err(io::Error::from_raw_os_error(code));
        assert_eq!(
            gathered(vec![Ok(1), error(10054), Ok(2), error(10040), Ok(3)]).unwrap(),
            [1, 2, 3]
        );
    }

    #[test]
    fn a_broken_socket_is_reported() {
        assert!(gathered(vec![Ok(1), Err(ErrorKind::PermissionDenied.into())]).is_err());
    }
}
