//! Writes pcapng blocks, with real IP and UDP headers.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use etherparse::PacketBuilder;
use pcap_file::DataLink;
use pcap_file::pcapng::PcapNgWriter;
use pcap_file::pcapng::blocks::enhanced_packet::{EnhancedPacketBlock, EnhancedPacketOption};
use pcap_file::pcapng::blocks::interface_description::InterfaceDescriptionBlock;
use pcap_file::pcapng::blocks::interface_statistics::{
    InterfaceStatisticsBlock, InterfaceStatisticsOption,
};
use pcap_file::pcapng::blocks::opt_common::CommonOption;
use pcap_file::pcapng::blocks::section_header::{SectionHeaderBlock, SectionHeaderOption};

use super::frame::Frame;
use super::header::REBOUND_MARK;
use super::{Header, RecordedInput};
use crate::base::VERSION;

const HOP_LIMIT: u8 = 64;
/// No larger block is written or read. A fuzzer would spend its time on clearing that much memory.
pub(super) const MAX_BLOCK_BYTES: usize = if cfg!(fuzzing) { 128 << 10 } else { 128 << 20 };
/// The rest of a block is for its packet, and for the comments' own framing.
const MAX_COMMENT_BYTES: usize = 127 << 20;

pub(super) fn begin(header: &Header) -> io::Result<PcapNgWriter<Vec<u8>>> {
    let comments = header.to_comments();
    if !fit_in_a_block(&comments) {
        return Err(io::Error::other("the rules and settings are too large for a recording"));
    }
    let comments = comments.into_iter().map(|text| CommonOption::Comment(text.into()));
    let maker = SectionHeaderOption::UserApplication(format!("furyd {VERSION}").into());
    begin_section([maker].into_iter().chain(comments.map(SectionHeaderOption::Common)).collect())
}

fn begin_section(options: Vec<SectionHeaderOption<'static>>) -> io::Result<PcapNgWriter<Vec<u8>>> {
    let section = SectionHeaderBlock { options, ..SectionHeaderBlock::default() };
    let mut writer =
        PcapNgWriter::with_section_header(Vec::new(), section).map_err(io::Error::other)?;
    let interface =
        InterfaceDescriptionBlock { linktype: DataLink::RAW, snaplen: 0, options: Vec::new() };
    writer.write_pcapng_block(interface).map_err(io::Error::other)?;
    Ok(writer)
}

/// A block that holds no packet, but just a comment.
pub(super) fn closing_block(comment: &'static str) -> io::Result<Vec<u8>> {
    let mut writer = begin_section(Vec::new())?;
    writer.get_mut().clear();
    let options = vec![InterfaceStatisticsOption::Common(CommonOption::Comment(comment.into()))];
    let block = InterfaceStatisticsBlock { interface_id: 0, timestamp: Duration::ZERO, options };
    writer.write_pcapng_block(block).map_err(io::Error::other)?;
    Ok(writer.into_inner())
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

pub(super) fn write_frame(writer: &mut PcapNgWriter<Vec<u8>>, frame: &Frame) -> io::Result<()> {
    let data = ip_packet(frame)?;
    let comments = comments_for_latest(&frame.inputs)
        .into_iter()
        .chain(frame.is_rebound.then(|| REBOUND_MARK.into()));
    let block = EnhancedPacketBlock {
        interface_id: 0,
        timestamp: frame.at,
        original_len: data.len() as u32,
        data: data.into(),
        options: comments
            .map(|text| EnhancedPacketOption::Common(CommonOption::Comment(text.into())))
            .collect(),
    };
    writer.write_pcapng_block(block).map(drop).map_err(io::Error::other)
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
