//! What a client's calls show of how far it has got since JOIN.

use std::time::Duration;

use serde::Deserialize;

/// A client whose last call of a kind is older than this has stopped making them.
const CALLS_END_AFTER: Duration = Duration::from_secs(1);
/// How much each move counts towards the share of plain ones.
const MOVE_WEIGHT: f32 = 0.1;
/// Dual moves are ordinary on a bad link. Without acks nearly every move is one.
const MIN_PLAIN_SHARE: f32 = 0.3;
/// A client that gets no acks sends plain moves for a moment too.
const WALK_TO_JUDGE: (Duration, u32) = (Duration::from_millis(1200), 30);

/// The first thing that a client fails to do, from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Symptom {
    NoLogin,
    UsesUnanswered,
    NeverJoined,
    NoCall,
    Unreadable,
    Spectating,
    NoMoves,
    DualMoves,
    Walking,
}

/// All times are of the client's active time, which stands still while it is silent.
#[derive(Debug, Default)]
pub(super) struct CallHistory {
    pub began: Duration,
    pub join_sequence_sent: Option<Duration>,
    pub last_spectated: Option<Duration>,
    pub last_moved: Duration,
    pub dual_since: Option<Duration>,
    readable: u64,
    unreadable: u64,
    moves: u32,
    first_moved: Duration,
    dual_share: f32,
}

impl CallHistory {
    pub fn new(began: Duration) -> Self {
        Self { began, ..Self::default() }
    }

    #[inline]
    pub fn note_call(&mut self, is_readable: bool) {
        *if is_readable { &mut self.readable } else { &mut self.unreadable } += 1;
    }

    #[inline]
    pub fn note_move(&mut self, is_dual: bool, now: Duration) {
        if self.moves == 0 {
            self.first_moved = now;
        }
        (self.moves, self.last_moved) = (self.moves.saturating_add(1), now);
        self.dual_share += MOVE_WEIGHT * (f32::from(u8::from(is_dual)) - self.dual_share);
        self.dual_since =
            (1.0 - self.dual_share < MIN_PLAIN_SHARE).then(|| self.dual_since.unwrap_or(now));
    }

    #[inline]
    pub fn symptom(&self, now: Duration) -> Symptom {
        let goes_on = |last: Duration| now < last + CALLS_END_AFTER;
        if self.readable + self.unreadable == 0 {
            Symptom::NoCall
        // Misread bits now and then make a call by chance.
        } else if self.unreadable * 3 > self.readable {
            Symptom::Unreadable
        } else if self.moves > 0 && goes_on(self.last_moved) {
            if self.dual_since.is_some() { Symptom::DualMoves } else { Symptom::Walking }
        } else if self.last_spectated.is_some_and(goes_on) {
            Symptom::Spectating
        } else {
            Symptom::NoMoves
        }
    }

    /// Whether the client has made a call, and is no spectator a while after `ClientRestart`.
    pub fn shows_possession(&self, now: Duration) -> bool {
        let has_had_time =
            self.join_sequence_sent.is_some_and(|sent| now >= sent + CALLS_END_AFTER);
        has_had_time && self.symptom(now) >= Symptom::NoMoves
    }

    pub fn has_walked_long_enough(&self) -> bool {
        let (span, moves) = WALK_TO_JUDGE;
        self.moves >= moves && self.last_moved >= self.first_moved + span
    }
}
