//! Puts the server's events into words, at a rate that a flood cannot raise.

use tracing::{Level, debug, error, info, warn};

use crate::base::text::{Escaped, in_brackets, list};
use crate::base::{Moment, TokenBucket};
use crate::connection::{
    ConnectionEvent, Diagnosis, DisconnectReason, Restriction, RestrictionKind,
};
use crate::matches::{BoundSettings, MatchEvent, MatchId};
use crate::mirror::Notice;
use crate::server::{AdminCommand, Event, Input};
use crate::settings::profile::ProfileChanges;
use crate::sim::Phase;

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
                Closed { who, .. }
                | Diagnosed { who, diagnosis: Diagnosis::NeverAcks | Diagnosis::NoLogin },
            ) if who.name.is_none() => Self::Strangers,
            Event::Match {
                event:
                    MatchEvent::Chat { .. }
                    | MatchEvent::Notice(Notice::CallDropped { .. } | Notice::NotSpawned { .. })
                    | MatchEvent::ScriptPrint(_),
                ..
            } => Self::Chat,
            _ => Self::Players,
        }
    }
}

#[derive(Debug)]
pub struct Reporter {
    /// By [`Topic`].
    buckets: [TokenBucket; 3],
    left_out: u64,
}

impl Reporter {
    pub fn new(settings: &BoundSettings) -> Self {
        let rate = settings.config.limits.log_lines_a_second as f32;
        Self {
            buckets: [TokenBucket::new(rate, rate * BURST_SECONDS, Moment::START); 3],
            left_out: 0,
        }
    }

    pub fn report(&mut self, event: &Event, settings: &BoundSettings, now: Moment) {
        let Some((level, line)) = describe(event, settings) else { return };
        if level == Level::DEBUG && !tracing::enabled!(Level::DEBUG) {
            return;
        }

        if level != Level::ERROR && !self.buckets[Topic::of(event) as usize].take(now) {
            self.left_out += 1;
            return;
        }
        match level {
            Level::ERROR => error!("{line}"),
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
}

fn describe(event: &Event, settings: &BoundSettings) -> Option<(Level, String)> {
    Some(match event {
        Event::Connection(event) => describe_connection(event, settings)?,
        Event::Match { id, event } => describe_match(*id, event, settings)?,
        Event::Stray { peer } => (
            Level::WARN,
            format!(
                "{peer} keeps sending, but has no connection. Its port has changed, or the server has been restarted; it must join again"
            ),
        ),
        Event::Input { at, input, .. } if let Input::SkipTo(until) = **input => {
            (Level::WARN, format!("the process was held up for {:.1} s", until.seconds_since(*at)))
        }
        Event::Input { input, in_match: Some(id), .. }
            if let Input::CarryOver(plan) | Input::Command(AdminCommand::Place(plan)) =
                &**input =>
        {
            (Level::INFO, format!("match {id} has {} more reserved seat(s)", plan.guests.len()))
        }
        Event::Input { input, in_match, .. } => match (input.command()?, in_match) {
            (AdminCommand::Restrict(kind, Restriction { address, name, .. }), _) => {
                let state = if *kind == RestrictionKind::Ban { "banned" } else { "muted" };
                (Level::INFO, format!("{address}{} is {state}", in_brackets(name.as_deref())))
            }
            (AdminCommand::Unban { address, .. }, _) => {
                (Level::INFO, format!("a ban of {address} is lifted"))
            }
            (AdminCommand::Unmute { address, name }, _) => (
                Level::INFO,
                format!("a mute of {address}{} is lifted", in_brackets(name.as_deref())),
            ),
            (AdminCommand::Drain { is_on: true }, _) => (
                Level::INFO,
                "draining: the server stops once the fights under way are over".into(),
            ),
            (AdminCommand::Drain { is_on: false }, _) => {
                (Level::INFO, "the drain is called off".into())
            }
            (AdminCommand::Reserve { party, .. }, Some(id)) => {
                (Level::INFO, format!("match {id} has {} more reserved seat(s)", party.len()))
            }
            (AdminCommand::Reload { .. }, _) => (Level::INFO, "the settings were reloaded".into()),
            _ => return None,
        },
        Event::Expired { kind, address } => {
            let what = if *kind == RestrictionKind::Ban { "ban" } else { "mute" };
            (Level::INFO, format!("a {what} of {address} has run out"))
        }
        Event::RestrictionsChanged
        | Event::SeatBanned { .. }
        | Event::ReservationsChanged { .. }
        | Event::NameRefused { .. } => {
            return None;
        }
    })
}

fn describe_match(
    id: MatchId,
    event: &MatchEvent,
    settings: &BoundSettings,
) -> Option<(Level, String)> {
    let what = match event {
        MatchEvent::Joined { who } => {
            return Some((Level::INFO, format!("{who} joined match {id}")));
        }
        MatchEvent::Notice(Notice::CallDropped { function, error }) => {
            return Some((Level::WARN, format!("match {id} did not call {function}: {error}")));
        }
        MatchEvent::Notice(Notice::NotSpawned { class, reason }) => {
            return Some((
                Level::WARN,
                format!("match {id} did not spawn {class}: {}", Escaped(reason)),
            ));
        }
        MatchEvent::Failed(panic) => {
            let panic = Escaped(panic);
            let line = format!(
                "a bug in the server has ended match {id}: {panic}. Please send its recording; `furyd report` packs it"
            );
            return Some((Level::ERROR, line));
        }
        MatchEvent::Notice(Notice::FieldLeftOut { class, reason }) => {
            return Some((Level::WARN, format!("left out of {class}: {reason}")));
        }
        MatchEvent::ScriptError(error) => {
            return Some((Level::WARN, format!("rules, in match {id}: {error}")));
        }
        MatchEvent::RulesFailed(reason) => {
            return Some((Level::WARN, format!("match {id} runs no rules: {reason}")));
        }
        MatchEvent::Seated { .. }
        | MatchEvent::Muted { .. }
        | MatchEvent::ClientCall(_)
        | MatchEvent::GamePartUsed(_)
        | MatchEvent::SolidsTouched(_)
        | MatchEvent::LoadCharacter { .. }
        | MatchEvent::SaveCharacter { .. }
        | MatchEvent::Finished(_) => {
            return None;
        }
        MatchEvent::ScriptPrint(text) => format!("prints: {}", Escaped(text)),
        MatchEvent::Result(result) => format!("ends in {}", Escaped(&result.to_string())),
        MatchEvent::Opened(arena) => format!("opened on {}", settings.arena(*arena).map),
        MatchEvent::Rebound => "sends its actors afresh, by the new settings".into(),
        MatchEvent::Phase(Phase::Countdown { .. }) => "is counting down".into(),
        MatchEvent::Phase(phase) => format!("is {}", phase.name()),
        MatchEvent::Released { name } => format!("gave up the seat of {}", Escaped(name)),
        MatchEvent::TeamChanged { name, team } => {
            format!("moved {} to team {}", Escaped(name), team.0)
        }
        MatchEvent::Chat { speaker, is_from_rules, text, team } => {
            let speaker = Escaped(speaker.as_deref().unwrap_or(if *is_from_rules {
                "the rules"
            } else {
                "the host"
            }));
            format!("{}chat, {speaker}: {}", if *team { "team " } else { "" }, Escaped(text))
        }
    };
    Some((Level::INFO, format!("match {id} {what}")))
}

fn describe_connection(
    event: &ConnectionEvent,
    settings: &BoundSettings,
) -> Option<(Level, String)> {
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
                "{who} names other packages in its CRC lines than USES did. Only in USES: {}. Only in CRC: {}. To name what the client does, use this profile: {}",
                list(only_ours),
                Escaped(&list(only_theirs)),
                packages_of_client(settings, only_ours, only_theirs)
            ),
        ),
        ConnectionEvent::ChecksumsChanged | ConnectionEvent::Removed { .. } => return None,
    })
}

/// Ours, less and plus the files that differ. One that the game lacks cannot be named.
fn packages_of_client(
    settings: &BoundSettings,
    only_ours: &[String],
    only_theirs: &[String],
) -> ProfileChanges {
    let package = |file: &String| settings.game().package(file.rsplit_once('.')?.0);
    let dropped: Vec<_> = only_ours.iter().filter_map(package).collect();
    let kept = settings.packages.packages().filter(|it| !dropped.contains(it));
    ProfileChanges::of_packages(
        kept.chain(only_theirs.iter().filter_map(package)).map(|it| it.name.clone()).collect(),
    )
}
