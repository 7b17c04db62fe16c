//! Asks the processor for memory ahead of its use.
//!
//! A player's state is touched every 33 ms, and has left the cache by then. Read field by
//! field, each miss waits for the one before it; prefetched, they overlap.

const CACHE_LINE_BYTES: usize = 64;
/// Beyond this the processor's own prefetcher takes over, or the job touches only a part.
const MAX_BYTES: usize = 2560;

#[inline]
pub fn prefetch<T: ?Sized>(value: &T) {
    let (start, size) = (std::ptr::from_ref(value).cast::<u8>(), size_of_val(value).min(MAX_BYTES));
    // An empty vector's address is a dummy, and a prefetch of that is slow.
    if size > 0 {
        let skipped = start.addr() % CACHE_LINE_BYTES;
        for line in 0..(skipped + size).div_ceil(CACHE_LINE_BYTES) {
            branches::prefetch_read_data::<_, 0>(start.wrapping_add(line * CACHE_LINE_BYTES));
        }
    }
}
