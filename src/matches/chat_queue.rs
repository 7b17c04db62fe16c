//! The chat lines that one player has yet to be sent.
//!
//! Many talkers can say more than a slow link carries. Lines wait here, where the oldest can be
//! dropped, and not among the reliable bunches, where they would hold everything else up.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::world::ActorId;

const MAX_LINES: usize = 128;

#[derive(Clone, Debug)]
pub struct ChatLine {
    /// The speaker's player info. `None` for the host and for the server.
    pub speaker: Option<ActorId>,
    pub text: Arc<str>,
}

impl ChatLine {
    pub fn from_server(text: &str) -> Self {
        Self { speaker: None, text: text.into() }
    }
}

#[derive(Debug, Default)]
pub struct ChatQueue {
    lines: VecDeque<ChatLine>,
    skipped: usize,
    has_just_reported: bool,
}

impl ChatQueue {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// When full, it drops a player's line before any of the host's.
    pub fn push(&mut self, line: ChatLine) {
        if self.lines.len() == MAX_LINES {
            self.lines.remove(self.lines.iter().position(|it| it.speaker.is_some()).unwrap_or(0));
            self.skipped += 1;
        }
        self.lines.push_back(line);
    }

    /// Says that lines were skipped at the place of the gap, but never twice in a row.
    pub fn pop(&mut self) -> Option<ChatLine> {
        self.has_just_reported = self.skipped > 0 && !self.has_just_reported;
        if self.has_just_reported {
            let skipped = std::mem::take(&mut self.skipped);
            return Some(ChatLine::from_server(&format!("{skipped} chat line(s) skipped.")));
        }
        self.lines.pop_front()
    }
}
