//! Streams the UDP datagrams out of a pcapng file, a pcap file or hex text, gzipped or not.

use std::io::{self, BufReader, Cursor, Read};
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use pcap_parser::traits::{PcapNGPacketBlock, PcapReaderIterator};
use pcap_parser::{
    Block, LegacyPcapReader, OptionCode, PcapBlockOwned, PcapError, PcapNGOption, PcapNGReader,
};

use super::frame::{CaptureError, Frame};
use super::header::{Header, REBOUND_MARK, RecordedInput};
use super::hex_text::read_hex;
use super::link_layer::LinkLayer;
use super::pcapng::MAX_BLOCK_BYTES;

/// The buffer grows beyond this only for a block that needs it.
const USUAL_BUFFER_BYTES: usize = 64 << 10;
/// A pcap file's header, which is also enough to tell any format by.
const START_BYTES: u64 = 24;
const GZIP_MAGIC: &[u8] = &[0x1F, 0x8B];
const PCAPNG_MAGIC: &[u8] = &[0x0A, 0x0D, 0x0D, 0x0A];
const PCAP_MAGICS: [u32; 3] = [0xA1B2_C3D4, 0xA1B2_3C4D, 0xA1B2_CD34];
const OTHER_FORMATS: [(&[u8], &str); 7] = [
    (GZIP_MAGIC, "a file that has been gzipped twice"),
    (&[0x28, 0xB5, 0x2F, 0xFD], "a Zstandard file"),
    (&[0x04, 0x22, 0x4D, 0x18], "an LZ4 file"),
    (b"PK\x03\x04", "a zip archive"),
    (b"7z\xBC\xAF", "a 7z archive"),
    (b"GMBU", "a Network Monitor capture"),
    (b"snoop\0", "a snoop capture"),
];

type Input<'a> = Box<dyn Read + 'a>;

enum Kind<'a> {
    Blocks(Box<dyn PcapReaderIterator + 'a>),
    Hex(BufReader<Input<'a>>),
}

pub struct Capture<'a> {
    /// Only a recording of furyd's has one.
    pub header: Option<Header>,
    /// Packets so far, of any protocol.
    pub packets: u64,
    /// The link type of packets that could not be read, if there were any.
    pub unread_link: Option<String>,
    kind: Kind<'a>,
}

impl<'a> Capture<'a> {
    pub fn open(input: impl Read + 'a) -> Result<Self, CaptureError> {
        let mut input: Input = Box::new(input);
        let mut start = first_bytes(&mut input)?;
        if start.starts_with(GZIP_MAGIC) {
            input = Box::new(MultiGzDecoder::new(Cursor::new(start).chain(input)));
            start = first_bytes(&mut input)?;
        }
        if let Some((_, name)) = OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(CaptureError::NamedKind(name));
        }
        let (is_pcapng, is_pcap) = (
            start.starts_with(PCAPNG_MAGIC),
            word(&start, 0).iter().any(|it| PCAP_MAGICS.contains(it)),
        );
        if is_pcapng {
            // The parser wants the whole section header from its first read.
            let length =
                word(&start, 4).into_iter().filter(|&it| it as usize <= MAX_BLOCK_BYTES).max();
            input
                .by_ref()
                .take(u64::from(length.unwrap_or(0)).saturating_sub(START_BYTES))
                .read_to_end(&mut start)
                .map_err(explain_start)?;
        }
        let capacity = (start.len() + USUAL_BUFFER_BYTES).min(MAX_BLOCK_BYTES);
        let (input, mut header) = (Cursor::new(start).chain(input), None);
        let kind = if is_pcapng {
            let mut reader = PcapNGReader::new(capacity, input).map_err(|it| explain(it, 0))?;
            if let Ok((_, PcapBlockOwned::NG(Block::SectionHeader(section)))) = reader.next() {
                header = Header::from_comments(comments(&section.options))?;
            }
            Kind::Blocks(Box::new(reader))
        } else if is_pcap {
            Kind::Blocks(Box::new(
                LegacyPcapReader::new(capacity, input).map_err(|it| explain(it, 0))?,
            ))
        } else {
            let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
            Kind::Hex(BufReader::new(Box::new(text)))
        };
        Ok(Self { header, packets: 0, unread_link: None, kind })
    }

    /// Reads to the end, and returns the header with all of the game that the inputs brought.
    pub fn into_whole_header(mut self) -> Option<Header> {
        let mut header = self.header.take()?;
        if let Some(game) = &mut header.sources.game {
            // Whoever reads the packets next meets the same damage, and reports it.
            let _ = self.read(|frame| {
                frame
                    .inputs
                    .into_iter()
                    .filter_map(|it| it.game)
                    .for_each(|more| game.extend(*more));
                Ok(())
            });
        }
        Some(header)
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Hex(_))
    }

    /// Everything before an error has been visited by the time it is returned.
    pub fn read(
        &mut self,
        mut visit: impl FnMut(Frame) -> io::Result<()>,
    ) -> Result<(), CaptureError> {
        let reader = match &mut self.kind {
            Kind::Hex(text) => return read_hex(text, &mut self.packets, visit),
            Kind::Blocks(reader) => reader,
        };
        let mut interfaces = Vec::new();
        let mut capacity = USUAL_BUFFER_BYTES;
        loop {
            let (length, block) = match reader.next() {
                Ok(next) => next,
                Err(PcapError::Eof) => return Ok(()),
                Err(PcapError::Incomplete(_)) => {
                    reader.refill().map_err(|it| explain(it, self.packets))?;
                    continue;
                }
                Err(PcapError::BufferTooSmall) if capacity < MAX_BLOCK_BYTES => {
                    capacity = (4 * capacity).min(MAX_BLOCK_BYTES);
                    reader.grow(capacity);
                    continue;
                }
                Err(error) => return Err(explain(error, self.packets)),
            };
            if let Some(packet) = packet_in(&block, &mut interfaces) {
                self.packets += 1;
                match interfaces.get(packet.interface) {
                    Some(it @ Interface { link: Ok(link), .. }) => {
                        let inputs = RecordedInput::from_comments(comments(packet.options))?;
                        let is_rebound = comments(packet.options).any(|it| it == REBOUND_MARK);
                        if let Some(frame) = link.udp(it.time(packet.ticks), packet.data) {
                            visit(Frame { inputs, is_rebound, ..frame })?;
                        }
                    }
                    Some(Interface { link: Err(name), .. }) => {
                        _ = self.unread_link.get_or_insert_with(|| name.clone())
                    }
                    None => {}
                }
            }
            reader.consume(length);
        }
    }
}

fn first_bytes(input: &mut Input) -> Result<Vec<u8>, CaptureError> {
    let mut start = Vec::new();
    input.take(START_BYTES).read_to_end(&mut start).map_err(explain_start)?;
    if start.is_empty() { Err(CaptureError::Empty) } else { Ok(start) }
}

/// A gzip stream may end early.
fn explain_start(error: io::Error) -> CaptureError {
    if error.kind() == io::ErrorKind::UnexpectedEof {
        CaptureError::Truncated(0)
    } else {
        error.into()
    }
}

/// Four bytes, read in both byte orders.
fn word(bytes: &[u8], at: usize) -> [u32; 2] {
    let bytes = bytes.get(at..).and_then(<[u8]>::first_chunk).copied().unwrap_or_default();
    [u32::from_le_bytes(bytes), u32::from_be_bytes(bytes)]
}

fn comments<'a>(options: &'a [PcapNGOption]) -> impl Iterator<Item = &'a str> {
    options.iter().filter(|it| it.code == OptionCode::Comment).filter_map(|it| it.as_str().ok())
}

fn explain(error: PcapError<&[u8]>, packets: u64) -> CaptureError {
    let cause = match error {
        PcapError::Eof | PcapError::UnexpectedEof | PcapError::Incomplete(_) => {
            return CaptureError::Truncated(packets);
        }
        PcapError::BufferTooSmall => "a block claims to have over 128 MiB",
        PcapError::ReadError => "the rest cannot be read or unpacked",
        _ => "a block is malformed",
    };
    CaptureError::Damaged { packets, cause: cause.into() }
}

struct Interface {
    link: Result<LinkLayer, String>,
    ticks_a_second: u64,
}

impl Interface {
    fn time(&self, ticks: u64) -> Duration {
        let rest = u128::from(ticks % self.ticks_a_second) * 1_000_000_000
            / u128::from(self.ticks_a_second);
        Duration::new(ticks / self.ticks_a_second, rest as u32)
    }
}

struct Packet<'a> {
    interface: usize,
    ticks: u64,
    data: &'a [u8],
    options: &'a [PcapNGOption<'a>],
}

/// Other blocks keep `interfaces` up to date.
fn packet_in<'a>(block: &'a PcapBlockOwned, interfaces: &mut Vec<Interface>) -> Option<Packet<'a>> {
    match block {
        PcapBlockOwned::Legacy(it) => {
            let ticks =
                u64::from(it.ts_sec) * interfaces.first()?.ticks_a_second + u64::from(it.ts_usec);
            return Some(Packet { interface: 0, ticks, data: it.data, options: &[] });
        }
        PcapBlockOwned::NG(Block::EnhancedPacket(it)) => {
            let ticks = u64::from(it.ts_high) << 32 | u64::from(it.ts_low);
            return Some(Packet {
                interface: it.if_id as usize,
                ticks,
                data: it.packet_data(),
                options: &it.options,
            });
        }
        PcapBlockOwned::NG(Block::SimplePacket(it)) => {
            return Some(Packet { interface: 0, ticks: 0, data: it.packet_data(), options: &[] });
        }
        PcapBlockOwned::LegacyHeader(it) => interfaces.push(Interface {
            link: LinkLayer::of(it.network.0),
            ticks_a_second: if it.is_nanosecond_precision() { 1_000_000_000 } else { 1_000_000 },
        }),
        PcapBlockOwned::NG(Block::InterfaceDescription(it)) => {
            let base: u64 = if it.if_tsresol & 0x80 == 0 { 10 } else { 2 };
            let ticks_a_second = base.saturating_pow((it.if_tsresol & 0x7F).into());
            interfaces.push(Interface { link: LinkLayer::of(it.linktype.0), ticks_a_second });
        }
        PcapBlockOwned::NG(Block::SectionHeader(_)) => interfaces.clear(),
        PcapBlockOwned::NG(_) => {}
    }
    None
}
