//! A million garbage and mutated datagrams and 50,000 abandoned handshakes, over loopback, against
//! a server under a memory cap, while two clients play and two more join.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::process::Command;
use std::time::{Duration, Instant};

use fastrand::Rng;
use furyd::harness::Sources;
use furyd::harness::network::{Direction, Network, Observation};
use furyd_benches::{Players, Process, furyd};

const DATAGRAMS: u32 = 1_000_000;
const HANDSHAKES: u32 = 50_000;
const A_SECOND: u32 = 50_000;
const CAP_MIB: u64 = 64;

fn main() {
    let mut capped = Command::new("prlimit");
    capped.arg(format!("--data={}", CAP_MIB << 20)).arg(furyd());
    let server = Process::serve(capped, &[]);
    let (address, mut players) = (server.address, Players::join(server.address, 2));
    let flood = std::thread::spawn(move || flood(address));
    let latecomers = std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(10));
        Players::join(address, 2).pool.leave();
    });
    while !flood.is_finished() {
        players.frame();
    }
    flood.join().expect("the flood was sent");
    latecomers.join().expect("two clients joined in the middle of the flood");
    let received = server.metric("furyd_datagrams_in_total");
    println!(
        "the server received {received} datagrams; its peak was {} KiB under a cap of {CAP_MIB} MiB",
        server.peak_kib()
    );
    println!(
        "{:.2}% of the players' moves were acked within two ticks, {} were corrected; {} of {} ticks were late",
        players.acked_in_time(),
        players.corrections(),
        server.metric("furyd_late_ticks_total"),
        server.metric("furyd_ticks_total"),
    );
    assert!(
        received >= f64::from(DATAGRAMS + HANDSHAKES) * 0.99
            && players.acked_in_time() >= 99.0
            && players.corrections() == 0
    );
}

/// An honest client's datagrams, from HELLO to walking.
fn honest_datagrams() -> Vec<Vec<u8>> {
    let (sender, datagrams) = std::sync::mpsc::channel();
    let mut network = Network::new(Sources::default(), 1).expect("the practice game");
    network.set_tap(move |_, observation| {
        if let Observation::Datagram { direction: Direction::ToServer, bytes, .. } = observation {
            let _ = sender.send(bytes.to_vec());
        }
    });
    network.join("");
    network.run(Duration::from_secs(1));
    datagrams.try_iter().collect()
}

fn flood(server: SocketAddr) {
    let (honest, mut rng, began) = (honest_datagrams(), Rng::with_seed(1), Instant::now());
    let socket_at = |host: u32| {
        UdpSocket::bind((Ipv4Addr::from_bits(127 << 24 | 1 << 16 | host), 0)).expect("loopback")
    };
    let mut socket = socket_at(0);
    for number in 0..DATAGRAMS {
        let step = number as usize % 500;
        if step == 0 {
            socket = socket_at(number / 500);
            std::thread::sleep(
                (Duration::from_secs(1) * number / A_SECOND).saturating_sub(began.elapsed()),
            );
        }
        // The honest handshake is mixed in, so that mutations also reach open connections.
        if step.is_multiple_of(100) {
            let _ = socket.send_to(&honest[step / 100], server);
        }
        let mut bytes = honest[rng.usize(..honest.len())].clone();
        if rng.bool() {
            bytes = (0..rng.usize(..600)).map(|_| rng.u8(..)).collect();
        } else {
            let (position, bit) = (rng.usize(..bytes.len()), rng.u8(..8));
            bytes[position] ^= 1 << bit;
        }
        let _ = socket.send_to(&bytes, server);
        if number.is_multiple_of(DATAGRAMS / HANDSHAKES) {
            let _ = socket_at(4096 + number / (DATAGRAMS / HANDSHAKES)).send_to(&honest[0], server);
        }
    }
}
