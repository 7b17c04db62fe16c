//! Bits, datagrams, bunches and values. Stateless.

mod bits;
mod coding;
mod datagram;
mod format;
mod name;
mod primitives;
#[cfg(test)]
mod round_trips;
mod value;

pub use bits::{BitReader, BitString, BitWriter, WireError, bounded_width};
pub use coding::{Coding, EnumType, Member, StructType, read_argument, write_argument};
pub use datagram::{
    ACK_BITS, Bunch, BunchHeader, ChannelId, Datagram, Framing, Record, ShortBunch, plain_header,
    write_ack,
};
#[cfg(test)]
pub use format::test_format;
pub use format::{
    ArrayPresence, NameForm, NoneReference, PACKET_ID_BITS, SEQUENCE_BITS, WireFormat,
};
pub use name::Name;
pub use primitives::{read_text, write_text};
pub use value::{ObjectIndex, Reference, Value};
