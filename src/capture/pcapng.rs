//! Writes pcapng blocks, with real IP and UDP headers.

use std::io;
use std::net::IpAddr;

use etherparse::PacketBuilder;
use pcap_file::DataLink;
use pcap_file::pcapng::PcapNgWriter;
use pcap_file::pcapng::blocks::enhanced_packet::{EnhancedPacketBlock, EnhancedPacketOption};
use pcap_file::pcapng::blocks::interface_description::InterfaceDescriptionBlock;
use pcap_file::pcapng::blocks::opt_common::CommonOption;
use pcap_file::pcapng::blocks::section_header::{SectionHeaderBlock, SectionHeaderOption};

use super::frame::Frame;
use super::header::REBOUND_MARK;
use super::{Header, RecordedCommand};
use crate::base::VERSION;

const HOP_LIMIT: u8 = 64;

pub(super) fn begin(header: &Header) -> io::Result<PcapNgWriter<Vec<u8>>> {
    let comments = header.to_comments().into_iter().map(|text| CommonOption::Comment(text.into()));
    let maker = SectionHeaderOption::UserApplication(format!("furyd {VERSION}").into());
    let options = [maker].into_iter().chain(comments.map(SectionHeaderOption::Common)).collect();
    let section = SectionHeaderBlock { options, ..SectionHeaderBlock::default() };
    let mut writer =
        PcapNgWriter::with_section_header(Vec::new(), section).map_err(io::Error::other)?;
    let interface =
        InterfaceDescriptionBlock { linktype: DataLink::RAW, snaplen: 0, options: Vec::new() };
    writer.write_pcapng_block(interface).map_err(io::Error::other)?;
    Ok(writer)
}

pub(super) fn write_frame(writer: &mut PcapNgWriter<Vec<u8>>, frame: &Frame) -> io::Result<()> {
    let data = ip_packet(frame)?;
    let comments = RecordedCommand::to_comments(&frame.commands)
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
