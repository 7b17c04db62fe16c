//! What a sender gets who forges its address, and so never reads what it is sent.

use fastrand::Rng;

use crate::support::*;

const LOGIN: &str = "LOGIN URL=x?Practice";

fn acks(packet_id: u16, acked: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let mut bits = BitWriter::default();
    bits.bits(packet_id.into(), 14);
    for id in acked {
        furyd::harness::write_ack(id, &mut bits);
    }
    bits.bit(true);
    bits.to_bytes()
}

fn log_in(net: &mut Network, peer: SocketAddr) {
    net.collect(peer);
    net.inject(peer, &line_datagram(0, 1, HELLO));
    net.inject(peer, &line_datagram(1, 2, LOGIN));
}

fn received_ids(net: &mut Network, peer: SocketAddr) -> Vec<u16> {
    net.wait(0.1);
    let received = net.collect(peer);
    received.iter().map(|bytes| Datagram::parse(bytes, &fury()).unwrap().packet_id).collect()
}

#[track_caller]
fn assert_nothing_gained(net: &mut Network) {
    assert!(net.seats().is_empty());
    net.wait(31.0);
    let counters = net.server.counters();
    assert!(counters.bytes_out <= 3 * counters.bytes_in, "{counters:?}");
}

#[test]
fn acking_packet_0_gains_nothing() {
    let mut net = host("");
    let peer = net.fresh_address();
    log_in(&mut net, peer);
    net.inject(peer, &acks(2, [0]));
    assert_nothing_gained(&mut net);
}

#[test]
fn acking_every_id_gains_nothing() {
    for acks_per_datagram in [1, 2, 16, 270] {
        let mut net = host("");
        let peer = net.fresh_address();
        log_in(&mut net, peer);
        let all_ids: Vec<u16> = (0..1 << 14).collect();
        for (packet_id, guesses) in (2..).zip(all_ids.chunks(acks_per_datagram)) {
            net.inject(peer, &acks(packet_id, guesses.iter().copied()));
            net.wait(0.001);
        }
        assert_nothing_gained(&mut net);
    }
}

#[test]
fn guessing_from_many_addresses_gains_nothing() {
    let mut net = host("");
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let peer = net.fresh_address();
        log_in(&mut net, peer);
        for packet_id in 2..22 {
            net.inject(peer, &acks(packet_id, [rng.u16(..4000)]));
        }
    }
    assert_nothing_gained(&mut net);
}

#[test]
fn the_ids_of_one_address_are_no_use_at_another() {
    let mut net = host("");
    let own = net.fresh_address();
    let forged = net.fresh_address();
    log_in(&mut net, own);
    log_in(&mut net, forged);
    let ids = received_ids(&mut net, own);
    net.inject(forged, &acks(2, ids.clone()));
    assert!(net.seats().is_empty());
    net.inject(own, &acks(2, ids));
    assert_eq!(net.seats().len(), 1);
}

#[test]
fn a_client_is_seated_whichever_packet_it_misses_and_whatever_it_acked_before() {
    for missed in 0..2 {
        let mut net = host("");
        let peer = net.fresh_address();
        log_in(&mut net, peer);
        let mut ids = received_ids(&mut net, peer);
        ids.remove(missed);
        // These are of the connection that it had before a restart.
        for packet_id in 2..200 {
            net.inject(peer, &acks(packet_id, [9000 + packet_id]));
        }
        for packet_id in 200..203 {
            net.inject(peer, &acks(packet_id, ids));
            ids = received_ids(&mut net, peer);
        }
        assert_eq!(net.seats().len(), 1, "{missed}");
    }
}

#[test]
fn no_id_lies_so_far_ahead_that_a_client_would_take_it_for_an_old_one() {
    let mut net = host("");
    let peers: Vec<_> = (0..3000).map(|_| net.fresh_address()).collect();
    for &peer in &peers {
        log_in(&mut net, peer);
    }
    net.wait(0.1);
    for peer in peers {
        for bytes in net.collect(peer) {
            assert!(Datagram::parse(&bytes, &fury()).unwrap().packet_id < 8100);
        }
    }
}

#[test]
fn ids_count_from_0_for_this_machine_and_with_the_setting_off() {
    for (profile, address) in [
        ("", "127.0.0.1:5"),
        ("", "[::1]:5"),
        ("handshake: (skip_packet_ids: false)", "192.0.2.1:5"),
    ] {
        let mut net = host_with(&format!("profile: ({profile})"));
        let peer = address.parse().unwrap();
        log_in(&mut net, peer);
        assert_eq!(received_ids(&mut net, peer), [0, 1]);
        net.inject(peer, &acks(2, [0]));
        assert_eq!(net.seats().len(), 1);
    }
}
