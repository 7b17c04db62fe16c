//! Bits, datagrams, bunches and values. Stateless.

mod bits;
mod coding;
mod datagram;
mod format;
mod value;

pub use bits::{BitReader, BitWriter, WireError, bounded_width};
pub use coding::{Coding, EnumType, Member, StructType, read_arguments, write_argument};
#[cfg(feature = "harness")]
pub use datagram::ChannelKind;
pub use datagram::{
    ACK_BITS, Bunch, BunchHeader, ChannelId, Datagram, PACKET_ID_BITS, Record, SEQUENCE_BITS,
    plain_header, write_ack,
};
pub use format::{ArrayPresence, NoneReference, WireFormat};
pub use value::{ObjectIndex, Reference, Value, read_text, write_text};
