//! A headless client in the test's own process, so that the test can see what reaches it.

use std::net::{SocketAddr, UdpSocket};
use std::time::Instant;

use furyd::harness::{
    Client, ClientAssets, ClientEvent, Failure, Moment, Options, Profile, State, practice_game,
};

use crate::support::eventually;

pub struct Player {
    pub client: Client,
    socket: UdpSocket,
    began: Instant,
}

impl Player {
    pub fn connect(server: SocketAddr, options: &str) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.connect(server).unwrap();
        socket.set_nonblocking(true).unwrap();
        let profile = Profile::embedded();
        let assets = ClientAssets::new(profile.clone(), profile.catalog(practice_game()));
        let options = Options { url_options: format!("{options}?Practice"), ..Options::default() };
        Self { client: Client::new(assets, options, Moment::START), socket, began: Instant::now() }
    }

    pub fn join(server: SocketAddr, options: &str) -> Self {
        let mut player = Self::connect(server, options);
        player.until("the player to walk", |client| client.is_walking().then_some(()));
        player
    }

    /// The client only runs during this call.
    pub fn until<T>(&mut self, what: &str, mut found: impl FnMut(&mut Client) -> Option<T>) -> T {
        eventually(what, || {
            let (now, mut buffer) = (Moment::START + self.began.elapsed(), [0; 2048]);
            while let Ok(length) = self.socket.recv(&mut buffer) {
                self.client.handle_datagram(now, &buffer[..length]);
            }
            self.client.frame(now, |bytes| drop(self.socket.send(bytes)));
            found(&mut self.client)
        })
    }

    pub fn until_event<T>(&mut self, mut pick: impl FnMut(ClientEvent) -> Option<T>) -> T {
        self.until("an event", |client| client.events().find_map(&mut pick))
    }

    /// The next chat line.
    pub fn hear(&mut self) -> String {
        self.until_event(
            |event| if let ClientEvent::Chat { text, .. } = event { Some(text) } else { None },
        )
    }

    /// The words of the server's FAILURE line.
    pub fn refusal(&mut self) -> String {
        self.until("a refusal", |client| match client.state() {
            State::Failed(Failure::Refused(reason)) => Some(reason.clone()),
            _ => None,
        })
    }
}
