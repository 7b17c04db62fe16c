//! How much a recording is worth keeping when its folder is full.

use std::io;

use super::pcapng::closing_block;

/// Anyone can make a server record the first two kinds, so those are deleted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    /// No client has got as far as JOIN.
    Unjoined,
    /// A client has joined, but the match has never been live.
    Unplayed,
    Played,
}

impl Worth {
    /// No mark is longer.
    pub const MAX_MARK_BYTES: u64 = 64;

    /// What a recording's last file ends in, so that a later run of the server knows its worth.
    pub(super) fn mark(self) -> io::Result<Vec<u8>> {
        match self {
            Self::Unjoined => closing_block("furyd-unjoined"),
            Self::Unplayed => closing_block("furyd-unplayed"),
            Self::Played => Ok(Vec::new()),
        }
    }

    /// A file without a mark counts as played, as one that a kill has cut short may well be.
    pub fn of_file_ending_in(tail: &[u8]) -> Self {
        let is_marked = |worth: &Self| worth.mark().is_ok_and(|mark| tail.ends_with(&mark));
        [Self::Unjoined, Self::Unplayed].into_iter().find(is_marked).unwrap_or(Self::Played)
    }
}
