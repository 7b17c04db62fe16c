//! Puts the server's events into words, at a rate that a flood cannot raise.

use std::sync::Arc;

use tracing::{Level, debug, info, warn};

use crate::base::text::{Escaped, list};
use crate::base::{Moment, TokenBucket};
use crate::game::{BoundSettings, MatchEvent, Phase};
use crate::server::{AdminCommand, DisconnectReason, Event};

const BURST_SECONDS: f32 = 10.0;

#[derive(Debug)]
pub struct Reporter {
    rules: Arc<BoundSettings>,
    /// For players and for strangers, so that refusals cannot drown out a join.
    allowances: [TokenBucket; 2],
    left_out: u64,
}

impl Reporter {
    pub fn new(rules: Arc<BoundSettings>) -> Self {
        let rate = rules.config.limits.log_lines_a_second as f32;
        Self {
            rules,
            allowances: [TokenBucket::new(rate, rate * BURST_SECONDS, Moment::START); 2],
            left_out: 0,
        }
    }

    pub fn report(&mut self, event: &Event, now: Moment) {
        let Some((level, line)) = self.describe(event) else { return };
        if level == Level::DEBUG && !tracing::enabled!(Level::DEBUG) {
            return;
        }
        let is_stranger =
            matches!(event, Event::Connected { .. } | Event::Ended { had_seat: false, .. });
        if !self.allowances[usize::from(is_stranger)].take(now) {
            self.left_out += 1;
            return;
        }
        match level {
            Level::WARN => warn!("{line}"),
            Level::INFO => info!("{line}"),
            _ => debug!("{line}"),
        }
    }

    /// Says how many lines were left out, once the flood has ebbed.
    pub fn catch_up(&mut self, now: Moment) {
        if self.left_out > 0 && self.allowances.iter().all(|allowance| allowance.is_full(now)) {
            warn!(
                "{} lines were left out of the log: they came too fast",
                std::mem::take(&mut self.left_out)
            );
        }
    }

    fn describe(&self, event: &Event) -> Option<(Level, String)> {
        Some(match event {
            Event::Connected { peer } => (Level::DEBUG, format!("{peer} said HELLO")),
            Event::Joined { who, in_match } => {
                (Level::INFO, format!("{who} joined match {in_match}"))
            }
            Event::NeedsGame { who } => (
                Level::WARN,
                format!(
                    "{who} got as far as JOIN, and its checksums are recorded. To go further, furyd needs --game with your Fury folder"
                ),
            ),
            Event::Ended { who, ending, had_seat: true } => {
                (Level::INFO, format!("{who} left: {ending}"))
            }
            Event::Ended {
                who,
                ending: ending @ (DisconnectReason::CrowdedOut | DisconnectReason::Restarted),
                ..
            } => (Level::DEBUG, format!("{who} is gone: {ending}")),
            Event::Ended {
                who,
                ending:
                    ending @ (DisconnectReason::Quit
                    | DisconnectReason::Silent
                    | DisconnectReason::Late { .. }),
                ..
            } => (Level::INFO, format!("{who} left without a seat: {ending}")),
            Event::Ended { who, ending, .. } => {
                (Level::WARN, format!("{who} was refused: {ending}"))
            }
            Event::Stalled { who, verdict } => (Level::WARN, format!("{who} {verdict}")),
            Event::ChecksumDiffers { who, file, known, reported } => (
                Level::WARN,
                format!("{who} reports checksum {reported} for {file}; the known one is {known}"),
            ),
            Event::PackagesDiffer { who, only_ours, only_theirs } => (
                Level::WARN,
                format!(
                    "{who} names other packages in its CRC lines than USES did. Only in USES: {}. Only in CRC: {}. The client is right: set `packages` in the profile",
                    list(only_ours),
                    Escaped(&list(only_theirs))
                ),
            ),
            Event::Match { id, news } => {
                (Level::INFO, format!("match {id} {}", self.describe_news(news)))
            }
            Event::Commanded { order: AdminCommand::Ban { address }, .. } => {
                (Level::INFO, format!("{address} is banned"))
            }
            Event::Commanded {
                order: AdminCommand::Reserve { party, .. },
                in_match: Some(id),
                ..
            } => (Level::INFO, format!("match {id} has {} more reserved seat(s)", party.len())),
            Event::Commanded { order: AdminCommand::SkipTo(until), at, .. } => (
                Level::WARN,
                format!("the process was held up for {:.1} s", until.seconds_since(*at)),
            ),
            _ => return None,
        })
    }

    fn describe_news(&self, news: &MatchEvent) -> String {
        match news {
            MatchEvent::Opened(arena) => format!("opened on {}", self.rules.arena(*arena).map),
            MatchEvent::Phase(Phase::Countdown { .. }) => "is counting down".into(),
            MatchEvent::Phase(phase) => format!("is {}", phase.name()),
            MatchEvent::Released { name } => format!("gave up the seat of {}", Escaped(name)),
            MatchEvent::Chat { speaker, text, team } => {
                let speaker = Escaped(speaker.as_deref().unwrap_or("the host"));
                format!("{}chat, {speaker}: {}", if *team { "team " } else { "" }, Escaped(text))
            }
        }
    }
}
