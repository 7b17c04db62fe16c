//! Reads datagrams that someone has pasted as hex, one a line.

use std::io::{self, BufRead, Read};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use regex_lite::Regex;

use super::frame::{CaptureError, Frame};
use super::link_layer::LinkLayer;
use crate::settings::config::DEFAULT_PORT;

const MAX_HEX_LINE: u64 = 1 << 18;
/// Hex text has neither times nor addresses, so these stand in.
const HEX_STEP: Duration = Duration::from_millis(10);
const HEX_CLIENT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);
const HEX_SERVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), DEFAULT_PORT);

/// What a line may have in front of its datagram, if it is a whole packet.
const LINK_LAYERS: [LinkLayer; 5] = [
    LinkLayer::Ethernet,
    LinkLayer::Ip { after: 0 },
    LinkLayer::Ip { after: 4 },
    LinkLayer::Cooked { protocol_at: 14, length: 16 },
    LinkLayer::Cooked { protocol_at: 0, length: 20 },
];

pub fn read_hex(
    text: &mut impl BufRead,
    packets: &mut u64,
    mut visit: impl FnMut(Frame) -> io::Result<()>,
) -> Result<(), CaptureError> {
    let mut raw = Vec::new();
    let dump =
        Regex::new(r"^\s*(0x)?0{4,8}(:\s|\s\s)\s*[0-9a-fA-F]{2,4} ").expect("the pattern is valid");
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
            if *packets == 0 && dump.is_match(part) {
                return Err(CaptureError::HexDump);
            }
            let Some((to_server, bytes)) =
                hex_line(part).map_err(|cause| CaptureError::BadHex { line, cause })?
            else {
                continue;
            };
            let (from, to) =
                if to_server { (HEX_CLIENT, HEX_SERVER) } else { (HEX_SERVER, HEX_CLIENT) };
            let at = HEX_STEP * *packets as u32;
            let mut packets_in_it = LINK_LAYERS.iter().filter_map(|link| link.udp(at, &bytes));
            let whole_packet =
                packets_in_it.find(|it| it.cut_at.is_none() && bytes.ends_with(it.bytes));
            visit(whole_packet.unwrap_or_else(|| Frame::plain(at, from, to, &bytes)))?;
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
