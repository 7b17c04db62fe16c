//! Framing: a packet id, acks and bunches in any order, and one set bit that marks the end.

use std::fmt;

use serde::Serialize;

use super::{
    BitReader, BitWriter, PACKET_ID_BITS, SEQUENCE_BITS, WireError, WireFormat, bounded_width,
};

pub const ACK_BITS: usize = 1 + PACKET_ID_BITS as usize;
const KIND_BITS: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct ChannelId(pub u16);

impl ChannelId {
    pub const CONTROL: Self = Self(0);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for ChannelId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChannelKind(u8);

impl ChannelKind {
    pub const CONTROL: Self = Self(1);
    pub const ACTOR: Self = Self(2);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BunchHeader {
    pub channel: ChannelId,
    pub open: bool,
    pub close: bool,
    /// Only a reliable bunch has one.
    pub sequence: Option<u16>,
    /// On the wire only if the bunch is reliable or opens its channel.
    pub kind: ChannelKind,
}

impl BunchHeader {
    /// Neither opens nor closes, and is of the kind that furyd has on `channel`.
    #[inline]
    pub fn on(channel: ChannelId) -> Self {
        let kind = if channel.0 == 0 { ChannelKind::CONTROL } else { ChannelKind::ACTOR };
        Self { channel, kind, ..Self::default() }
    }

    pub fn is_reliable(&self) -> bool {
        self.sequence.is_some()
    }

    /// The size of the whole record with a payload of `payload_bits`.
    #[inline]
    pub fn record_bits(&self, payload_bits: usize, wire: &WireFormat) -> usize {
        let flags = if self.open || self.close { 5 } else { 3 };
        let sequence = if self.is_reliable() { SEQUENCE_BITS } else { 0 };
        let kind = if self.is_reliable() || self.open { KIND_BITS } else { 0 };
        let channel = bounded_width(self.channel.0.into(), wire.channels.into());
        let size = bounded_width(payload_bits as u32, wire.max_bits() as u32);
        (flags + channel + sequence + kind + size) as usize + payload_bits
    }

    /// Writes the record up to its payload, which must follow.
    #[inline]
    pub fn write(&self, payload_bits: usize, wire: &WireFormat, out: &mut BitWriter) {
        let [open, close, reliable] = [self.open, self.close, self.is_reliable()].map(u32::from);
        if self.open || self.close {
            out.bits(0b10 | open << 2 | close << 3 | reliable << 4, 5);
        } else {
            out.bits(reliable << 2, 3);
        }
        out.bounded(self.channel.0.into(), wire.channels.into());
        if let Some(sequence) = self.sequence {
            out.bits(sequence.into(), SEQUENCE_BITS);
        }
        if self.is_reliable() || self.open {
            out.bits(self.kind.0.into(), KIND_BITS);
        }
        out.bounded(payload_bits as u32, wire.max_bits() as u32);
    }
}

/// The header of a bunch that is unreliable and neither opens nor closes, as a number and its
/// width.
#[inline]
pub fn plain_header(channel: ChannelId, payload_bits: usize, wire: &WireFormat) -> (u64, u32) {
    let size_at = 3 + bounded_width(channel.0.into(), wire.channels.into());
    let width = size_at + bounded_width(payload_bits as u32, wire.max_bits() as u32);
    (u64::from(channel.0) << 3 | (payload_bits as u64) << size_at, width)
}

/// A whole bunch with a [`plain_header`], but for its channel. Nearly every bunch of a busy tick
/// is a copy of one.
#[derive(Clone, Copy, Debug)]
pub struct ShortBunch {
    words: [u64; 3],
    bits: u8,
}

impl ShortBunch {
    /// Returns `None` if the payload is too long.
    #[inline]
    pub fn new(payload: &BitWriter, wire: &WireFormat) -> Option<Self> {
        let (header, width) = plain_header(ChannelId(0), payload.len(), wire);
        let words = payload.three_words_after(header, width)?;
        Some(Self { words, bits: (width as usize + payload.len()) as u8 })
    }

    #[inline]
    pub fn bits(&self) -> usize {
        self.bits.into()
    }

    /// `channel` must be coded as wide as channel 0, as every one that an actor gets is.
    #[inline]
    pub fn write(&self, channel: ChannelId, out: &mut BitWriter) {
        let [first, second, third] = self.words;
        out.push_three([first | u64::from(channel.0) << 3, second, third], self.bits.into());
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Bunch<'a> {
    pub header: BunchHeader,
    pub payload: BitReader<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Record<'a> {
    Ack(u16),
    Bunch(Bunch<'a>),
}

impl<'a> Record<'a> {
    #[inline(always)]
    fn read(reader: &mut BitReader<'a>, wire: &WireFormat) -> Result<Self, WireError> {
        if reader.bit()? {
            return Ok(Self::Ack(reader.bits(PACKET_ID_BITS)? as u16));
        }
        let mut header = BunchHeader::default();
        if reader.bit()? {
            (header.open, header.close) = (reader.bit()?, reader.bit()?);
        }
        let reliable = reader.bit()?;
        header.channel = ChannelId(reader.bounded(wire.channels.into())? as u16);
        if reliable {
            header.sequence = Some(reader.bits(SEQUENCE_BITS)? as u16);
        }
        if reliable || header.open {
            header.kind = ChannelKind(reader.bits(KIND_BITS)? as u8);
        }
        let size = reader.bounded(wire.max_bits() as u32)?;
        Ok(Self::Bunch(Bunch { header, payload: reader.take(size as usize)? }))
    }
}

#[inline]
pub fn write_ack(packet_id: u16, out: &mut BitWriter) {
    out.bits(1 | u32::from(packet_id) << 1, ACK_BITS as u32);
}

/// What parsing has found out about a datagram, for one that is kept to be read later.
#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    has_ack: bool,
    opens_channel: bool,
}

/// A datagram that frames from its first bit to its last.
#[derive(Clone, Copy, Debug)]
pub struct Datagram<'a> {
    pub packet_id: u16,
    pub size: usize,
    pub has_ack: bool,
    opens_channel: bool,
    records: BitReader<'a>,
    wire: WireFormat,
}

impl<'a> Datagram<'a> {
    pub fn parse(bytes: &'a [u8], wire: &WireFormat) -> Result<Self, WireError> {
        if bytes.len() > wire.max_datagram.into() {
            return Err(WireError::Oversized);
        }
        let mut datagram = Self::with_framing(bytes, Framing::default(), wire)?;
        let mut reader = datagram.records;
        while !reader.is_empty() {
            match Record::read(&mut reader, wire)? {
                Record::Ack(_) => datagram.has_ack = true,
                Record::Bunch(bunch) => datagram.opens_channel |= bunch.header.open,
            }
        }
        Ok(datagram)
    }

    /// Makes the datagram again from bytes that have been parsed, without going through its records.
    #[inline]
    pub fn with_framing(
        bytes: &'a [u8],
        Framing { has_ack, opens_channel }: Framing,
        wire: &WireFormat,
    ) -> Result<Self, WireError> {
        let end_bit = bytes.last().and_then(|last| last.checked_ilog2());
        let end = end_bit.ok_or(WireError::NoEndBit)? as usize + (bytes.len() - 1) * 8;
        let mut records = BitReader::new(bytes, end);
        let packet_id = records.bits(PACKET_ID_BITS)? as u16;
        Ok(Self { packet_id, size: bytes.len(), has_ack, opens_channel, records, wire: *wire })
    }

    #[inline]
    pub fn framing(&self) -> Framing {
        Framing { has_ack: self.has_ack, opens_channel: self.opens_channel }
    }

    pub fn records(&self) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let Self { mut records, wire, .. } = *self;
        std::iter::from_fn(move || Record::read(&mut records, &wire).ok())
    }

    pub fn acks(&self) -> impl Iterator<Item = u16> + use<'a> {
        self.records().filter_map(|record| match record {
            Record::Ack(id) => Some(id),
            Record::Bunch(_) => None,
        })
    }

    pub fn bunches(&self) -> impl Iterator<Item = Bunch<'a>> + use<'a> {
        self.records().filter_map(|record| match record {
            Record::Bunch(bunch) => Some(bunch),
            Record::Ack(_) => None,
        })
    }

    /// The bunch with which a client opens the control channel, if it is here.
    pub fn greeting(&self) -> Option<Bunch<'a>> {
        let first = BunchHeader::on(ChannelId::CONTROL);
        let first = BunchHeader { open: true, sequence: Some(1), ..first };
        self.opens_channel.then(|| self.bunches().find(|bunch| bunch.header == first))?
    }
}
