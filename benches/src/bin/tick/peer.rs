//! The peer: renet, with a message of a move's size from each player to each other.

use std::time::Duration;

use anyhow::{Result, ensure};
use furyd_benches::full_match::PLAYERS;
use furyd_benches::{TICK, Wire};
use renet::{Bytes, ConnectionConfig, DefaultChannel::Unreliable, RenetClient, RenetServer};

use crate::timing::time;

const MESSAGE_BYTES: usize = 12;

pub struct Renet {
    server: RenetServer,
    clients: Vec<RenetClient>,
    /// All 63 moves in one message, instead of one message each.
    is_bundled: bool,
    up: Wire,
    down: Wire,
}

impl Renet {
    pub fn new(is_bundled: bool) -> Self {
        let mut server = RenetServer::new(ConnectionConfig::default());
        let clients = (0..PLAYERS).map(|player| server.new_local_client(player as u64)).collect();
        Self { server, clients, is_bundled, up: Wire::default(), down: Wire::default() }
    }

    pub fn round(&mut self) -> Result<Duration> {
        let Self { server, clients, is_bundled, up, down } = self;
        for (player, client) in clients.iter_mut().enumerate() {
            client.update(TICK);
            client.send_message(Unreliable, vec![player as u8; MESSAGE_BYTES]);
            client.get_packets_to_send().iter().for_each(|bytes| up.push(player, bytes));
        }
        let mut moves: Vec<Bytes> = Vec::with_capacity(PLAYERS);
        let cost = time(&mut || {
            server.update(TICK);
            up.drain(|player, bytes| _ = server.process_packet_from(bytes, player as u64));
            moves.extend(
                (0..PLAYERS as u64).filter_map(|id| server.receive_message(id, Unreliable)),
            );
            for (player, id) in (0..PLAYERS).zip(0..) {
                let others = moves.iter().enumerate().filter(|it| it.0 != player).map(|it| it.1);
                if *is_bundled {
                    let mut bundle = Vec::with_capacity(PLAYERS * MESSAGE_BYTES);
                    others.for_each(|step| bundle.extend_from_slice(step));
                    server.send_message(id, Unreliable, bundle);
                } else {
                    others.for_each(|step| server.send_message(id, Unreliable, step.clone()));
                }
                let packets = server.get_packets_to_send(id).unwrap_or_default();
                packets.iter().for_each(|bytes| down.push(player, bytes));
            }
        });
        down.drain(|player, bytes| clients[player].process_packet(bytes));
        for client in clients {
            let messages = std::iter::from_fn(|| client.receive_message(Unreliable));
            let received: usize = messages.map(|message| message.len()).sum();
            ensure!(received == (PLAYERS - 1) * MESSAGE_BYTES, "renet delivered {received} bytes");
        }
        Ok(cost)
    }
}
