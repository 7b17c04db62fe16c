//! What a recording carries besides its packets. Both ride in pcapng comments, which Wireshark
//! shows and keeps.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use crate::base::ron_text::{Format, RonError, RonText, to_text};
use crate::base::text::same;
use crate::base::{AddressRange, Moment};
use crate::connection::{ChecksumLedger, PersistentState, Restriction, RestrictionKind};
use crate::matches::{ArenaId, MatchId};
use crate::server::{AdminCommand, Input, RecordedMatch};
use crate::settings::Sources;
use crate::settings::config::{ChecksumPolicy, Config, Spawn};
use crate::ue3::schema::Description;

const HEADER_MARK: &str = "furyd-header:";
const MERGED_MARK: &str = "File created by merging";
const INPUT_MARK: &str = "furyd-order:";
/// On the first packet after the match has taken the settings of the last reload.
pub(super) const REBOUND_MARK: &str = "furyd-rebound";
/// An option holds at most 65,535 bytes.
const COMMENT_BYTES: usize = 60_000;

/// In the section header's comments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub format: Format<3>,
    /// The version that made the recording.
    pub furyd: String,
    pub server: SocketAddr,
    /// When the server started, in microseconds since 1970.
    pub started: u64,
    pub seed: u64,
    /// `None` in the file of the connections that never got a seat.
    pub hosts: Option<(MatchId, ArenaId)>,
    /// From 2 on, in a file that does not begin with its recording.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<u32>,
    #[serde(skip)]
    pub is_merged: bool,
    #[serde(rename = "memory")]
    pub state: RecordedState,
    pub sources: Sources,
}

/// As much of the server's state as decides what it sends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecordedState {
    checksums: ChecksumLedger,
    /// Only format 1 has them. Later ones have an input wherever a ban acts.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub bans: BTreeSet<IpAddr>,
    /// How far into each period the match ticks. Only a busy server has such matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tick_offset_microseconds: Option<u64>,
}

impl RecordedState {
    pub fn of(state: &PersistentState, config: &Config) -> Self {
        let is_enforced = config.checksums == ChecksumPolicy::Enforce;
        Self {
            checksums: if is_enforced {
                state.checksums.clone()
            } else {
                ChecksumLedger::default()
            },
            ..Self::default()
        }
    }

    pub fn restored(&self) -> PersistentState {
        let bans = self.bans.iter().map(|&it| Restriction::of(it.into())).collect();
        PersistentState { checksums: self.checksums.clone(), bans, ..PersistentState::default() }
    }
}

impl Header {
    pub fn recorded_match(&self) -> Option<RecordedMatch> {
        let (id, arena) = self.hosts?;
        let tick_offset = Duration::from_micros(self.state.tick_offset_microseconds.unwrap_or(0));
        Some(RecordedMatch { id, arena, tick_offset })
    }

    /// The time since 1970 that the recording's moments are counted from.
    pub fn origin(&self) -> Duration {
        Duration::from_micros(self.started)
    }

    pub fn to_comments(&self) -> Vec<String> {
        split(HEADER_MARK, &to_text(self, 0))
    }

    pub fn from_comments<'a>(
        comments: impl Iterator<Item = &'a str>,
    ) -> Result<Option<Self>, RonError> {
        let comments: Vec<_> = comments.collect();
        // mergecap adds lines of its own to a comment.
        let text: String = comments
            .iter()
            .filter_map(|comment| comment.strip_prefix(HEADER_MARK)?.lines().next())
            .collect();
        let parse = || {
            let mut header: Self =
                RonText::new("the recording's header", text.as_str()).parse_nested()?;
            // One of format 1 has no rules, and must not be given today's.
            header.sources.rules.is_complete = true;
            pin_spawn(&mut header.sources);
            header.is_merged =
                comments.iter().flat_map(|it| it.lines()).any(|it| it.starts_with(MERGED_MARK));
            Ok(header)
        };
        (!text.is_empty()).then(parse).transpose()
    }
}

/// From format 3 on, a recording of a real game says how its players spawn. In an earlier one they
/// took the starts, unless its settings say otherwise.
fn pin_spawn(sources: &mut Sources) {
    let Sources { config, maps, game: Some(_), .. } = sources else { return };
    for entry in &mut config.rotation {
        let by_file =
            maps.iter().find(|(map, _)| same(map, &entry.map)).and_then(|(_, file)| file.spawn);
        entry.spawn = entry.spawn.or(config.spawn).or(by_file).or(Some(Spawn::Starts));
    }
}

/// An input of the server's, in a comment on the next packet.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RecordedInput {
    pub at: Moment,
    /// `None` where it only brings a part of the game that a script has used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Input>,
    /// The classes and the placed actor that it names, as far as the recording lacks them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<Box<Description>>,
}

/// A [`RecordedInput`] as a file of any format has it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredInput {
    at: Moment,
    #[serde(default)]
    input: Option<Input>,
    /// Formats 1 and 2 have this in place of `input`.
    #[serde(default)]
    order: Option<Box<RawValue>>,
    #[serde(default)]
    game: Option<Box<Description>>,
}

impl RecordedInput {
    pub fn to_comments(inputs: &[Self]) -> Vec<String> {
        if inputs.is_empty() { Vec::new() } else { split(INPUT_MARK, &to_text(&inputs, 0)) }
    }

    pub fn from_comments<'a>(
        comments: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<Self>, RonError> {
        let text: String =
            comments.filter_map(|comment| comment.strip_prefix(INPUT_MARK)).collect();
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let stored: Vec<StoredInput> = RonText::new("a recorded input", text).parse_nested()?;
        let migrate = |StoredInput { at, input, order, game }| {
            Ok(Self { at, input: order.as_deref().map(read_order).transpose()?.or(input), game })
        };
        stored.into_iter().map(migrate).collect()
    }
}

/// An order is a command, one of two inputs that are none, or a plain ban.
fn read_order(order: &RawValue) -> Result<Input, RonError> {
    #[derive(Deserialize)]
    enum PlainBan {
        Ban { address: AddressRange },
    }
    let order = order.trim().get_ron();
    let text = RonText::new("a recorded input", order);
    match order.split('(').next() {
        Some("Character" | "SkipTo") => text.parse_nested(),
        Some("Ban") => text.parse_nested().map(|PlainBan::Ban { address }| {
            Input::Command(AdminCommand::Restrict(RestrictionKind::Ban, Restriction::of(address)))
        }),
        _ => text.parse_nested().map(Input::Command),
    }
}

fn split(mark: &str, mut text: &str) -> Vec<String> {
    let mut comments = Vec::new();
    while !text.is_empty() {
        let (part, rest) = text.split_at(text.floor_char_boundary(COMMENT_BYTES));
        comments.push(format!("{mark}{part}"));
        text = rest;
    }
    comments
}
