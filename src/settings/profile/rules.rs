//! The profile's rules: which field or call gets which value, and what a client's call means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::text::same;
use crate::base::{Merge, mergeable, replaced_whole};
use crate::settings::stat::Stat;
use crate::ue3::bytecode::Audience;
use crate::ue3::schema::Literal;
use crate::ue3::wire::Member;

/// The four actors that a client needs before it can walk, in the order that their channels are opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ActorKind {
    #[serde(alias = "match_state")]
    MatchState,
    #[serde(alias = "player_info")]
    PlayerInfo,
    #[serde(alias = "controller")]
    Controller,
    #[serde(alias = "pawn")]
    Pawn,
}

impl ActorKind {
    pub const ALL: [Self; 4] = [Self::MatchState, Self::PlayerInfo, Self::Controller, Self::Pawn];
    /// Where a call is looked for if its rule names no actor.
    pub const SEARCH_ORDER: [Self; 4] =
        [Self::Controller, Self::Pawn, Self::PlayerInfo, Self::MatchState];

    /// As the admin API writes it.
    pub fn word(self) -> &'static str {
        ["match_state", "player_info", "controller", "pawn"][self as usize]
    }

    /// `player_info` or `PlayerInfo`, in any letter case.
    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| same(&format!("{kind:?}"), &word.replace('_', "")))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClassSource {
    Named(String),
    FromMode(String),
}

replaced_whole!(ClassSource);

mergeable! {
    /// `Role` and `RemoteRole`, as the actor's owner and as everyone else should hold them.
    #[derive(Copy)]
    pub struct Roles, changed by RolesChanges {
        pub owner: (u8, u8),
        pub others: (u8, u8),
    }
}

/// The embedded profile has an entry for every kind.
impl<T: Merge> Merge for BTreeMap<ActorKind, T> {
    type Changes = BTreeMap<ActorKind, T::Changes>;

    fn merge(&mut self, changes: &Self::Changes) {
        for (kind, changed) in changes {
            self.entry(*kind).and_modify(|entry| entry.merge(changed));
        }
    }

    fn changes_from(&self, base: &Self) -> Option<Self::Changes> {
        let changed =
            |(kind, entry): (&ActorKind, &T)| Some((*kind, entry.changes_from(base.get(kind)?)?));
        Some(self.iter().filter_map(changed).collect::<BTreeMap<_, _>>())
            .filter(|it| !it.is_empty())
    }
}

/// Something that the game knows and a field or an argument can carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    ServerName,
    HasBegun,
    IsOver,
    Elapsed,
    Remaining,
    LimitMinutes,
    Name,
    PlayerId,
    /// The reservation's, or else 0.
    AvatarId,
    /// The reservation's, or else the one that the match has made up.
    AnyAvatarId,
    Team,
    Group,
    Ping,
    IsBot,
    IsReady,
    Location,
    Velocity,
    Facing,
    ViewPitch,
    X,
    Y,
    Z,
    /// The rest exist only while a call is made.
    Clock,
    MoveStamp,
    Speaker,
    Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ValueSpec {
    Fixed(Literal),
    Fact(Fact),
    /// Of the player whose actor it is, or of the monster that the actor follows.
    Stat(Stat),
    /// One of the same player's actors.
    Actor(ActorKind),
    ModeClass,
    /// The rest are for fields only.
    Role,
    RemoteRole,
    ClassDefault,
    /// This while the match is live, and the class's default afterwards.
    WhileLive(Literal),
    /// As `WhileLive`, for a player who has an appearance and a weapon.
    WhileArmed(Literal),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FieldRule {
    pub on: Option<ActorKind>,
    pub name: Option<String>,
    /// In place of `name`: an entry of the field's enum.
    pub holding: Option<String>,
    pub value: ValueSpec,
    /// In place of what the property's replication condition says.
    pub to: Option<Audience>,
    #[serde(default)]
    pub confirmed: bool,
    #[serde(default)]
    pub required: bool,
}

/// When a call is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trigger {
    Joined,
    /// After `Joined`, and then at the profile's interval.
    Clock,
    /// After the first `Clock`, and when the server has moved the pawn.
    Placed,
    Loaded,
    Live,
    Over,
    GoodMove,
    BadMove,
    Chat,
}

impl Trigger {
    pub fn answers_a_move(self) -> bool {
        matches!(self, Self::GoodMove | Self::BadMove)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallRule {
    pub when: Trigger,
    pub on: Option<ActorKind>,
    pub name: String,
    #[serde(default)]
    pub with: Vec<ValueSpec>,
    #[serde(default)]
    pub confirmed: bool,
    #[serde(default)]
    pub required: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Parameter {
    Position(usize),
    Named(String),
}

impl std::fmt::Display for Parameter {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Position(position) => write!(out, "at position {position}"),
            Self::Named(name) => out.write_str(name),
        }
    }
}

impl Parameter {
    pub fn position_in(&self, parameters: &[Member]) -> Option<usize> {
        match self {
            Self::Position(position) => Some(*position).filter(|&it| it < parameters.len()),
            Self::Named(name) => {
                parameters.iter().position(|parameter| same(&parameter.name, name))
            }
        }
    }
}

/// What furyd does with a call from a client.
/// `P` is how a parameter is found: as written, or by position once bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum RpcHandler<P = Parameter> {
    Move {
        stamp: P,
        location: P,
        view: P,
        #[serde(default)]
        dual: bool,
    },
    OldMove,
    Spectating,
    Loaded,
    Say {
        text: P,
        #[serde(default)]
        team: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequestRule {
    pub name: String,
    pub means: RpcHandler,
    #[serde(default)]
    pub required: bool,
}
