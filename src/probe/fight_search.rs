//! Chooses the profiles with which a client that walks is taken through a fight.

use super::bout::FightStep;
use super::narrowing::Narrowing;
use crate::settings::profile::Profile;

#[derive(Debug)]
enum Aim {
    /// To see how far the client gets with the best profile.
    Whole,
    /// To get the client past a step. The last remedy is the one that is being tried.
    Remedy {
        stop: FightStep,
        remedies: Vec<Profile>,
    },
    /// To switch on again what a remedy has switched off without need.
    Narrow {
        stop: FightStep,
        narrowing: Narrowing,
    },
    Done {
        stop: FightStep,
    },
}

#[derive(Debug)]
pub(super) struct FightSearch {
    best: Profile,
    aim: Aim,
}

impl FightSearch {
    /// The client walks with `profile`.
    pub fn new(mut profile: Profile) -> Self {
        profile.play.zero_health = true;
        Self { best: profile, aim: Aim::Whole }
    }

    /// The next profile, and the step that the client is to get past with it.
    pub fn next_try(&self) -> Option<(Profile, FightStep)> {
        match &self.aim {
            Aim::Whole => Some((self.best.clone(), FightStep::NewRound)),
            Aim::Remedy { stop, remedies } => Some((remedies.last()?.clone(), *stop)),
            Aim::Narrow { stop, narrowing } => {
                Some((Profile { off: narrowing.off_in_next_try()?, ..self.best.clone() }, *stop))
            }
            Aim::Done { .. } => None,
        }
    }

    /// `remedies` gives the profiles that might get the client past that step, the likeliest first.
    pub fn note_outcome(&mut self, reached: FightStep, remedies: impl FnOnce() -> Vec<Profile>) {
        self.aim = match std::mem::replace(&mut self.aim, Aim::Whole) {
            Aim::Whole if reached == FightStep::End => Aim::Done { stop: reached },
            Aim::Whole => {
                Aim::Remedy { stop: reached, remedies: remedies().into_iter().rev().collect() }
            }
            Aim::Remedy { stop, mut remedies } => match remedies.pop() {
                Some(remedy) if reached > stop => self.adopt(remedy, stop),
                _ => Aim::Remedy { stop, remedies },
            },
            Aim::Narrow { stop, mut narrowing } => {
                narrowing.note_outcome(reached > stop);
                self.best.off = narrowing.off();
                if narrowing.off_in_next_try().is_some() {
                    Aim::Narrow { stop, narrowing }
                } else {
                    after(stop)
                }
            }
            done @ Aim::Done { .. } => done,
        };
        if let Aim::Remedy { stop, remedies } = &self.aim
            && remedies.is_empty()
        {
            self.aim = Aim::Done { stop: *stop };
        }
    }

    fn adopt(&mut self, remedy: Profile, stop: FightStep) -> Aim {
        let former = std::mem::replace(&mut self.best, remedy);
        match &self.best.off[former.off.len()..] {
            [] | [_] => after(stop),
            suspects => {
                Aim::Narrow { stop, narrowing: Narrowing::new(former.off, suspects.into()) }
            }
        }
    }

    /// The step that nothing has got the client past, once the search has ended.
    pub fn stop(&self) -> Option<FightStep> {
        if let Aim::Done { stop } = self.aim { Some(stop) } else { None }
    }

    /// It has a health of 0 only if the client has been seen to get over that.
    pub fn safe_profile(&self) -> Profile {
        let mut profile = self.best.clone();
        profile.play.zero_health &= self.stop() == Some(FightStep::End);
        profile
    }
}

/// What follows once the client gets past `stop`.
fn after(stop: FightStep) -> Aim {
    if stop == FightStep::NewRound { Aim::Done { stop: FightStep::End } } else { Aim::Whole }
}
