//! The parts of the host's commands that concern a match's actors. Recordings store them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::Vec3;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::Literal;
use crate::world::{ActorNumber, Visibility};

/// An actor, by `id` or else by its kind and `seat`. The match state needs no seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    pub actor: Option<ActorKind>,
    pub seat: Option<SeatId>,
    pub id: Option<ActorNumber>,
}

impl Target {
    pub fn by_id(id: ActorNumber) -> Self {
        Self { id: Some(id), ..Self::default() }
    }

    pub fn by_kind(kind: ActorKind, seat: Option<SeatId>) -> Self {
        Self { actor: Some(kind), seat, id: None }
    }
}

/// `docs/api.md` explains each key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpawnRequest {
    pub class: Option<String>,
    pub placed: Option<String>,
    pub owner: Option<SeatId>,
    pub visible_to: Visibility,
    pub location: Option<Vec3>,
    pub yaw: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pitch: Option<u16>,
    pub walks: bool,
    pub properties: BTreeMap<String, Literal>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CommandError {
    #[error("{0}")]
    NotFound(String),
    /// It cannot be done as things stand.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Invalid(String),
}

impl CommandError {
    pub fn invalid(reason: impl ToString) -> Self {
        Self::Invalid(reason.to_string())
    }

    pub fn conflict(reason: impl ToString) -> Self {
        Self::Conflict(reason.to_string())
    }
}

/// Scripts get only the message.
impl From<CommandError> for String {
    fn from(error: CommandError) -> Self {
        error.to_string()
    }
}
