//! What a capture of any format is read as, and how that can fail.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use super::header::RecordedInput;
use crate::base::ron_text::RonError;
use crate::base::text::escaped_lines;

#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error("the file is empty")]
    Empty,
    #[error(
        "this is neither pcapng, pcap nor hex text. Wireshark's Save As, or `pktmon etl2pcap`, makes pcapng of other captures"
    )]
    OtherKind,
    #[error(
        "this is {0}, which furyd does not read; unpack it, or have Wireshark save it as pcapng"
    )]
    NamedKind(&'static str),
    #[error(
        "this is a hex dump with offsets; in Wireshark, copy the packet \"as a Hex Stream\" instead"
    )]
    HexDump,
    #[error(
        "its link type is {0}, which furyd does not read; capture on an Ethernet or loopback interface, or on Wi-Fi without monitor mode"
    )]
    LinkType(String),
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
    pub inputs: Vec<RecordedInput>,
    /// From this frame on, the match has the settings of the last reload.
    pub is_rebound: bool,
    /// How many bytes of the packet were captured, if its datagram's end is missing.
    pub cut_at: Option<usize>,
}

impl<'a> Frame<'a> {
    pub fn plain(at: Duration, from: SocketAddr, to: SocketAddr, bytes: &'a [u8]) -> Self {
        Self { at, from, to, bytes, inputs: Vec::new(), is_rebound: false, cut_at: None }
    }
}
