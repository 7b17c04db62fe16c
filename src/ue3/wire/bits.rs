//! Bit strings. Bytes fill from the lowest bit, and numbers go lowest bit first.

use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WireError {
    #[error("the bits end in the middle of a field")]
    Short,
    #[error("the end bit is missing")]
    NoEndBit,
    #[error("larger than the largest datagram")]
    Oversized,
    #[error("a string lacks its closing zero")]
    Unterminated,
    #[error("a value of this type has no known coding")]
    UnknownCoding,
}

/// How many bits `value` takes as an integer bounded by `bound`.
///
/// Bits follow each other while the next weight could still keep the value below the bound, so
/// only the highest bit is ever left out.
#[inline]
pub fn bounded_width(value: u32, bound: u32) -> u32 {
    let certain = bound.max(1).ilog2();
    let low = value & ((1 << certain) - 1);
    certain + u32::from(low + (1 << certain) < bound)
}

/// A window on some bytes. Copying it marks a place to come back to.
#[derive(Clone, Copy, Debug)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
    end: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8], bits: usize) -> Self {
        Self { bytes, position: 0, end: bits.min(bytes.len() * 8) }
    }

    #[inline]
    pub fn left(&self) -> usize {
        self.end - self.position
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.left() == 0
    }

    /// Reads up to 32 bits.
    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u32, WireError> {
        if count as usize > self.left() {
            return Err(WireError::Short);
        }
        let value = self.peek() & ((1 << count) - 1);
        self.position += count as usize;
        Ok(value as u32)
    }

    /// At least the next 57 bits, or all that the bytes have.
    #[inline]
    fn peek(&self) -> u64 {
        let start = (self.position / 8).min(self.bytes.len().saturating_sub(8));
        let word = match self.bytes[start..].first_chunk() {
            Some(chunk) => u64::from_le_bytes(*chunk),
            None => short_word(self.bytes),
        };
        word.wrapping_shr((self.position - 8 * start) as u32)
    }

    #[inline]
    pub fn bit(&mut self) -> Result<bool, WireError> {
        Ok(self.bits(1)? == 1)
    }

    #[inline(always)]
    pub fn bounded(&mut self, bound: u32) -> Result<u32, WireError> {
        self.bits(bounded_width(self.peek() as u32, bound))
    }

    /// Splits off the next `count` bits.
    #[inline]
    pub fn take(&mut self, count: usize) -> Result<Self, WireError> {
        if count > self.left() {
            return Err(WireError::Short);
        }
        let taken = Self { end: self.position + count, ..*self };
        self.position += count;
        Ok(taken)
    }
}

/// `bytes` are fewer than eight.
#[inline(never)]
fn short_word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// A growing bit string. Clearing it keeps its memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BitWriter {
    words: Vec<u64>,
    tail: u64,
    tail_bits: u32,
}

impl BitWriter {
    pub fn with_capacity(bits: usize) -> Self {
        Self { words: Vec::with_capacity(bits / 64), ..Self::default() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.words.len() * 64 + self.tail_bits as usize
    }

    #[cfg(feature = "harness")]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
        (self.tail, self.tail_bits) = (0, 0);
    }

    /// `word` must have no bit set above `count`.
    #[inline]
    pub fn push(&mut self, word: u64, count: u32) {
        self.tail |= word << self.tail_bits;
        let filled = self.tail_bits + count;
        if filled >= 64 {
            self.words.push(self.tail);
            self.tail = word.unbounded_shr(64 - self.tail_bits);
        }
        self.tail_bits = filled % 64;
    }

    /// Writes the lowest `count` bits of `value`, up to 32.
    #[inline]
    pub fn bits(&mut self, value: u32, count: u32) {
        self.push(u64::from(value) & ((1 << count) - 1), count);
    }

    #[inline]
    pub fn bit(&mut self, set: bool) {
        self.push(set.into(), 1);
    }

    #[inline]
    pub fn bounded(&mut self, value: u32, bound: u32) {
        self.bits(value, bounded_width(value, bound));
    }

    #[inline]
    pub fn append(&mut self, other: &Self) {
        for &word in &other.words {
            self.push(word, 64);
        }
        self.push(other.tail, other.tail_bits);
    }

    /// Writes up to 192 bits, with no branch on their number. None may be set above `count`.
    #[inline]
    pub(super) fn push_three(&mut self, [a, b, c]: [u64; 3], count: u32) {
        let (start, shift) = (self.words.len(), self.tail_bits);
        let join = |low: u64, high: u64| {
            ((u128::from(high) << 64 | u128::from(low)) << (shift % 64) >> 64) as u64
        };
        let full = start + ((shift + count) / 64) as usize;
        self.words.extend_from_slice(&[0; 4]);
        let words = &mut self.words[start..start + 4];
        (words[0], words[1]) = (self.tail | a << shift, join(a, b));
        (words[2], words[3]) = (join(b, c), join(c, 0));
        (self.tail, self.tail_bits) = (self.words[full], (shift + count) % 64);
        self.words.truncate(full);
    }

    /// The bits after `width` bits of `head`, if all fit three words.
    #[inline]
    pub(super) fn three_words_after(&self, head: u64, width: u32) -> Option<[u64; 3]> {
        let mut words = [head, 0, 0, 0];
        if width as usize + self.len() > 192 {
            return None;
        }
        for (at, &word) in self.words.iter().chain([&self.tail]).enumerate() {
            words[at] |= word << width;
            words[at + 1] = word >> (64 - width);
        }
        words.first_chunk().copied()
    }

    /// Appends the bits to `bytes`, with zeros up to the next whole byte.
    pub fn copy_to(&self, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.resize(start + self.words.len() * 8, 0);
        for (chunk, word) in bytes[start..].as_chunks_mut().0.iter_mut().zip(&self.words) {
            *chunk = word.to_le_bytes();
        }
        bytes.extend_from_slice(&self.tail.to_le_bytes()[..self.tail_bits.div_ceil(8) as usize]);
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.len().div_ceil(8));
        self.copy_to(&mut bytes);
        bytes
    }
}

/// A finished bit string. One of a usual length needs no allocation.
#[derive(Debug)]
pub struct BitString {
    words: SmallVec<[u64; 4]>,
    tail: u64,
    tail_bits: u32,
}

impl BitString {
    #[inline]
    pub fn len(&self) -> usize {
        self.words.len() * 64 + self.tail_bits as usize
    }

    #[inline]
    pub fn write(&self, out: &mut BitWriter) {
        for &word in &self.words {
            out.push(word, 64);
        }
        out.push(self.tail, self.tail_bits);
    }
}

impl From<&BitWriter> for BitString {
    #[inline]
    fn from(&BitWriter { ref words, tail, tail_bits }: &BitWriter) -> Self {
        Self { words: SmallVec::from_slice(words), tail, tail_bits }
    }
}

impl From<BitReader<'_>> for BitWriter {
    fn from(mut reader: BitReader<'_>) -> Self {
        let mut copy = Self::with_capacity(reader.left());
        while !reader.is_empty() {
            let count = reader.left().min(32) as u32;
            copy.bits(reader.bits(count).expect("that many are left"), count);
        }
        copy
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_width_of_a_bounded_integer_depends_on_its_value() {
        assert_eq!((bounded_width(80, 12000), bounded_width(3936, 12000)), (14, 13));
        assert_eq!((bounded_width(510, 1023), bounded_width(511, 1023)), (10, 9));
        assert_eq!((bounded_width(4095, 4096), bounded_width(0, 1)), (12, 0));
    }

    proptest! {
        #[test]
        fn bounded_integers_follow_the_rule_and_come_back(bound in 1u32..70_000, seed: u32) {
            let value = seed % bound;
            let by_the_rule = (0..32).take_while(|n| value % (1 << n) + (1 << n) < bound).count();
            let mut out = BitWriter::default();
            out.bounded(value, bound);
            prop_assert_eq!(out.len(), by_the_rule);
            let bytes = out.to_bytes();
            let mut reader = BitReader::new(&bytes, out.len());
            prop_assert_eq!((reader.bounded(bound), reader.left()), (Ok(value), 0));
        }

        #[test]
        fn fields_come_back_after_any_splice(fields: Vec<(u32, u8)>, cut: usize) {
            let fields: Vec<_> = fields.iter().map(|&(v, n)| (v, u32::from(n % 33))).collect();
            let (mut head, mut rest) = (BitWriter::default(), BitWriter::default());
            for (n, &(value, count)) in fields.iter().enumerate() {
                if n < cut % (fields.len() + 1) { &mut head } else { &mut rest }.bits(value, count);
            }
            head.append(&rest);
            let bytes = head.to_bytes();
            let mut reader = BitReader::new(&bytes, head.len());
            prop_assert_eq!(&BitWriter::from(reader), &head);
            for (value, count) in fields {
                prop_assert_eq!(reader.bits(count), Ok((u64::from(value) % (1 << count)) as u32));
            }
            prop_assert_eq!(reader.bit(), Err(WireError::Short));
        }
    }
}
