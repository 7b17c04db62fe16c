//! Finds the UDP datagram in a captured packet.

use std::net::IpAddr;
use std::time::Duration;

use etherparse::{EtherType, LaxNetSlice, LaxSlicedPacket, TransportSlice, UdpHeader};
use pcap_parser::Linktype;

use super::frame::Frame;

/// The link types of Wi-Fi frames, bare or after a radio's header.
const WIFI: [i32; 4] = [105, 119, 127, 163];

#[derive(Clone, Copy, Debug)]
pub enum LinkLayer {
    Ethernet,
    /// Linux's own header, with the protocol at an offset.
    Cooked {
        protocol_at: usize,
        length: usize,
    },
    /// IP, after this many bytes that say no more than the IP header does.
    Ip {
        after: usize,
    },
}

impl LinkLayer {
    /// The error is the name of a link type that cannot be read.
    pub fn of(link_type: i32) -> Result<Self, String> {
        // The upper bits may announce a frame check sequence, which UDP's own length leaves out.
        match Linktype(link_type & 0xFFFF) {
            Linktype::ETHERNET => Ok(Self::Ethernet),
            Linktype::LINUX_SLL => Ok(Self::Cooked { protocol_at: 14, length: 16 }),
            Linktype::LINUX_SLL2 => Ok(Self::Cooked { protocol_at: 0, length: 20 }),
            Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 => Ok(Self::Ip { after: 0 }),
            Linktype::NULL | Linktype::LOOP => Ok(Self::Ip { after: 4 }),
            Linktype(number) if WIFI.contains(&number) => {
                Err(format!("IEEE 802.11 (number {number})"))
            }
            Linktype(number) => Err(format!("number {number}")),
        }
    }

    pub fn udp(self, at: Duration, data: &[u8]) -> Option<Frame<'_>> {
        let packet = match self {
            Self::Ethernet => LaxSlicedPacket::from_ethernet(data).ok()?,
            Self::Cooked { protocol_at, length } => {
                let protocol = u16::from_be_bytes(*data.get(protocol_at..)?.first_chunk()?);
                LaxSlicedPacket::from_ether_type(EtherType(protocol), data.get(length..)?)
            }
            Self::Ip { after } => LaxSlicedPacket::from_ip(data.get(after..)?).ok()?,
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
        let (from, to) = ((from, udp.source_port()).into(), (to, udp.destination_port()).into());
        let is_cut = usize::from(udp.length()) > UdpHeader::LEN + udp.payload().len();
        Some(Frame {
            cut_at: is_cut.then_some(data.len()),
            ..Frame::plain(at, from, to, udp.payload())
        })
    }
}
