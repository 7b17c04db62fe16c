//! Headless clients on real sockets, all on one thread.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::clock::Clock;
use crate::base::Moment;
use crate::client::{Client, ClientAssets, Options};
use crate::ue3::wire::ChannelId;

const FRAME: Duration = Duration::from_micros(1_000_000 / 60);
/// Clients take their frames in this many shifts, as separate machines would not send in step.
const SHIFTS: u32 = 8;
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);
const BUFFER_BYTES: usize = 8193;

#[derive(Debug)]
pub struct ClientPool {
    pub clients: Vec<Client>,
    /// A client without one has vanished.
    sockets: Vec<Option<UdpSocket>>,
    assets: Arc<ClientAssets>,
    server: SocketAddr,
    clock: Clock,
    next_shift: Moment,
}

impl ClientPool {
    pub fn new(assets: Arc<ClientAssets>, server: SocketAddr) -> Self {
        Self {
            clients: Vec::new(),
            sockets: Vec::new(),
            assets,
            server,
            clock: Clock::start(),
            next_shift: Moment::START,
        }
    }

    pub fn now(&self) -> Moment {
        self.clock.now()
    }

    /// Returns the new client's position.
    pub fn connect(&mut self, options: Options) -> Result<usize> {
        let local: SocketAddr = match self.server {
            server if server.ip().is_loopback() && server.is_ipv4() => {
                (Ipv4Addr::LOCALHOST, 0).into()
            }
            server if server.ip().is_loopback() => (Ipv6Addr::LOCALHOST, 0).into(),
            SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
            SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
        };
        let socket = UdpSocket::bind(local)
            .context("cannot open a socket; each client needs one of its own")?;
        socket.connect(self.server).with_context(|| format!("cannot reach {}", self.server))?;
        socket.set_nonblocking(true)?;
        self.sockets.push(Some(socket));
        self.clients.push(Client::new(self.assets.clone(), options, self.now()));
        Ok(self.clients.len() - 1)
    }

    /// The client stops without a word, as in a crash.
    pub fn vanish(&mut self, position: usize) {
        self.sockets[position] = None;
    }

    /// Gives every client one frame, which takes a sixtieth of a second.
    pub fn frame(&mut self) {
        let mut buffer = [0; BUFFER_BYTES];
        let shifts = SHIFTS.min(self.clients.len() as u32).max(1);
        for shift in 0..shifts {
            std::thread::sleep(self.next_shift.since(self.clock.now()));
            let now = self.clock.now();
            self.next_shift =
                if now.since(self.next_shift) > FRAME { now } else { self.next_shift }
                    + FRAME / shifts;
            let all = self.clients.iter_mut().zip(&self.sockets);
            for (client, socket) in all.skip(shift as usize).step_by(shifts as usize) {
                let Some(socket) = socket else { continue };
                // After an error, the rest waits for the next frame.
                while let Ok(size) = socket.recv(&mut buffer) {
                    client.handle_datagram(now, &buffer[..size]);
                }
                client.frame(now, |bytes| drop(socket.send(bytes)));
            }
        }
    }

    /// Quits, and waits briefly for the server to take note.
    pub fn leave(&mut self) {
        self.clients.iter_mut().for_each(Client::leave);
        let deadline = self.now() + CLOSE_TIMEOUT;
        let is_unheard = |(client, socket): (&Client, &Option<_>)| {
            socket.is_some() && !client.link.is_settled(ChannelId::CONTROL)
        };
        while self.now() < deadline && self.clients.iter().zip(&self.sockets).any(is_unheard) {
            self.frame();
        }
    }
}
