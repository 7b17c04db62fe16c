//! The profile's rules: which field or call gets which value, and what a client's call means.

use serde::{Deserialize, Serialize};

use crate::base::text::same;
use crate::ue3::schema::Literal;
use crate::ue3::wire::Member;

/// The four kinds of actor, in the order that their channels are opened.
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClassSource {
    Named(String),
    FromMode(String),
}

/// `Role` and `RemoteRole`, as the actor's owner and as everyone else should hold them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Roles {
    pub owner: (u8, u8),
    pub others: (u8, u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Audience {
    #[default]
    Everyone,
    Owner,
    Others,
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
    AvatarId,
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
    /// One of the same player's actors.
    Actor(ActorKind),
    ModeClass,
    /// The rest are for fields only.
    Role,
    RemoteRole,
    ClassDefault,
    /// This while the match is live, and the class's default afterwards.
    WhileLive(Literal),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FieldRule {
    pub on: Option<ActorKind>,
    pub name: Option<String>,
    /// In place of `name`: an entry of the field's enum.
    pub holding: Option<String>,
    pub value: ValueSpec,
    #[serde(default)]
    pub to: Audience,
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
    /// After the first `Clock`, and when a fallen pawn is put back.
    Placed,
    Loaded,
    Live,
    Over,
    GoodMove,
    BadMove,
    Chat,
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
