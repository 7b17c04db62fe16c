//! What a recording carries besides its packets. Both ride in pcapng comments, which Wireshark
//! shows and keeps.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::Moment;
use crate::base::ron_text::{Format, RonError, RonText, to_text};
use crate::connection::{ChecksumLedger, PersistentState, Restriction};
use crate::matches::{ArenaId, MatchId};
use crate::server::AdminCommand;
use crate::settings::Sources;
use crate::settings::config::{ChecksumPolicy, Config};
use crate::ue3::schema::Description;

const HEADER_MARK: &str = "furyd-header:";
const MERGED_MARK: &str = "File created by merging";
const COMMAND_MARK: &str = "furyd-order:";
/// On the first packet after the match has taken the settings of the last reload.
pub(super) const REBOUND_MARK: &str = "furyd-rebound";
/// An option holds at most 65,535 bytes.
const COMMENT_BYTES: usize = 60_000;

/// In the section header's comments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub format: Format<2>,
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
    /// Only format 1 has them. Format 2 has a command wherever a ban acts.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub bans: BTreeSet<IpAddr>,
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
            bans: BTreeSet::new(),
        }
    }

    pub fn restored(&self) -> PersistentState {
        let bans = self.bans.iter().map(|&it| Restriction::of(it.into())).collect();
        PersistentState { checksums: self.checksums.clone(), bans, ..PersistentState::default() }
    }
}

impl Header {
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
            header.is_merged =
                comments.iter().flat_map(|it| it.lines()).any(|it| it.starts_with(MERGED_MARK));
            Ok(header)
        };
        (!text.is_empty()).then(parse).transpose()
    }
}

/// A command that the host gave, in a comment on the next packet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordedCommand {
    pub at: Moment,
    /// `None` where it only brings a part of the game that a script has used.
    #[serde(rename = "order", default, skip_serializing_if = "Option::is_none")]
    pub command: Option<AdminCommand>,
    /// The classes and the placed actor that it names, as far as the recording lacks them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub game: Option<Box<Description>>,
}

impl RecordedCommand {
    pub fn to_comments(commands: &[Self]) -> Vec<String> {
        if commands.is_empty() { Vec::new() } else { split(COMMAND_MARK, &to_text(&commands, 0)) }
    }

    pub fn from_comments<'a>(
        comments: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<Self>, RonError> {
        let text: String =
            comments.filter_map(|comment| comment.strip_prefix(COMMAND_MARK)).collect();
        if text.is_empty() {
            Ok(Vec::new())
        } else {
            RonText::new("a recorded command", text).parse_nested()
        }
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
