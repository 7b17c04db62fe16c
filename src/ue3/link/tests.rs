//! Two links, back to back.

use fastrand::Rng;

use std::time::Duration;

use super::*;
use crate::base::Moment;
use crate::ue3::wire::test_format;
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId, Datagram, Record};

fn secs(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

fn numbered(number: u32) -> BitWriter {
    let mut payload = BitWriter::default();
    payload.bits(number, 32);
    payload
}

fn flush(link: &mut Link, seconds: f64) -> Vec<Vec<u8>> {
    let (now, mut sent) = (Moment::START + secs(seconds), Vec::new());
    PacketWriter::flush(link, now, &mut PacketBuffer::default(), &mut |bytes| {
        sent.push(bytes.to_vec())
    });
    sent
}

fn sequences(datagrams: &[Vec<u8>]) -> Vec<u16> {
    let bunches =
        datagrams.iter().flat_map(|it| Datagram::parse(it, &test_format()).unwrap().bunches());
    bunches.filter_map(|bunch| bunch.header.sequence).collect()
}

fn pair() -> [Link; 2] {
    [(); 2].map(|()| Link::new(test_format(), 512, Moment::START))
}

fn deliver(link: &mut Link, datagrams: &[Vec<u8>]) {
    for bytes in datagrams {
        link.receive(Moment::START, &Datagram::parse(bytes, &test_format()).unwrap(), |_, _| {})
            .unwrap();
    }
}

#[test]
fn reliable_bunches_arrive_once_and_in_order_across_both_wraps() {
    const EACH: u32 = 10_000;
    let (mut links, mut rng) = (pair(), Rng::with_seed(1));
    let (mut due, mut flights) = ([[0; 2]; 2], vec![Vec::new(); 50_000]);
    for step in 0..flights.len() - 20 {
        let seconds = step as f64 * 0.01;
        for (side, link) in links.iter_mut().enumerate() {
            if step % 2 == 0 && step < 4 * EACH as usize {
                let channel = ChannelId(step as u16 / 2 % 2);
                link.send(BunchHeader::on(channel), &numbered(step as u32 / 4));
            }
            for bytes in flush(link, seconds) {
                let copies = if rng.f32() < 0.4 { 0 } else { 1 + u8::from(rng.f32() < 0.2) };
                (0..copies)
                    .for_each(|_| flights[step + rng.usize(1..20)].push((1 - side, bytes.clone())));
            }
        }
        for (side, bytes) in std::mem::take(&mut flights[step]) {
            let datagram = Datagram::parse(&bytes, &test_format()).unwrap();
            let now = Moment::START + secs(seconds);
            let outcome = links[side].receive(now, &datagram, |_, mut bunch| {
                let due = &mut due[side][bunch.header.channel.index()];
                assert_eq!(bunch.payload.bits(32), Ok(*due));
                *due += 1;
            });
            outcome.unwrap();
        }
    }
    assert_eq!(due, [[EACH; 2]; 2]);
    assert!(links.iter().all(|link| link.unacked() == 0 && link.first_in_flight().0 > 1 << 14));
}

#[test]
fn a_packet_that_an_ack_skips_is_resent_at_once_with_its_old_sequence() {
    let [mut near, mut far] = pair();
    for number in 0..2 {
        near.send(BunchHeader::on(ChannelId(1)), &numbered(number));
        deliver(&mut far, &flush(&mut near, 0.0)[..number as usize]);
    }
    deliver(&mut near, &flush(&mut far, 0.0));
    assert_eq!(sequences(&flush(&mut near, 0.01)), [1]);
}

#[test]
fn a_lost_last_packet_is_resent_by_the_timer() {
    let [mut link, _] = pair();
    link.send(BunchHeader::on(ChannelId(1)), &numbered(0));
    assert_eq!([0.0, 0.1, 0.5].map(|at| sequences(&flush(&mut link, at)).len()), [1, 0, 1]);
}

#[test]
fn fewer_than_128_bunches_stay_unacked_on_a_channel() {
    let [mut link, _] = pair();
    (0..300).for_each(|number| _ = link.send(BunchHeader::on(ChannelId(1)), &numbered(number)));
    assert_eq!(sequences(&flush(&mut link, 0.0)), (1..128).collect::<Vec<_>>());
}

#[test]
fn the_largest_payload_fills_one_datagram() {
    let ([mut link, _], mut payload) = (pair(), BitWriter::default());
    (0..test_format().max_payload_bits()).for_each(|_| payload.bit(true));
    link.send(BunchHeader { open: true, ..BunchHeader::on(ChannelId(1)) }, &payload);
    assert_eq!(flush(&mut link, 0.0).iter().map(Vec::len).collect::<Vec<_>>(), [512]);
}

#[test]
fn a_quiet_link_sends_keep_alives_and_they_are_acked_in_order() {
    let [mut near, mut far] = pair();
    let sent: Vec<_> = (1..=20).flat_map(|step| flush(&mut near, f64::from(step) / 16.0)).collect();
    assert_eq!(sent, (0..5).map(|id| [id, 0x40]).collect::<Vec<_>>());
    deliver(&mut far, &sent);
    let reply = flush(&mut far, 0.0).remove(0);
    let records = Datagram::parse(&reply, &test_format()).unwrap().records();
    let acks = records.map(|record| if let Record::Ack(id) = record { Some(id) } else { None });
    assert_eq!(acks.collect::<Vec<_>>(), [0, 1, 2, 3, 4].map(Some));
}

#[test]
fn a_doubled_datagram_delivers_its_unreliable_bunches_once_and_is_acked_twice() {
    let ([mut near, mut far], mut sent) = (pair(), Vec::new());
    for number in 0..2 {
        let (buffer, transmit) =
            (&mut PacketBuffer::default(), &mut |bytes: &[u8]| sent.push(bytes.to_vec()));
        let mut writer = PacketWriter::new(&mut near, Moment::START, buffer, transmit);
        writer.add_unreliable(ChannelId(1), &[numbered(number)]);
        writer.finish();
    }
    let mut numbers = Vec::new();
    for position in [1, 1, 0, 0] {
        let datagram = Datagram::parse(&sent[position], &test_format()).unwrap();
        far.receive(Moment::START, &datagram, |_, mut it| {
            numbers.push(it.payload.bits(32).unwrap())
        })
        .unwrap();
    }
    assert_eq!((numbers, far.acks_owed.to_vec()), (vec![1, 0], vec![1, 1, 0, 0]));
}

#[test]
fn a_last_control_line_waits_behind_no_actor_bunch() {
    let [mut link, _] = pair();
    link.limit_rate(2500, secs(0.03), Moment::START);
    (0..500).for_each(|number| {
        _ = link.send(BunchHeader::on(ChannelId(1 + number as u16)), &numbered(number))
    });
    link.drop_actor_bunches();
    link.send(BunchHeader::on(ChannelId::CONTROL), &numbered(0));
    assert_eq!((sequences(&flush(&mut link, 0.0)), link.unacked()), (vec![1], 1));
}
