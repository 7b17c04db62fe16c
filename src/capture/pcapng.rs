//! Writes pcapng blocks, with real IP and UDP headers.

use std::io;
use std::net::IpAddr;

use etherparse::PacketBuilder;
use pcap_parser::{
    EnhancedPacketBlock, InterfaceDescriptionBlock, InterfaceStatisticsBlock, Linktype, OptionCode,
    PcapNGOption, SectionHeaderBlock, ToVec,
};

use super::frame::Frame;
use super::header::REBOUND_MARK;
use super::{Header, RecordedInput};
use crate::base::VERSION;

const HOP_LIMIT: u8 = 64;
/// Times are in units of ten to the minus this many seconds.
const MICROSECONDS: u8 = 6;
const UNKNOWN_LENGTH: i64 = -1;
/// No larger block is written or read. A fuzzer would spend its time on clearing that much memory.
pub(super) const MAX_BLOCK_BYTES: usize = if cfg!(fuzzing) { 128 << 10 } else { 128 << 20 };
/// The rest of a block is for its packet, and for the comments' own framing.
const MAX_COMMENT_BYTES: usize = 127 << 20;

fn option(code: OptionCode, text: String) -> PcapNGOption<'static> {
    PcapNGOption { code, len: text.len() as u16, value: text.into_bytes().into() }
}

fn comment(text: String) -> PcapNGOption<'static> {
    option(OptionCode::Comment, text)
}

/// This fills in the block's type, its lengths and the like, which the caller leaves at 0.
fn encode(mut block: impl ToVec) -> io::Result<Vec<u8>> {
    block.to_vec().map_err(io::Error::other)
}

/// The blocks that a file begins with.
pub(super) fn begin(header: &Header) -> io::Result<Vec<u8>> {
    let comments = header.to_comments();
    if !fit_in_a_block(&comments) {
        return Err(io::Error::other("the rules and settings are too large for a recording"));
    }
    let maker = option(OptionCode::ShbUserAppl, format!("furyd {VERSION}"));
    let section = SectionHeaderBlock {
        section_len: UNKNOWN_LENGTH,
        options: [maker].into_iter().chain(comments.into_iter().map(comment)).collect(),
        block_type: 0,
        block_len1: 0,
        block_len2: 0,
        bom: 0,
        major_version: 0,
        minor_version: 0,
    };
    let interface = InterfaceDescriptionBlock {
        linktype: Linktype::RAW,
        snaplen: 0,
        if_tsresol: MICROSECONDS,
        if_tsoffset: 0,
        options: Vec::new(),
        block_type: 0,
        block_len1: 0,
        block_len2: 0,
        reserved: 0,
    };
    Ok([encode(section)?, encode(interface)?].concat())
}

/// A block that holds no packet, but just a comment.
pub(super) fn closing_block(text: &'static str) -> io::Result<Vec<u8>> {
    encode(InterfaceStatisticsBlock {
        if_id: 0,
        ts_high: 0,
        ts_low: 0,
        options: vec![comment(text.into())],
        block_type: 0,
        block_len1: 0,
        block_len2: 0,
    })
}

fn fit_in_a_block(comments: &[String]) -> bool {
    comments.iter().map(String::len).sum::<usize>() <= MAX_COMMENT_BYTES
}

/// Each reload holds all the scripts, so many of them before one packet can be too much. The
/// latest inputs are the ones that count.
fn comments_for_latest(inputs: &[RecordedInput]) -> Vec<String> {
    let comments = RecordedInput::to_comments(inputs);
    if fit_in_a_block(&comments) {
        return comments;
    }
    comments_for_latest(&inputs[inputs.len().div_ceil(2)..])
}

pub(super) fn write_frame(out: &mut Vec<u8>, frame: &Frame) -> io::Result<()> {
    let data = ip_packet(frame)?;
    let comments = comments_for_latest(&frame.inputs)
        .into_iter()
        .chain(frame.is_rebound.then(|| REBOUND_MARK.into()));
    let microseconds = frame.at.as_micros() as u64;
    out.extend(encode(EnhancedPacketBlock {
        if_id: 0,
        ts_high: (microseconds >> 32) as u32,
        ts_low: microseconds as u32,
        caplen: data.len() as u32,
        origlen: data.len() as u32,
        data: &data,
        options: comments.map(comment).collect(),
        block_type: 0,
        block_len1: 0,
        block_len2: 0,
    })?);
    Ok(())
}

fn ip_packet(Frame { from, to, bytes, .. }: &Frame) -> io::Result<Vec<u8>> {
    let wide = |ip| match ip {
        IpAddr::V4(ip) => ip.to_ipv6_mapped().octets(),
        IpAddr::V6(ip) => ip.octets(),
    };
    let builder = match (from.ip(), to.ip()) {
        (IpAddr::V4(from), IpAddr::V4(to)) => {
            PacketBuilder::ipv4(from.octets(), to.octets(), HOP_LIMIT)
        }
        (from, to) => PacketBuilder::ipv6(wide(from), wide(to), HOP_LIMIT),
    };
    let mut packet = Vec::new();
    builder.udp(from.port(), to.port()).write(&mut packet, bytes).map_err(io::Error::other)?;
    Ok(packet)
}
