//! How far a connection got, and whether it is stuck. The server and `decode --diagnose` both
//! feed it, so they reach the same diagnoses.

use std::mem::{Discriminant, discriminant};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::diagnosis::Diagnosis;
use super::symptom::{CallHistory, Symptom};
use crate::base::Moment;
use crate::base::text::same;

/// Fewer datagrams without an ack than this may be a handshake's first ones, or forged.
const MANY_WITHOUT_ACK: u32 = 5;
/// A client that was silent for this long, as one is while it loads, starts a new run.
const MAX_GAP_IN_RUN: Duration = Duration::from_secs(2);
/// Of a gap between datagrams, only this much is active time. Keep-alives come every 0.2 s.
const MAX_ACTIVE_GAP: Duration = Duration::from_millis(500);
/// The loading screen takes this many timeouts longer than any other step.
const LOADING_SCREEN_TIMEOUTS: u32 = 4;

/// Each is reached when the client shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Hello,
    /// It has sent HAVE or CRC.
    Loading,
    Joined,
    /// It makes calls, and no longer those of a spectator.
    Possessed,
    Walking,
}

impl Stage {
    /// The word by which the API knows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hello => "hello",
            Self::Loading => "loading",
            Self::Joined => "joined",
            Self::Possessed => "possessed",
            Self::Walking => "walking",
        }
    }
}

/// Datagrams in a row that had no ack.
#[derive(Clone, Copy, Debug)]
struct RunWithoutAck {
    began: Moment,
    length: u32,
}

#[derive(Debug)]
struct UsedPackage {
    name: String,
    id: String,
    is_answered: bool,
}

#[derive(Debug)]
pub struct Progress {
    stage: Stage,
    received_at: Moment,
    /// How long the client has been sending. Every timeout runs by this, so that loading is no fault.
    active: Duration,
    has_acked: bool,
    /// Its LOGIN has been answered.
    is_admitted: bool,
    /// Emptied at JOIN, if all are answered.
    packages: Vec<UsedPackage>,
    /// `None` until the client's actors are sent.
    calls: Option<CallHistory>,
    without_ack: Option<RunWithoutAck>,
    given: Vec<Discriminant<Diagnosis>>,
    latest: Option<Diagnosis>,
}

impl Progress {
    pub fn new(now: Moment) -> Self {
        Self {
            stage: Stage::Hello,
            received_at: now,
            active: Duration::ZERO,
            has_acked: false,
            is_admitted: false,
            packages: Vec::new(),
            calls: None,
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
    pub fn symptom(&self) -> Symptom {
        match &self.calls {
            Some(calls) => calls.symptom(self.active),
            None if !self.is_admitted => Symptom::NoLogin,
            None if self.packages(false).next().is_some() => Symptom::UsesUnanswered,
            None => Symptom::NeverJoined,
        }
    }

    /// The client's active time since its actors were sent, or else since HELLO.
    pub fn active_time(&self) -> Duration {
        self.active - self.calls.as_ref().map_or(Duration::ZERO, |calls| calls.began)
    }

    /// Whether the moves so far tell a client that takes the acks from one that does not.
    pub fn has_walked_long_enough(&self) -> bool {
        self.calls.as_ref().is_some_and(CallHistory::has_walked_long_enough)
    }

    /// The packages whose USES has been answered, or those whose USES has not.
    pub fn packages(&self, answered: bool) -> impl Iterator<Item = &String> {
        self.packages.iter().filter(move |it| it.is_answered == answered).map(|it| &it.name)
    }

    #[inline]
    fn reach(&mut self, stage: Stage) {
        if stage > self.stage {
            self.stage = stage;
            self.latest.take_if(|diagnosis| diagnosis.ends_with_progress());
        }
    }

    pub fn note_uses(&mut self, name: &str, id: &str) {
        self.is_admitted = true;
        self.packages.push(UsedPackage { name: name.into(), id: id.into(), is_answered: false });
    }

    pub fn note_welcome(&mut self) {
        self.is_admitted = true;
    }

    pub fn note_have(&mut self, id: &str) {
        self.packages.iter_mut().filter(|it| same(&it.id, id)).for_each(|it| it.is_answered = true);
        self.note_loading();
    }

    pub fn note_loading(&mut self) {
        self.reach(Stage::Loading);
    }

    /// Returns a new diagnosis if a HAVE is missing.
    pub fn note_join(&mut self) -> Option<Diagnosis> {
        self.reach(Stage::Joined);
        let [missing, answered] =
            [false, true].map(|it| self.packages(it).cloned().collect::<Vec<_>>());
        if missing.is_empty() {
            self.packages = Vec::new();
            return None;
        }
        self.record(if answered.is_empty() {
            Diagnosis::NoHave
        } else {
            Diagnosis::MissingHave { missing, answered }
        })
    }

    /// The client's actors are on their way. If they were sent before, all since JOIN is forgotten.
    pub fn note_spawned(&mut self) {
        if self.calls.replace(CallHistory::new(self.active)).is_some() {
            (self.given, self.latest) = (Vec::new(), None);
        }
        self.stage = Stage::Joined;
    }

    #[inline]
    pub fn note_join_sequence_sent(&mut self) {
        if let Some(calls) = &mut self.calls {
            calls.join_sequence_sent.get_or_insert(self.active);
        }
    }

    #[inline]
    pub fn note_datagram(&mut self, has_ack: bool, now: Moment) {
        let gap = now.since(std::mem::replace(&mut self.received_at, now));
        self.active += gap.min(MAX_ACTIVE_GAP);
        self.has_acked |= has_ack;
        if !has_ack {
            let run = self.without_ack.filter(|_| gap <= MAX_GAP_IN_RUN);
            let RunWithoutAck { began, length } =
                run.unwrap_or(RunWithoutAck { began: now, length: 0 });
            self.without_ack = Some(RunWithoutAck { began, length: length.saturating_add(1) });
        } else if self.without_ack.take().is_some() {
            self.latest.take_if(|diagnosis| *diagnosis == Diagnosis::NeverAcks);
        }
    }

    #[inline]
    pub fn note_call(&mut self, is_readable: bool) {
        self.calls.iter_mut().for_each(|calls| calls.note_call(is_readable));
    }

    pub fn note_spectating(&mut self) {
        self.calls.iter_mut().for_each(|calls| calls.last_spectated = Some(self.active));
    }

    #[inline]
    pub fn note_move(&mut self, is_dual: bool) {
        let Some(calls) = &mut self.calls else { return };
        calls.note_move(is_dual, self.active);
        if matches!(self.latest, Some(Diagnosis::StoppedMoving)) {
            self.latest = None;
        }
        if self.stage < Stage::Walking && self.symptom() > Symptom::Unreadable {
            self.reach(Stage::Walking);
        }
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
    pub fn check(&mut self, timeout: Duration) -> Option<Diagnosis> {
        if self.stage == Stage::Joined
            && self.calls.as_ref().is_some_and(|it| it.shows_possession(self.active))
        {
            self.reach(Stage::Possessed);
        }
        let diagnosis = self.overdue(timeout)?;
        self.record(diagnosis)
    }

    #[inline]
    fn overdue(&self, timeout: Duration) -> Option<Diagnosis> {
        let has_lasted = |run: RunWithoutAck| {
            run.length >= MANY_WITHOUT_ACK && self.received_at.since(run.began) >= timeout
        };
        // Whatever else is missing follows from this, unless nothing is left to ack.
        if self.without_ack.is_some_and(has_lasted) && !self.lacks_login() {
            return Some(Diagnosis::NeverAcks);
        }
        let Some(calls) = &self.calls else {
            return (self.lacks_login() && self.active >= timeout).then_some(Diagnosis::NoLogin);
        };
        if self.stage == Stage::Walking {
            if self.active >= calls.last_moved + timeout {
                return Some(Diagnosis::StoppedMoving);
            }
            return (calls.last_moved >= calls.dual_since? + timeout)
                .then_some(Diagnosis::OnlyDualMoves);
        }
        let (diagnosis, due) = match self.symptom() {
            Symptom::NoCall if !matches!(self.latest, Some(Diagnosis::ClosedChannel { .. })) => {
                (Diagnosis::NoControllerCall, calls.began + timeout)
            }
            Symptom::Spectating => {
                (Diagnosis::StillSpectating, calls.join_sequence_sent? + timeout)
            }
            Symptom::NoMoves if self.latest.is_none() => {
                (Diagnosis::NoMoves, calls.began + timeout * LOADING_SCREEN_TIMEOUTS)
            }
            _ => return None,
        };
        (self.active >= due).then_some(diagnosis)
    }

    fn lacks_login(&self) -> bool {
        self.has_acked && !self.is_admitted
    }

    /// The client has quit or timed out. Says why it never walked, unless that has been said.
    pub fn finish(&mut self) -> Option<Diagnosis> {
        let diagnosis = match self.symptom() {
            _ if self.latest.is_some() || self.stage == Stage::Walking => return None,
            _ if self.calls.is_some() => Diagnosis::LeftBeforeMoving,
            // The server has no game files, so it is not the client that stops here.
            _ if self.stage == Stage::Joined => return None,
            Symptom::NoLogin => self.lacks_login().then_some(Diagnosis::NoLogin)?,
            Symptom::UsesUnanswered => self.hung_up()?,
            _ => Diagnosis::NeverJoined,
        };
        self.record(diagnosis)
    }

    /// `None` if every USES has its HAVE.
    pub fn hung_up(&self) -> Option<Diagnosis> {
        let package = self.packages(false).next()?.clone();
        let others =
            self.packages.iter().map(|it| &it.name).filter(|it| **it != package).cloned().collect();
        Some(match self.packages(true).next() {
            Some(_) => Diagnosis::HungUpOnUses { package, others },
            None => Diagnosis::NoHave,
        })
    }
}
