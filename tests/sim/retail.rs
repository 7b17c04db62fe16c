//! The datagrams and numbers that were published from the retail client.

use furyd::harness::{Coding, ObjectIndex, Record, Reference, read_lines, write_ack};

use crate::support::*;

fn samples() -> Vec<Vec<u8>> {
    let lines = include_str!("../data/fury-retail.hex").lines().filter(|it| !it.starts_with('#'));
    lines.map(|line| hex::decode(&line[4..]).unwrap()).collect()
}

#[test]
fn all_five_encode_again_to_the_same_bytes() {
    assert_eq!(samples().len(), 5);
    for bytes in samples() {
        let (datagram, mut out) = (Datagram::parse(&bytes, &fury()).unwrap(), BitWriter::default());
        out.bits(datagram.packet_id.into(), 14);
        for record in datagram.records() {
            match record {
                Record::Ack(id) => write_ack(id, &mut out),
                Record::Bunch(bunch) => {
                    bunch.header.write(bunch.payload.left(), &fury(), &mut out);
                    out.append(&bunch.payload.into());
                }
            }
        }
        out.bit(true);
        assert_eq!(out.to_bytes(), bytes);
    }
}

#[test]
fn the_headless_client_greets_in_the_retail_clients_bytes() {
    let (retail, mut net) = (&samples()[0], host(""));
    let greeting = Datagram::parse(retail, &fury()).unwrap().greeting().unwrap();
    assert_eq!(read_lines(greeting.payload).collect::<Vec<_>>(), [Ok(HELLO.into())]);
    let (peer, mut sent) = (net.join(""), Vec::new());
    net[peer].frame(Moment::START, |bytes| sent.push(bytes.to_vec()));
    assert_eq!(sent, std::slice::from_ref(retail));
}

#[test]
fn the_retail_hello_is_acked_and_challenged() {
    let mut net = host("");
    let peer = net.fresh_address();
    net.collect(peer);
    net.inject(peer, &samples()[0]);
    net.wait(0.01);
    let reply = net.collect(peer).remove(0);
    let records: Vec<_> = Datagram::parse(&reply, &fury()).unwrap().records().collect();
    let [Record::Ack(0), Record::Bunch(bunch)] = records[..] else { panic!("{records:?}") };
    assert_eq!(bunch.header, BunchHeader { sequence: Some(1), ..BunchHeader::on(ChannelId(0)) });
    assert_eq!(read_lines(bunch.payload).next(), Some(Ok("CHALLENGE NONCE=0".into())));
}

#[test]
fn the_keep_alive_and_the_spectator_call_read_as_published() {
    let samples = samples();
    let keep_alive = Datagram::parse(&samples[1], &fury()).unwrap();
    assert_eq!((keep_alive.packet_id, keep_alive.records().count()), (231, 0));
    let mut call = Datagram::parse(&samples[2], &fury()).unwrap().bunches().next().unwrap();
    assert_eq!((call.header.channel, call.header.sequence), (ChannelId(3), None));
    assert_eq!(call.payload.left(), 10);
    assert_eq!((call.payload.bounded(400), call.payload.bit()), (Ok(71), Ok(false)));
}

#[test]
fn the_two_openings_read_as_published() {
    for (bytes, index) in samples()[3..].iter().zip([6686, 6702]) {
        let mut bunch = Datagram::parse(bytes, &fury()).unwrap().bunches().next().unwrap();
        let header = BunchHeader { open: true, sequence: Some(1), ..BunchHeader::on(ChannelId(1)) };
        assert_eq!((bunch.header, bunch.payload.left()), (header, 59));
        let class = Reference::read(&mut bunch.payload, &fury());
        assert_eq!(class, Ok(Reference::Static(ObjectIndex(index))));
        assert_eq!(
            Coding::Vector.read(&mut bunch.payload, &fury()),
            Ok(Value::Vector(IVec3::ZERO))
        );
        assert_eq!(bunch.payload.left(), 16);
    }
}

#[test]
fn the_published_double_and_zero_vector_come_out() {
    let mut out = BitWriter::default();
    Coding::Double.write(&Value::Double(83.828), &fury(), &mut out);
    assert_eq!(out.to_bytes(), [0xA2, 0x45, 0xB6, 0xF3, 0xFD, 0xF4, 0x54, 0x40]);
    out.clear();
    Coding::Vector.write(&Value::Vector(IVec3::ZERO), &fury(), &mut out);
    assert_eq!(out.len(), 11);
}
