//! How far a connection got, and whether it is stuck. The server and `decode --diagnose` both
//! feed it, so they reach the same verdicts.

use std::collections::VecDeque;
use std::mem::{Discriminant, discriminant};
use std::time::Duration;

use serde::Serialize;

use super::Diagnosis;
use crate::base::Moment;
use crate::settings::profile::RpcHandler;

/// Fewer dual moves in a row than this are ordinary on a bad link.
const MANY_DUAL_MOVES: u32 = 20;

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

#[derive(Debug)]
pub struct Progress {
    stage: Stage,
    since: Moment,
    /// Packages that USES named and no HAVE has answered.
    unanswered: VecDeque<String>,
    joined_at: Option<Moment>,
    has_called: bool,
    spectated_at: Option<Moment>,
    /// When the present run of dual moves began, when it was last added to, and its length.
    dual_run: Option<(Moment, Moment, u32)>,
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
            dual_run: None,
            given: Vec::new(),
            latest: None,
        }
    }

    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The newest verdict, unless the client has got further since.
    pub fn verdict(&self) -> Option<&Diagnosis> {
        self.latest.as_ref()
    }

    #[inline]
    pub fn reach(&mut self, stage: Stage, now: Moment) {
        if stage > self.stage {
            (self.stage, self.since) = (stage, now);
            self.latest.take_if(|verdict| {
                matches!(
                    verdict,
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
    pub fn note_call<P>(&mut self, meaning: Option<&RpcHandler<P>>, now: Moment) {
        self.has_called = true;
        match meaning {
            Some(RpcHandler::Spectating) => self.spectated_at = Some(now),
            Some(RpcHandler::Move { dual, .. }) => {
                self.reach(Stage::Walking, now);
                let (began, _, length) = self.dual_run.unwrap_or((now, now, 0));
                self.dual_run = dual.then_some((began, now, length.saturating_add(1)));
            }
            _ => {}
        }
    }

    /// Returns the verdict if none of its kind was given before.
    pub fn report(&mut self, verdict: Diagnosis) -> Option<Diagnosis> {
        // A call that cannot be read is still a call, and says more than its absence would.
        self.has_called = true;
        if self.given.contains(&discriminant(&verdict)) {
            return None;
        }
        self.given.push(discriminant(&verdict));
        self.latest = Some(verdict.clone());
        Some(verdict)
    }

    /// A new verdict, if something that should have happened within `timeout` has not.
    #[inline]
    pub fn check(
        &mut self,
        now: Moment,
        silence: Duration,
        timeout: Duration,
    ) -> Option<Diagnosis> {
        let verdict = match self.stage {
            Stage::Hello => return None,
            Stage::Walking => {
                let (began, last, length) = self.dual_run?;
                (length >= MANY_DUAL_MOVES && last.since(began) >= timeout)
                    .then_some(Diagnosis::OnlyDualMoves)?
            }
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
        self.report(verdict)
    }

    /// The client has quit or timed out.
    pub fn finish(&mut self) -> Option<Diagnosis> {
        let verdict = match self.stage {
            Stage::Loading => self.hung_up().unwrap_or(Diagnosis::NeverJoined),
            Stage::Joined | Stage::Possessed if self.joined_at.is_some() && !self.has_called => {
                Diagnosis::NoControllerCall
            }
            _ => return None,
        };
        self.report(verdict)
    }

    fn hung_up(&self) -> Option<Diagnosis> {
        self.unanswered.front().map(|package| Diagnosis::HungUpOnUses { package: package.clone() })
    }
}
