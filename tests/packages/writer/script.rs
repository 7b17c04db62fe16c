//! Bytecode, written as words.

use std::collections::HashMap;

use super::{Export, Piece, int, name, reference, size};

/// `1B` is a byte, `'Tick` a name, `@Engine.Actor` a reference, and `"text` a string with `_` for a
/// space. `A:` marks a place, and `>A` is its offset; `>>A` has four bytes.
fn assemble(text: &str) -> Vec<Piece> {
    let pass = |places: &HashMap<&str, u32>| {
        let (mut pieces, mut found) = (Vec::new(), HashMap::new());
        let place = |label: &str| places.get(label).copied().unwrap_or(0).to_le_bytes();
        for word in text.split_whitespace() {
            let piece = match word.split_at(1) {
                ("'", rest) => name(rest),
                ("@", rest) => reference(rest),
                ("\"", rest) => Piece::Bytes((rest.replace('_', " ") + "\0").into()),
                (">", rest) if let Some(label) = rest.strip_prefix('>') => {
                    Piece::Bytes(place(label).into())
                }
                (">", rest) => Piece::Bytes(place(rest)[..2].into()),
                _ if let Some(label) = word.strip_suffix(':') => {
                    found.insert(label, size(&pieces) as u32);
                    continue;
                }
                _ => Piece::Bytes(hex::decode(word).unwrap_or_else(|_| panic!("{word}"))),
            };
            pieces.push(piece);
        }
        (pieces, found)
    };
    pass(&pass(&HashMap::new()).1).0
}

impl Export {
    /// Of a function, a state or a class. Change nothing else in it afterwards.
    pub fn set_script(&mut self, text: &str) {
        let (at, script) = (if self.class.is_empty() { 6 } else { 7 }, assemble(text));
        self.data.splice(at..at + 2, [int(size(&script) as i32)].into_iter().chain(script));
    }

    pub fn make_native(&mut self, index: u16, precedence: u8, symbol: &str) {
        self.data[9] = Piece::Bytes([&index.to_le_bytes()[..], &[precedence]].concat());
        *self.data.last_mut().unwrap() = name(symbol);
    }

    /// Of a state. Call it before `set_script`.
    pub fn make_auto(&mut self) {
        self.data[9] = Piece::Bytes([&[0; 18][..], &[2, 0, 0, 0]].concat());
    }

    /// Of a net property.
    pub fn set_condition(&mut self, offset: u16) {
        self.data[8] = Piece::Bytes(offset.to_le_bytes().into());
    }
}
