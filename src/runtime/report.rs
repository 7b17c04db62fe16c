//! Puts the server's events into words, at a rate that a flood cannot raise.

use std::sync::Arc;

use tracing::{Level, debug, info, warn};

use crate::base::text::{Escaped, list};
use crate::base::{Moment, TokenBucket};
use crate::connection::{ConnectionEvent, Diagnosis, DisconnectReason};
use crate::gameplay::Phase;
use crate::matches::{BoundSettings, MatchEvent, MatchId};
use crate::server::{AdminCommand, Event};

const BURST_SECONDS: f32 = 10.0;

/// Each has a limit of its own, so that neither refusals nor chat can crowd out a join or a drop.
enum Topic {
    Players,
    Strangers,
    Chat,
}

impl Topic {
    fn of(event: &Event) -> Self {
        use ConnectionEvent::*;
        match event {
            Event::Connection(Opened { .. }) | Event::Stray { .. } => Self::Strangers,
            Event::Connection(
                Closed { who, .. } | Diagnosed { who, diagnosis: Diagnosis::NeverAcks },
            ) if who.name.is_none() => Self::Strangers,
            Event::Match {
                event: MatchEvent::Chat { .. } | MatchEvent::CallDropped { .. },
                ..
            } => Self::Chat,
            _ => Self::Players,
        }
    }
}

#[derive(Debug)]
pub struct Reporter {
    settings: Arc<BoundSettings>,
    /// By [`Topic`].
    buckets: [TokenBucket; 3],
    left_out: u64,
}

impl Reporter {
    pub fn new(settings: Arc<BoundSettings>) -> Self {
        let rate = settings.config.limits.log_lines_a_second as f32;
        Self {
            settings,
            buckets: [TokenBucket::new(rate, rate * BURST_SECONDS, Moment::START); 3],
            left_out: 0,
        }
    }

    pub fn report(&mut self, event: &Event, now: Moment) {
        let Some((level, line)) = self.describe(event) else { return };
        if level == Level::DEBUG && !tracing::enabled!(Level::DEBUG) {
            return;
        }

        if !self.buckets[Topic::of(event) as usize].take(now) {
            self.left_out += 1;
            return;
        }
        match level {
            Level::WARN => warn!("{line}"),
            Level::INFO => info!("{line}"),
            _ => debug!("{line}"),
        }
    }

    /// Says how many lines were left out, once the flood is over.
    pub fn catch_up(&mut self, now: Moment) {
        if self.left_out > 0 && self.buckets.iter().all(|bucket| bucket.is_full(now)) {
            warn!(
                "{} lines were left out of the log: they came too fast",
                std::mem::take(&mut self.left_out)
            );
        }
    }

    fn describe(&self, event: &Event) -> Option<(Level, String)> {
        Some(match event {
            Event::Connection(event) => describe_connection(event)?,
            Event::Match { id, event } => self.describe_match(*id, event)?,
            Event::Stray { peer } => (
                Level::WARN,
                format!(
                    "{peer} keeps sending, but has no connection. Its port has changed, or the server has been restarted; it must join again"
                ),
            ),
            Event::Commanded { at, command, in_match } => match (&**command, in_match) {
                (AdminCommand::Ban { address }, _) => (Level::INFO, format!("{address} is banned")),
                (AdminCommand::Reserve { party, .. }, Some(id)) => {
                    (Level::INFO, format!("match {id} has {} more reserved seat(s)", party.len()))
                }
                (AdminCommand::SkipTo(until), _) => (
                    Level::WARN,
                    format!("the process was held up for {:.1} s", until.seconds_since(*at)),
                ),
                _ => return None,
            },
            Event::BansChanged => return None,
        })
    }

    fn describe_match(&self, id: MatchId, event: &MatchEvent) -> Option<(Level, String)> {
        let what = match event {
            MatchEvent::Joined { who } => {
                return Some((Level::INFO, format!("{who} joined match {id}")));
            }
            MatchEvent::CallDropped { function, error } => {
                return Some((Level::WARN, format!("match {id} did not call {function}: {error}")));
            }
            MatchEvent::FieldLeftOut { class, reason } => {
                return Some((Level::WARN, format!("left out of {class}: {reason}")));
            }
            MatchEvent::Seated { .. } | MatchEvent::ClientCall(_) => return None,
            MatchEvent::Opened(arena) => format!("opened on {}", self.settings.arena(*arena).map),
            MatchEvent::Phase(Phase::Countdown { .. }) => "is counting down".into(),
            MatchEvent::Phase(phase) => format!("is {}", phase.name()),
            MatchEvent::Released { name } => format!("gave up the seat of {}", Escaped(name)),
            MatchEvent::TeamChanged { name, team } => {
                format!("moved {} to team {}", Escaped(name), team.0)
            }
            MatchEvent::Chat { speaker, text, team } => {
                let speaker = Escaped(speaker.as_deref().unwrap_or("the host"));
                format!("{}chat, {speaker}: {}", if *team { "team " } else { "" }, Escaped(text))
            }
        };
        Some((Level::INFO, format!("match {id} {what}")))
    }
}

fn describe_connection(event: &ConnectionEvent) -> Option<(Level, String)> {
    use DisconnectReason::*;
    Some(match event {
        ConnectionEvent::Opened { peer } => (Level::DEBUG, format!("{peer} said HELLO")),
        ConnectionEvent::NeedsGame { who } => (
            Level::WARN,
            format!(
                "{who} got as far as JOIN, and its checksums are recorded. To go further, furyd needs --game with your Fury folder"
            ),
        ),
        ConnectionEvent::Closed { who, reason } => match reason {
            _ if who.name.is_some() => (Level::INFO, format!("{who} left: {reason}")),
            Evicted | Restarted => (Level::DEBUG, format!("{who} is gone: {reason}")),
            Quit | Silent | Late { .. } => {
                (Level::INFO, format!("{who} left without a seat: {reason}"))
            }
            _ => (Level::WARN, format!("{who} was refused: {reason}")),
        },
        ConnectionEvent::Diagnosed { who, diagnosis } => {
            (Level::WARN, format!("{who} {diagnosis}"))
        }
        ConnectionEvent::ChecksumDiffers { who, file, known, reported } => (
            Level::WARN,
            format!("{who} reports checksum {reported} for {file}; the known one is {known}"),
        ),
        ConnectionEvent::PackagesDiffer { who, only_ours, only_theirs } => (
            Level::WARN,
            format!(
                "{who} names other packages in its CRC lines than USES did. Only in USES: {}. Only in CRC: {}. The client is right: set `packages` in the profile",
                list(only_ours),
                Escaped(&list(only_theirs))
            ),
        ),
        ConnectionEvent::ChecksumsChanged | ConnectionEvent::Removed { .. } => return None,
    })
}
