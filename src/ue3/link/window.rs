//! Tells new packet ids and sequences from those that were seen before, though both wrap.

/// The count that ends in the `bits` bits of `low` and lies nearest to `near`.
#[inline]
pub fn nearest(low: u16, near: i64, bits: u32) -> i64 {
    let half = 1 << (bits - 1);
    near + ((i64::from(low) - near + half) & ((1 << bits) - 1)) - half
}

/// After this many numbers in a row from before the window, it is the window that is wrong: one
/// stray number has moved it, or the peer got half a wrap ahead during an outage.
const MAX_TOO_OLD: u8 = 16;

/// Where a number stands among those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    InOrder,
    /// This many before it are missing so far.
    AfterGap(i64),
    /// It fills a gap.
    Late,
    /// It was seen before, or is too old to tell.
    Duplicate,
}

/// The newest number, and which of the 128 up to it were seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReceiveWindow {
    newest: Option<i64>,
    seen: u128,
    too_old: u8,
}

impl ReceiveWindow {
    pub fn newest(&self) -> Option<i64> {
        self.newest
    }

    /// Notes a number of `bits` bits. Returns it with its wraps counted in.
    #[inline]
    pub fn note(&mut self, low: u16, bits: u32) -> (i64, Arrival) {
        let newest = *self.newest.get_or_insert(i64::from(low) - 1);
        let mut number = nearest(low, newest, bits);
        let is_too_old = newest - number >= u128::BITS.into();
        self.too_old = if is_too_old { self.too_old + 1 } else { 0 };
        if self.too_old > MAX_TOO_OLD {
            (number, self.too_old) = (number + (1 << bits), 0);
        }
        let ahead = number - newest;
        if ahead > 0 {
            (self.newest, self.seen) = (Some(number), self.seen.unbounded_shl(ahead as u32) | 1);
            return (
                number,
                if ahead == 1 { Arrival::InOrder } else { Arrival::AfterGap(ahead - 1) },
            );
        }
        let mark = 1_u128.unbounded_shl(-ahead as u32);
        let was_seen = self.seen & mark == mark;
        self.seen |= mark;
        (number, if was_seen { Arrival::Duplicate } else { Arrival::Late })
    }
}

#[cfg(test)]
mod tests {
    use super::Arrival::*;
    use super::*;

    #[test]
    fn each_number_is_new_once_across_the_wrap() {
        let mut window = ReceiveWindow::default();
        let arrivals = [1022, 1023, 2, 0, 0, 1023, 1].map(|low| window.note(low, 10).1);
        assert_eq!(arrivals, [InOrder, InOrder, AfterGap(2), Late, Duplicate, Duplicate, Late]);
        assert_eq!(window.newest(), Some(1026));
    }

    #[test]
    fn one_stray_number_does_not_make_the_rest_duplicates_for_long() {
        let mut window = ReceiveWindow::default();
        window.note(0, 14);
        window.note(5000, 14);
        let duplicates = (1..100).filter(|&low| window.note(low, 14).1 == Duplicate).count();
        assert_eq!(duplicates, usize::from(MAX_TOO_OLD));
    }
}
