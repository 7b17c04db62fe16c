//! Streams the UDP datagrams out of a pcapng file, a pcap file or hex text.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use etherparse::{EtherType, LaxNetSlice, LaxSlicedPacket, TransportSlice};
use pcap_file::DataLink;
use pcap_file::pcap::{PcapReadError, PcapReader};
use pcap_file::pcapng::blocks::enhanced_packet::EnhancedPacketOption;
use pcap_file::pcapng::blocks::opt_common::CommonOption;
use pcap_file::pcapng::blocks::section_header::SectionHeaderOption;
use pcap_file::pcapng::{Block, PcapNgReadError, PcapNgReader};

use super::header::REBOUND_MARK;
use super::{Header, RecordedCommand};
use crate::base::ron_text::RonError;
use crate::base::text::escaped_lines;
use crate::settings::config::DEFAULT_PORT;

const PCAPNG_MAGIC: [u8; 4] = [0x0A, 0x0D, 0x0D, 0x0A];
const PCAP_MAGICS: [u32; 2] = [0xA1B2_C3D4, 0xA1B2_3C4D];
const MAX_HEX_LINE: u64 = 1 << 18;
/// Hex text has neither times nor addresses, so these stand in.
const HEX_STEP: Duration = Duration::from_millis(10);
const HEX_CLIENT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);
const HEX_SERVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), DEFAULT_PORT);

#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error("the file is empty")]
    Empty,
    #[error("this is neither pcapng, pcap nor hex text")]
    OtherKind,
    #[error("the file is truncated after {0} packet(s)")]
    Truncated(u64),
    #[error("the file is damaged after {packets} packet(s): {cause}")]
    Damaged { packets: u64, cause: String },
    #[error("line {line} is not hex text ({cause}), and the file is neither pcapng nor pcap")]
    BadHex { line: u64, cause: String },
    #[error("{}", escaped_lines(&.0.to_string()))]
    Comment(#[from] RonError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Debug)]
pub struct Frame<'a> {
    /// Since 1970.
    pub at: Duration,
    pub from: SocketAddr,
    pub to: SocketAddr,
    pub bytes: &'a [u8],
    pub commands: Vec<RecordedCommand>,
    /// From this frame on, the match has the settings of the last reload.
    pub is_rebound: bool,
}

type Input<'a> = Box<dyn Read + 'a>;

enum Kind<'a> {
    PcapNg(Box<PcapNgReader<Input<'a>>>),
    Pcap(PcapReader<Input<'a>>),
    Hex(BufReader<Input<'a>>),
}

pub struct Capture<'a> {
    /// Only a recording of furyd's has one.
    pub header: Option<Header>,
    /// Packets so far, of any protocol.
    pub packets: u64,
    kind: Kind<'a>,
}

impl<'a> Capture<'a> {
    pub fn open(mut input: impl Read + 'a) -> Result<Self, CaptureError> {
        let mut start = Vec::new();
        input.by_ref().take(4).read_to_end(&mut start)?;
        let magic = start.first_chunk().copied().unwrap_or_default();
        if start.is_empty() {
            return Err(CaptureError::Empty);
        }
        let input: Input = Box::new(Cursor::new(start).chain(input));
        let (mut header, is_pcap) = (
            None,
            [u32::from_le_bytes(magic), u32::from_be_bytes(magic)]
                .map(|it| PCAP_MAGICS.contains(&it)),
        );
        let kind = if magic == PCAPNG_MAGIC {
            let reader = PcapNgReader::new(input).map_err(|error| pcapng_error(error, 0))?;
            header = Header::from_comments(reader.section().options.iter().filter_map(|option| {
                match option {
                    SectionHeaderOption::Common(CommonOption::Comment(text)) => Some(&**text),
                    _ => None,
                }
            }))?;
            Kind::PcapNg(Box::new(reader))
        } else if is_pcap.contains(&true) {
            Kind::Pcap(PcapReader::new(input).map_err(|error| pcap_error(error, 0))?)
        } else {
            let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
            Kind::Hex(BufReader::new(Box::new(text)))
        };
        Ok(Self { header, packets: 0, kind })
    }

    /// Reads to the end, and returns the header with all of the game that the commands brought.
    pub fn into_whole_header(mut self) -> Option<Header> {
        let mut header = self.header.take()?;
        if let Some(game) = &mut header.sources.game {
            // Whoever reads the packets next meets the same damage, and reports it.
            let _ = self.read(|frame| {
                frame
                    .commands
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
        let mut pass = |link, at, data: &[u8], commands, is_rebound| match udp(link, data) {
            Some((from, to, bytes)) => visit(Frame { at, from, to, bytes, commands, is_rebound }),
            None => Ok(()),
        };
        match &mut self.kind {
            Kind::Hex(text) => return read_hex(text, &mut self.packets, visit),
            Kind::Pcap(reader) => {
                let link = reader.header().datalink;
                while let Some(packet) = reader.next_packet() {
                    let packet = packet.map_err(|error| pcap_error(error, self.packets))?;
                    self.packets += 1;
                    pass(link, packet.timestamp(), packet.data(), Vec::new(), false)?;
                }
            }
            Kind::PcapNg(reader) => {
                while let Some(block) = reader.next_block() {
                    let (block, state) =
                        block.map_err(|error| pcapng_error(error, self.packets))?;
                    let (interface, at, data, options) = match &block {
                        Block::EnhancedPacket(it) => {
                            (it.interface_id, it.timestamp, &it.data, &it.options[..])
                        }
                        Block::SimplePacket(it) => (0, Duration::ZERO, &it.data, &[][..]),
                        _ => continue,
                    };
                    self.packets += 1;
                    let mut comments = options.iter().filter_map(|option| match option {
                        EnhancedPacketOption::Common(CommonOption::Comment(text)) => Some(&**text),
                        _ => None,
                    });
                    let commands = RecordedCommand::from_comments(comments.clone())?;
                    let is_rebound = comments.any(|comment| comment == REBOUND_MARK);
                    if let Some(interface) = state.interfaces().get(interface as usize) {
                        pass(interface.linktype, at, data, commands, is_rebound)?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn pcapng_error(error: PcapNgReadError, packets: u64) -> CaptureError {
    match error {
        PcapNgReadError::Io(error) => io_error(error, packets),
        other => CaptureError::Damaged { packets, cause: other.to_string() },
    }
}

fn pcap_error(error: PcapReadError, packets: u64) -> CaptureError {
    match error {
        PcapReadError::Io(error) => io_error(error, packets),
        other => CaptureError::Damaged { packets, cause: other.to_string() },
    }
}

fn io_error(error: io::Error, packets: u64) -> CaptureError {
    if error.kind() == ErrorKind::UnexpectedEof {
        CaptureError::Truncated(packets)
    } else {
        error.into()
    }
}

fn udp(link: DataLink, data: &[u8]) -> Option<(SocketAddr, SocketAddr, &[u8])> {
    let cooked = |protocol_at: usize, length: usize| {
        let protocol = u16::from_be_bytes(*data.get(protocol_at..)?.first_chunk()?);
        Some(LaxSlicedPacket::from_ether_type(EtherType(protocol), data.get(length..)?))
    };
    let packet = match link {
        DataLink::ETHERNET => LaxSlicedPacket::from_ethernet(data).ok()?,
        DataLink::LINUX_SLL => cooked(14, 16)?,
        DataLink::LINUX_SLL2 => cooked(0, 20)?,
        DataLink::RAW | DataLink::IPV4 | DataLink::IPV6 => LaxSlicedPacket::from_ip(data).ok()?,
        // The address family in front differs by system and byte order; the IP header says it too.
        DataLink::NULL | DataLink::LOOP => LaxSlicedPacket::from_ip(data.get(4..)?).ok()?,
        _ => return None,
    };
    let (from, to): (IpAddr, IpAddr) = match packet.net? {
        LaxNetSlice::Ipv4(ip) => {
            (ip.header().source_addr().into(), ip.header().destination_addr().into())
        }
        LaxNetSlice::Ipv6(ip) => {
            (ip.header().source_addr().into(), ip.header().destination_addr().into())
        }
        LaxNetSlice::Arp(_) => return None,
    };
    let TransportSlice::Udp(udp) = packet.transport? else { return None };
    Some(((from, udp.source_port()).into(), (to, udp.destination_port()).into(), udp.payload()))
}

fn read_hex(
    text: &mut impl BufRead,
    packets: &mut u64,
    mut visit: impl FnMut(Frame) -> io::Result<()>,
) -> Result<(), CaptureError> {
    let mut raw = Vec::new();
    for line in 1.. {
        raw.clear();
        if text.by_ref().take(MAX_HEX_LINE).read_until(b'\n', &mut raw)? == 0 {
            break;
        }
        if raw.contains(&0) || raw.len() as u64 == MAX_HEX_LINE {
            return Err(CaptureError::OtherKind);
        }
        // A lone carriage return also ends a line, and so a comment.
        for part in String::from_utf8_lossy(&raw).split('\r') {
            let Some((to_server, bytes)) =
                hex_line(part).map_err(|cause| CaptureError::BadHex { line, cause })?
            else {
                continue;
            };
            let (from, to) =
                if to_server { (HEX_CLIENT, HEX_SERVER) } else { (HEX_SERVER, HEX_CLIENT) };
            visit(Frame {
                at: HEX_STEP * *packets as u32,
                from,
                to,
                bytes: &bytes,
                commands: Vec::new(),
                is_rebound: false,
            })?;
            *packets += 1;
        }
    }
    if *packets == 0 { Err(CaptureError::Empty) } else { Ok(()) }
}

/// A line without a direction is taken for the client's.
fn hex_line(line: &str) -> Result<Option<(bool, Vec<u8>)>, String> {
    let content = line.split('#').next().unwrap_or(line);
    let content: String = content
        .chars()
        .filter(|letter| !letter.is_whitespace())
        .collect::<String>()
        .to_ascii_lowercase();
    let (to_server, digits) = match content.strip_prefix("s>c") {
        Some(digits) => (false, digits),
        None => (true, content.strip_prefix("c>s").unwrap_or(&content)),
    };
    if let Some(stray) = digits.chars().find(|letter| !letter.is_ascii_hexdigit() && *letter != ':')
    {
        return Err(format!("{stray:?} is no hex digit"));
    }
    let bytes =
        hex::decode(digits.replace(':', "")).map_err(|_| "it has an odd number of digits")?;
    Ok((!content.is_empty()).then_some((to_server, bytes)))
}
