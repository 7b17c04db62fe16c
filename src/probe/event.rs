//! What the probe tells whoever runs it.

use std::fmt;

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
    Found(ProfileChanges),
    GaveUp {
        tries: usize,
        symptom: Symptom,
        profile: ProfileChanges,
    },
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
            Self::Found(profile) if *profile == ProfileChanges::default() => {
                out.write_str("done. The client walks with nothing changed")
            }
            Self::Found(profile) => write!(out, "done. The client walks with {profile}"),
            Self::GaveUp { tries, symptom, profile } => write!(
                out,
                "giving up after {tries} tries. At best, with {profile}, the client {}. To pack what was seen, run: furyd report",
                describe(*symptom)
            ),
        }
    }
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
