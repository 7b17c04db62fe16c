//! How far a match has come: its phase, its rounds and its result.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;

use super::{Outcome, Phase, Side};
use crate::base::Moment;

/// What the match must pass on to its players and to the server.
#[derive(Clone, Debug)]
pub enum Milestone {
    Phase(Phase),
    Result { outcome: Arc<Outcome>, mode: String },
}

/// A mode's words on how the fight stands, which the pages show beside the score.
#[derive(Clone, Debug)]
pub struct Caption {
    pub text: String,
    pub counts_down_to: Option<Moment>,
}

#[derive(Debug, Default)]
pub struct Contest {
    phase: Phase,
    has_been_live: bool,
    rematches: u32,
    round: u32,
    is_fighting: bool,
    next_round_at: Option<Moment>,
    rounds_won: BTreeMap<Side, u32>,
    scores: BTreeMap<Side, i32>,
    caption: Option<Box<Caption>>,
    result: Option<Arc<Outcome>>,
    milestones: Vec<Milestone>,
}

impl Contest {
    #[inline]
    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub fn has_been_live(&self) -> bool {
        self.has_been_live
    }

    /// How many intermissions have ended.
    pub fn rematches(&self) -> u32 {
        self.rematches
    }

    /// Rounds count from 1. It is 0 before the fight has begun.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// Whether a round is on, without which no ability can be used.
    #[inline]
    pub fn is_fighting(&self) -> bool {
        self.is_fighting
    }

    /// Whether the fight has begun, and has no result yet.
    pub fn is_undecided(&self) -> bool {
        self.round > 0 && self.result.is_none()
    }

    pub fn rounds_won(&self) -> &BTreeMap<Side, u32> {
        &self.rounds_won
    }

    /// Of the sides that a mode has given a score in this fight.
    pub fn scores(&self) -> &BTreeMap<Side, i32> {
        &self.scores
    }

    /// Returns false if the side has that score already.
    pub(super) fn set_score(&mut self, side: Side, score: i32) -> bool {
        self.scores.insert(side, score).unwrap_or(0) != score
    }

    pub fn caption(&self) -> Option<&Caption> {
        self.caption.as_deref().filter(|_| self.result.is_none())
    }

    pub(super) fn set_caption(&mut self, caption: Option<Caption>) {
        self.caption = caption.map(Box::new);
    }

    pub fn result(&self) -> Option<&Arc<Outcome>> {
        self.result.as_ref()
    }

    /// Returns false if only the phase's times have changed.
    pub(super) fn enter(&mut self, phase: Phase) -> bool {
        let before = std::mem::replace(&mut self.phase, phase);
        if discriminant(&before) == discriminant(&phase) {
            return false;
        }
        self.rematches += u32::from(matches!(before, Phase::Over { .. }));
        self.has_been_live |= phase.is_live();
        self.milestones.push(Milestone::Phase(phase));
        true
    }

    pub(super) fn is_round_due(&self, now: Moment) -> bool {
        self.next_round_at.is_some_and(|at| now >= at)
    }

    pub(super) fn start_round(&mut self) {
        self.round += 1;
        self.is_fighting = true;
        self.next_round_at = None;
    }

    pub(super) fn end_round(&mut self, winner: Option<Side>, next_round_at: Moment) {
        self.is_fighting = false;
        self.next_round_at = Some(next_round_at);
        if let Some(side) = winner {
            *self.rounds_won.entry(side).or_default() += 1;
        }
    }

    pub(super) fn decide(&mut self, result: Arc<Outcome>, mode: String) {
        self.is_fighting = false;
        self.next_round_at = None;
        self.milestones.push(Milestone::Result { outcome: result.clone(), mode });
        self.result = Some(result);
    }

    /// Forgets the fight, and stays in its phase.
    pub(super) fn reset(&mut self) {
        self.round = 0;
        self.is_fighting = false;
        self.next_round_at = None;
        self.rounds_won.clear();
        self.scores.clear();
        self.caption = None;
        self.result = None;
    }

    #[inline]
    pub(super) fn take_milestones(&mut self) -> Vec<Milestone> {
        std::mem::take(&mut self.milestones)
    }
}
