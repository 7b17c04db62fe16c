//! The coding rules that differ between engine builds or are unconfirmed for Fury.

use serde::{Deserialize, Serialize};

use crate::base::{mergeable, replaced_whole};

pub const PACKET_ID_BITS: u32 = 14;
pub const SEQUENCE_BITS: u32 = 10;

mergeable! {
/// The profile's `wire` section. `data/fury.ron` explains each key and holds Fury's values.
#[derive(Copy)]
pub struct WireFormat, changed by WireFormatChanges {
    pub channels: u16,
    pub max_datagram: u16,
    pub reliable_window: u16,
    pub sequence_carries_on: bool,
    pub control_open_flag: bool,
    pub none_reference: NoneReference,
    pub wide_strings: bool,
    pub vector_bound: u8,
    pub angle_bits: u8,
    pub opening_rotation_ends_bunch: bool,
    pub element_bits: u8,
    pub id_bits: u8,
    pub array_presence: ArrayPresence,
    pub names: NameForm,
    pub built_in_names: u16,
}
}

replaced_whole!(NoneReference, ArrayPresence, NameForm);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NoneReference {
    ChannelZero,
    IndexZero,
}

/// How a name travels. A profile writes these as `true`, `"no_flag"` and `false`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "WrittenNameForm", into = "WrittenNameForm")]
pub enum NameForm {
    /// A flag says whether a string or an index follows.
    Flagged,
    /// It is always a string.
    Unflagged,
    Unknown,
}

const NO_FLAG: &str = "no_flag";

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected true, false or \"no_flag\"")]
enum WrittenNameForm {
    IsFlagged(bool),
    Word(String),
}

impl TryFrom<WrittenNameForm> for NameForm {
    type Error = String;

    fn try_from(written: WrittenNameForm) -> Result<Self, String> {
        match written {
            WrittenNameForm::IsFlagged(true) => Ok(Self::Flagged),
            WrittenNameForm::IsFlagged(false) => Ok(Self::Unknown),
            WrittenNameForm::Word(word) if word == NO_FLAG => Ok(Self::Unflagged),
            WrittenNameForm::Word(word) => {
                Err(format!("expected true, false or {NO_FLAG:?}, and got {word:?}"))
            }
        }
    }
}

impl From<NameForm> for WrittenNameForm {
    fn from(form: NameForm) -> Self {
        match form {
            NameForm::Unflagged => Self::Word(NO_FLAG.into()),
            NameForm::Flagged | NameForm::Unknown => Self::IsFlagged(form == NameForm::Flagged),
        }
    }
}

/// How many presence bits a fixed-array parameter has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArrayPresence {
    Once,
    EachElement,
}

#[derive(Debug, thiserror::Error)]
#[error("{key} is {value}; it must be {} to {}", range.start(), range.end())]
pub struct OutOfRange {
    pub key: &'static str,
    value: u16,
    range: std::ops::RangeInclusive<u16>,
}

impl WireFormat {
    pub fn max_bits(&self) -> usize {
        usize::from(self.max_datagram) * 8
    }

    /// The largest payload that fits a datagram under the longest header.
    pub fn max_payload_bits(&self) -> usize {
        let width = |bound: usize| bound.next_power_of_two().ilog2();
        let (flags, kind, end) = (5, 3, 1);
        let numbers = SEQUENCE_BITS + width(self.channels.into()) + width(self.max_bits());
        self.max_bits() - (PACKET_ID_BITS + flags + numbers + kind + end) as usize
    }

    /// How many actors can have a channel at once. Numbers that are coded short are not used.
    pub fn actor_channels(&self) -> usize {
        let bound = usize::from(self.channels);
        bound - (bound.next_power_of_two() - bound) - 1
    }

    /// Names the first key whose value the codings cannot work with.
    pub fn validate(&self) -> Result<(), OutOfRange> {
        let ranges = [
            ("channels", self.channels, 8..=32768),
            ("max_datagram", self.max_datagram, 256..=8192),
            ("reliable_window", self.reliable_window, 2..=256),
            ("vector_bound", self.vector_bound.into(), 2..=30),
            ("angle_bits", self.angle_bits.into(), 1..=16),
            ("element_bits", self.element_bits.into(), 1..=16),
            ("id_bits", self.id_bits.into(), 1..=32),
            ("built_in_names", self.built_in_names, 2..=32768),
        ];
        let wrong = ranges.into_iter().find(|(_, value, range)| !range.contains(value));
        wrong.map_or(Ok(()), |(key, value, range)| Err(OutOfRange { key, value, range }))
    }
}

/// The engine's usual values.
#[cfg(test)]
pub fn test_format() -> WireFormat {
    WireFormat {
        channels: 1023,
        max_datagram: 512,
        reliable_window: 128,
        sequence_carries_on: true,
        control_open_flag: false,
        none_reference: NoneReference::ChannelZero,
        wide_strings: true,
        vector_bound: 20,
        angle_bits: 8,
        opening_rotation_ends_bunch: false,
        element_bits: 8,
        id_bits: 32,
        array_presence: ArrayPresence::Once,
        names: NameForm::Flagged,
        built_in_names: 1024,
    }
}
