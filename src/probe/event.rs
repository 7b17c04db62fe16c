//! What the probe tells whoever runs it.

use std::fmt;

use super::bout::FightStep;
use crate::connection::Symptom;
use crate::settings::profile::ProfileChanges;

/// Each profile is given as its changes from the embedded one.
#[derive(Clone, Debug, PartialEq)]
pub enum ProbeEvent {
    /// `symptom` is that of the try before.
    Trying {
        number: usize,
        symptom: Symptom,
        profile: ProfileChanges,
    },
    /// The next try needs a new connection.
    NeedsLaunch,
    /// The best profile so far, which is to be stored.
    Improved(ProfileChanges),
    /// The search goes on with a fight.
    Walks(ProfileChanges),
    /// `reached` is the step that the client has not got past in the try before.
    TryingFight {
        number: usize,
        reached: FightStep,
        has_reached_goal: bool,
        profile: ProfileChanges,
    },
    /// The client walks, and `stop` is the step of the fight that nothing has got it past.
    Found {
        profile: ProfileChanges,
        stop: FightStep,
    },
    GaveUp {
        tries: usize,
        symptom: Symptom,
        profile: ProfileChanges,
    },
}

impl ProbeEvent {
    pub fn is_last(&self) -> bool {
        matches!(self, Self::Found { .. } | Self::GaveUp { .. })
    }
}

impl fmt::Display for ProbeEvent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Trying { number, symptom, profile } => {
                write!(out, "the client {}. Try {number} is with {profile}", describe(*symptom))
            }
            Self::NeedsLaunch => {
                out.write_str("close the game if it is open, and start the game again")
            }
            Self::Improved(profile) => write!(out, "the best so far is {profile}"),
            Self::Walks(profile) => {
                write!(
                    out,
                    "the client walks with {}. A fight against a bot comes next",
                    in_words(profile)
                )
            }
            Self::TryingFight { number, reached, has_reached_goal, profile } => {
                let verb = if *has_reached_goal { "gets as far as" } else { "stops at" };
                write!(out, "the client {verb} {}. ", reached.words())?;
                write!(
                    out,
                    "Try {number} is with {}, and shows a death as {}",
                    in_words(profile),
                    death_in(profile)
                )
            }
            Self::Found { profile, stop: FightStep::End } => write!(
                out,
                "done. The client walks with {}, and gets through a death and a new round if the death is shown as {}",
                in_words(profile),
                death_in(profile)
            ),
            Self::Found { profile, stop } => write!(
                out,
                "done. The client walks with {}, but nothing gets it past {}. To pack what was seen, run: furyd report",
                in_words(profile),
                stop.words()
            ),
            Self::GaveUp { tries, symptom, profile } => write!(
                out,
                "giving up after {tries} tries. At best, with {profile}, the client {}. To pack what was seen, run: furyd report",
                describe(*symptom)
            ),
        }
    }
}

fn in_words(profile: &ProfileChanges) -> String {
    if *profile == ProfileChanges::default() {
        "nothing changed".into()
    } else {
        profile.to_string()
    }
}

fn death_in(profile: &ProfileChanges) -> &'static str {
    let sends_zero = profile.play.as_ref().is_some_and(|play| play.zero_health == Some(true));
    if sends_zero { "a health of 0" } else { "a health of 1" }
}

fn describe(symptom: Symptom) -> &'static str {
    match symptom {
        Symptom::NoLogin => "sends no LOGIN",
        Symptom::UsesUnanswered => "leaves a USES line unanswered",
        Symptom::NeverJoined => "sends no JOIN",
        Symptom::NoCall => "makes no call",
        Symptom::Unreadable => "makes calls that cannot be read",
        Symptom::Spectating => "stays a spectator",
        Symptom::NoMoves => "does not move, or has stopped",
        Symptom::DualMoves => "sends only dual moves",
        Symptom::Walking => "walks",
    }
}
