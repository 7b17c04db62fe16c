//! Sets of an actor's slots.

use std::ops::{BitAnd, BitOr, Not};

use bitvec::BitArr;

/// How many values one actor can replicate, each element of an array counted.
pub const MAX_SLOTS: usize = 256;

/// Its operators work on whole words: bitvec's own go through slices, and took most of a tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SlotSet(BitArr!(for MAX_SLOTS, in u32));

impl SlotSet {
    pub fn of_word(word: usize, slots: u32) -> Self {
        let mut set = Self::default();
        set.0.data[word] = slots;
        set
    }

    #[inline]
    pub fn word(&self, word: usize) -> u32 {
        self.0.data[word]
    }

    #[inline]
    pub fn remove_from_word(&mut self, word: usize, slots: u32) {
        self.0.data[word] &= !slots;
    }

    #[inline]
    pub fn set(&mut self, slot: usize, is_in: bool) {
        self.remove_from_word(slot / 32, 1 << (slot % 32));
        self.0.data[slot / 32] |= u32::from(is_in) << (slot % 32);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.data.iter().fold(0, |any, word| any | word) == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter_ones()
    }

    #[inline]
    fn zip(mut self, other: Self, join: impl Fn(u32, u32) -> u32) -> Self {
        self.0.data = std::array::from_fn(|word| join(self.word(word), other.word(word)));
        self
    }
}

impl BitAnd for SlotSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for SlotSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl Not for SlotSet {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.zip(self, |a, _| !a)
    }
}
