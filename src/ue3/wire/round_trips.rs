//! Round trips for every coding and for framing, in the usual wire format and in others.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;

use super::datagram::ChannelKind;
use super::*;
use crate::base::IVec3;

fn wire_formats() -> impl Strategy<Value = WireFormat> {
    let other = (8..=32768u16, 256..=8192u16, 20..=30u8, 8..=16u8, any::<[bool; 2]>()).prop_map(
        |(channels, max_datagram, vector_bound, angle_bits, [by_index, each])| WireFormat {
            channels,
            max_datagram,
            vector_bound,
            angle_bits,
            none_reference: [NoneReference::ChannelZero, NoneReference::IndexZero]
                [usize::from(by_index)],
            array_presence: [ArrayPresence::Once, ArrayPresence::EachElement][usize::from(each)],
            ..test_format()
        },
    );
    prop_oneof![Just(test_format()), other]
}

fn enum_of(entries: usize) -> Coding {
    Coding::Enum(Arc::new(EnumType { name: "E".into(), entries: vec![String::new(); entries] }))
}

fn member(coding: Coding, count: u16) -> Member {
    Member { name: "M".into(), coding, count }
}

/// A type, and a value that it carries exactly.
fn values() -> impl Strategy<Value = (Coding, Value)> {
    let reference = prop_oneof![
        Just(Reference::None),
        (1..1u32 << 31).prop_map(|it| Reference::Static(ObjectIndex(it))),
        (1..8u16).prop_map(|it| Reference::Actor(ChannelId(it))),
    ];
    let part = || (0..20u32, -(1 << 20) + 1..1 << 20).prop_map(|(shift, it): (_, i32)| it >> shift);
    let plain = prop_oneof![
        any::<bool>().prop_map(|it| (Coding::Bool, Value::Bool(it))),
        (0..256).prop_map(|it| (Coding::Byte, Value::Int(it))),
        any::<i32>().prop_map(|it| (Coding::Int, Value::Int(it))),
        any::<i32>().prop_map(|it| (Coding::Id, Value::Int(it))),
        any::<f32>().prop_map(|it| (Coding::Float, Value::Float(it))),
        any::<f64>().prop_map(|it| (Coding::Double, Value::Double(it))),
        "[ -ÿ]{0,20}|\\PC{0,20}".prop_map(|it| (Coding::Text, Value::Text(it))),
        [part(), part(), part()].prop_map(|it| (Coding::Vector, Value::Vector(it.into()))),
        any::<[u16; 3]>().prop_map(|it| (Coding::Rotator, Value::Rotator(it.map(|a| a << 8)))),
        (reference, any::<bool>()).prop_map(|(it, is_class)| {
            let coding = if is_class { Coding::Class } else { Coding::Object };
            (coding("A".into()), Value::Object(it))
        }),
        (1..=256usize, 0..256usize).prop_map(|(n, it)| (enum_of(n), Value::Int((it % n) as i32))),
        Just((Coding::DynamicArray, Value::Zero)),
        (0..1024u32).prop_map(|it| (Coding::Name, Value::Name(Name::BuiltIn(it)))),
        "[A-Za-zあ]{1,9}(_[0-9]{1,3})?"
            .prop_map(|it| (Coding::Name, Value::Name(Name::parse(&it)))),
    ];
    plain.prop_recursive(2, 8, 3, |inner| {
        vec((inner, 1..3u16), 1..4).prop_map(|parts| {
            let (members, values) = parts.into_iter().map(repeated).unzip();
            let of = StructType { name: "S".into(), members };
            (Coding::Struct(Arc::new(of)), Value::List(values))
        })
    })
}

fn repeated(((coding, value), count): ((Coding, Value), u16)) -> (Member, Value) {
    let value = if count == 1 { value } else { Value::List(vec![value; count.into()]) };
    (member(coding, count), value)
}

fn headers() -> impl Strategy<Value = BunchHeader> {
    (any::<u16>(), any::<[bool; 2]>(), proptest::option::of(0..1024u16)).prop_map(
        |(channel, [open, close], sequence)| {
            let kind =
                if open || sequence.is_some() { ChannelKind::ACTOR } else { Default::default() };
            BunchHeader { channel: ChannelId(channel), open, close, sequence, kind }
        },
    )
}

proptest! {
    #[test]
    fn a_value_comes_back_and_no_shorter_read_passes((coding, value) in values(), wire in wire_formats()) {
        let mut out = BitWriter::default();
        coding.write(&value, &wire, &mut out);
        let bytes = out.to_bytes();
        let mut reader = BitReader::new(&bytes, out.len());
        prop_assert_eq!((coding.read(&mut reader, &wire), reader.left()), (Ok(value), 0));
        if let Some(short) = out.len().checked_sub(1) {
            let cut = coding.read(&mut BitReader::new(&bytes, short), &wire);
            prop_assert_eq!(cut, Err(WireError::Short));
        }
    }

    #[test]
    fn arguments_come_back(given in vec((values(), 1..4u16), 0..5), wire in wire_formats()) {
        let (parameters, given): (Vec<_>, Vec<_>) = given.into_iter().map(repeated).unzip();
        let mut out = BitWriter::default();
        parameters.iter().zip(&given).for_each(|(to, it)| write_argument(to, it, &wire, &mut out));
        let bytes = out.to_bytes();
        let mut reader = BitReader::new(&bytes, out.len());
        let read: Vec<_> = parameters.iter().map(|it| read_argument(it, &mut reader, &wire).unwrap()).collect();
        prop_assert_eq!(reader.left(), 0);
        for (read, given) in read.iter().zip(&given) {
            prop_assert!(read == given || read.is_zero() && given.is_zero(), "{read:?} {given:?}");
        }
    }

    #[test]
    fn a_short_bunch_is_written_like_any_other(
        before in vec(any::<bool>(), 0..130),
        bits in vec(any::<bool>(), 0..200),
        channel in 1..4u16,
        wire in wire_formats(),
    ) {
        let [mut due, payload] = [before, bits].map(|bits| {
            let mut out = BitWriter::default();
            bits.into_iter().for_each(|bit| out.bit(bit));
            out
        });
        let (header, mut out) = (BunchHeader::on(ChannelId(channel)), due.clone());
        let width = |channel: u16| bounded_width(channel.into(), wire.channels.into());
        prop_assume!(width(channel) == width(0));
        header.write(payload.len(), &wire, &mut due);
        due.append(&payload);
        let short = ShortBunch::new(&payload, &wire);
        prop_assert_eq!(short.is_some(), header.record_bits(payload.len(), &wire) <= 192);
        if let Some(short) = short {
            short.write(header.channel, &mut out);
            prop_assert_eq!(out, due);
        }
    }

    #[test]
    fn records_come_back(
        id in 0..1u16 << 14,
        records in vec((0..1u16 << 14, headers(), vec(any::<bool>(), 0..250)), 0..6),
        wire in wire_formats(),
    ) {
        let (mut out, mut written) = (BitWriter::default(), Vec::new());
        out.bits(id.into(), 14);
        for (ack, mut header, bits) in records {
            let mut payload = BitWriter::default();
            bits.into_iter().for_each(|bit| payload.bit(bit));
            header.channel.0 %= wire.channels;
            let (mut short, mut long) = (BitWriter::default(), BitWriter::default());
            let (plain, width) = plain_header(header.channel, payload.len(), &wire);
            short.push(plain, width);
            BunchHeader::on(header.channel).write(payload.len(), &wire, &mut long);
            prop_assert_eq!(short, long);
            write_ack(ack, &mut out);
            let due = out.len() + header.record_bits(payload.len(), &wire);
            header.write(payload.len(), &wire, &mut out);
            out.append(&payload);
            prop_assert_eq!(out.len(), due);
            written.extend([Err(ack), Ok((header, payload))]);
        }
        out.bit(true);
        let bytes = out.to_bytes();
        let datagram = Datagram::parse(&bytes, &wire).unwrap();
        let read = datagram.records().map(|record| match record {
            Record::Ack(id) => Err(id),
            Record::Bunch(bunch) => Ok((bunch.header, bunch.payload.into())),
        });
        prop_assert_eq!((datagram.packet_id, read.collect::<Vec<_>>()), (id, written));
    }
}

fn width(coding: Coding, value: Value) -> usize {
    let mut out = BitWriter::default();
    coding.write(&value, &test_format(), &mut out);
    out.len()
}

#[test]
fn widths_follow_the_rules() {
    assert_eq!([2, 4, 5, 256].map(|n| width(enum_of(n), Value::Int(1))), [1, 2, 3, 8]);
    assert_eq!(width(Coding::Vector, Value::Vector(IVec3::new(-6470, 3197, 4311))), 4 + 3 * 14);
    assert_eq!(width(Coding::Rotator, Value::Rotator([255, 256, 0])), 1 + 9 + 1);
    assert_eq!(["", "é", "あ"].map(|it| width(Coding::Text, Value::Text(it.into()))), [32, 48, 64]);
    let names = [Name::BuiltIn(5), Name::parse("Say")];
    assert_eq!(names.map(|it| width(Coding::Name, Value::Name(it))), [1 + 10, 1 + 64 + 32]);
    // The string `None` and its number, whose width is no guess.
    assert_eq!(width(Coding::Name, Value::Name(Name::None)), 1 + 72 + 32);
    assert_eq!(
        Coding::Name.convert::<()>(&Value::Zero, &test_format()),
        Some(Value::Name(Name::None))
    );
}

#[test]
fn an_unknown_type_is_never_sent_and_cannot_be_read() {
    let (name, mut out) = (member(Coding::Unknown("Name".into()), 1), BitWriter::default());
    write_argument(&name, &Value::Int(7), &test_format(), &mut out);
    assert_eq!((out.len(), out.to_bytes()), (1, vec![0]));
    let read = read_argument(&name, &mut BitReader::new(&[255], 8), &test_format());
    assert_eq!(read, Err(WireError::UnknownCoding));
}

#[test]
fn a_strings_count_is_checked_against_the_bits_that_are_there() {
    for count in [i32::MAX, i32::MIN, 2] {
        let bytes = [&count.to_le_bytes()[..], b"a"].concat();
        assert_eq!(read_text(&mut BitReader::new(&bytes, 40)), Err(WireError::Short));
    }
    assert_eq!(read_text(&mut BitReader::new(b"\x01\0\0\0a", 40)), Err(WireError::Unterminated));
}

#[test]
fn what_does_not_frame_says_why() {
    let error = |bytes: &[u8]| Datagram::parse(bytes, &test_format()).err();
    assert_eq!([error(&[]), error(&[1, 0x40, 0])], [Some(WireError::NoEndBit); 2]);
    assert_eq!([error(&[1]), error(&[0, 0, 1])], [Some(WireError::Short); 2]);
    assert_eq!(error(&[1; 513]), Some(WireError::Oversized));
}
