//! The chat lines that one player has yet to be sent.
//!
//! Many talkers can say more than a slow link carries. Lines wait here, where the oldest can be
//! dropped, and not among the reliable bunches, where they would hold everything else up.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::mirror::ChatLine;
use crate::ue3::link::Link;

const MAX_LINES: usize = 128;
/// The lines that one player is sent in a tick stop at about this size.
const MAX_BYTES_PER_TICK: usize = 600;
/// What a line costs beyond its text, roughly.
const LINE_OVERHEAD_BYTES: usize = 16;
/// No line is sent to a player who has this many reliable bunches unacked.
const MAX_UNACKED: usize = 64;

#[derive(Debug, Default)]
pub struct ChatQueue {
    lines: VecDeque<Rc<ChatLine>>,
    skipped: usize,
    has_just_reported: bool,
}

impl ChatQueue {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// When full, it drops a player's line before any of the host's.
    pub fn push(&mut self, line: Rc<ChatLine>) {
        if self.lines.len() == MAX_LINES {
            self.lines
                .remove(self.lines.iter().position(|line| line.speaker.is_some()).unwrap_or(0));
            self.skipped += 1;
        }
        self.lines.push_back(line);
    }

    /// As many lines as the link has room for in this tick.
    pub fn take_lines(&mut self, link: &Link) -> Vec<Rc<ChatLine>> {
        let room = MAX_UNACKED.saturating_sub(link.unacked()).min(link.reliable_room());
        let mut lines = Vec::new();
        let mut bytes = 0;
        while lines.len() < room
            && bytes < MAX_BYTES_PER_TICK
            && let Some(line) = self.pop()
        {
            bytes += line.text.len() + LINE_OVERHEAD_BYTES;
            lines.push(line);
        }
        lines
    }

    /// Says that lines were skipped at the place of the gap, but never twice in a row.
    fn pop(&mut self) -> Option<Rc<ChatLine>> {
        self.has_just_reported = self.skipped > 0 && !self.has_just_reported;
        if self.has_just_reported {
            let skipped = std::mem::take(&mut self.skipped);
            return Some(ChatLine::new(None, &format!("{skipped} chat line(s) skipped.")));
        }
        self.lines.pop_front()
    }
}
