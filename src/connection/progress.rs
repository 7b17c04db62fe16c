//! How far a connection got, and whether it is stuck. The server and `decode --diagnose` both
//! feed it, so they reach the same diagnoses.

use std::collections::VecDeque;
use std::mem::{Discriminant, discriminant};
use std::time::Duration;

use serde::Serialize;

use super::Diagnosis;
use crate::base::Moment;

/// Fewer dual moves in a row than this are ordinary on a bad link.
const MANY_DUAL_MOVES: u32 = 20;
/// Fewer datagrams without an ack than this may be a handshake's first ones, or forged.
const MANY_WITHOUT_ACK: u32 = 5;
/// A client that was silent for this long, as one is while it loads, starts a new run.
const MAX_GAP_IN_RUN: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Hello,
    /// USES and WELCOME are out.
    Loading,
    Joined,
    /// The first of the calls that follow JOIN is out.
    Possessed,
    Walking,
}

/// The same thing, seen several times in a row.
#[derive(Clone, Copy, Debug)]
struct Run {
    began: Moment,
    last: Moment,
    length: u32,
}

impl Run {
    fn extended(run: Option<Self>, now: Moment) -> Self {
        let Self { began, length, .. } = run.unwrap_or(Self { began: now, last: now, length: 0 });
        Self { began, last: now, length: length.saturating_add(1) }
    }

    fn has_lasted(self, length: u32, span: Duration) -> bool {
        self.length >= length && self.last.since(self.began) >= span
    }
}

#[derive(Debug)]
pub struct Progress {
    stage: Stage,
    since: Moment,
    /// Packages that USES named and no HAVE has answered.
    unanswered: VecDeque<String>,
    joined_at: Option<Moment>,
    has_called: bool,
    spectated_at: Option<Moment>,
    dual_moves: Option<Run>,
    without_ack: Option<Run>,
    given: Vec<Discriminant<Diagnosis>>,
    latest: Option<Diagnosis>,
}

impl Progress {
    pub fn new(now: Moment) -> Self {
        Self {
            stage: Stage::Hello,
            since: now,
            unanswered: VecDeque::new(),
            joined_at: None,
            has_called: false,
            spectated_at: None,
            dual_moves: None,
            without_ack: None,
            given: Vec::new(),
            latest: None,
        }
    }

    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The newest diagnosis, unless the client has got further since.
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        self.latest.as_ref()
    }

    #[inline]
    pub fn reach(&mut self, stage: Stage, now: Moment) {
        if stage > self.stage {
            (self.stage, self.since) = (stage, now);
            self.latest.take_if(|diagnosis| {
                matches!(
                    diagnosis,
                    Diagnosis::HungUpOnUses { .. }
                        | Diagnosis::NoControllerCall
                        | Diagnosis::StillSpectating
                        | Diagnosis::NoMoves
                )
            });
        }
    }

    pub fn note_uses(&mut self, package: &str) {
        self.unanswered.push_back(package.into());
    }

    pub fn note_have(&mut self) {
        self.unanswered.pop_front();
    }

    /// The client's actors are on their way.
    pub fn note_spawned(&mut self, now: Moment) {
        self.joined_at.get_or_insert(now);
        self.reach(Stage::Joined, now);
    }

    #[inline]
    pub fn note_datagram(&mut self, has_ack: bool, now: Moment) {
        if !has_ack {
            let run = self.without_ack.filter(|run| now.since(run.last) <= MAX_GAP_IN_RUN);
            self.without_ack = Some(Run::extended(run, now));
        } else if self.without_ack.take().is_some() {
            self.latest.take_if(|diagnosis| *diagnosis == Diagnosis::NeverAcks);
        }
    }

    /// Any bunch on an actor's channel counts: one that cannot be read says more than none.
    #[inline]
    pub fn note_call(&mut self) {
        self.has_called = true;
    }

    pub fn note_spectating(&mut self, now: Moment) {
        self.spectated_at = Some(now);
    }

    #[inline]
    pub fn note_move(&mut self, is_dual: bool, now: Moment) {
        self.reach(Stage::Walking, now);
        self.dual_moves = is_dual.then(|| Run::extended(self.dual_moves, now));
    }

    /// Returns the diagnosis if none of its kind was given before.
    pub fn record(&mut self, diagnosis: Diagnosis) -> Option<Diagnosis> {
        if self.given.contains(&discriminant(&diagnosis)) {
            return None;
        }
        self.given.push(discriminant(&diagnosis));
        self.latest = Some(diagnosis.clone());
        Some(diagnosis)
    }

    /// A new diagnosis, if something that should have happened within `timeout` has not.
    #[inline]
    pub fn check(
        &mut self,
        now: Moment,
        silence: Duration,
        timeout: Duration,
    ) -> Option<Diagnosis> {
        let diagnosis = match self.stage {
            // Whatever else is missing follows from this.
            _ if self.without_ack.is_some_and(|run| run.has_lasted(MANY_WITHOUT_ACK, timeout)) => {
                Diagnosis::NeverAcks
            }
            Stage::Hello => return None,
            Stage::Walking => self
                .dual_moves?
                .has_lasted(MANY_DUAL_MOVES, timeout)
                .then_some(Diagnosis::OnlyDualMoves)?,
            Stage::Loading => self.hung_up().filter(|_| silence >= timeout)?,
            _ if !self.has_called => {
                (now.since(self.joined_at?) >= timeout).then_some(Diagnosis::NoControllerCall)?
            }
            Stage::Joined => return None,
            Stage::Possessed
                if self.spectated_at.is_some_and(|at| at.since(self.since) >= timeout) =>
            {
                Diagnosis::StillSpectating
            }
            Stage::Possessed => (self.latest.is_none() && now.since(self.since) >= timeout * 4)
                .then_some(Diagnosis::NoMoves)?,
        };
        self.record(diagnosis)
    }

    /// The client has quit or timed out.
    pub fn finish(&mut self) -> Option<Diagnosis> {
        let diagnosis = match self.stage {
            _ if self.latest == Some(Diagnosis::NeverAcks) => return None,
            Stage::Loading => self.hung_up().unwrap_or(Diagnosis::NeverJoined),
            Stage::Joined | Stage::Possessed if self.joined_at.is_some() && !self.has_called => {
                Diagnosis::NoControllerCall
            }
            _ => return None,
        };
        self.record(diagnosis)
    }

    fn hung_up(&self) -> Option<Diagnosis> {
        self.unanswered.front().map(|package| Diagnosis::HungUpOnUses { package: package.clone() })
    }
}
