//! How a round or a match has ended.

use super::{EntityId, Side};

/// What a mode or the host has decided.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// `None` for a draw.
    pub side: Option<Side>,
    pub reason: String,
}

impl Verdict {
    pub fn draw(reason: &str) -> Self {
        Self { side: None, reason: reason.into() }
    }
}

/// One player's part in an outcome.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub player: EntityId,
    pub name: String,
    pub side: Side,
    pub is_bot: bool,
    pub has_won: bool,
    pub has_left: bool,
    pub score: i32,
    pub kills: u32,
    pub deaths: u32,
}

/// An outcome is made once. Chat, the pages, the log and the database all show that one value.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// `None` for a draw.
    pub side: Option<Side>,
    pub reason: String,
    /// Whole seconds since the match went live.
    pub seconds: u32,
    pub standings: Vec<Standing>,
}

impl Outcome {
    /// A player who has left wins nothing, and a verdict for a side that has left is a draw.
    pub(super) fn new(verdict: Verdict, mut standings: Vec<Standing>, seconds: u32) -> Self {
        for standing in &mut standings {
            standing.has_won = Some(standing.side) == verdict.side && !standing.has_left;
        }
        let has_winner = standings.iter().any(|standing| standing.has_won);
        let side = verdict.side.filter(|&side| has_winner || side == Side::MONSTERS);
        Self { side, reason: verdict.reason, seconds, standings }
    }

    pub fn winners(&self) -> impl Iterator<Item = &Standing> {
        self.standings.iter().filter(|standing| standing.has_won)
    }
}
