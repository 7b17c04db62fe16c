//! What has been seen of the one client that the probe watches, in the present try.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use super::search::Score;
use crate::connection::{Connection, Diagnosis, Symptom};
use crate::matches::Arena;
use crate::settings::profile::Profile;
use crate::ue3::wire::{BitWriter, ChannelId, Datagram};

const MAX_PAYLOADS: usize = 512;
/// A client that leaves this soon after its actors were sent has not shown what it makes of them.
const MIN_TRY: Duration = Duration::from_secs(1);

/// How a try came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TryEnd {
    TimeIsUp,
    Quit,
    /// The client has stopped without a word, as when it crashes.
    Vanished,
}

#[derive(Debug)]
pub(super) struct Watch {
    pub peer: SocketAddr,
    /// The profile when it connected.
    pub launched_with: Profile,
    pub symptom: Symptom,
    /// The mode of its match.
    pub mode: Option<String>,
    pub hung_up: Option<Diagnosis>,
    pub answered: Vec<String>,
    pub has_acked: bool,
    pub has_walked: bool,
    unanswered: usize,
    active_time: Duration,
    is_first_try: bool,
    payloads: BTreeMap<ChannelId, Vec<BitWriter>>,
}

impl Watch {
    pub fn new(peer: SocketAddr, launched_with: Profile) -> Self {
        Self {
            peer,
            launched_with,
            symptom: Symptom::NoLogin,
            mode: None,
            hung_up: None,
            answered: Vec::new(),
            has_acked: false,
            has_walked: false,
            unanswered: 0,
            active_time: Duration::ZERO,
            is_first_try: true,
            payloads: BTreeMap::new(),
        }
    }

    pub fn begin_next_try(&mut self) {
        (self.symptom, self.active_time, self.has_walked, self.is_first_try) =
            (Symptom::NoCall, Duration::ZERO, false, false);
        self.payloads.clear();
    }

    pub fn observe(&mut self, connection: &Connection, arena: Option<&Arena>) {
        let progress = &connection.progress;
        (self.symptom, self.active_time, self.hung_up) =
            (progress.symptom(), progress.active_time(), progress.hung_up());
        self.answered = progress.packages(true).cloned().collect();
        self.unanswered = progress.packages(false).count();
        self.has_acked = connection.link.has_acked();
        self.has_walked = self.symptom == Symptom::Walking && progress.has_walked_long_enough();
        self.mode = self.mode.take().or_else(|| Some(arena?.mode.path.clone()));
    }

    /// How long the client has been sending since its actors were sent.
    pub fn active_time(&self) -> Duration {
        self.active_time
    }

    pub fn note_datagram(&mut self, datagram: &Datagram) {
        let room = MAX_PAYLOADS.saturating_sub(self.payloads.values().map(Vec::len).sum());
        let calls = datagram
            .bunches()
            .filter(|it| it.header.channel != ChannelId::CONTROL && !it.payload.is_empty());
        calls.take(room).for_each(|it| {
            self.payloads.entry(it.header.channel).or_default().push(it.payload.into())
        });
    }

    /// Those of the busiest channel, which is the controller's.
    pub fn payloads(&self) -> &[BitWriter] {
        self.payloads.values().max_by_key(|it| it.len()).map_or(&[], |it| it)
    }

    /// Whether the symptom has lasted long enough to be believed.
    pub fn is_time_up(&self, timeout: Duration) -> bool {
        // The first actors of a connection are the ones whose content has yet to be loaded.
        let with_loading = if self.is_first_try { timeout * 2 } else { timeout };
        self.active_time
            >= match self.symptom {
                Symptom::UsesUnanswered | Symptom::NeverJoined => return false,
                Symptom::NoLogin if !self.has_acked => return false,
                Symptom::Walking if !self.has_walked => return false,
                Symptom::NoLogin | Symptom::Unreadable | Symptom::DualMoves | Symptom::Walking => {
                    timeout
                }
                Symptom::NoCall | Symptom::Spectating => with_loading,
                Symptom::NoMoves => with_loading * 2,
            }
    }

    /// Whether a client that has gone may have gone for reasons of its own.
    pub fn is_cut_short(&self, end: TryEnd) -> bool {
        end == TryEnd::Quit
            && self.symptom >= Symptom::NoCall
            && (self.active_time < MIN_TRY
                || (self.symptom == Symptom::Walking && !self.has_walked))
    }

    pub fn score(&self, end: TryEnd) -> Score {
        let has_broken_off =
            self.symptom == Symptom::Walking && (end == TryEnd::Vanished || !self.has_walked);
        Score {
            symptom: if has_broken_off { Symptom::NoMoves } else { self.symptom },
            unanswered_packages: Reverse(self.unanswered),
        }
    }
}
