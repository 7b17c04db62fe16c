//! The engine's name type: text with a number, or an index into the names built into the engine.

use std::fmt;

use super::{BitReader, BitWriter, NameForm, WireError, WireFormat, read_text, write_text};

const NONE_TEXT: &str = "None";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    /// No name. It travels as the text `None`, as the width of a built-in name's index is a guess.
    None,
    /// Number 0 is the bare text, and number n is `text_{n-1}`.
    Text {
        text: Box<str>,
        number: i32,
    },
    BuiltIn(u32),
}

impl Name {
    /// The first built-in name stands for no name too.
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None | Self::BuiltIn(0))
    }

    fn of_text(text: &str, number: i32) -> Self {
        if text == NONE_TEXT && number == 0 {
            Self::None
        } else {
            Self::Text { text: text.into(), number }
        }
    }

    /// `Door_3` is the text `Door` with the number 4.
    pub fn parse(name: &str) -> Self {
        let numbered = name.rsplit_once('_').and_then(|(text, digits)| {
            let suffix = digits.parse::<i32>().ok().filter(|it| it.to_string() == digits)?;
            Some((text, suffix.checked_add(1).filter(|&number| number > 0)?))
        });
        let (text, number) = numbered.unwrap_or((name, 0));
        Self::of_text(text, number)
    }

    pub(super) fn read(reader: &mut BitReader, wire: &WireFormat) -> Result<Self, WireError> {
        if wire.names != NameForm::Unflagged && reader.bit()? {
            return Ok(Self::BuiltIn(reader.bounded(wire.built_in_names.into())?));
        }
        Ok(Self::of_text(&read_text(reader)?, reader.bits(32)? as i32))
    }

    pub(super) fn write(&self, wire: &WireFormat, out: &mut BitWriter) {
        if wire.names != NameForm::Unflagged {
            out.bit(matches!(self, Self::BuiltIn(_)));
        }
        let (text, number) = match self {
            Self::BuiltIn(index) => return out.bounded(*index, wire.built_in_names.into()),
            Self::None => (NONE_TEXT, 0),
            Self::Text { text, number } => (&**text, *number),
        };
        write_text(text, wire, out);
        out.bits(number as u32, 32);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => out.write_str(NONE_TEXT),
            Self::BuiltIn(index) => write!(out, "built-in name {index}"),
            Self::Text { text, number: 0 } => out.write_str(text),
            Self::Text { text, number } => write!(out, "{text}_{}", i64::from(*number) - 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ue3::wire::test_format;

    #[test]
    fn a_plain_number_after_an_underscore_is_split_off() {
        assert_eq!(Name::parse("Door_3"), Name::Text { text: "Door".into(), number: 4 });
        for whole in ["Door", "Door_", "Door_03", "Door_-1", "Door_2147483647", "Door_x"] {
            assert_eq!(Name::parse(whole), Name::Text { text: whole.into(), number: 0 });
        }
        assert_eq!(Name::parse("A_1_0").to_string(), "A_1_0");
    }

    #[test]
    fn without_a_flag_a_name_is_one_bit_shorter() {
        let name = Name::parse("Door_3");
        let lengths = [NameForm::Flagged, NameForm::Unflagged].map(|names| {
            let wire = WireFormat { names, ..test_format() };
            let mut out = BitWriter::default();
            name.write(&wire, &mut out);
            let bytes = out.to_bytes();
            assert_eq!(Name::read(&mut BitReader::new(&bytes, out.len()), &wire).unwrap(), name);
            out.len()
        });
        // A length, five characters and a number.
        assert_eq!(lengths, [1 + 32 + 40 + 32, 32 + 40 + 32]);
    }
}
